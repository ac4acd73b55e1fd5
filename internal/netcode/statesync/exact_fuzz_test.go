package statesync_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/statesync"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/vec"
)

// idleHost draws and sends nothing.
type idleHost struct{ mode.ClientHost }

func (idleHost) Queue(wire.Message) error                         { return nil }
func (idleHost) SetMatch(*match.Match)                            {}
func (idleHost) Desynced(physics.Tick)                            {}
func (idleHost) Render(time.Duration, time.Duration, clock.Times) {}

// A client that holds a part of a yard is given any frame, and then predicts. It may refuse the frame, but must not panic.
func FuzzFrames(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 1))
	r := newYardRig(f, fullYard(random), 1)
	n := r.add(client.Config{}, goodLink)
	sent := r.tapFirst()
	r.must(r.Run(500 * ms))
	for range 30 {
		r.must(r.Sector.Feed(random.Uint64()))
		r.must(r.Run(20 * ms))
	}
	config := private[*statesync.Client](n.Client, "conn", "netcode").Config()
	config.Host = idleHost{}
	settings := replicaOf(n).ClientSettings

	loaded := slices.IndexFunc(sent.operations, func(op wire.Operation) bool { return op.Kind == wire.OpLoad }) + 1
	opening := wire.Operations(sent.operations[:loaded])
	first, tick := wire.Append(nil, &opening), physics.Tick(0)
	for _, op := range opening {
		if op.Kind == wire.OpStart || op.Kind == wire.OpStep {
			tick += physics.Tick(op.Number)
		}
	}
	for chunk := range slices.Chunk(sent.operations[loaded:], 4) {
		f.Add(wire.Append(nil, new(wire.Operations(chunk))))
	}
	f.Add(first)
	f.Add(wire.Append(nil, &wire.Operations{{Kind: wire.OpRelease, Indices: []int{0, 1}}, {Kind: wire.OpStop}}))
	f.Fuzz(func(t *testing.T, frame []byte) {
		c, err := statesync.NewClient(config, settings)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := c.Handle(&wire.ReliableUpdate{UpdateRate: 30}); err != nil {
			t.Fatal(err)
		}
		play := func(count int64, to physics.Tick, data []byte) error {
			if err := c.ReceiveFrame(count, to, data); err != nil {
				return err
			}
			now := clock.Rate(30).Time(to + 2)
			return c.Advance(now, clock.Times{Present: now, Ahead: now})
		}
		if err := play(0, tick, first); err != nil || len(c.Held()) == 0 {
			t.Fatal("the first frame failed: ", err)
		}
		_ = play(1, tick+4, frame)
	})
}

// The server is given any message from a client that holds a part of a yard. All that the client holds must keep the server's bits.
func FuzzNeighbourhoodMessages(f *testing.F) {
	for _, m := range []wire.Message{
		&wire.Mismatch{Tick: 3, First: 2}, &wire.Mismatch{First: 1 << 63, Again: true}, &wire.Capacity{Awake: 1}, &wire.Capacity{Awake: wire.MaxHeld},
		&wire.Repair{IDs: []uint64{2}}, &wire.Repair{IDs: []uint64{4, 3, 3, 1, 0, 1 << 63}},
	} {
		f.Add(wire.Marshal(m))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, _ := wire.Unmarshal(data)
		switch m.(type) {
		case *wire.Mismatch, *wire.Repair, *wire.Capacity:
		default:
			return
		}
		sc := emptyYard()
		sc.Physics.TickRate = 10
		for i := range 3 {
			sc.Add(crate(yardSpawn(1).Add(vec.XYZ(2, float32(i), 0))))
		}
		r := newYardRig(t, sc, 1)
		n := r.add(client.Config{}, goodLink)
		r.must(r.Run(700 * ms))
		r.netcode.Downlinks()[0].Handle(m)
		r.must(r.Run(time.Second))
		r.must(r.difference)
		if n.Err() != nil || r.compared == 0 || r.count(sector.Stopped) > 0 {
			t.Errorf("after %d comparisons the client has the error %v, and the server the events %+v", r.compared, n.Err(), r.events)
		}
	})
}
