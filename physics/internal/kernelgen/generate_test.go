package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// That the output computes what the source does is tested beside the kernels.
func TestGeneratedKernelsAreCurrent(t *testing.T) {
	for _, dir := range []string{"../solver", "../..", "../../../internal/geom", "../../../internal/geom/bvh"} {
		files, err := generate(dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range files {
			path := filepath.Join(dir, f.name)
			if committed, err := os.ReadFile(path); err != nil || !bytes.Equal(committed, f.text) {
				t.Errorf("%s is stale; run make generate", path)
			}
		}
	}
}

func TestWhatLanesCannotDoIsRefusedWithItsLine(t *testing.T) {
	const prelude = `package p
type step struct{ h float32; wide []struct{ a, b, c, d float32 }; narrow []float32 }
type item struct{ a, b int32 }
type row struct{ x float32; n int32 }
var global float32
//kernel:lanes
func k(s *step, at *item, r *row) { `
	for body, want := range map[string]string{
		"if r.x > 0 { r.x = 1 }":                 "branch",
		"for r.x > 0 { r.x -= 1 }":               "this statement",
		"r.x *= 2":                               "*=",
		"r.n = r.n + r.n":                        "float32",
		"r.n = 1":                                "store",
		"r.x = global":                           "global",
		"r.x = max(r.x, 1)":                      "call",
		"r.x = s.wide[r.n].a":                    "field of the item",
		"r.x = s.narrow[at.a]":                   "16 bytes",
		"s.h = r.x":                              "write to the step",
		"s.wide[at.a].a = 1; r.x=s.wide[at.b].a": "after writing",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "p.go"), []byte(prelude+body+" }\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := generate(dir)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "p.go:7:") {
			t.Errorf("%s: got %v, want an error on line 7 about %q", body, err, want)
		}
	}
}
