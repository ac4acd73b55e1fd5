package cli

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestNoOutputOverwritesAnInput(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	files := map[string]string{
		"x.toml":    `include = [{ file = "box.gltf" }]`,
		"box.gltf":  `{"asset":{"version":"2.0"},"extensions":{"KHR_implicit_shapes":{"shapes":[{"type":"box"}]}},"nodes":[{"extensions":{"KHR_physics_rigid_bodies":{"collider":{"geometry":{"shape":0}}}}}]}`,
		"trace.txt": "20\n30\n",
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Link(filepath.Join(dir, "x.toml"), filepath.Join(dir, "linked.csv")); err != nil {
		t.Fatal(err)
	}
	const lab = "lab DIR/x.toml --players 1 --seconds 0.1 "
	for _, line := range []string{
		"simulate DIR/x.toml --seconds 0.1 --csv DIR/x.toml",
		"simulate DIR/x.toml --seconds 0.1 --csv DIR/./box.gltf",
		"simulate DIR/x.toml --seconds 0.1 --csv DIR/linked.csv",
		"simulate DIR/box.gltf --seconds 0.1 --csv DIR/box.gltf",
		"serve DIR/x.toml --listen 127.0.0.1:0 --record DIR/box.gltf",
		"serve DIR/x.toml --listen 127.0.0.1:0 --data DIR --record DIR/sectors.db",
		lab + "--csv DIR/x.toml",
		lab + "--out DIR/box.gltf",
		lab + "--record DIR/x.toml",
		lab + "--trace DIR/trace.txt --csv DIR/trace.txt",
	} {
		var args []string
		for word := range strings.FieldsSeq(line) {
			args = append(args, strings.Replace(word, "DIR", dir, 1))
		}
		if got := run(t.Context(), "", args...); got.status != exitFailed || !strings.Contains(got.stderr, "would overwrite") {
			t.Errorf("%s: got %+v", line, got)
		}
		for name, want := range files {
			if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
				t.Fatalf("%s changed %s", line, name)
			}
		}
	}
}

func TestLabKeepsEarlierRecordings(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "match.rec")
	for _, seconds := range []string{"1", "2", "3"} {
		run(t.Context(), "lab yard --players 1 --json --seconds "+seconds, "--record", path).object(t, exitOK)
	}
	previous := 0.0
	for _, suffix := range []string{".1", ".2", ""} {
		seconds := run(t.Context(), "replay --verify --json", path+suffix).object(t, exitOK)["seconds"].(float64)
		if seconds <= previous {
			t.Errorf("match.rec%s lasts %v s, and the one before it %v s", suffix, seconds, previous)
		}
		previous = seconds
		wantPrivate(t, path+suffix)
	}
}

func wantPrivate(t *testing.T, path string) {
	t.Helper()
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("%s has the mode %v", path, info.Mode())
	}
}
