package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Each level has a floor and two boxes with no names. The edit puts another before them, and moves the second.
var editedLevels = map[string][2]string{
	"a.toml": {tomlLevel(0, 4), tomlLevel(-4, 0, 5)},
	"a.gltf": {gltfLevel(0, 4), gltfLevel(-4, 0, 5)},
}

func tomlLevel(xs ...int) (text string) {
	for _, x := range xs {
		text += fmt.Sprintf("[[body]]\nshape = { type = 'box', size = [1, 1, 1] }\nposition = [%d, 0.5, 0]\n", x)
	}
	return text + "[[body]]\nmotion = 'static'\nshape = { type = 'box', size = [99, 2, 99] }\nposition = [0, -1, 0]\n"
}

func gltfLevel(xs ...int) string {
	const collider = `{"translation": [%d, %v, 0], "extensions": {"KHR_physics_rigid_bodies": {%s "collider": {"geometry": {"shape": %d}}}}}`
	var nodes, indices []string
	for _, x := range xs {
		nodes = append(nodes, fmt.Sprintf(collider, x, 0.5, `"motion": {"mass": 1},`, 0))
	}
	nodes = append(nodes, fmt.Sprintf(collider, 0, -1, "", 1))
	for i := range nodes {
		indices = append(indices, fmt.Sprint(i))
	}
	return `{"asset": {"version": "2.0"}, "extensionsUsed": ["KHR_physics_rigid_bodies", "KHR_implicit_shapes"],
		"extensions": {"KHR_implicit_shapes": {"shapes": [{"type": "box", "box": {"size": [1, 1, 1]}}, {"type": "box", "box": {"size": [99, 2, 99]}}]}},
		"scenes": [{"nodes": [` + strings.Join(indices, ",") + `]}], "nodes": [` + strings.Join(nodes, ",") + `]}`
}

func TestWatchMergesBacksUpAndGoesOnRecording(t *testing.T) {
	t.Parallel()
	token := strings.TrimSpace(run(t.Context(), "token Ada --role admin").stdout)
	for name, texts := range editedLevels {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			file, data, recording := saveScene(t, filepath.Join(dir, name), texts[0]), filepath.Join(dir, "world"), filepath.Join(dir, "a.rec")
			var out *transcript
			var address string
			serve := func() (stop func()) {
				ctx, cancel := context.WithCancel(t.Context())
				var serving sync.WaitGroup
				out = &transcript{}
				args := []string{"serve", file, "--watch", "--mode", "authoritative", "--listen", "127.0.0.1:0", "--data", data, "--record", recording}
				serving.Go(func() { Program{Name: "entrain", Stdout: out, Stderr: out}.Run(ctx, args) })
				stop = func() { cancel(); serving.Wait() }
				t.Cleanup(stop)
				address = out.await(t, `Serving a on (\S+)`)[1]
				return stop
			}
			ctl := func(line string) string {
				t.Helper()
				got := run(t.Context(), "ctl "+address+" "+line+" --token", token)
				if got.status != exitOK {
					t.Fatalf("%s: %+v", line, got)
				}
				return strings.TrimSpace(got.stdout)
			}

			stop := serve()
			ctl("set bodies/1/mass 7")
			saveScene(t, file, texts[1])
			out.await(t, `save replaced.*added body .*changed body .*pose\).*backup 1`)
			if added, kept := ctl("get bodies/1/mass"), ctl("get bodies/2/mass"); added == "7" || kept != "7" {
				t.Errorf("the masses are %s and %s", added, kept)
			}
			out.await(t, `The earlier .*a\.rec is now .*a\.rec\.1`)
			if got := run(t.Context(), "saves list --data", data); got.status != exitFailed {
				t.Errorf("a folder that is in use gave %+v", got)
			}
			stop()
			for _, path := range []string{recording + ".1", recording} {
				wantPrivate(t, path)
				if got := run(t.Context(), "replay --verify", path); strings.Contains(got.stdout+got.stderr, "never closed") || got.status != exitOK && path != recording {
					t.Errorf("%s: %+v", path, got)
				}
			}

			backups := run(t.Context(), "saves list --json --data", data).object(t, exitOK)["backups"].([]any)
			if len(backups) != 1 || backups[0].(map[string]any)["cause"] != "merge" {
				t.Fatalf("the backups are %v", backups)
			}
			for line, want := range map[string]string{"restore a 7": "no backup 7; the sector has [1]", "restore a x": "a backup's number", "list b": `no sector "b"`} {
				if got := run(t.Context(), "saves "+line+" --data", data); got.status == exitOK || !strings.Contains(got.stderr, want) {
					t.Errorf("%s: %+v", line, got)
				}
			}
			if got := run(t.Context(), "saves restore a 1 --json --data", data).object(t, exitOK); got["replaced"] != 2.0 {
				t.Errorf("the restore gave %v", got)
			}
			serve()
			if mass := ctl("get bodies/1/mass"); mass != "7" {
				t.Errorf("after the restore the mass is %s", mass)
			}
		})
	}
}

func TestSavesMakesNoStore(t *testing.T) {
	if got := run(t.Context(), "saves list --data", t.TempDir()); got.status != exitFailed || !strings.Contains(got.stderr, "cannot find saves") {
		t.Errorf("got %+v", got)
	}
	if got := run(t.Context(), "saves list"); got.status != exitUsage || !strings.Contains(got.stderr, "--data or --nats") {
		t.Errorf("got %+v", got)
	}
}
