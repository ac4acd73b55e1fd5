package sector_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
)

var fragile = game.Register(game.Rules{Name: "fragile", Version: 1, Uses: arena.Parts, Tick: func(m *game.Match) error {
	if m.World().Tick() == 60 {
		panic("a secret")
	}
	return nil
}})

// loopback is a server and its clients, with no delay between them.
type loopback struct {
	now     time.Duration
	server  *sector.Server
	clients []*client.Client
}

func newLoopback(t *testing.T, config sector.Config) *loopback {
	t.Helper()
	server, err := sector.NewServer(config)
	if err != nil {
		t.Fatal(err)
	}
	return &loopback{server: server}
}

func (b *loopback) open(t *testing.T, name string, mode scene.Mode, rules game.Game) {
	t.Helper()
	level, _ := scene.Lookup("arena")
	level.Name, level.Mode, level.Game, level.Bodies, level.Physics.TickRate = name, mode, rules.Name(), level.Bodies[:1], 60
	if _, err := b.server.Open(b.now, level); err != nil {
		t.Fatal(err)
	}
}

func (b *loopback) add(config client.Config) *client.Client {
	c, _ := client.New(config)
	b.clients = append(b.clients, c)
	return c
}

func (b *loopback) run(span time.Duration) {
	for end := b.now + span; b.now < end; b.now += 2 * time.Millisecond {
		for i, c := range b.clients {
			c.Advance(b.now, func(d []byte) { b.server.Receive(b.now, sector.Addr{Stream: uint64(i)}, d) })
		}
		b.server.Advance(b.now, func(to sector.Addr, d []byte) { b.clients[to.Stream].Receive(b.now, d) })
	}
}

func TestPanicStopsOnlyItsSector(t *testing.T) {
	for _, mode := range []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay} {
		b := newLoopback(t, sector.Config{})
		b.open(t, "doomed", mode, fragile)
		b.open(t, "sound", mode, arena.Game)
		light := b.add(client.Config{Sector: "doomed", Light: true})
		simulating, other := b.add(client.Config{Sector: "doomed"}), b.add(client.Config{Sector: "sound"})
		b.run(2 * time.Second)
		late := b.add(client.Config{Sector: "doomed"})
		b.run(time.Second)

		for _, c := range []*client.Client{light, late} {
			if err := c.Err(); err == nil || !strings.Contains(err.Error(), `sector "doomed" has stopped`) || strings.Contains(err.Error(), "secret") {
				t.Errorf("%s: a player received %v", mode, err)
			}
		}
		if simulating.Err() == nil || other.Status() != client.Playing || other.Stats().Tick < 170 || b.server.Stats().Connections != 1 {
			t.Errorf("%s: %v; in the other sector %v at tick %d", mode, simulating.Err(), other.Status(), other.Stats().Tick)
		}
		if !slices.ContainsFunc(b.server.Events(), func(e sector.Event) bool {
			return e.Kind == sector.Stopped && e.Reason == "panic: a secret" && strings.Contains(e.Value.(string), "panic_test.go")
		}) {
			t.Errorf("%s: no event gives the panic and its stack", mode)
		}
	}
}

func TestClientHoldsTheServerToItsKey(t *testing.T) {
	key := []byte(strings.Repeat("k", 32))
	b := newLoopback(t, sector.Config{Key: key})
	b.open(t, "arena", "rollback", arena.Game)
	trusting, pinned, misled := b.add(client.Config{}), b.add(client.Config{ServerKey: b.server.PublicKey()}), b.add(client.Config{ServerKey: key})
	b.run(time.Second)
	if trusting.Status() != client.Playing || pinned.Status() != client.Playing || !errors.Is(misled.Err(), client.ErrWrongKey) {
		t.Fatalf("%v, %v and %v", trusting.Status(), pinned.Status(), misled.Err())
	}
	for _, restart := range []struct {
		key  []byte
		want error
	}{{key, nil}, {nil, client.ErrWrongKey}} {
		b.server = newLoopback(t, sector.Config{Key: restart.key}).server
		b.open(t, "arena", "rollback", arena.Game)
		b.run(7 * time.Second)
		if !errors.Is(trusting.Err(), restart.want) || restart.want == nil && trusting.Status() != client.Playing {
			t.Errorf("after a restart with the key %q the client is %v: %v", restart.key, trusting.Status(), trusting.Err())
		}
	}
}
