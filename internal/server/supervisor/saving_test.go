package supervisor_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	_ "github.com/entrain/entrain/control"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/cli/bot"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/server/save"
	"github.com/entrain/entrain/internal/server/supervisor"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/store"
	"github.com/entrain/entrain/vec"
)

// yard is a floor and a crate, for walkers.
func yard(name string, mode scene.Mode) *scene.Scene {
	sc := &scene.Scene{Name: name, Game: "walk", Mode: mode, Physics: physics.Settings{TickRate: 50}}
	sc.Access.Quota.Spawns = 1000
	sc.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(400, 2, 400)), Position: vec.XYZ(0, -1, 0)})
	sc.Add(physics.BodyDef{Name: "crate", Shape: shape.Box(vec.XYZ(1, 1, 1)), Position: vec.XYZ(2, 3, 0), Mass: 10})
	return sc
}

func spawn(n int) manager.Request {
	return manager.Request{Action: manager.Spawn, Name: fmt.Sprint("box", n), Position: vec.XYZ(float32(n%20*2), 1, float32(10+n/20*2))}
}

var admin = client.Config{Console: true, Token: "Admin"}

func (w *testWorld) log(name string) [][]byte {
	pages, _ := w.store.Memory.Read(w.t.Context(), save.SectorLog(name))
	return pages
}

func TestACrashCostsUnderASecondAndNoSavedRequest(t *testing.T) {
	for seed, mode := range []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay} {
		w := newWorld(t, uint64(seed), 1, supervisor.Config{}, yard("a", mode))
		walker, wanderer := w.join(0, client.Config{}), bot.New(1, 5)
		w.run(time.Second)
		w.onStep = func() { w.must(wanderer.Step(w.now, walker.Client)) }
		saved, asked := map[physics.BodyID]bool{}, 0
		w.onClient = func(_ *player, e client.Event) {
			if a, _ := e.Value.(manager.Answer); a.Granted {
				saved[a.Body] = a.Saved
			}
		}
		for range 3 {
			console := w.join(0, admin)
			for range 4 + w.random.IntN(12) {
				asked++
				_, err := console.Ask(spawn(asked))
				w.must(err)
				w.run(time.Duration(5+w.random.IntN(20)) * step)
			}
			before := w.sector("a").Info().Tick
			w.must(w.boot(0))
			w.run(step) // answers on their way
			console.Close(w.now, func([]byte) {})
			after := w.sector("a")
			if behind := before - after.Info().Tick; behind >= 50 {
				t.Errorf("%s: the sector is %d ticks behind", mode, behind)
			}
			for body, marked := range saved {
				if _, exists := after.Match().World().Pose(body); !exists || !marked {
					t.Fatalf("%s: body %d was answered with Saved %v, and exists: %v", mode, body, marked, exists)
				}
			}
			w.await("the walker to be back", 8*time.Second, func() bool {
				p, _ := after.Match().Player(walker.Player())
				return !p.Away && walker.Status() == client.Playing
			})
		}
		if len(saved) < asked/2 || w.count(sector.Joined) != 1 || walker.Stats().Desyncs > 0 {
			t.Errorf("%s: %d of %d were saved, %d joined, and the walker counted %+v", mode, len(saved), asked, w.count(sector.Joined), walker.Stats())
		}
	}
}

func TestTheSameReleaseRecoversTheSameBits(t *testing.T) {
	w := newWorld(t, 1, 1, supervisor.Config{}, yard("a", scene.Authoritative))
	walker, wanderer, hashes := w.join(0, client.Config{}), bot.New(1, 5), map[physics.Tick]uint64{}
	w.onStep = func() {
		w.must(wanderer.Step(w.now, walker.Client))
		hashes[w.sector("a").Info().Tick] = w.sector("a").Match().Hash()
	}
	for range 8 {
		w.run(930 * time.Millisecond)
		saved, err := save.Parse(w.log("a"))
		w.must(err)
		encoded, _ := w.store.Memory.Read(t.Context(), save.SceneLog(saved.SceneHash))
		m, err := saved.Match(encoded[0])
		w.must(err)
		if m.Hash() != hashes[saved.Through] {
			t.Errorf("at tick %d the save gives %x, and the sector had %x", saved.Through, m.Hash(), hashes[saved.Through])
		}
	}
}

func TestGrantsOutlastAStop(t *testing.T) {
	w := newWorld(t, 1, 1, supervisor.Config{}, yard("a", scene.Rollback))
	ada := w.join(0, client.Config{Token: "Ada"})
	if a := w.ask(ada, manager.Request{Action: manager.Grant, Body: 2, Name: "Ada"}); !a.Granted || !a.Saved {
		t.Fatalf("the answer is %+v", a)
	}
	w.servers[0].supervisor.Drain()
	w.await("the last save", time.Second, w.servers[0].supervisor.Drained)
	ada.Close(w.now, func([]byte) {})
	if pages := w.log("a"); len(pages) != 1 {
		t.Errorf("a clean stop left %d pages", len(pages))
	}
	w.must(w.boot(0))
	if players := w.sector("a").Info().Players; players != 0 {
		t.Errorf("%d players are left from before the stop", players)
	}
	ada = w.join(0, client.Config{Token: "Ada"})
	if holder, _ := w.sector("a").Match().Controller(2); holder != ada.Player() {
		t.Errorf("player %d has the crate", holder)
	}
}

func TestASectorStartsOnDemandAndIsPutAwayWhenEmpty(t *testing.T) {
	for _, stored := range []bool{true, false} {
		w := newWorld(t, 1, 1, supervisor.Config{Idle: 2 * time.Second}, yard("a", ""), yard("b", ""))
		if !stored {
			w.config.Store = nil
			w.must(w.boot(0))
		}
		if open, _ := w.find("b"); open != nil {
			t.Fatal("a sector that nobody wants is running")
		}
		config := admin
		config.Sector = "b"
		console := w.join(0, config)
		answer := w.ask(console, spawn(1))
		w.run(4 * time.Second)
		tick := w.sector("b").Info().Tick
		console.Close(w.now, w.sender(console))
		w.await("both to be unloaded", 3*time.Second, func() bool { return len(w.servers[0].core.Sectors()) == 0 })
		w.run(time.Minute)
		w.join(0, client.Config{Sector: "b"})
		b := w.sector("b")
		if _, exists := b.Match().World().Pose(answer.Body); !exists || answer.Saved != stored || b.Info().Tick < tick || b.Info().Tick > tick+200 {
			t.Errorf("with a store %v: the answer was %+v, the body exists %v, and tick %d became %d", stored, answer, exists, tick, b.Info().Tick)
		}
	}
}

func TestAFullDiskHoldsAnswersButNotPlay(t *testing.T) {
	w := newWorld(t, 1, 1, supervisor.Config{}, yard("a", ""))
	console, s := w.join(0, admin), w.servers[0]
	w.store.full = true
	w.run(time.Second)
	kept, tick := w.log("a"), w.sector("a").Info().Tick
	_, err := console.Ask(spawn(1))
	w.must(err)
	w.run(12 * time.Second)
	if len(console.events) > 0 || w.sector("a").Info().Tick != tick+600 || !reflect.DeepEqual(kept, w.log("a")) {
		t.Errorf("the client heard %+v, and the tick went from %d to %d", console.events, tick, w.sector("a").Info().Tick)
	}
	if !errors.Is(s.supervisor.Unsaved(), errDiskFull) || s.supervisor.Fault(s.now()) == nil || w.count(sector.Trouble) != 1 {
		t.Errorf("the supervisor says %v, after %d warnings", s.supervisor.Unsaved(), w.count(sector.Trouble))
	}
	w.store.full = false
	w.await("the answer", time.Second, func() bool { return len(console.events) > 0 })
	w.must(w.boot(0))
	if _, exists := w.sector("a").Match().World().Find("box1"); !exists {
		t.Error("the body is lost")
	}
}

func TestADamagedOrNewerSaveIsRefusedAndKept(t *testing.T) {
	reseal := func(page []byte, from, to string) (changed []byte) {
		for r := (record.Record{}); len(page) > 0; changed = record.Append(changed, r) {
			r, page, _ = record.Cut(page)
			r.Data = []byte(strings.Replace(string(r.Data), from, to, 1))
		}
		return changed
	}
	for want, spoil := range map[string]func(pages [][]byte) [][]byte{
		"fails its checksum":    func(p [][]byte) [][]byte { return [][]byte{append(slices.Clone(p[0][:40]), p[0][41:]...), p[1]} },
		"page 1 is missing":     func(p [][]byte) [][]byte { return [][]byte{p[0], p[2]} },
		"its format is 2":       func(p [][]byte) [][]byte { return [][]byte{reseal(p[0], `"format":1`, `"format":2`)} },
		"version 9 of the game": func(p [][]byte) [][]byte { return [][]byte{reseal(p[0], `"game_version":`, `"game_version":9,"x":`)} },
	} {
		w := newWorld(t, 1, 1, supervisor.Config{}, yard("a", ""))
		w.run(2 * time.Second)
		spoilt := spoil(w.log("a"))
		for i, data := range spoilt {
			tail, _ := w.store.Memory.Tail(t.Context(), save.SectorLog("a"))
			_, _ = w.store.Memory.Append(t.Context(), save.SectorLog("a"), tail.Revision, store.Page{Fresh: i == 0, Data: data})
		}
		for _, w.scenes = range [][]*scene.Scene{{yard("a", "")}, {yard("b", ""), yard("a", "")}} {
			w.config.Idle = time.Minute
			if err := w.boot(0); err == nil || !strings.Contains(err.Error(), want) || !reflect.DeepEqual(w.log("a"), spoilt) {
				t.Errorf("got %v, want %q and the save as it was", err, want)
			}
		}
	}
}

// Two builds of a game. The second has lost Coins, gained Gems, and renamed Age.
type (
	purse1 struct{ Coins, Keys, Age int32 }
	purse2 struct {
		Gems, Ticks int32
		Keys        int64
	}
)

var migrations int

func TestAGameWhoseStateHasChangedStillLoads(t *testing.T) {
	migrations++
	name, old, current := fmt.Sprint("purse", migrations), game.NewShared[purse1]("purse"), game.NewShared[purse2]("purse")
	game.Register(game.Rules{Name: name, Version: 1, Uses: []game.Part{old}, Tick: func(m *game.Match) error {
		old.Set(m, purse1{Coins: 250, Keys: 3, Age: old.Get(m).Age + 1})
		return nil
	}})
	sc := yard("a", "")
	sc.Game = name
	w := newWorld(t, 1, 1, supervisor.Config{}, sc)
	w.run(6 * time.Second)
	box := w.ask(w.join(0, admin), spawn(1)).Body // after the last keyframe

	refusal := errors.New("not today")
	game.Register(game.Rules{
		Name: name, Version: 2, Uses: []game.Part{game.NewPerBody[bool]("new"), current},
		Tick: func(m *game.Match) error {
			p := current.Get(m)
			p.Ticks++
			current.Set(m, p)
			return nil
		},
		Migrate: func(m *game.Match, saved game.Saved) error {
			var was struct{ Coins, Age int32 }
			err, p := saved.Shared("purse", &was), current.Get(m)
			p.Gems = was.Coins / 100 * int32(saved.Version())
			p.Ticks = was.Age
			current.Set(m, p)
			return errors.Join(err, refusal)
		},
	})
	kept := w.log("a")
	if err := w.boot(0); !errors.Is(err, refusal) || !reflect.DeepEqual(kept, w.log("a")) {
		t.Fatalf("a migration that fails gave %v", err)
	}
	refusal = nil
	w.must(w.boot(0))
	m := w.sector("a").Match()
	if _, exists := m.World().Pose(box); !exists || current.Get(m) != (purse2{Gems: 2, Ticks: int32(m.World().Tick()), Keys: 3}) {
		t.Errorf("at tick %d the purse is %+v, and the box exists: %v", m.World().Tick(), current.Get(m), exists)
	}
	if got := w.backups(); len(got) != 1 || got[0].Cause != save.Migrated {
		t.Fatalf("the backups are %+v", got)
	}
	w.restore(1, false)
	if saved := value(save.Parse(w.log("a"))); saved.GameVersion != 1 {
		t.Errorf("the restored save is of version %d", saved.GameVersion)
	}
}
