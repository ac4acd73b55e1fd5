package supervisor_test

import (
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/server/supervisor"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
)

// A call comes from another member of the cluster, which may run another release.
func FuzzCall(f *testing.F) {
	const batch = `{"from": "a", "origin": "o", "to": "b", "departures": [{"key": "k", "name": "Ada", "to": "b", "number": 1}]}`
	f.Add(batch)
	f.Fuzz(func(t *testing.T, call string) {
		w := newWorld(t, 1, 1, supervisor.Config{}, lane("a", scene.Rollback, "b"), lane("b", scene.Authoritative, "a"))
		w.run(5 * step)
		answer := w.servers[0].supervisor.Answer(w.now, []byte(call))
		w.run(20 * step)
		if call == batch && !strings.Contains(string(answer), `"running":true`) {
			t.Fatalf("the seed reached no sector: %s", answer)
		}
		for _, e := range w.events {
			if e.Kind == sector.Stopped {
				t.Fatal(e.Reason, e.Value)
			}
		}
	})
}
