package main

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/entrain/entrain/internal/cli/bench"
	"github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
)

// optimized has Node optimize each function at its first call, and not on other threads during a timed run.
const optimized = "--no-liftoff"

//go:embed package.json package-lock.json rapier.js
var rapierFiles embed.FS

func output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %.500s", cmd.Args[0], err, strings.TrimSpace(stderr.String()))
	}
	return out, nil
}

func resultOf(cmd *exec.Cmd) (result bench.Result, err error) {
	out, err := output(cmd)
	if err == nil {
		err = json.Unmarshal(out, &result)
	}
	return result, err
}

// underNode builds this program as WebAssembly, with a toolchain or the default one.
func underNode(toolchain string) func(context.Context, string) (measurer, error) {
	return func(ctx context.Context, scratch string) (measurer, error) {
		goTool := func(args ...string) ([]byte, error) {
			cmd := exec.CommandContext(ctx, "go", args...)
			cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
			if toolchain != "" {
				cmd.Env = append(cmd.Env, "GOTOOLCHAIN="+toolchain)
			}
			return output(cmd)
		}
		if _, err := exec.LookPath("node"); err != nil {
			return nil, err
		}
		root, err := goTool("env", "GOROOT")
		if err != nil {
			return nil, err
		}
		loader := filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec_node.js")
		program := filepath.Join(scratch, toolchain+"peers.wasm")
		_, err = goTool("build", "-o", program, "./internal/cli/bench/peers")
		return func(ctx context.Context, b builtin.Benchmark) (bench.Result, error) {
			cmd := exec.CommandContext(ctx, "node", optimized, loader, program, "-runs", strconv.Itoa(*runs), b.Scene)
			cmd.Env = []string{} // the loader has little room for one
			return resultOf(cmd)
		}, err
	}
}

func rapier(ctx context.Context, scratch string) (measurer, error) {
	dir := filepath.Join(scratch, "rapier")
	if err := os.CopyFS(dir, rapierFiles); err != nil {
		return nil, err
	}
	install := exec.CommandContext(ctx, "npm", "ci", "--ignore-scripts")
	install.Dir = dir
	_, err := output(install)
	return func(ctx context.Context, b builtin.Benchmark) (bench.Result, error) {
		job, err := newJob(b)
		if err != nil {
			return bench.Result{}, err
		}
		cmd := exec.CommandContext(ctx, "node", optimized, filepath.Join(dir, "rapier.js"))
		cmd.Stdin = bytes.NewReader(job)
		return resultOf(cmd)
	}, err
}

// newJob describes a benchmark scene to rapier.js. Those have one material, and joints with at most rigid angular limits.
func newJob(run builtin.Benchmark) ([]byte, error) {
	w, err := buildWorld(run.Scene)
	if err != nil {
		return nil, err
	}
	bodies, shapes, joints := []map[string]any{}, []map[string]any{}, []physics.JointDef{}
	indices := map[*shape.Shape]int{}
	for b := range w.Bodies() {
		if _, known := indices[b.Shape]; !known {
			indices[b.Shape] = len(shapes)
			vertices, triangles := b.Shape.Triangles()
			shapes = append(shapes, map[string]any{
				"Kind": b.Shape.Kind().String(), "Size": b.Shape.Size(), "Radius": b.Shape.Radius(), "HalfHeight": b.Shape.HalfHeight(),
				"Vertices": vertices, "Triangles": triangles,
			})
		}
		bodies = append(bodies, map[string]any{
			"Motion": b.Motion.String(), "Position": b.Position, "Rotation": b.Rotation, "Velocity": b.Velocity, "Shape": indices[b.Shape],
		})
	}
	for j := range w.Joints() {
		def, _ := w.JointDef(j.ID)
		joints = append(joints, def)
	}
	return json.Marshal(map[string]any{
		"Scene": run.Scene, "Ticks": run.Ticks(w), "Runs": *runs, "TickRate": w.Settings().TickRate, "Gravity": w.Settings().Gravity,
		"NoSleep": w.Settings().NoSleep, "Bodies": bodies, "Shapes": shapes, "Joints": joints,
	})
}
