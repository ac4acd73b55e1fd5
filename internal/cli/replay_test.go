package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestLabRecordsAndReplayVerifies(t *testing.T) {
	t.Parallel()
	for mode, kind := range map[string]string{"rollback": "inputs", "authoritative": "inputs", "relay": "states"} {
		path := filepath.Join(t.TempDir(), "match.rec")
		run(t.Context(), "lab yard --seconds 3 --link mobile --json --mode "+mode+" --record", path).object(t, exitOK)
		whole := run(t.Context(), "replay --verify --json", path).object(t, exitOK)
		if whole["verified"] != true || whole["kind"] != kind || whole["seconds"].(float64) < 3 || whole["damage"] != nil {
			t.Errorf("%s: %v", mode, whole)
		}
		file, _ := os.ReadFile(path)
		if err := os.WriteFile(path, file[:len(file)*3/4], 0o600); err != nil {
			t.Fatal(err)
		}
		if cut := run(t.Context(), "replay --verify", path); cut.status != exitOK || !strings.Contains(cut.stdout, "It is whole up to tick") {
			t.Errorf("%s: %+v", mode, cut)
		}
		file[len(file)*3/4] ^= 4
		if err := os.WriteFile(path, file, 0o600); err != nil {
			t.Fatal(err)
		}
		if got := run(t.Context(), "replay --verify", path); got.status != exitFailed || !strings.Contains(got.stdout, "It is whole up to tick") {
			t.Errorf("%s, with a flipped bit: %+v", mode, got)
		}
	}
}

func TestLabAndReplayRefuseInWords(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct {
		line, last string
		status     int
		words      string
	}{
		{"replay --json", "a.rec", exitUsage, "needs --verify"},
		{"replay", filepath.Join(dir, "missing.rec"), exitFailed, "missing.rec"},
		{"replay", dir, exitFailed, "cannot read the recording"},
		{"replay", "replay.go", exitFailed, "not a recording"},
		{"serve drop --listen 127.0.0.1:0 --record", dir, exitFailed, "cannot record"},
		{"lab yard --out", filepath.Join(dir, "no", "r.html"), exitFailed, "cannot write the report"},
		{"lab yard --seconds 1 --body nobody --out", filepath.Join(dir, "r.html"), exitFailed, "no body named"},
		{"lab yard --link", "modem", exitUsage, "wifi"},
		{"lab yard --outage", "5s", exitUsage, "5s+2s"},
		{"soak", "nowhere", exitFailed, "nowhere"},
	} {
		got := run(t.Context(), c.line, c.last)
		if got.status != c.status || !strings.Contains(got.stderr, c.words) {
			t.Errorf("%s %s: %+v", c.line, c.last, got)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("the failures left %v", left)
	}
}

func TestSoakAndCompareRepeatThemselves(t *testing.T) {
	t.Parallel()
	for line, key := range map[string]string{"soak yard --matches 6 --json": "modes", "lab yard --seconds 2 --players 2 --compare --sync-test --json": "comparison"} {
		first := run(t.Context(), line)
		first.object(t, exitOK, key)
		if run(t.Context(), line).stdout != first.stdout {
			t.Errorf("%s gave two results", line)
		}
	}
}

func TestSoakPlaysOnlyTheModeThatIsNamed(t *testing.T) {
	t.Parallel()
	for mode, want := range map[string]string{"rollback": "(2 rollback,", "authoritative": " 2 authoritative,", "relay": " 2 relay)"} {
		if got := run(t.Context(), "soak leap --matches 2 --mode "+mode); got.status != exitOK || !strings.Contains(got.stdout, want) {
			t.Errorf("%s: %+v", mode, got)
		}
	}
}

func TestServeRecordsEachSectorAndKeepsAnEarlierFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path, second := filepath.Join(dir, "m.rec"), filepath.Join(dir, "m-drop.rec")
	if err := os.WriteFile(path, []byte("earlier"), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan outcome, 1)
	go func() { served <- run(ctx, "serve yard drop --listen 127.0.0.1:0 --record", path) }()
	for len(served) == 0 && run(ctx, "replay --verify", second).status != exitOK { // it can be read as it grows
		time.Sleep(50 * time.Millisecond)
	}
	stop()
	if got := <-served; got.status != exitOK {
		t.Fatalf("%+v", got)
	}
	for path, sector := range map[string]string{path: "yard", second: "drop"} {
		if got := run(t.Context(), "replay --verify --json", path).object(t, exitOK); got["sector"] != sector || got["damage"] != nil {
			t.Errorf("got %v", got)
		}
	}
	if earlier, _ := os.ReadFile(path + ".1"); string(earlier) != "earlier" {
		t.Error("the earlier file is lost")
	}
}
