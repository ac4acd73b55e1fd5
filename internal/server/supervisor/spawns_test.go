package supervisor_test

import (
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/server/supervisor"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

func TestOnlyKeptSpawnsOutlastAStopOrACrash(t *testing.T) {
	for i, mode := range []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay} {
		for _, crash := range []bool{false, true} {
			sc := yard("a", mode)
			sc.Access.Superusers = []string{}
			sc.Access.Quota.GuestSpawns = 2
			sc.Access.Rules = []manager.Rule{
				{Allow: []manager.Action{manager.Spawn}, Temporary: true},
				{Allow: []manager.Action{manager.Spawn}, Names: []string{"crate"}},
				{Allow: []manager.Action{manager.Remove}, Bodies: manager.Own},
			}
			w := newWorld(t, uint64(i), 1, supervisor.Config{}, sc)
			kept := map[physics.BodyID]bool{}
			for _, config := range []client.Config{{}, {Console: true}, {Token: "Ada"}, {Token: "Bo", Console: true}} {
				p := w.join(0, config)
				for _, path := range []string{"", "bodies/crate"} {
					request := spawn(len(kept))
					request.Path = path
					a := w.ask(p, request)
					kept[a.Body] = path != ""
					if !a.Granted || a.Saved != kept[a.Body] || a.Temporary == a.Saved {
						t.Fatalf("%s: %+v was answered %+v", mode, config, a)
					}
				}
			}
			if !crash {
				w.servers[0].supervisor.Drain()
				w.await("the last save", 2*time.Second, w.servers[0].supervisor.Drained)
			}
			for _, p := range w.players {
				p.Close(w.now, func([]byte) {})
			}
			w.must(w.boot(0))
			newcomer := w.join(0, client.Config{Console: true})
			w.await("the players' places to expire", 2*time.Minute, func() bool { return w.sector("a").Info().Players == 0 })
			w.run(time.Second)
			for body, want := range kept {
				if _, exists := w.sector("a").Match().World().Pose(body); exists != want {
					t.Errorf("%s, crash %v: body %d exists: %v", mode, crash, body, exists)
				}
				if a := w.ask(newcomer, manager.Request{Action: manager.Remove, Body: body}); a.Granted {
					t.Errorf("%s, crash %v: a newcomer has removed body %d", mode, crash, body)
				}
			}
			third := spawn(99)
			third.Path = "bodies/crate"
			if a := w.ask(newcomer, third); a.Granted {
				t.Errorf("%s, crash %v: the quota of all guests was forgotten", mode, crash)
			}
		}
	}
}
