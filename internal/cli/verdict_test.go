package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/match/record"
)

func TestOutputSaysWhatWasNotMeasured(t *testing.T) {
	for line, wants := range map[string][]string{
		"lab drop --players 1 --seconds 1 --mode relay":     {"1 of 1 client checked\n", "latency not measured", "none"},
		"lab yard --players 1 --seconds 8 --outage 2s+5.5s": {"1 disconnect, longest silence "},
		"soak drop --matches 1":                             {"clients checked"},
		"check yard":                                        {"not checked"},
		"simulate harbour --seconds 0":                      {"soft bodies"},
	} {
		got := run(t.Context(), line)
		for _, want := range wants {
			if got.status != exitOK || !strings.Contains(got.stdout, want) || strings.Contains(got.stdout, " 0 ms deep") {
				t.Errorf("%s: got %+v, want %q", line, got, want)
			}
		}
	}
}

func TestARecordingWithNoHashIsNotVerified(t *testing.T) {
	path := filepath.Join(t.TempDir(), "match.rec")
	run(t.Context(), "lab drop --players 1 --seconds 1 --json --record", path).object(t, exitOK, "clients_checked")
	whole := run(t.Context(), "replay --verify --json", path).object(t, exitOK, "checked_tick")
	if whole["checked_tick"].(float64) <= whole["first_tick"].(float64) {
		t.Errorf("got %v", whole)
	}
	file, _ := os.ReadFile(path)
	rec, err := record.Parse(file)
	if err != nil {
		t.Fatal(err)
	}
	rec.Records = rec.Records[:slices.IndexFunc(rec.Records, func(r record.Record) bool { return r.Kind == record.Check })]
	if err := os.WriteFile(path, rec.Append(nil), 0o600); err != nil {
		t.Fatal(err)
	}
	if cut := run(t.Context(), "replay --verify --json", path).object(t, exitFailed); cut["verified"] != false || !strings.Contains(cut["problem"].(string), "before its first hash") {
		t.Errorf("got %v", cut)
	}
}

func TestLightBotsDoNotHoldBackTheConfirmedTick(t *testing.T) {
	t.Parallel()
	got := run(t.Context(), "bot --count 2 --light --seconds 1 --json", serveYard(t).Addr().String()).object(t, exitOK)
	if got["confirmed_tick"] == 0.0 {
		t.Errorf("got %v", got)
	}
}
