package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"strings"
	"text/tabwriter"

	"github.com/entrain/entrain/internal/cli/bench"
	"github.com/entrain/entrain/internal/cli/builtin"
)

// targets are the most that the native engine may take, as a share of Bullet's time.
var targets = map[string]float64{
	"pyramid": 0.20, "pile": 0.20, "chains": 0.30, "huddle": 0.27, "field": 0.11,
	"rubble, worst second": 0.18, "barrels, worst second": 0.32, "terrain, worst second": 0.26,
	"ragdolls": 0.32, "crowd": 0.16, "rays": 0.20, "sphere casts": 0.11,
}

type cell struct{ peer, scene string }

type table struct {
	peers   []string
	scenes  []builtin.Benchmark
	results map[cell]bench.Result
	missing map[string]error // why a peer could not be measured
}

// figure is a line of the table: one number from each peer's result for a scene.
type figure struct {
	label, scene string
	value        func(bench.Result) (value float64, measured bool)
	limit        string
}

func (t *table) times() (figures []figure) {
	for _, b := range t.scenes {
		add := func(label string, seconds func(bench.Result) float64) {
			figures = append(figures, figure{label: label, scene: b.Scene, value: func(r bench.Result) (float64, bool) { return seconds(r), true }})
		}
		if b.Casts {
			add("rays", func(r bench.Result) float64 { return r.Casts.RaySeconds })
			add("sphere casts", func(r bench.Result) float64 { return r.Casts.SphereSeconds })
			continue
		}
		add(b.Scene, func(r bench.Result) float64 { return r.StepSeconds })
		add(b.Scene+", worst second", func(r bench.Result) float64 { return r.WorstSecondStepSeconds })
	}
	return figures
}

func (t *table) qualities() (figures []figure) {
	for _, b := range t.scenes {
		add := func(label, limit string, value func(bench.Result) (float64, bool)) {
			figures = append(figures, figure{b.Scene + ": " + label, b.Scene, value, limit})
		}
		for i, q := range b.Qualities {
			limit := fmt.Sprint("at most ", q.Limit)
			if q.AtLeast {
				limit = fmt.Sprint("at least ", q.Limit)
			}
			add(q.Name+", "+q.Unit, limit, func(r bench.Result) (float64, bool) {
				if i >= len(r.Qualities) {
					return 0, false
				}
				return r.Qualities[i].Value, true
			})
		}
		if b.Holds != nil { // Only a match, which has a hash, counts them.
			add("lost bodies", "0", func(r bench.Result) (float64, bool) { return float64(r.LostBodies), r.Hash != "" })
		}
		if b.Casts {
			add("rays that hit", "", func(r bench.Result) (float64, bool) { return float64(r.Casts.RayHits), true })
			add("spheres that hit", "", func(r bench.Result) (float64, bool) { return float64(r.Casts.SphereHits), true })
		}
	}
	return figures
}

func (t *table) value(f figure, peer string) (float64, bool) {
	result, measured := t.results[cell{peer, f.scene}]
	if !measured {
		return 0, false
	}
	return f.value(result)
}

// version returns a peer's version, and whether any scene was measured on it.
func (t *table) version(peer string) (version string, measured bool) {
	for _, b := range t.scenes {
		result, ok := t.results[cell{peer, b.Scene}]
		version = cmp.Or(version, result.Version)
		measured = measured || ok
	}
	if peer == "native" {
		version = runtime.Version()
	}
	return version, measured
}

// section prints a line for each figure, with a column for each of some peers that was measured.
func (t *table) section(out io.Writer, title, lastTitle string, figures []figure, peers []string, text func(figure, string) (string, bool)) {
	var columns []string
	for _, peer := range peers {
		if version, measured := t.version(peer); measured {
			columns = append(columns, peer)
			title += "\t" + peer + " " + version
		}
	}
	fmt.Fprintf(out, "\n%s\t%s\n", title, lastTitle)
	for _, f := range figures {
		line := f.label
		for _, peer := range columns {
			entry, measured := text(f, peer)
			if !measured {
				entry = "-"
			}
			line += "\t" + entry
		}
		fmt.Fprintf(out, "%s\t%s\n", line, f.limit)
	}
}

func (t *table) print(to io.Writer) error {
	out := tabwriter.NewWriter(to, 0, 0, 3, ' ', 0)
	t.section(out, "Step, µs", "", t.times(), t.peers, func(f figure, peer string) (string, bool) {
		seconds, measured := t.value(f, peer)
		return fmt.Sprintf("%.1f", 1e6*seconds), measured
	})
	t.shares(out, "bullet", []string{"native", "ode"}, func(label string) float64 { return targets[label] })
	t.shares(out, "rapier", []string{"wasm-simd", "wasm"}, func(string) float64 { return 1 })
	t.section(out, "Quality", "limit", t.qualities(), t.peers, func(f figure, peer string) (string, bool) {
		value, measured := t.value(f, peer)
		return strings.TrimSuffix(fmt.Sprintf("%.2f", value), ".00"), measured
	})
	fmt.Fprintf(out, "\nTimes are CPU time on one thread, the least over the runs (%d). A peer's is its own step alone, at its defaults.\n", *runs)
	for _, peer := range t.peers {
		if err := t.missing[peer]; err != nil {
			fmt.Fprintf(out, "%s was not measured: %v\n", peer, err)
		}
	}
	return out.Flush()
}

// shares prints some peers' times as shares of a baseline's, and checks the first peer against a target, where that is not 0.
func (t *table) shares(out io.Writer, baseline string, peers []string, target func(label string) float64) {
	if _, measured := t.version(baseline); !measured {
		return
	}
	share := func(f figure, peer string) (float64, bool) {
		own, measured := t.value(f, peer)
		base, baseMeasured := t.value(f, baseline)
		return own / base, measured && baseMeasured
	}
	figures := t.times()
	for i, f := range figures {
		if value, measured := share(f, peers[0]); measured && target(f.label) > 0 {
			verdict := map[bool]string{true: "met", false: "MISSED"}[value <= target(f.label)]
			figures[i].limit = fmt.Sprintf("%.2f %s", target(f.label), verdict)
		}
	}
	t.section(out, "Share of "+baseline, "target for "+peers[0], figures, peers, func(f figure, peer string) (string, bool) {
		value, measured := share(f, peer)
		return fmt.Sprintf("%.3f", value), measured
	})
}
