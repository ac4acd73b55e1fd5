package lab_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	_ "github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/scene"
)

func Example() {
	arena, _ := scene.Lookup("arena")
	result, err := lab.Run(context.Background(), lab.Config{
		Scene: arena, Players: 2, Duration: 4 * time.Second, ChangesPerSecond: 5,
		Links: []lab.Link{lab.Symmetric(lab.Path{Delay: 100 * time.Millisecond, Loss: 0.1})},
	})
	fmt.Println(result.Converged, result.Desyncs, err)
	// Output: true 0 <nil>
}

const ms = time.Millisecond

func links(each lab.Path) []lab.Link { return []lab.Link{lab.Symmetric(each)} }

func run(t *testing.T, config lab.Config) lab.Result {
	t.Helper()
	config.Scene, _ = scene.Lookup("arena")
	result, err := lab.Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%+v", result)
	if !result.Converged || result.Desyncs > 0 || result.Problem != "" || result.HashChecks == 0 {
		t.Fatal("the match did not stay in step")
	}
	return result
}

func atMost(t *testing.T, what string, got, limit float64) {
	t.Helper()
	if got <= 0 || got > limit {
		t.Errorf("%s: %.1f, want at most %v", what, got, limit)
	}
}

func TestSixteenPlayersKeepToTheByteBudget(t *testing.T) {
	t.Parallel()
	r := run(t, lab.Config{Players: 16, Duration: 7 * time.Second, ChangesPerSecond: 5, Links: links(lab.Path{Delay: 50 * ms, Loss: 0.02})})
	atMost(t, "bytes received per change by another player", r.DownBytesPerChange, 24)
	atMost(t, "bytes sent per own change", r.UpBytesPerChange, 48)
	atMost(t, "bytes a second per player", (r.DownBytesPerSecond+r.UpBytesPerSecond)/16, 120)
	atMost(t, "bytes to join", float64(r.JoinBytes), 3000)
}

func TestOneSeedGivesOneResult(t *testing.T) {
	t.Parallel()
	config := lab.Config{
		Players: 2, Duration: 3 * time.Second, ChangesPerSecond: 5,
		Links: links(lab.Path{Delay: 40 * ms, Jitter: 15 * ms, Loss: 0.1}), Seed: 7,
	}
	first, again := run(t, config), run(t, config)
	config.Seed++
	if other := run(t, config); first != again || first == other {
		t.Error("want the first two results equal, and the third different")
	}
}

func TestRecordedLinksConverge(t *testing.T) {
	traces, _ := filepath.Glob("../../shared/data/traces/*.txt")
	if len(traces) == 0 {
		t.Skip("the public traces are not in ../shared/data/traces")
	}
	for _, path := range traces {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			lossy := links(lab.Path{Loss: 0.02})
			lossy[0].Trace, err = lab.ReadTrace(strings.NewReader(string(text)))
			if err != nil {
				t.Fatal(err)
			}
			run(t, lab.Config{Players: 2, Duration: 12 * time.Second, ChangesPerSecond: 5, Links: lossy})
		})
	}
}

func TestBadConfigsAreRefused(t *testing.T) {
	arena, _ := scene.Lookup("arena")
	for want, config := range map[string]lab.Config{
		"at least 1 player":   {Scene: arena, Duration: time.Second},
		"room for 16 players": {Scene: arena, Players: 17, Duration: time.Second},
		"duration":            {Scene: arena, Players: 1},
		"scene is nil":        {Players: 1, Duration: time.Second},
		"loss":                {Scene: arena, Players: 1, Duration: time.Second, Links: links(lab.Path{Loss: 2})},
		"drift":               {Scene: arena, Players: 1, Duration: time.Second, Links: []lab.Link{{Drift: 1}}},
		"outage":              {Scene: arena, Players: 1, Duration: time.Second, Links: []lab.Link{{Outages: []lab.Outage{{}}}}},
		"name":                {Scene: arena, Players: 1, Duration: time.Second, Client: client.Config{Name: "\n"}},
	} {
		if _, err := lab.Run(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
}
