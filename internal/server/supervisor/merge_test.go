package supervisor_test

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/server/backup"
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

var (
	allModes = []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay}
	pushedTo = vec.XYZ(-8, 0.5, 8)
)

const red = 0xFF0000

// edited is the yard with a barrel before its other bodies, and a red crate.
func edited(mode scene.Mode) *scene.Scene {
	sc := yard("a", mode)
	sc.Bodies[1].Look.Color = red
	sc.Bodies = slices.Insert(sc.Bodies, 0, physics.BodyDef{Name: "barrel", Shape: shape.Box(vec.XYZ(1, 1, 1)), Position: vec.XYZ(20, 0.5, -20)})
	return sc
}

func (w *testWorld) reload(server int, sc *scene.Scene) {
	s := w.servers[server].supervisor
	w.must(s.Reload(sc, value(s.CheckScene(sc))))
}

func (w *testWorld) body(name string) physics.Body {
	id, _ := w.sector("a").Match().World().Find(name)
	body, _ := w.sector("a").Match().World().Body(id)
	return body
}

func (w *testWorld) push(p *player, name string) {
	w.t.Helper()
	if a := w.ask(p, manager.Request{Action: manager.Teleport, Body: w.body(name).ID, Position: pushedTo}); !a.Granted {
		w.t.Fatalf("the answer is %+v", a)
	}
}

func (w *testWorld) wantPushed(name string) {
	w.t.Helper()
	if body := w.body(name); body.Position.Sub(pushedTo).Len() > 0.1 {
		w.t.Errorf("the %s is body %d, at %v", name, body.ID, body.Position)
	}
}

// restarted waits for the sector to start once more, after doing something.
func (w *testWorld) restarted(cause func()) {
	w.t.Helper()
	w.run(step)
	starts := w.count(sector.Started)
	cause()
	w.await("the sector to start again", 30*time.Second, func() bool { return w.count(sector.Started) > starts })
}

func (w *testWorld) backups() []save.Backup {
	return value(backup.List(w.t.Context(), &w.store.Memory, "a"))
}

func (w *testWorld) restore(number int, merge bool) {
	value(backup.Restore(w.t.Context(), &w.store.Memory, "a", number, merge, time.Now()))
}

func (w *testWorld) logged(kind sector.EventKind, words string) bool {
	return slices.ContainsFunc(w.events, func(e sector.Event) bool { return e.Kind == kind && strings.Contains(e.Reason, words) })
}

func TestASavedWorldTakesItsScenesEdits(t *testing.T) {
	for _, mode := range allModes {
		for _, how := range []string{"restart", "reload", "reload with no store", "reload in a cluster"} {
			t.Run(fmt.Sprint(mode, ", ", how), func(t *testing.T) {
				w := newWorld(t, 1, 1+strings.Count(how, "cluster"), supervisor.Config{}, yard("a", mode))
				if how == "reload with no store" {
					w.config.Store = nil
					w.must(w.boot(0))
				}
				ada := w.join(0, client.Config{Token: "Ada"})
				w.ask(ada, spawn(1))
				w.push(ada, "crate")
				w.ask(ada, manager.Request{Action: manager.Grant, Body: 2, Name: "Ada"})
				w.run(300 * time.Millisecond)
				controls := func() []physics.BodyID { return slices.Collect(w.sector("a").Match().Controls(ada.Player())) }
				avatar := controls()[1]

				w.restarted(func() {
					if how == "restart" {
						w.scenes[0] = edited(mode)
						w.must(w.boot(0))
						return
					}
					for i := range w.servers {
						w.reload(i, edited(mode))
					}
				})
				w.await("Ada to be back", 10*time.Second, func() bool {
					p, _ := w.sector("a").Match().Player(ada.Player())
					return !p.Away && ada.Status() == client.Playing
				})
				w.run(time.Second)
				w.wantPushed("crate")
				if crate := w.body("crate"); crate.Look.Color != red || w.body("barrel").ID != 1 || w.body("box1").ID == 0 || !slices.Equal(controls(), []physics.BodyID{3, avatar}) {
					t.Errorf("the crate is %+v, and Ada controls %v", crate, controls())
				}
				if seen, _ := ada.Match().World().Body(3); seen.Look.Color != red || seen.Position.Sub(pushedTo).Len() > 0.1 || ada.Stats().Desyncs > 0 {
					t.Errorf("Ada sees %+v, and has counted %+v", seen, ada.Stats())
				}
				if !w.logged(sector.SaveReplaced, "added body 'barrel'; changed body 'crate' (color)") || (len(w.backups()) == 1) != (w.config.Store != nil) {
					t.Errorf("the backups are %+v, and the events %+v", w.backups(), w.events)
				}
			})
		}
	}
}

func TestAReloadOfTheSameSceneReplacesNothing(t *testing.T) {
	w := newWorld(t, 1, 1, supervisor.Config{}, yard("a", ""))
	w.ask(w.join(0, admin), spawn(1))
	w.scenes[0] = edited("")
	w.must(w.boot(0))
	w.restarted(func() { w.reload(0, edited("")) }) // as after a change to a comment
	if w.body("box1").ID == 0 || len(w.backups()) != 1 {
		t.Errorf("the box is %+v, and the backups are %+v", w.body("box1"), w.backups())
	}
}

func TestAnEditThatCannotBeMergedLeavesTheOldScene(t *testing.T) {
	plain := yard("a", scene.Authoritative)
	plain.Game = ""
	w := newWorld(t, 1, 1, supervisor.Config{}, plain)
	w.ask(w.join(0, admin), manager.Request{Action: manager.AddForce, Body: 2, Name: "thrust", Vector: vec.XYZ(1, 0, 0)})
	forceless := *plain
	forceless.Engine = "none"
	w.restarted(func() { w.reload(0, &forceless) })
	if !w.logged(sector.Trouble, "the old scene stays") || len(slices.Collect(w.sector("a").Match().World().Forces(2))) != 1 {
		t.Errorf("the events are %+v", w.events)
	}
	w.scenes[0] = &forceless
	kept := w.log("a")
	if err := w.boot(0); err == nil || !strings.Contains(err.Error(), "lacks forces") || len(w.log("a")) != len(kept) {
		t.Errorf("a start gave %v", err)
	}
}

func TestWhateverReplacesASaveCanBeUndone(t *testing.T) {
	for i, cause := range []save.Cause{save.Merged, save.Restarted, save.NewGame} {
		for _, mode := range allModes {
			w := newWorld(t, uint64(i), 1, supervisor.Config{RestartChanged: cause == save.Restarted}, yard("a", mode))
			console := w.join(0, admin)
			w.push(console, "crate")
			w.ask(console, spawn(1))
			w.scenes[0] = yard("a", mode)
			w.scenes[0].Bodies = w.scenes[0].Bodies[:1]
			if cause == save.NewGame {
				w.scenes[0].Game = ""
			}
			w.must(w.boot(0))
			if got := w.backups(); len(got) != 1 || got[0].Cause != cause || got[0].Discarded == 0 || w.body("crate").ID != 0 || (w.body("box1").ID == 0) != (cause == save.Restarted) {
				t.Fatalf("%s, %s: the backups are %+v, and the box is %+v", cause, mode, got, w.body("box1"))
			}

			w.restore(1, false)
			for range 2 { // the scene that displaced it does not do so again
				w.must(w.boot(0))
				w.wantPushed("crate")
			}
			w.run(step)
			if got := w.backups(); len(got) != 2 || got[1].Cause != save.Restored || !w.logged(sector.Trouble, "restored from a backup") {
				t.Errorf("%s, %s: the backups are %+v", cause, mode, got)
			}
			w.restarted(func() { w.reload(0, edited(mode)) })
			w.wantPushed("crate")

			w.restore(1, true)
			w.must(w.boot(0))
			if w.body("crate").ID != 0 || w.body("box1").ID == 0 {
				t.Errorf("%s, %s: a restore that merges gave the events %+v", cause, mode, w.events)
			}
		}
	}
}

func TestASaveIsNotReplacedUntilItsBackupIsWritten(t *testing.T) {
	for writes := range 4 { // the backup, its index, the scene and the claim
		w := newWorld(t, 1, 1, supervisor.Config{RestartChanged: true}, yard("a", ""))
		w.ask(w.join(0, admin), spawn(1))
		left := writes
		w.store.onAppend = func(_ *server, _ string, _ store.Page, done bool) {
			if done {
				left--
			}
			w.store.full = left == 0
		}
		w.scenes[0] = edited("")
		if err := w.boot(0); err == nil {
			t.Fatalf("it started with %d writes", writes)
		}
		left = -1
		w.must(w.boot(0))
		w.restore(1, false)
		w.must(w.boot(0))
		if w.body("box1").ID == 0 || len(w.backups()) != 2 {
			t.Errorf("after %d writes the backups are %+v", writes, w.backups())
		}
	}
}

func TestARestoreMendsADamagedSave(t *testing.T) {
	w := newWorld(t, 1, 1, supervisor.Config{}, yard("a", ""))
	w.ask(w.join(0, admin), spawn(1))
	w.scenes[0] = edited("")
	w.must(w.boot(0))
	logs := &w.store.Memory
	value(logs.Append(t.Context(), save.SectorLog("a"), value(logs.Tail(t.Context(), save.SectorLog("a"))).Revision, store.Page{Data: []byte("noise")}))
	w.restore(1, true)
	w.must(w.boot(0))
	if _, err := backup.Restore(t.Context(), logs, "a", 2, false, time.Now()); w.body("box1").ID == 0 || err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("the box is %+v, and restoring the damaged save gave %v", w.body("box1"), err)
	}
}

// homeIndex returns the server that runs the sector.
func (w *testWorld) homeIndex() int {
	_, home := w.find("a")
	return slices.Index(w.servers, home)
}

func TestAServerWithAnOlderSceneUndoesNoEdit(t *testing.T) {
	for seed, mode := range allModes {
		w := newWorld(t, uint64(seed), 2, supervisor.Config{}, yard("a", mode))
		w.run(3 * time.Second)
		ada := w.join(0, client.Config{Token: "Ada"})
		first, second := w.homeIndex(), 1-w.homeIndex()
		w.restarted(func() { w.reload(first, edited(mode)) })
		w.run(2 * time.Second)
		w.push(ada, "barrel")

		// The only server that has the edit dies.
		w.restarted(func() { w.servers[first].dead = true })
		w.wantPushed("barrel")
		if !w.logged(sector.Trouble, "older than the saved one") {
			t.Errorf("%s: the events are %+v", mode, w.events)
		}

		// It comes back, but the other is started again with the old files, and gets the sector.
		w.scenes = []*scene.Scene{edited(mode)}
		w.must(w.boot(first))
		w.scenes = []*scene.Scene{yard("a", mode)}
		w.must(w.boot(second))
		w.restarted(func() {
			log := save.SectorLog("a")
			value(w.store.Memory.Append(t.Context(), log, value(w.store.Memory.Tail(t.Context(), log)).Revision, store.Page{Owner: w.servers[second].id}))
			w.add(second, admin)
		})
		w.run(5 * time.Second)
		w.wantPushed("barrel")
		if w.homeIndex() != second || len(w.backups()) != 1 {
			t.Errorf("%s: the backups are %+v", mode, w.backups())
		}

		// Once the edit is undone everywhere, it is undone in the world.
		w.restarted(func() { w.reload(first, yard("a", mode)) })
		if w.body("barrel").ID != 0 || len(w.backups()) != 2 {
			t.Errorf("%s: the backups are %+v", mode, w.backups())
		}
	}
}

func TestAWorldThatTheStoreLostAndAnotherServerRestartedIsKept(t *testing.T) {
	w := newWorld(t, 1, 2, supervisor.Config{}, yard("a", ""))
	w.push(w.join(0, admin), "crate")
	home := w.homeIndex()
	w.servers[home].cutOff = true
	w.store.Memory = store.Memory{}
	w.run(6 * time.Second)
	w.join(1-home, admin)
	w.servers[home].cutOff = false
	w.await("a backup", 20*time.Second, func() bool { return len(w.backups()) == 1 })
	w.restarted(func() { w.restore(1, false) })
	w.wantPushed("crate")
}

func TestASectorStaysAtTheServerThatHasItsEdit(t *testing.T) {
	for home := range 2 { // one of the two would be chosen for a sector that has no owner
		w := newWorld(t, 1, 2, supervisor.Config{}, yard("a", ""))
		value(w.store.Memory.Append(t.Context(), save.SectorLog("a"), 0, store.Page{Owner: w.servers[home].id}))
		w.join(home, admin)
		w.restarted(func() { w.reload(home, edited("")) })
		if w.homeIndex() != home || w.body("barrel").ID == 0 {
			t.Errorf("the sector went from server %d to %d", home, w.homeIndex())
		}
	}
}

// slowStore lets the servers run during each write of a restore.
type slowStore struct {
	store.Store
	world *testWorld
}

func (s slowStore) Append(ctx context.Context, log string, revision uint64, page store.Page) (uint64, error) {
	defer s.world.run(time.Second)
	return s.Store.Append(ctx, log, revision, page)
}

func TestARestoreIsNotReportedAsAnOutage(t *testing.T) {
	w := newWorld(t, 1, 2, supervisor.Config{}, yard("a", ""))
	w.join(0, admin)
	w.restarted(func() { w.reload(0, edited("")); w.reload(1, edited("")) })
	w.run(time.Second)
	w.restarted(func() { w.restore(1, false) })
	isOutage := func(b save.Backup) bool { return b.Cause == save.Outage }
	if slices.ContainsFunc(w.backups(), isOutage) || w.logged(sector.Trouble, "the store had lost") {
		t.Errorf("the backups are %+v", w.backups())
	}
}

func TestARunningClusterTakesARestore(t *testing.T) {
	w := newWorld(t, 1, 2, supervisor.Config{}, yard("a", ""))
	ada := w.join(0, client.Config{Token: "Ada"})
	w.push(ada, "crate")
	bare := yard("a", "")
	bare.Bodies = bare.Bodies[:1]
	w.restarted(func() { w.reload(0, bare); w.reload(1, bare) })
	w.restarted(func() { value(backup.Restore(t.Context(), slowStore{&w.store.Memory, w}, "a", 1, false, time.Now())) })
	w.await("Ada to be back", 10*time.Second, func() bool { return ada.Status() == client.Playing })
	w.wantPushed("crate")

	// A restore that dies holds the sector up for only a while.
	w.restarted(func() {
		log := save.SectorLog("a")
		value(w.store.Memory.Append(t.Context(), log, value(w.store.Memory.Tail(t.Context(), log)).Revision, store.Page{Owner: backup.Restoring}))
	})
	w.wantPushed("crate")
}

func TestAReloadEndsNoRecordingSilently(t *testing.T) {
	for _, mode := range allModes {
		w := newWorld(t, 1, 1, supervisor.Config{}, yard("a", mode))
		single, files := new(strings.Builder), []*strings.Builder{{}}
		value(w.sector("a").Record(single))
		stop := value(w.sector("a").RecordRuns(files[0], func() io.Writer {
			files = append(files, &strings.Builder{})
			return files[len(files)-1]
		}))
		w.run(time.Second)
		w.restarted(func() { w.reload(0, edited(mode)) })
		w.run(time.Second)
		w.must(stop())
		if len(files) != 2 || !w.logged(sector.Trouble, "the recording has ended") {
			t.Fatalf("%s: there are %d files, and the events are %+v", mode, len(files), w.events)
		}
		for _, file := range append(files, single) {
			rec := value(record.Parse([]byte(file.String())))
			if first, last := rec.Span(); rec.Damage != nil || last-first < 25 {
				t.Errorf("%s: a file runs from tick %d to %d: %v", mode, first, last, rec.Damage)
			}
		}
	}
}
