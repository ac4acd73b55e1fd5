package cli

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func TestMain(m *testing.M) {
	scene.Register("drop", func() *scene.Scene {
		s := &scene.Scene{}
		s.Add(physics.BodyDef{Name: "post", Motion: physics.Static, Shape: shape.Sphere(1), Position: vec.XYZ(-9, 0, 0)})
		for i, name := range []string{"ball", "", "=1+1", " @a", "a,\"b\"\n"} {
			s.Add(physics.BodyDef{Name: name, Shape: shape.Sphere(0.5), Position: vec.XYZ(float32(3*i), 10, 0)})
		}
		return s
	})
	scene.Register("yard", func() *scene.Scene { // an arena light enough for the race detector
		s, _ := scene.Lookup("arena")
		s.Bodies, s.Physics.TickRate, s.MaxPlayers = s.Bodies[:8], 60, 4
		return s
	})
	home, err := os.MkdirTemp("", "entrain-home")
	err = errors.Join(err, os.Setenv("ENTRAIN_HOME", home), os.Setenv("ENTRAIN_CACHE", home))
	if err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m, goleak.Cleanup(func(status int) { _ = os.RemoveAll(home); os.Exit(status) }))
}

type outcome struct {
	status         int
	stdout, stderr string
}

func run(ctx context.Context, line string, more ...string) outcome {
	var stdout, stderr strings.Builder
	status := Program{Name: "entrain", Stdout: &stdout, Stderr: &stderr}.Run(ctx, append(strings.Fields(line), more...))
	return outcome{status, stdout.String(), stderr.String()}
}

// object requires the status, and one JSON object with the keys on standard output.
func (o outcome) object(t *testing.T, status int, keys ...string) (object map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &object); err != nil || o.status != status {
		t.Fatalf("%v in %+v", err, o)
	}
	for _, key := range keys {
		if _, ok := object[key]; !ok {
			t.Fatalf("no %q in %s", key, o.stdout)
		}
	}
	return object
}

func TestMistakesAreExplained(t *testing.T) {
	const lab = "lab yard --players 2 --seconds 1 "
	for _, test := range []struct {
		line   string
		status int
		want   string
	}{
		{"simulat", exitUsage, "simulate"},
		{"demo extra", exitUsage, `"extra"`},
		{"serve", exitUsage, "name a scene"},
		{"serve drop --listen 7777", exitUsage, "HOST:PORT"},
		{"serve drop --mode lockstep", exitUsage, "no such mode; it has rollback, authoritative, relay"},
		{"serve drop --late-window 3s", exitUsage, "from 1ms to 2s"},
		{"serve attic", exitFailed, `unknown scene "attic"`},
		{"serve drop drop --listen 127.0.0.1:0", exitFailed, `already a sector named "drop"`},
		{"simulate drop", exitUsage, `"seconds" not set`},
		{"simulate drop yard --seconds 1", exitUsage, "takes one scene"},
		{"simulate drop --seconds NaN", exitUsage, "a number from 0 to"},
		{"simulate drop --seconds -1", exitUsage, "a number from 0 to"},
		{"simulate drop --seconds 1 --tick-rate 0", exitUsage, "from 1 to 480"},
		{"simulate drop --seconds 1 --engine warp", exitUsage, "no such engine"},
		{"simulate drop --seconds 1 --csv no/such/folder.csv", exitFailed, "cannot write the CSV file"},
		{"bot --count 1 --seconds 1", exitUsage, "name one server"},
		{"bot nowhere --count 1 --seconds 1", exitUsage, "HOST:PORT"},
		{"bot 127.0.0.1:0 --count 0 --seconds 1", exitUsage, "from 1 to 4096"},
		{lab + "--rtt 100", exitUsage, "with its unit"},
		{lab + "--loss 2", exitUsage, "from 0 to 1"},
		{lab + "--seed -1", exitUsage, "a whole number"},
		{lab + "--players 5", exitFailed, "room for 4 players"},
		{lab + "--trace missing.txt", exitFailed, "missing.txt"},
		{"bench attic --json", exitFailed, `unknown scene "attic"`},
	} {
		if got := run(t.Context(), test.line); got.status != test.status || got.stdout != "" || !strings.Contains(got.stderr, test.want) {
			t.Errorf("%s: got %+v, want status %d and %q", test.line, got, test.status, test.want)
		}
	}
}

func TestInterruptEndsOfflineCommands(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, line := range []string{"simulate drop --seconds 86400", "bench", "lab yard --players 2 --seconds 86400"} {
		if got := run(ctx, line); got.status != exitFailed || !strings.Contains(got.stderr, "interrupted") {
			t.Errorf("%s: %+v", line, got)
		}
	}
}

func TestSimulate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.csv")
	result := run(t.Context(), "simulate drop --seconds 1 --tick-rate 50 --json --csv", path).object(t, exitOK, "ticks", "hash", "bodies")
	bodies := result["bodies"].([]any)
	ball := bodies[0].(map[string]any)
	height, speed := ball["position"].([]any)[1].(float64), ball["velocity"].([]any)[1].(float64)
	if result["ticks"] != 50.0 || len(bodies) != 5 || ball["name"] != "ball" || ball["asleep"] != false ||
		math.Abs(height-(10-9.81/2)) > 1e-3 || math.Abs(speed+9.81) > 1e-3 || ball["rotation"].([]any)[3] != 1.0 {
		t.Errorf("got %v", result)
	}

	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil || len(rows) != 1+50*5 || strings.Join(rows[0], ",") != "time,body,x,y,z,qx,qy,qz,qw,vx,vy,vz" {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	var names []string
	for _, row := range rows[1:6] {
		names = append(names, row[1])
	}
	if !slices.Equal(names, []string{"ball", "body3", "'=1+1", "' @a", "a,\"b\"\n"}) || rows[1][0] != "0.02" || rows[250][0] != "1" {
		t.Errorf("names %q, times from %s to %s", names, rows[1][0], rows[250][0])
	}

	if got := run(t.Context(), "simulate drop --seconds 1 --tick-rate 50"); !strings.Contains(got.stdout, result["hash"].(string)) {
		t.Errorf("for people: %+v", got)
	}
}

func TestLab(t *testing.T) {
	const line = "lab yard --mode rollback --players 3 --seconds 4 --json "
	first := run(t.Context(), line)
	result := first.object(t, exitOK, "converged", "desyncs", "join_bytes", "down_bytes_per_second", "up_bytes_per_second")
	if result["converged"] != true || run(t.Context(), line) != first {
		t.Errorf("got %v, or another result the second time", result)
	}
	if got := run(t.Context(), "lab arena-authoritative --players 1 --seconds 1"); !strings.Contains(got.stdout, "hash checks, 0 desyncs") {
		t.Errorf("an exact neighbourhood's checks are not shown: %+v", got)
	}
	trace := filepath.Join(t.TempDir(), "trace.csv")
	if err := os.WriteFile(trace, []byte("0,30,30\n50,250,200\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, change := range [][]string{
		{"--seed", "2"}, {"--rtt", "40ms"}, {"--jitter", "80ms"}, {"--loss", "0.2"}, {"--duplicate", "0.3"}, {"--reorder", "0.3"},
		{"--input-delay", "30ms"}, {"--late-window", "20ms"}, {"--changes-per-second", "1"}, {"--trace", trace},
	} {
		if got := run(t.Context(), line, change...); got.status != exitOK || got.stdout == first.stdout {
			t.Errorf("%s fails, or changes nothing: %+v", change, got)
		}
	}
	if result := run(t.Context(), line+"--loss 1 --seconds 12").object(t, exitFailed); result["converged"] != false {
		t.Errorf("with no link at all: %v", result)
	}
}

func TestBench(t *testing.T) {
	scenes := run(t.Context(), "bench drop --runs 1 --json").object(t, exitOK, "scenes")["scenes"].([]any)
	simulated := run(t.Context(), "simulate drop --seconds 10 --json").object(t, exitOK)
	if result := scenes[0].(map[string]any); len(scenes) != 1 || result["hash"] != simulated["hash"] || result["ticks"] != 600.0 {
		t.Errorf("got %v; simulate gives the hash %v", scenes, simulated["hash"])
	}
}
