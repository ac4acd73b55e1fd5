package report

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/plot/plotter"

	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/vec"
)

const (
	minRange     = 0.02 // m that an axis of position shows
	closeUpTime  = 0.3  // s on each side of the highest point
	closeUpDepth = 0.3  // m below it
)

type axis struct {
	name string
	of   func(vec.Vec3) float64
}

var (
	axisX = axis{"x (m)", func(v vec.Vec3) float64 { return float64(v.X) }}
	axisY = axis{"height (m)", func(v vec.Vec3) float64 { return float64(v.Y) }}
	axisZ = axis{"z (m)", func(v vec.Vec3) float64 { return float64(v.Z) }}
)

// Positions returns, as SVG, the body's position on the server and on the client in
// each of the Remotes, side by side. It is nil if the client drew no body.
func (r *Report) Positions() []byte {
	if len(r.Remotes) == 0 || len(r.Remotes[0].track.seconds) < 2 {
		return nil
	}
	first, level := &r.Remotes[0].track, axisX
	if first.extent(axisZ).size() > first.extent(axisX).size() {
		level = axisZ
	}
	rows := [][]chart{r.row(level, first.motion(level)), r.row(axisY, first.motion(axisY))}
	if closeUps := r.closeUps(); closeUps != nil {
		rows = append(rows, closeUps)
	}
	for i := range rows[0] {
		rows[0][i].title = r.Remotes[i].Setting
	}
	legend := rows[0][0].curves
	legend[0].name = "server"
	legend[1].name = "client"
	rows[0][0].legendBelow = true
	return figure(rows, 150)
}

// row charts one coordinate in each of the Remotes, all to one scale.
func (r *Report) row(a axis, seconds span) []chart {
	row := make([]chart, len(r.Remotes))
	extent := emptySpan
	for i := range r.Remotes {
		row[i] = r.Remotes[i].track.chart(a, seconds)
		for _, point := range slices.Concat(row[i].curves[0].points, row[i].curves[1].points) {
			extent = extent.with(point.Y)
		}
	}
	for i := range row {
		row[i].span = extent.padded(0.08, minRange)
	}
	row[0].unit = a.name
	return row
}

// closeUps charts the top of the body's highest jump in each of the Remotes, or is nil unless all have one.
func (r *Report) closeUps() []chart {
	row := make([]chart, len(r.Remotes))
	for i := range r.Remotes {
		t := &r.Remotes[i].track
		top, jumps := t.peak()
		if !jumps {
			return nil
		}
		row[i] = t.chart(axisY, span{t.seconds[top] - closeUpTime, t.seconds[top] + closeUpTime})
		row[i].span = span{axisY.of(t.server[top]) - closeUpDepth, axisY.of(t.server[top]) + closeUpDepth/2}
	}
	row[0].unit = "its top (m)"
	return row
}

func (t *track) chart(a axis, seconds span) chart {
	curves := []curve{{server: true}, {}}
	for i, at := range t.seconds {
		if at >= seconds.low && at <= seconds.high {
			curves[0].points = append(curves[0].points, plotter.XY{X: at, Y: a.of(t.server[i])})
			curves[1].points = append(curves[1].points, plotter.XY{X: at, Y: a.of(t.drawn[i])})
		}
	}
	return chart{seconds: seconds, curves: curves}
}

func (t *track) extent(a axis) span {
	extent := emptySpan
	for _, position := range t.server {
		extent = extent.with(a.of(position))
	}
	return extent
}

// motion returns the seconds in which a coordinate changes, with a margin.
func (t *track) motion(a axis) span {
	last := len(t.server) - 1
	slack := t.extent(a).size() / 100
	moving := emptySpan
	for i, position := range t.server {
		if x := a.of(position); math.Abs(x-a.of(t.server[0])) > slack && math.Abs(x-a.of(t.server[last])) > slack {
			moving = moving.with(t.seconds[i])
		}
	}
	if moving.size() <= 0 || t.extent(a).size() < minRange {
		return span{t.seconds[0], t.seconds[last]}
	}
	return span{max(moving.low-0.3, t.seconds[0]), min(moving.high+0.6, t.seconds[last])}
}

// peak returns the sample at which the body is highest, and whether it soon falls from there.
func (t *track) peak() (top int, jumps bool) {
	for i, position := range t.server {
		if position.Y > t.server[top].Y {
			top = i
		}
	}
	for i := top; top > 0 && i < len(t.server) && t.seconds[i] <= t.seconds[top]+closeUpTime; i++ {
		jumps = t.server[top].Y-t.server[i].Y > closeUpDepth/2
	}
	return top, jumps
}

// measure is a figure of an interval that is so many seconds long; NaN if it has none.
type measure struct {
	name   string
	server bool
	of     func(i *lab.Interval, seconds float64) float64
}

func millis(d time.Duration, samples int) float64 { return sampled(1000*d.Seconds(), samples) }

// timeSeries returns, as SVG, plots of the match's figures over time.
func (run *Run) timeSeries() []byte {
	if len(run.history) == 0 {
		return nil
	}
	type interval = *lab.Interval
	return figure([][]chart{{
		run.chart("Error of other bodies, at worst", "m", measure{of: func(i interval, _ float64) float64 { return sampled(i.Error, i.Samples) }}),
		run.chart("Corrections", "a second", measure{of: func(i interval, s float64) float64 { return float64(i.Corrections) / s }}),
		run.chart("Input latency", "ms",
			measure{"server", true, func(i interval, _ float64) float64 { return millis(i.ServerInputLatency, i.ServerInputs) }},
			measure{"client", false, func(i interval, _ float64) float64 { return millis(i.InputLatency, i.Inputs) }}),
	}, {
		run.chart("Rollback depth, at worst", "ms", measure{of: func(i interval, _ float64) float64 { return millis(i.Rollback, 1) }}),
		run.chart("Bytes", "kB/s",
			measure{"down", true, func(i interval, s float64) float64 { return float64(i.DownBytes) / 1000 / s }},
			measure{"up", false, func(i interval, s float64) float64 { return float64(i.UpBytes) / 1000 / s }}),
		run.chart("CPU", "% of a core",
			measure{"server", true, func(i interval, s float64) float64 { return 100 * i.ServerCPU.Seconds() / s }},
			measure{"client", false, func(i interval, s float64) float64 { return 100 * i.ClientCPU.Seconds() / s }}),
	}}, 170)
}

func (run *Run) chart(title, unit string, measures ...measure) chart {
	c := chart{title: title, unit: unit, seconds: span{0, run.history[len(run.history)-1].End.Seconds()}}
	top := 0.0
	for _, m := range measures {
		line := curve{name: m.name, server: m.server}
		start := time.Duration(0)
		for i := range run.history {
			interval := &run.history[i]
			if value := m.of(interval, (interval.End - start).Seconds()); !math.IsNaN(value) {
				line.points = append(line.points, plotter.XY{X: interval.End.Seconds(), Y: value})
				top = max(top, value)
			}
			start = interval.End
		}
		c.curves = append(c.curves, line)
	}
	if !slices.ContainsFunc(c.curves, func(c curve) bool { return len(c.points) > 0 }) {
		c.title += ": not measured"
	}
	if top < 1e-6 {
		top = 1
	}
	c.span = span{-0.02 * top, top * (0.85 + 0.25*float64(len(measures)))} // with room for a legend
	return c
}
