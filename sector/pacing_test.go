package sector_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// busyServer has the sectors "slow" and "quick", with a player each. Its ticks take virtual time, during which it answers nobody.
type busyServer struct {
	t       *testing.T
	now     time.Duration
	server  *sector.Server
	sectors [2]*sector.Sector
	clients [2]*client.Client
	waiting [2][][]byte // from each client
	events  []sector.Event

	costs   [2]time.Duration // of a tick
	charged [2]physics.Tick
	spent   time.Duration
	longest time.Duration // of the calls to Advance
}

func newBusyServer(t *testing.T, mode scene.Mode) *busyServer {
	b := &busyServer{t: t}
	random := rand.NewChaCha8([32]byte{})
	var err error
	b.server, err = sector.NewServer(sector.Config{Random: random, Stopwatch: b.stopwatch})
	b.must(err)
	for i, name := range []string{"slow", "quick"} {
		level := &scene.Scene{Name: name, Game: "arena", Mode: mode}
		level.Access.Rules = []manager.Rule{{Allow: []manager.Action{manager.Spawn}}}
		level.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Plane()})
		b.sectors[i], err = b.server.Open(0, level)
		b.must(err)
		b.clients[i], err = client.New(client.Config{Sector: name, Random: random})
		b.must(err)
	}
	b.run(2 * time.Second)
	return b
}

func (b *busyServer) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *busyServer) stopwatch() time.Duration {
	for i, s := range b.sectors {
		tick := s.Info().Tick
		b.spent += time.Duration(tick-b.charged[i]) * b.costs[i]
		b.charged[i] = tick
	}
	return b.spent
}

func (b *busyServer) run(span time.Duration) {
	for end := b.now + span; b.now < end; {
		for i, datagrams := range b.waiting {
			for _, datagram := range datagrams {
				b.server.Receive(b.now, sector.Addr{Stream: uint64(i + 1)}, datagram)
			}
			b.waiting[i] = nil
		}
		var sent [2][][]byte
		before := b.spent
		b.server.Advance(b.now, func(to sector.Addr, datagram []byte) {
			sent[to.Stream-1] = append(sent[to.Stream-1], slices.Clone(datagram))
		})
		b.events = append(b.events, b.server.Events()...)
		b.longest = max(b.longest, b.spent-before)
		b.wait(max(b.spent-before, time.Millisecond))
		for i, datagrams := range sent {
			for _, datagram := range datagrams {
				b.clients[i].Receive(b.now, datagram)
			}
		}
	}
}

// wait runs the clients alone.
func (b *busyServer) wait(span time.Duration) {
	for end := b.now + span; b.now < end; {
		b.now = min(b.now+20*time.Millisecond, end)
		for i, c := range b.clients {
			if b.now >= c.Deadline() {
				c.Advance(b.now, func(datagram []byte) { b.waiting[i] = append(b.waiting[i], slices.Clone(datagram)) })
			}
		}
	}
}

func (b *busyServer) kind(kind sector.EventKind) []sector.Event {
	return slices.DeleteFunc(slices.Clone(b.events), func(e sector.Event) bool { return e.Kind != kind })
}

func (b *busyServer) wantEveryonePlaying() {
	b.t.Helper()
	for i, c := range b.clients {
		if stats := c.Stats(); c.Status() != client.Playing || stats.Disconnects > 0 || stats.Desyncs > 0 {
			b.t.Errorf("the player in %s is %v, after %d disconnects and %d desyncs", b.sectors[i].Name(), c.Status(), stats.Disconnects, stats.Desyncs)
		}
	}
}

func (b *busyServer) wantSpawnRefused(words string) {
	b.t.Helper()
	_, err := b.clients[0].Ask(manager.Request{Action: manager.Spawn, Position: vec.XYZ(9, 9, 9)})
	b.must(err)
	b.run(5 * time.Second)
	if asked := b.kind(sector.Requested); len(asked) != 1 || !strings.Contains(asked[0].Reason, words) {
		b.t.Errorf("a spawn gave %+v, want a refusal that says %q", asked, words)
	}
}

func TestASlowSectorDropsNobodyAndIsReported(t *testing.T) {
	for _, mode := range modes {
		t.Run(string(mode), func(t *testing.T) {
			b := newBusyServer(t, mode)
			b.costs = [2]time.Duration{1200 * time.Millisecond, 5 * time.Millisecond}
			b.run(70 * time.Second)
			b.wantEveryonePlaying()
			if b.longest > b.costs[0]+25*time.Millisecond {
				t.Errorf("one Advance took %v, and a tick takes %v", b.longest, b.costs[0])
			}
			alarms := b.kind(sector.Overloaded)
			if len(alarms) != 2 || alarms[0].Sector != "slow" || alarms[1].Sector != "slow" || !strings.Contains(alarms[0].Reason, "took 1.2s") {
				t.Errorf("70 s of overload gave the events %+v; want one and a reminder", alarms)
			}
			if !b.sectors[0].Info().Overloaded || b.sectors[1].Info().Overloaded || len(b.kind(sector.Recovered)) > 0 {
				t.Errorf("the sectors are %+v and %+v", b.sectors[0].Info(), b.sectors[1].Info())
			}

			b.wantSpawnRefused("overloaded")

			b.costs[0] = 0
			b.run(6 * time.Second)
			b.wantEveryonePlaying()
			ends, stats := b.kind(sector.Recovered), b.server.Stats()
			if len(ends) != 1 || ends[0].Sector != "slow" || b.sectors[0].Info().Overloaded || stats.Overloads != 1 || stats.LostTime < time.Minute {
				t.Errorf("afterwards there are the events %+v, and %+v", ends, stats)
			}
		})
	}
}

func TestTheOtherSectorsKeepRealTime(t *testing.T) {
	for _, mode := range modes {
		b := newBusyServer(t, mode)
		b.costs = [2]time.Duration{100 * time.Millisecond, 6 * time.Millisecond}
		b.run(5 * time.Second)
		b.wantEveryonePlaying()
		if behind := physics.Tick(60*b.now/time.Second) - b.sectors[1].Info().Tick; behind > 15 || b.sectors[1].Info().Overloaded {
			t.Errorf("%s: the quick sector is %d ticks behind: %+v", mode, behind, b.sectors[1].Info())
		}
	}
}

func TestAPauseIsNoOverload(t *testing.T) {
	b := newBusyServer(t, scene.Rollback)
	b.costs = [2]time.Duration{5 * time.Millisecond, 5 * time.Millisecond}
	b.wait(200 * time.Millisecond)
	b.run(time.Second)
	if stats := b.server.Stats(); stats.LostTime > 0 || stats.Overloads > 0 || b.longest > 50*time.Millisecond {
		t.Errorf("a short pause gave an Advance of %v, and %+v", b.longest, stats)
	}
	b.wait(2 * time.Second)
	b.run(time.Second)
	b.wantEveryonePlaying()
	if stats := b.server.Stats(); stats.LostTime < 3*time.Second || stats.Overloads > 0 {
		t.Errorf("a long pause gave %+v", stats)
	}
}
