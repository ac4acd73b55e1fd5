package supervisor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/server/backup"
	"github.com/entrain/entrain/internal/server/save"
	"github.com/entrain/entrain/internal/server/supervisor"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/store"
)

func (w *testWorld) warnings(words string) (n int) {
	for _, e := range w.events {
		if e.Kind == sector.Trouble && strings.Contains(e.Reason, words) {
			n++
		}
	}
	return n
}

func (w *testWorld) cutAllOff(span time.Duration) {
	for _, s := range w.servers {
		s.cutOff = true
	}
	w.run(span)
	for _, s := range w.servers {
		s.cutOff = false
	}
}

func (w *testWorld) wipe() {
	w.store.Memory = store.Memory{}
	clear(w.store.leases)
}

// wantStored checks the store alone: it must have the scene, and a world with the body.
func (w *testWorld) wantStored(name, body string) {
	w.t.Helper()
	saved := value(save.Parse(w.log(name)))
	m, err := saved.Match(slices.Concat(value(w.store.Memory.Read(w.t.Context(), save.SceneLog(saved.SceneHash)))...))
	w.must(err)
	if _, exists := m.World().Find(body); !exists {
		w.t.Errorf("the store's sector %q lacks %s", name, body)
	}
}

// wantNoTickLost checks that the sector started once more, where it had stopped.
func (w *testWorld) wantNoTickLost() {
	w.t.Helper()
	w.await("the players to be back", 15*time.Second, func() bool { return w.count(sector.Started) > 1 && w.allPlay() })
	story := slices.DeleteFunc(slices.Clone(w.events), func(e sector.Event) bool { return e.Kind != sector.PutAway && e.Kind != sector.Started })
	if len(story) != 3 || story[2].Tick != story[1].Tick+1 || w.count(sector.Joined) != 3 {
		w.t.Errorf("%d have joined, and the sector's story is %+v", w.count(sector.Joined), story)
	}
}

func TestARunningSectorOutlastsAStoreThatComesBackEmpty(t *testing.T) {
	for seed := range uint64(9) {
		w, home := newCluster(t, seed)
		at := slices.Index(w.servers, home)
		w.ask(w.join(at, admin), spawn(1))
		w.add((at+1)%3, client.Config{Console: true}) // it has another server look for the sector
		w.cutAllOff([]time.Duration{0, 2 * time.Second, 12 * time.Second}[seed/3])
		w.wipe()
		if seed >= 3 { // the owner is the last to be back
			home.cutOff = true
			w.run(time.Second)
			home.cutOff = false
		}
		w.wantNoTickLost()
		w.wantStored("a", "box1")
		if w.warnings("saved again whole") != 1 {
			t.Errorf("seed %d: the log tells of the loss %d times", seed, w.warnings("saved again whole"))
		}
	}
}

func TestAnOutageLongerThanTheLeaseLosesNoTick(t *testing.T) {
	for seed := range uint64(3) {
		w, _ := newCluster(t, seed)
		w.cutAllOff(8 * time.Second)
		w.wantNoTickLost()
		if w.warnings("until it has another: "+store.ErrUnavailable.Error()) != 3 || w.warnings("has a lease again") == 0 || w.warnings("whole") != 0 {
			t.Errorf("seed %d: the events are %+v", seed, w.events)
		}
	}
}

func TestASectorThatAnotherHasStartedAfreshIsKeptAsABackup(t *testing.T) {
	w, home := newCluster(t, 1)
	at := slices.Index(w.servers, home)
	w.ask(w.join(at, admin), spawn(1))
	home.cutOff = true
	w.run(5 * time.Second)
	w.wipe()
	w.join((at+1)%3, admin)
	home.cutOff = false
	w.await("the backup", 5*time.Second, func() bool { return w.warnings("is backup 1") == 1 })
	value(backup.Restore(t.Context(), &w.store.Memory, "a", 1, false, time.Time{}))
	w.run(5 * time.Second)
	w.wantStored("a", "box1")
}

func TestASceneThatAClusterHasLostIsStoredAgain(t *testing.T) {
	w, home := newCluster(t, 1)
	w.ask(w.join(0, admin), spawn(1))
	pages := w.log("a")
	for _, s := range w.servers {
		s.dead = true
	}
	w.wipe()
	for i, page := range pages {
		value(w.store.Memory.Append(t.Context(), save.SectorLog("a"), uint64(i), store.Page{Data: page}))
	}
	at := slices.Index(w.servers, home)
	w.must(w.boot(at))
	w.join(at, admin)
	w.wantStored("a", "box1")
}

// A power cut does this to a NATS that had not synced.
func TestAStoreThatLosesItsLastPagesIsGivenTheWholeSector(t *testing.T) {
	w := newWorld(t, 1, 1, supervisor.Config{}, yard("a", ""))
	var appends []func()
	w.store.onAppend = func(_ *server, log string, page store.Page, done bool) {
		if done {
			appends = append(appends, func() {
				value(w.store.Memory.Append(t.Context(), log, value(w.store.Memory.Tail(t.Context(), log)).Revision, page))
			})
		}
	}
	w.wipe()
	w.must(w.boot(0))
	console := w.join(0, admin)
	w.run(time.Second)
	synced := appends
	w.ask(console, spawn(1))
	w.wipe()
	for _, again := range synced {
		again()
	}
	w.run(2 * time.Second)
	w.wantStored("a", "box1")
}

func isHealthy(s *server) bool { return s.supervisor.Fault(s.now()) == nil }

func TestAFullStoreDoesNotEndTheLease(t *testing.T) {
	w, home := newCluster(t, 1)
	w.store.full = true
	w.store.leasesFull = true
	w.run(25 * time.Second)
	late := w.join((slices.Index(w.servers, home)+1)%3, client.Config{})
	if w.count(sector.PutAway) != 0 || late.Server() != home.address || w.warnings(store.ErrFull.Error()) != 3 || slices.ContainsFunc(w.servers, isHealthy) {
		t.Errorf("a newcomer plays at %q, and the events are %+v", late.Server(), w.events)
	}
	w.store.full = false
	w.store.leasesFull = false
	w.run(2 * time.Second)
	if err := home.supervisor.Fault(home.now()); err != nil || w.warnings("has a lease again") != 3 {
		t.Errorf("with room again the fault is %v, and the events are %+v", err, w.events)
	}
}

func TestAStoreThatStaysSilentIsAFault(t *testing.T) {
	w := newWorld(t, 1, 1, supervisor.Config{}, yard("a", ""))
	s := w.servers[0]
	s.cutOff = true
	w.run(10 * time.Second)
	w.must(s.supervisor.Fault(s.now())) // it may be an election
	w.run(12 * time.Second)
	if s.supervisor.Fault(s.now()) == nil || w.warnings("saving has failed") != 2 {
		t.Errorf("the events are %+v", w.events)
	}
}

func TestAClientKeepsTryingToJoin(t *testing.T) {
	const second = time.Second
	for _, test := range []struct {
		timeout, outage time.Duration
		failure         string
	}{
		{0, 29 * second, ""},
		{0, 31 * second, "did not answer within 30s"},
		{2 * second, 3 * second, "did not answer within 2s"},
		{5 * time.Minute, 3 * time.Minute, ""},
	} {
		w := newWorld(t, 1, 1, supervisor.Config{}, yard("a", ""))
		w.servers[0].dead = true
		p := w.add(0, client.Config{JoinTimeout: test.timeout})
		w.run(test.outage)
		w.must(w.boot(0))
		w.run(2 * second)
		if test.failure == "" && p.Status() != client.Playing || test.failure != "" && !strings.Contains(fmt.Sprint(p.Err()), test.failure) {
			t.Errorf("%+v: the client is %v: %v", test, p.Status(), p.Err())
		}
	}
}

func TestAClientThatArrivesAsTheServerStopsJoinsTheNext(t *testing.T) {
	w := newWorld(t, 1, 1, supervisor.Config{}, yard("a", ""))
	s, earlier := w.servers[0], w.join(0, client.Config{})
	s.supervisor.Drain()
	p := w.add(0, client.Config{})
	w.await("the client to wait for the sector", time.Second, func() bool { return p.Status() == client.Joining })
	w.run(time.Second)
	s.core.Close(s.now(), wire.ShuttingDown, s.send)
	s.dead = true
	w.run(8 * time.Second)
	w.must(w.boot(0))
	w.run(2 * time.Second)
	if p.Status() != client.Playing || earlier.Status() != client.Closed {
		t.Errorf("the newcomer is %v (%v), and the earlier player %v", p.Status(), p.Err(), earlier.Status())
	}
}
