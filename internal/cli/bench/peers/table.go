package main

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"text/tabwriter"

	"github.com/entrain/entrain/internal/cli/bench"
	"github.com/entrain/entrain/internal/cli/builtin"
)

// targets are the most that the native step may take, as a share of Bullet's.
var targets = map[string]float64{"pyramid": 0.20, "pile": 0.20, "chains": 0.37, "huddle": 0.27, "field": 0.16}

type cell struct{ row, scene string }

type table struct {
	rows    []string
	scenes  []builtin.Benchmark
	results map[cell]bench.Result
	missing map[string]error // why a row could not be measured
}

// printer writes lines of a label and a cell for each scene.
type printer struct {
	*table
	out io.Writer
}

func (t *table) print(to io.Writer) error {
	out := tabwriter.NewWriter(to, 0, 0, 3, ' ', 0)
	p := printer{t, out}
	p.heading("Step, µs")
	p.results(t.rows, func(r bench.Result, _ builtin.Benchmark) string { return fmt.Sprintf("%.1f", 1e6*r.StepSeconds) })

	p.shares("bullet", []string{"native", "ode"}, "native", func(scene string) float64 { return targets[scene] })
	p.shares("rapier", []string{"wasm", "wasm-simd"}, "wasm-simd", func(string) float64 { return 1 })

	p.heading("Quality")
	p.results(t.rows, func(r bench.Result, _ builtin.Benchmark) string {
		if r.Quality == nil {
			return "-"
		}
		return fmt.Sprintf("%.3g", r.Quality.Value)
	})
	var legend []string
	p.line("limit", func(b builtin.Benchmark) string {
		if b.Quality == nil {
			return "-"
		}
		legend = append(legend, b.Scene+": "+b.Quality.Name+". ")
		return fmt.Sprintf("%g %s", b.Quality.Limit, b.Quality.Unit)
	})
	fmt.Fprintf(out, "\n%sTimes are CPU time on one thread, the least over the runs (%d). A peer's is its own step alone, at its defaults.\n", strings.Join(legend, ""), *runs)
	for _, row := range t.rows {
		if err := t.missing[row]; err != nil {
			fmt.Fprintf(out, "%s was not measured: %v\n", row, err)
		}
	}
	return out.Flush()
}

func (p printer) line(label string, text func(builtin.Benchmark) string) {
	for _, b := range p.scenes {
		label += "\t" + text(b)
	}
	fmt.Fprintln(p.out, label)
}

// heading keeps a tab in its blank line, so that all sections share their columns.
func (p printer) heading(title string) {
	p.line("", func(builtin.Benchmark) string { return "" })
	p.line(title, func(b builtin.Benchmark) string { return b.Scene })
}

func (p printer) results(rows []string, text func(bench.Result, builtin.Benchmark) string) {
	for _, row := range rows {
		first, measured := p.table.results[cell{row, p.scenes[0].Scene}]
		if row == "native" {
			first.Version = runtime.Version()
		}
		if measured {
			p.line(row+" "+first.Version, func(b builtin.Benchmark) string { return text(p.table.results[cell{row, b.Scene}], b) })
		}
	}
}

// shares prints some rows as shares of a peer's time, and checks one of them against a target.
func (p printer) shares(peer string, rows []string, checked string, target func(scene string) float64) {
	if _, measured := p.table.results[cell{peer, p.scenes[0].Scene}]; !measured {
		return
	}
	share := func(r bench.Result, scene string) float64 {
		return r.StepSeconds / p.table.results[cell{peer, scene}].StepSeconds
	}
	p.heading("Share of " + peer)
	p.results(rows, func(r bench.Result, b builtin.Benchmark) string { return fmt.Sprintf("%.2f", share(r, b.Scene)) })
	p.line("target for "+checked, func(b builtin.Benchmark) string {
		verdict := ""
		if r, measured := p.table.results[cell{checked, b.Scene}]; measured {
			verdict = map[bool]string{true: " met", false: " MISSED"}[share(r, b.Scene) <= target(b.Scene)]
		}
		return fmt.Sprintf("%.2f%s", target(b.Scene), verdict)
	})
}
