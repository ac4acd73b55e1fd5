package supervisor_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/server/supervisor"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/store"
)

// newCluster is a cluster of three, with three players in the sector "a", who each came by another server.
func newCluster(t *testing.T, seed uint64) (*testWorld, *server) {
	w := newWorld(t, seed, 3, supervisor.Config{Idle: time.Minute}, lane("a", []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay}[seed%3], ""))
	for i := range 3 {
		w.add(i, client.Config{})
	}
	w.onStep = func() { w.find("a") }
	w.await("everyone to play", 5*time.Second, w.allPlay)
	w.run(2500*time.Millisecond + time.Duration(w.random.IntN(40))*step)
	_, home := w.find("a")
	return w, home
}

func (w *testWorld) allPlay() bool {
	return !slices.ContainsFunc(w.players, func(p *player) bool { return p.Status() != client.Playing })
}

// awaitMove waits until the players are back with their own avatars, at another server.
func (w *testWorld) awaitMove(from *server, limit time.Duration) time.Duration {
	w.t.Helper()
	took := w.await("the players to be back", limit, func() bool {
		_, home := w.find("a")
		return home != nil && home != from && w.allPlay() && !slices.ContainsFunc(w.players, func(p *player) bool {
			return p.Server() != home.address && (p.Server() != "" || p.first != home.address)
		})
	})
	if joined := w.count(sector.Joined); joined != len(w.players) || len(w.avatars()) != joined {
		w.t.Errorf("%d have joined, and there are %d avatars", joined, len(w.avatars()))
	}
	return took
}

func TestADeadServersPlayersAreBackWithinTenSeconds(t *testing.T) {
	for seed := range uint64(6) {
		w, home := newCluster(t, seed)
		home.dead = true
		w.awaitMove(home, 10*time.Second)
	}
}

func TestAServerPausedPastItsLeaseNeitherSavesNorServes(t *testing.T) {
	for seed := range uint64(6) {
		w, home := newCluster(t, seed)
		home.paused = true
		w.awaitMove(home, 10*time.Second)
		w.store.onAppend = func(by *server, _ string, _ store.Page, done bool) {
			if by == home && done {
				t.Errorf("seed %d: the old server has saved", seed)
			}
		}
		ticks := home.core.Stats().Ticks
		home.paused = false
		w.run(2 * time.Second)
		if late := w.join(slices.Index(w.servers, home), client.Config{}); late.Server() == "" || home.core.Stats().Ticks != ticks {
			t.Errorf("seed %d: the old server has kept a client, or has run %d ticks", seed, home.core.Stats().Ticks-ticks)
		}
	}
}

func TestAServerCutOffFromTheStoreStopsBeforeAnotherStarts(t *testing.T) {
	for seed := range uint64(6) {
		w, home := newCluster(t, seed)
		home.cutOff = true
		for i := range 20 { // newcomers keep asking the others for the sector
			w.add((slices.Index(w.servers, home)+1+i%2)%3, client.Config{Console: true})
			w.run(250 * time.Millisecond)
		}
		w.await("the sector to move", 15*time.Second, func() bool {
			_, now := w.find("a")
			return now != nil && now != home && w.allPlay()
		})
	}
}

func TestPlayGoesOnWhileTheStoreElectsALeader(t *testing.T) {
	w, home := newCluster(t, 1)
	w.store.electingUntil = w.now + 9*time.Second
	late := w.add((slices.Index(w.servers, home)+1)%3, client.Config{})
	w.run(16 * time.Second)
	if _, now := w.find("a"); now != home || w.count(sector.Started) != 1 || late.Status() != client.Playing {
		t.Errorf("the sector started %d times, and a newcomer is %v", w.count(sector.Started), late.Status())
	}
	for _, p := range w.players[:3] {
		if p.Stats().Disconnects != 0 {
			t.Errorf("%s lost the connection", p.name)
		}
	}
	w.store.electingUntil = w.now + time.Minute
	w.await("the server to give up on an election that never ends", 25*time.Second, func() bool { return len(home.core.Sectors()) == 0 })
}

func TestADrainedServersSectorsMoveWithNoTickLost(t *testing.T) {
	for seed := range uint64(6) {
		w, home := newCluster(t, seed)
		home.supervisor.Drain()
		w.awaitMove(home, 3*time.Second)
		w.await("the server to be done", 6*time.Second, home.supervisor.Drained)
		moves := slices.DeleteFunc(slices.Clone(w.events), func(e sector.Event) bool { return e.Kind != sector.PutAway && e.Kind != sector.Started })
		if len(moves) != 3 || moves[2].Tick != moves[1].Tick+1 || w.players[0].Stats().Disconnects != 0 {
			t.Errorf("seed %d: the sector's story is %+v", seed, moves)
		}
	}
}

func TestSectorsGoToTheLeastLoadedServer(t *testing.T) {
	var scenes []*scene.Scene
	for i := range 7 {
		scenes = append(scenes, lane(fmt.Sprint("s", i), scene.Authoritative, ""))
	}
	w := newWorld(t, 1, 3, supervisor.Config{Idle: time.Minute}, scenes...)
	for range 8 {
		w.join(0, client.Config{Sector: "s0", Light: true})
	}
	for _, sc := range scenes[1:] {
		w.run(time.Second)
		w.join(0, client.Config{Sector: sc.Name, Light: true})
	}
	var counts []int
	for _, s := range w.servers {
		counts = append(counts, len(s.core.Sectors()))
	}
	if _, crowded := w.find("s0"); len(crowded.core.Sectors()) != 1 || !slices.Equal(slices.Sorted(slices.Values(counts)), []int{1, 3, 3}) {
		t.Errorf("the servers run %v sectors", counts)
	}
	w.run(4 * time.Second)
	for _, s := range w.servers {
		if l := s.supervisor.Listings()[0]; !l.Running || l.Players != 8 || len(l.Names) != 8 {
			t.Errorf("%s lists %+v", s.id, l)
		}
	}
}
