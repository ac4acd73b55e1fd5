package cli

import (
	"strings"
	"testing"

	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/physics"
)

func TestOutputKeepsLargeIntegersExact(t *testing.T) {
	var stdout strings.Builder
	err := Program{Stdout: &stdout}.printJSON([]any{physics.BodyID(1<<62 + 1), lab.Trial{Seed: 1<<63 + 1}, lab.Trial{Seed: 7}})
	for _, want := range []string{`["4611686018427387905",`, `"seed":"9223372036854775809"`, `"seed":7`, "]\n"} {
		if !strings.Contains(stdout.String(), want) {
			t.Errorf("%s (%v) lacks %s", stdout.String(), err, want)
		}
	}
	if cell := bodyName(physics.Body{ID: 1<<62 + 1}); cell != "body4611686018427387905" {
		t.Errorf("a CSV file names the body %q, which a spreadsheet must take as text", cell)
	}
}
