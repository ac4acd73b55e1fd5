package supervisor_test

import (
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/server/save"
	"github.com/entrain/entrain/internal/server/supervisor"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

// Each spectator's neighbourhood has the crate rebased, since it never sleeps.
func TestASaveReplaysTheRebasesOfEntities(t *testing.T) {
	sc := yard("a", scene.Authoritative)
	sc.Physics.NoSleep = true
	w := newWorld(t, 1, 1, supervisor.Config{}, sc)
	w.join(0, client.Config{})
	hashes, rebases := map[physics.Tick]uint64{}, 0
	w.onStep = func() { hashes[w.sector("a").Info().Tick] = w.sector("a").Match().Hash() }
	(*match.Match)(w.sector("a").Match()).SetOnConfirmed(func(e match.Entry) {
		if e.Kind == match.RebaseEntities {
			rebases++
		}
	})
	for range 3 {
		w.join(0, client.Config{Spectate: true})
		w.run(1500 * time.Millisecond)
		saved, err := save.Parse(w.log("a"))
		w.must(err)
		encoded, _ := w.store.Memory.Read(t.Context(), save.SceneLog(saved.SceneHash))
		m, err := saved.Match(encoded[0])
		w.must(err)
		if m.Hash() != hashes[saved.Through] {
			t.Errorf("at tick %d the save gives %x, and the sector had %x", saved.Through, m.Hash(), hashes[saved.Through])
		}
	}
	if rebases < 3 {
		t.Errorf("there were only %d rebases of entities", rebases)
	}
}
