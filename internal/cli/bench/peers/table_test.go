package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/cli/bench"
)

func TestTheTableChecksSharesAndNamesWhatIsMissing(t *testing.T) {
	table, err := newTable([]string{"pile", "field"}, []string{"native", "bullet", "rapier"})
	if err != nil {
		t.Fatal(err)
	}
	table.results = map[cell]bench.Result{
		{"native", "pile"}: {StepSeconds: 0.0012}, {"native", "field"}: {StepSeconds: 0.0002},
		{"bullet", "pile"}: {StepSeconds: 0.008}, {"bullet", "field"}: {StepSeconds: 0.001},
	}
	table.missing["rapier"] = errors.New("no npm")
	var out strings.Builder
	if err := table.print(&out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"pile 1200.0 8000.0", "pile 0.150 0.20 met", "field 0.200 0.11 MISSED", "rapier was not measured: no npm"} {
		if !strings.Contains(strings.Join(strings.Fields(out.String()), " "), want) {
			t.Errorf("the table lacks %q:\n%s", want, &out)
		}
	}
	if _, err := newTable([]string{"arena"}, nil); err == nil {
		t.Error("it took a scene that is no benchmark")
	}
}
