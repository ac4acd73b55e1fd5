package statesync_test

import (
	"cmp"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/statesync"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/vec"
)

// tap keeps all that the server sends one client, before encryption.
type tap struct {
	mode.Peer
	err        error            // of the first that could not be decoded
	operations []wire.Operation // of each frame, once
	frames     map[uint16]bool
	sent       [][]byte // packets and messages
}

// tap starts to listen to the client that connected last.
func (r *yardRig) tap() *tap {
	downlinks := r.netcode.Downlinks()
	peer := statesync.PeerOf(downlinks[len(downlinks)-1])
	t := &tap{Peer: *peer, frames: map[uint16]bool{}}
	*peer = t
	r.t.Cleanup(func() { r.must(t.err) })
	return t
}

// tapFirst waits for the first client to connect, and listens to it from then.
func (r *yardRig) tapFirst() (t *tap) {
	r.Stopwatch = func() time.Duration { // it is read between the server's calls, so before the first sending
		if t == nil && len(r.netcode.Downlinks()) > 0 {
			t = r.tap()
		}
		return 0
	}
	if !r.RunUntil(time.Second, func() bool { return t != nil }) {
		r.t.Fatal("no client connected")
	}
	r.Stopwatch = nil
	return t
}

func (t *tap) Emit(payload []byte) {
	t.sent = append(t.sent, slices.Clone(payload))
	var delta wire.Delta
	t.err = cmp.Or(t.err, wire.Parse(slices.Clone(payload), &delta))
	for i, data := range delta.Progress.Frames {
		t.addFrame(delta.Progress.First+uint16(i), data)
	}
	t.Peer.Emit(payload)
}

func (t *tap) Queue(m wire.Message) {
	t.sent = append(t.sent, wire.Marshal(m))
	if frame, ok := m.(*wire.Frame); ok {
		t.addFrame(frame.Number, frame.Data)
	}
	t.Peer.Queue(m)
}

func (t *tap) addFrame(number uint16, data []byte) {
	var operations wire.Operations
	t.err = cmp.Or(t.err, wire.Parse(slices.Clone(data), &operations))
	if !t.frames[number] {
		t.frames[number] = true
		t.operations = append(t.operations, operations...)
	}
}

func (t *tap) ofKind(kind wire.OperationKind) []wire.Operation {
	return slices.DeleteFunc(slices.Clone(t.operations), func(op wire.Operation) bool { return op.Kind != kind })
}

func flipABit(w *physics.World, id physics.BodyID) {
	state, _ := worldsync.Of(w).State(uint64(id))
	state.Pose.Position.Z = math.Float32frombits(math.Float32bits(state.Pose.Position.Z) ^ 1<<8)
	worldsync.Of(w).SetState(uint64(id), state)
}

func TestAFlippedBitGivesOneAlarmAndRepairsOneIsland(t *testing.T) {
	for name, test := range map[string]struct {
		stacks int
		link   netsim.Conditions
	}{
		"in one check":         {4, goodLink},
		"on a slow link":       {4, netsim.Conditions{Delay: 400 * ms, Loss: 0.1}},
		"among several checks": {wire.MaxChecked + 10, netsim.Conditions{Delay: 400 * ms}},
	} {
		t.Run(name, func(t *testing.T) {
			sc := emptyYard()
			sc.Physics.TickRate, sc.Updates.InterestRadius = 10, 0
			for i := range test.stacks {
				at := vec.XYZ(float32(i%30*2+1), 0, float32(i/30*2+1))
				sc.Add(crate(at))
				sc.Add(crate(at.Add(vec.XYZ(0, 1, 0))))
			}
			r := newYardRig(t, sc, 1)
			other := r.add(client.Config{Spectate: true}, goodLink)
			r.must(r.Run(time.Second))
			n := r.add(client.Config{Spectate: true}, test.link)
			r.must(r.Run(8 * time.Second))
			r.must(r.difference)
			tap, replica := r.tap(), replicaOf(n)
			held := slices.Clone(replica.Held())
			replica.EditConfirmed(func(w *physics.World) { flipABit(w, 4) })
			r.must(r.Run(12 * time.Second))
			if r.difference == nil {
				t.Error("the rig did not see the difference")
			}
			stats := n.Stats()
			alarms := []int{stats.Desyncs, stats.Repairs, r.Server.Stats().Desyncs, r.count(sector.Desynced), other.Stats().Desyncs}
			if !slices.Equal(alarms, []int{1, 1, 1, 1, 0}) {
				t.Errorf("the client's desyncs and repairs, the server's desyncs and events, and the other client's desyncs are %v", alarms)
			}
			var released []uint64
			for _, op := range tap.ofKind(wire.OpRelease) {
				for _, index := range op.Indices {
					released = append(released, held[index])
				}
			}
			if loads := len(tap.ofKind(wire.OpLoad)); !slices.Equal(released, []uint64{4, 5}) || loads != 1 {
				t.Errorf("bodies %v were released, and there were %d loads", released, loads)
			}
			r.difference = nil
			r.must(r.Converge())
			r.must(r.difference)
		})
	}
}

func TestAClientCannotHaveIslandsSentAgainWithoutLimit(t *testing.T) {
	const span, allowed = 10 * time.Second, 4 + 5 // a burst, and one each 2 s
	far := vec.XYZ(500, 0, 0)
	for name, message := range map[string]func(turn int) wire.Message{
		"repairs": func(int) wire.Message { return &wire.Repair{IDs: []uint64{2}} },
		"predictions": func(turn int) wire.Message {
			return &wire.Subscription{Prediction: []wire.Prediction{wire.PredictNothing, wire.PredictNearby}[turn%2]}
		},
		"viewpoints": func(turn int) wire.Message {
			return &wire.Subscription{Prediction: wire.PredictNearby, HasViewpoint: true, Viewpoint: far.Scale(float32(turn % 2))}
		},
		"mismatches": func(int) wire.Message { return &wire.Mismatch{} },
	} {
		t.Run(name, func(t *testing.T) {
			sc := emptyYard()
			sc.Spawns = []vec.Pose{vec.At(vec.Vec3{}), vec.At(far)}
			sc.Physics.NoSleep = true
			sc.Add(crate(vec.Vec3{}))
			r := newYardRig(t, sc, 1)
			n := r.add(client.Config{Spectate: true}, goodLink)
			r.must(r.Run(time.Second))
			tap, downlink := r.tap(), r.netcode.Downlinks()[0]
			for turn := range int(span / (200 * ms)) {
				downlink.Handle(message(turn))
				r.must(r.Run(200 * ms))
			}
			rebases := slices.DeleteFunc(slices.Clone(r.Journal()), func(e match.Entry) bool { return e.Kind != match.RebaseEntities })
			loads, hashes := len(tap.ofKind(wire.OpLoad)), len(tap.ofKind(wire.OpHashes))
			if loads > allowed || len(rebases) > allowed || hashes > 4+int(span/wire.Heartbeat) || loads+hashes == 0 {
				t.Errorf("it caused %d loads, %d rebases and %d lists of hashes", loads, len(rebases), hashes)
			}
			downlink.Handle(&wire.Subscription{Prediction: wire.PredictNearby})
			r.must(r.Run(3 * time.Second))
			r.must(r.difference)
			if !n.Exact(2) {
				t.Error("the client has not got its neighbourhood back")
			}
		})
	}
}
