package report

import (
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/entrain/entrain/lab"
)

// unmeasured stands in a table for a figure that had nothing to measure.
const unmeasured = "-"

// columns are the figures by which runs are compared. NaN is a figure with no samples.
var columns = []struct {
	heading, unit, format string
	of                    func(*Run) float64
}{
	{"checked", "clients", "%.0f", func(r *Run) float64 { return float64(r.ClientsChecked) }},
	{"disconnects", "", "%.0f", func(r *Run) float64 { return float64(r.Disconnects) }},
	{"error", "mm", "%.0f", func(r *Run) float64 { return sampled(1000*r.MeanError, r.MovingSamples) }},
	{"worst", "mm", "%.0f", func(r *Run) float64 { return sampled(1000*r.MaxError, r.ErrorSamples) }},
	{"own error", "mm", "%.0f", func(r *Run) float64 { return millimetres(r.OwnError) }},
	{"overlap", "mm", "%.0f", func(r *Run) float64 { return millimetres(r.MaxOverlap) }},
	{"exact", "%", "%.0f", func(r *Run) float64 { return sampled(100*r.ExactShare, r.ExactSamples) }},
	{"corrections", "", "%.0f", func(r *Run) float64 { return float64(r.Corrections) }},
	{"input", "ms", "%.0f", func(r *Run) float64 { return sampled(1000*r.InputSeconds, r.InputSamples) }},
	{"at server", "ms", "%.0f", func(r *Run) float64 { return sampled(1000*r.ServerInputSeconds, r.ServerInputSamples) }},
	{"rollback", "ms", "%.0f", func(r *Run) float64 { return sampled(1000*r.RollbackSeconds, r.Rollbacks) }},
	{"down", "B/s", "%.0f", func(r *Run) float64 { return r.DownBytesPerSecond }},
	{"up", "B/s", "%.0f", func(r *Run) float64 { return r.UpBytesPerSecond }},
	{"join", "B", "%.0f", func(r *Run) float64 { return float64(r.JoinBytes) }},
	{"server", "CPU %", "%.1f", func(r *Run) float64 { return 100 * r.ServerLoad }},
	{"client", "CPU %", "%.1f", func(r *Run) float64 { return 100 * r.ClientLoad }},
}

// sampled returns a figure, or NaN if it has no samples.
func sampled(figure float64, samples int) float64 {
	if samples == 0 {
		return math.NaN()
	}
	return figure
}

// millimetres returns a distance, or NaN if it was not measured.
func millimetres(d lab.Distance) float64 {
	if !d.Measured {
		return math.NaN()
	}
	return 1000 * d.Metres
}

// table is some runs, as text.
type table struct {
	Headings, Units []string
	Rows            []tableRow
}

type tableRow struct {
	Setting string
	Cells   []string
	Fault   string
}

func tabulate(runs ...Run) (t table) {
	for _, c := range columns {
		t.Headings = append(t.Headings, c.heading)
		t.Units = append(t.Units, c.unit)
	}
	for i := range runs {
		run := &runs[i]
		row := tableRow{Setting: run.Setting, Fault: run.Refusal, Cells: make([]string, len(columns))}
		if run.Refusal == "" {
			for j, c := range columns {
				row.Cells[j] = unmeasured
				if figure := c.of(run); !math.IsNaN(figure) {
					row.Cells[j] = fmt.Sprintf(c.format, figure)
				}
			}
			if err := run.Err(); err != nil {
				row.Fault = err.Error()
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// WriteComparison writes the Comparison as a table for a terminal.
func (r *Report) WriteComparison(w io.Writer) error {
	t := tabulate(r.Comparison...)
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	line := func(row tableRow) {
		text := fmt.Sprintf("%-32s\t%s\t", row.Setting, strings.Join(row.Cells, "\t"))
		if row.Fault != "" {
			text += fmt.Sprintf("  %q", row.Fault)
		}
		fmt.Fprintln(out, text)
	}
	line(tableRow{Cells: t.Headings})
	line(tableRow{Cells: t.Units})
	for _, row := range t.Rows {
		line(row)
	}
	return out.Flush()
}
