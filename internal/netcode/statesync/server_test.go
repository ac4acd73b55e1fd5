package statesync

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/timeline"
	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var crate = shape.Box(vec.XYZ(1, 1, 1))

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// spectator acknowledges each update at once.
type spectator struct {
	receiver *delta.Receiver
	downlink *downlink
}

func (s *spectator) Queue(wire.Message) {}
func (s *spectator) Backlog() int       { return 0 }

func (s *spectator) Emit([]byte) {
	must(s.receiver.Read(int64(s.downlink.server.updated), s.downlink.delta.Part))
}

// steadyWork counts the visits of a second of updates, with one body spinning in sight, and others at rest from 200 m on.
// Where interest is limited, as many static bodies are spawned there too.
func steadyWork(resting int, settings Settings) int64 {
	sc := &scene.Scene{Name: "resting", Physics: physics.Settings{Gravity: &vec.Vec3{}}}
	sc.Add(physics.BodyDef{Shape: crate, Motion: physics.Kinematic, AngularVelocity: vec.XYZ(0, 1, 0)})
	for i := range 50 {
		sc.Add(physics.BodyDef{Shape: crate, Position: vec.XYZ(3, float32(2*i), 0), Asleep: true})
	}
	place := func(i int) vec.Vec3 { return vec.XYZ(float32(200+i%30*2), 0, float32(i/30*2)) }
	for i := range resting {
		sc.Add(physics.BodyDef{Shape: crate, Position: place(i), Asleep: true})
	}
	m := must(match.Start(must(match.OpenStage(sc))))
	if settings.InterestRadius > 0 {
		for i := range resting {
			must(m.World().Add(physics.BodyDef{Shape: crate, Position: place(resting + i), Motion: physics.Static}))
		}
	}
	settings.UpdateRate = 60
	s := must(NewServer(m, settings))
	client := &spectator{receiver: delta.NewReceiver(delta.DefaultPrecision(), 60)}
	client.downlink = s.Connect(0, mode.Connection{Peer: client, Inbox: mode.NewInbox(s, s.rate, nil, new(mode.InputStats))}).(*downlink)
	var before int64
	for tick := range physics.Tick(90) {
		if tick == 30 {
			before = s.Visited()
		}
		now := s.rate.Time(tick + 1)
		s.Advance(tick+1, func(*timeline.Result) {})
		client.downlink.Send(now)
		client.downlink.Receive(now, &wire.Report{HasStateAck: true, StateAck: wire.StateAck{Ack: client.receiver.AppendAck(nil)}})
	}
	return s.Visited() - before
}

func TestRestingBodiesAddNoWorkToUpdates(t *testing.T) {
	for name, settings := range map[string]Settings{
		"out of sight": {InterestRadius: 30}, "out of sight in relay mode": {InterestRadius: 30, Relay: true}, "in sight": {},
	} {
		if alone, among := steadyWork(0, settings), steadyWork(2000, settings); alone == 0 || among != alone {
			t.Errorf("%s: a second takes %d visits, and %d among resting bodies", name, alone, among)
		}
	}
}

// editAtRandom adds, removes, joins or redefines something.
func editAtRandom(w *physics.World, random *rand.Rand) error {
	bodies := slices.Collect(w.Bodies())
	a, b := bodies[random.IntN(len(bodies))], bodies[random.IntN(len(bodies))]
	joints := slices.Collect(w.Joints())
	var err error
	switch choice := random.IntN(8); {
	case choice == 0 || len(bodies) < 8:
		_, err = w.Add(physics.BodyDef{Shape: crate, Position: vec.XYZ(200*random.Float32(), 9, 200*random.Float32())})
	case choice == 1:
		err = w.Remove(a.ID)
	case choice == 2 && len(joints) > 0:
		err = w.RemoveJoint(joints[random.IntN(len(joints))].ID)
	case choice == 3:
		err = w.Edit(a.ID, func(d *physics.BodyDef) {
			d.Motion = []physics.Motion{physics.Static, physics.Dynamic}[random.IntN(2)]
			d.Velocity, d.AngularVelocity, d.Asleep = vec.Vec3{}, vec.Vec3{}, false
		})
	case choice < 6 && a.ID != b.ID:
		_, err = w.AddJoint(physics.DistanceJoint(a.ID, b.ID, a.Position, b.Position, 0, 1000))
	}
	return err
}

func TestAnUpdatedIndexEqualsANewOne(t *testing.T) {
	members := func(e *entity) (ids []uint64) {
		if e.group != nil {
			for _, member := range e.group.members {
				ids = append(ids, member.ID)
			}
		}
		return ids
	}
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		sc := &scene.Scene{Name: "edited", Physics: physics.Settings{Gravity: &vec.Vec3{}, TickRate: 10}}
		for i := range 16 {
			sc.Add(physics.BodyDef{Shape: crate, Position: vec.XYZ(float32(3*i), 0, 0), Motion: []physics.Motion{physics.Static, physics.Dynamic}[i%2]})
		}
		m := must(match.Start(must(match.OpenStage(sc))))
		index := newWorldIndex(m)
		for range 100 {
			for range random.IntN(4) {
				if err := editAtRandom(m.World(), random); err != nil {
					t.Fatal(err)
				}
			}
			m.World().Step()
			index.update(m)
			fresh := newWorldIndex(m)
			everywhere := delta.Region{Radius: 1e4}
			if !maps.Equal(index.digests.byEntity, fresh.digests.byEntity) || index.digests.removed != fresh.digests.removed ||
				!slices.Equal(index.removed, fresh.removed) || len(index.entities) != len(fresh.entities) ||
				!slices.Equal(slices.Sorted(maps.Keys(index.statics.slots)), slices.Sorted(maps.Keys(fresh.statics.slots))) ||
				len(index.frame.AppendTouching(nil, everywhere)) != len(fresh.frame.AppendTouching(nil, everywhere)) {
				t.Fatalf("seed %d, tick %d: the indices differ", seed, m.Tick())
			}
			for id, want := range fresh.entities {
				if got := index.entities[id]; got.State != want.State || got.Hash != want.Hash || !slices.Equal(members(got), members(want)) {
					t.Fatalf("seed %d, tick %d: got %+v in group %v, want %+v in %v", seed, m.Tick(), got, members(got), want, members(want))
				}
			}
		}
	}
}
