// Peers measures the standard scenes on every engine that can be had, and prints
// one table. "make bench" runs it, from the repository's root.
//
// Each scene is measured on all of them in turn, since a machine's speed drifts.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"

	"github.com/entrain/entrain/engine"
	_ "github.com/entrain/entrain/engine/bullet"
	_ "github.com/entrain/entrain/engine/ode"
	"github.com/entrain/entrain/internal/cli/bench"
	"github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/internal/cli/toolchain"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

var (
	runs = flag.Int("runs", 3, "timed runs of each scene on each engine")
	only = flag.String("only", "", "the peers to measure, such as native,bullet (default: all)")
)

// measurer measures one scene.
type measurer func(ctx context.Context, b builtin.Benchmark) (bench.Result, error)

// peer is a column of the table.
type peer struct {
	name    string
	prepare func(ctx context.Context, scratch string) (measurer, error)
}

var peers = []peer{
	{"native", inProcess(engine.Native)},
	{"bullet", inProcess("bullet")},
	{"ode", inProcess("ode")},
	{"wasm", underNode("")},
	{"wasm-simd", underNode(toolchain.SIMD)},
	{"rapier", rapier},
}

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, scenes []string) error {
	if runtime.GOOS == "js" { // this program, as underNode has built it
		result, err := measureOn(ctx, engine.Native, scenes[0])
		result.Version = runtime.Version()
		return errors.Join(err, json.NewEncoder(os.Stdout).Encode(result))
	}
	t, err := newTable(scenes, strings.FieldsFunc(*only, func(r rune) bool { return r == ',' }))
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "entrain-peers")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // leftovers spoil no figure
	measurers := map[string]measurer{}
	for _, c := range peers {
		if slices.Contains(t.peers, c.name) {
			measurers[c.name], t.missing[c.name] = c.prepare(ctx, scratch)
		}
	}
	for _, b := range t.scenes {
		for _, name := range t.peers {
			if t.missing[name] != nil || !stepOnly(b) && (name == "ode" || name == "rapier") {
				continue
			}
			fmt.Fprintf(os.Stderr, "measuring %s on %s\n", b.Scene, name)
			t.results[cell{name, b.Scene}], err = measurers[name](ctx, b)
			if err != nil {
				return fmt.Errorf("%s on %s: %w", b.Scene, name, err)
			}
		}
	}
	return t.print(os.Stdout)
}

// newTable checks the names of scenes and peers. None means all.
func newTable(scenes, names []string) (*table, error) {
	t := &table{results: map[cell]bench.Result{}, missing: map[string]error{}}
	var known []string
	for _, c := range peers {
		known = append(known, c.name)
		if len(names) == 0 || slices.Contains(names, c.name) {
			t.peers = append(t.peers, c.name)
		}
	}
	t.scenes = slices.DeleteFunc(builtin.Benchmarks(), func(b builtin.Benchmark) bool { return len(scenes) > 0 && !slices.Contains(scenes, b.Scene) })
	switch {
	case *runs < 1:
		return nil, errors.New("-runs must be at least 1")
	case len(t.peers) < len(names):
		return nil, fmt.Errorf("-only is %q; the peers are %s", names, strings.Join(known, ","))
	case len(t.scenes) < len(scenes):
		return nil, fmt.Errorf("not all of %q are benchmark scenes", scenes)
	}
	return t, nil
}

func inProcess(name string) func(context.Context, string) (measurer, error) {
	return func(context.Context, string) (measurer, error) {
		_, err := engine.Lookup(name)
		return func(ctx context.Context, b builtin.Benchmark) (bench.Result, error) {
			if name == "bullet" && !stepOnly(b) {
				return measureBulletAlone(b)
			}
			return measureOn(ctx, name, b.Scene)
		}, err
	}
}

// stepOnly reports whether a benchmark needs no character controller or queries of a peer.
func stepOnly(b builtin.Benchmark) bool { return !b.Casts && b.Scene != "crowd" }

func buildWorld(name string) (*physics.World, error) {
	s, err := scene.Open(name)
	if err != nil {
		return nil, err
	}
	return s.Build()
}

func measureOn(ctx context.Context, engine, name string) (bench.Result, error) {
	s, err := scene.Open(name)
	if err != nil {
		return bench.Result{}, err
	}
	s.Engine = engine
	return bench.Measure(ctx, s, *runs)
}
