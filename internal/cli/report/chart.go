package report

import (
	"bytes"
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// The colours stay apart for the colour-blind: the server's side is grey, the client's orange.
var (
	serverColor = color.RGBA{0x9a, 0xa7, 0xbd, 0xff}
	clientColor = color.RGBA{0xd5, 0x4e, 0x00, 0xff}
	textColor   = color.RGBA{0x2b, 0x35, 0x48, 0xff}
	gridColor   = color.RGBA{0xe8, 0xec, 0xf2, 0xff}
)

const figureWidth vg.Length = 900

// span is a range of an axis. The zero span is not empty: start from emptySpan.
type span struct{ low, high float64 }

var emptySpan = span{math.Inf(1), math.Inf(-1)}

func (s span) with(x float64) span { return span{min(s.low, x), max(s.high, x)} }

func (s span) size() float64 { return s.high - s.low }

// padded widens the span by a share of itself on each side, and to a least size.
func (s span) padded(share, least float64) span {
	if s == emptySpan {
		s = span{}
	}
	pad := max(share*s.size(), (least-s.size())/2)
	return span{s.low - pad, s.high + pad}
}

// curve is one line of a chart.
type curve struct {
	name   string // for the legend; "" leaves it out
	server bool
	points plotter.XYs
}

// chart is one plot over time.
type chart struct {
	title, unit   string
	seconds, span span
	curves        []curve
	legendBelow   bool
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func (c chart) plot() *plot.Plot {
	p := plot.New()
	p.Title.Text = c.title
	p.Title.TextStyle.Font = sans(13)
	p.Title.TextStyle.Color = textColor
	p.Title.Padding = 6
	p.Y.Label.Text = c.unit
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Color = serverColor
		axis.Tick.Color = serverColor
		axis.Tick.Length = 3
		axis.Padding = 0
		axis.Label.TextStyle.Font = sans(11)
		axis.Label.TextStyle.Color = textColor
		axis.Tick.Label.Font = sans(9)
		axis.Tick.Label.Color = textColor
	}
	p.X.Tick.Marker = roundTicks(" s")
	p.Y.Tick.Marker = roundTicks("")
	p.Legend.TextStyle.Font = sans(10)
	p.Legend.TextStyle.Color = textColor
	p.Legend.Top = !c.legendBelow
	p.Legend.ThumbnailWidth = 14
	p.Legend.Padding, p.Legend.YOffs = 2, 2
	grid := plotter.NewGrid()
	grid.Vertical.Color = gridColor
	grid.Horizontal.Color = gridColor
	p.Add(grid)
	for _, curve := range c.curves {
		line := &plotter.Line{XYs: curve.points, LineStyle: draw.LineStyle{Color: clientColor, Width: 1.2}}
		if curve.server {
			line.Color = serverColor
			line.Width = 2.8
		}
		if len(curve.points) == 1 { // a line would show nothing
			p.Add(&plotter.Scatter{XYs: curve.points, GlyphStyle: draw.GlyphStyle{Color: line.Color, Radius: 2, Shape: draw.CircleGlyph{}}})
		} else if len(curve.points) > 1 {
			p.Add(line)
		}
		if curve.name != "" {
			p.Legend.Add(curve.name+"  ", line)
		}
	}
	p.X.Min = c.seconds.low
	p.X.Max = c.seconds.high
	p.Y.Min = c.span.low
	p.Y.Max = c.span.high
	return p
}

// roundTicks marks two to five round numbers, in their shortest form.
func roundTicks(suffix string) plot.TickerFunc {
	return func(low, high float64) (ticks []plot.Tick) {
		step := math.Pow(10, math.Floor(math.Log10((high-low)/5)))
		for _, factor := range []float64{2, 2.5, 2} {
			if (high-low)/step > 5 {
				step *= factor
			}
		}
		for n := math.Ceil(low / step); n*step <= high; n++ {
			ticks = append(ticks, plot.Tick{Value: n * step, Label: strconv.FormatFloat(n*step+0, 'f', -1, 32) + suffix})
		}
		return ticks
	}
}

// figure draws rows of charts as one SVG.
func figure(rows [][]chart, rowHeight vg.Length) []byte {
	plots := make([][]*plot.Plot, len(rows))
	for i, row := range rows {
		for _, c := range row {
			plots[i] = append(plots[i], c.plot())
		}
	}
	svg := vgsvg.New(figureWidth, rowHeight*vg.Length(len(rows)))
	canvas := draw.New(svg)
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())
	tiles := draw.Tiles{Rows: len(rows), Cols: len(rows[0]), PadX: 12, PadY: 14, PadTop: 8, PadBottom: 8, PadLeft: 8, PadRight: 12}
	for i, row := range plot.Align(plots, tiles, canvas) {
		for j, tile := range row {
			plots[i][j].Draw(tile)
		}
	}
	var out bytes.Buffer
	_, _ = svg.WriteTo(&out) // a buffer takes everything
	text := out.Bytes()
	if start := bytes.Index(text, []byte("<svg")); start > 0 {
		text = text[start:] // without the XML prolog
	}
	// Arial has the same widths.
	return bytes.ReplaceAll(text, []byte("font-family:Liberation Sans"), []byte("font-family:Liberation Sans,Arial,sans-serif"))
}
