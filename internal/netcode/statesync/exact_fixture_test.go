package statesync_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/netcode/statesync"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// The yard game gives each player an avatar or a car, and makes a random edit for each number that it is fed.

type yardInput struct {
	X, Z game.Axis
	Jump bool
	Bid  uint8 // it has no effect on the world
}

var (
	yardEdits  = game.NewFeed[uint64]("edit")
	yardSecret = game.NewServerOnly[uint64]("secret")

	yardMove = game.NewScheme("move", func(m *game.Match, c game.Control[yardInput]) error {
		x, z := float32(c.Input.X), float32(c.Input.Z)
		switch def, _ := m.World().Def(c.Body); {
		case def.Vehicle != nil:
			return m.World().DriveVehicle(c.Body, physics.VehicleIntent{Throttle: z, Steer: x})
		case def.Avatar != nil:
			return m.World().MoveAvatar(c.Body, physics.AvatarIntent{Velocity: vec.XYZ(7*x, 0, 7*z), Jump: c.Input.Jump, Crouch: x > 0.8})
		}
		return nil
	})
	yard = game.Register(game.Rules{Name: "yard", Version: 1, Tick: yardTick, Uses: []game.Part{yardEdits, yardSecret, yardMove}})

	// afterSteps holds, for a server's match, a function to run straight after each step. It returns one to run after the rules.
	afterSteps sync.Map
)

func yardTick(m *game.Match) (err error) {
	if afterStep, found := afterSteps.Load(m); found {
		defer afterStep.(func() func())()()
	}
	for p := range m.Joined() {
		at := yardSpawn(int(p.ID))
		def := person(at)
		if p.ID%3 == 0 {
			def = car(at)
		}
		body, addErr := m.World().Add(def)
		err = errors.Join(err, addErr, yardMove.Give(m, p.ID, body))
	}
	for number := range yardEdits.Arrived(m) {
		_ = editAtRandom(m, rand.New(rand.NewPCG(number, 0))) // some edits do not suit the body that they pick
	}
	return err
}

const yardSide, yardPitch = 4, 7 // cells, and metres

func yardCell(i int) vec.Vec3 {
	return vec.XYZ(float32(i%yardSide)*yardPitch, 0, float32(i/yardSide)*yardPitch)
}

func yardSpawn(player int) vec.Vec3 {
	return yardCell(5 * player % (yardSide * yardSide)).Add(vec.XYZ(-3, 0, -3))
}

var cube = shape.Box(vec.XYZ(1, 1, 1))

func crate(at vec.Vec3) physics.BodyDef {
	return physics.BodyDef{Shape: cube, Position: at.Add(vec.XYZ(0, 0.5, 0)), Mass: 10}
}

func person(at vec.Vec3) physics.BodyDef {
	return physics.BodyDef{Shape: shape.Capsule(0.35, 0.55), Position: at.Add(vec.XYZ(0, 1, 0)), Mass: 70, Avatar: &physics.AvatarDef{}}
}

func car(at vec.Vec3) physics.BodyDef {
	def := physics.BodyDef{Shape: shape.Box(vec.XYZ(1.6, 0.5, 3.4)), Position: at.Add(vec.XYZ(0, 1, 0)), Mass: 900, Vehicle: &physics.VehicleDef{}}
	for _, corner := range []vec.Vec3{{X: 0.8, Z: 1.2}, {X: -0.8, Z: 1.2}, {X: 0.8, Z: -1.2}, {X: -0.8, Z: -1.2}} {
		def.Vehicle.Wheels = append(def.Vehicle.Wheels, physics.WheelDef{Position: corner, Radius: 0.35, Steers: corner.Z > 0, Drives: true})
	}
	return def
}

func emptyYard() *scene.Scene {
	sc := &scene.Scene{Name: "yard", Game: yard.Name(), Mode: scene.Authoritative, Physics: physics.Settings{TickRate: 30}}
	sc.Updates.InterestRadius = 9
	sc.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(2000, 2, 2000)), Position: vec.XYZ(0, -1, 0)})
	sc.Spawns = []vec.Pose{vec.At(yardSpawn(1)), vec.At(yardSpawn(3))}
	return sc
}

// fullYard has something in each cell.
func fullYard(random *rand.Rand) *scene.Scene {
	sc := emptyYard()
	add := func(def physics.BodyDef) physics.BodyID {
		sc.Add(def)
		return physics.BodyID(len(sc.Bodies))
	}
	for i := range yardSide * yardSide {
		at := yardCell(i)
		add(crate(at))
		switch beside := at.Add(vec.XYZ(1.5, 0, 0)); random.IntN(8) {
		case 0: // a row that touches, and reaches into the next cell
			for k := range 5 {
				add(crate(at.Add(vec.XYZ(float32(k+1), 0, 0))))
			}
		case 1:
			first, second := add(crate(beside)), add(crate(beside.Add(vec.XYZ(2, 0, 0))))
			sc.Joints = append(sc.Joints, physics.BallJoint(first, second, beside.Add(vec.XYZ(1, 0.5, 0)), vec.Vec3{}))
		case 2:
			add(car(beside.Add(vec.XYZ(1, 0, 0))))
		case 3:
			add(physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(4, 3, 4)), Position: at, Liquid: &physics.Liquid{Density: 1000}})
		case 4:
			sc.Softs = append(sc.Softs, physics.Rope(at.Add(vec.XYZ(-1, 1.2, 0)), at.Add(vec.XYZ(2, 1.2, 0)), 6))
		case 5: // a raft with a load
			raft := physics.BodyDef{Motion: physics.Kinematic, Shape: shape.Box(vec.XYZ(5, 0.2, 2)), Position: at.Add(vec.XYZ(0, 0.1, 2))}
			raft.Velocity.X = float32(random.IntN(3) - 1)
			add(raft)
			add(crate(at.Add(vec.XYZ(2, 0.2, 2))))
		case 6:
			add(physics.BodyDef{Motion: physics.Static, Shape: cube, Position: beside.Add(vec.XYZ(0, 0.5, 0))})
			add(crate(beside.Add(vec.XYZ(0, 1, 0))))
		case 7:
			add(crate(at.Add(vec.XYZ(0, 1, 0))))
		}
	}
	return sc
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func editAtRandom(m *game.Match, random *rand.Rand) error {
	w := m.World()
	bodies := slices.Collect(w.Bodies())[1:] // never the floor
	b, other := pick(random, bodies...), pick(random, bodies...)
	for _, next := range bodies {
		if next.ID != b.ID && (other.ID == b.ID || next.Position.Sub(b.Position).LenSq() < other.Position.Sub(b.Position).LenSq()) {
			other = next
		}
	}
	offset := vec.XYZ(random.Float32()-0.5, 0.3, random.Float32()-0.5)
	anywhere, near := yardCell(random.IntN(yardSide*yardSide)).AddScaled(offset, 6), b.Position.AddScaled(offset, 4)
	add := func(def physics.BodyDef) error { _, err := w.Add(def); return err }
	join := func(def physics.JointDef) error { _, err := w.AddJoint(def); return err }
	edits := []func() error{
		func() error { return add(crate(near)) },
		func() error { return add(physics.BodyDef{Motion: physics.Static, Shape: cube, Position: anywhere}) },
		func() error { _, err := w.AddSoft(physics.Rope(near, near.Add(vec.XYZ(2, 0, 0)), 5)); return err },
		func() error { return w.Teleport(b.ID, vec.At(anywhere)) },
		func() error { return w.Teleport(b.ID, vec.At(near)) },
		func() error { return w.SetVelocity(b.ID, offset.Scale(pick[float32](random, 0, 2, 15))) },
		func() error { return w.ApplyImpulse(b.ID, offset.Scale(20*b.Mass)) },
		func() error { return w.ApplyForceAt(b.ID, offset.Scale(100*b.Mass), near) },
		func() error { return w.Wake(b.ID) },
		func() error { return w.SetGravity(vec.XYZ(0, -8-4*random.Float32(), 0)) },
		func() error { return join(physics.DistanceJoint(b.ID, other.ID, b.Position, other.Position, 0, 8)) },
		func() error {
			def := physics.BallJoint(0, b.ID, near, vec.Vec3{})
			def.BreakForce = 1 + 15*b.Mass
			return join(def)
		},
	}
	if def, _ := w.Def(b.ID); def.Avatar == nil && def.Vehicle == nil {
		edits = append(edits, func() error { return w.Remove(b.ID) }, func() error {
			return w.Edit(b.ID, func(d *physics.BodyDef) {
				d.Motion = pick(random, physics.Static, physics.Kinematic, physics.Dynamic)
				d.Velocity, d.AngularVelocity = vec.Vec3{}, vec.Vec3{}
			})
		})
	}
	if joints := slices.Collect(w.Joints()); len(joints) > 0 {
		edits = append(edits, func() error { return w.RemoveJoint(pick(random, joints...).ID) })
	}
	if softs := slices.Collect(w.Softs()); len(softs) > 0 {
		soft := pick(random, softs...)
		edits = append(edits,
			func() error { return w.RemoveSoft(soft.ID) },
			func() error { return w.ApplySoftImpulse(soft.ID, offset.Scale(5*soft.Mass)) },
			func() error { return w.PinSoft(soft.ID, physics.SoftPin{Point: 1, Body: b.ID}) },
		)
	}
	return pick(random, edits...)()
}

// private returns a field that its package does not export.
func private[T any](of any, path ...string) T {
	v := reflect.ValueOf(of).Elem()
	for _, name := range path {
		v = v.FieldByName(name)
	}
	return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem().Interface().(T)
}

func replicaOf(n *testbed.Node) *statesync.Replica {
	return private[*statesync.Replica](n.Client, "conn", "replica")
}

// yardRig is a testbed that compares each client's held entities with the server's, at each tick that the client confirms.
type yardRig struct {
	*testbed.Bed
	t       testing.TB
	netcode *statesync.Server
	hashes  map[physics.Tick]map[uint64]uint64 // the server's
	events  []sector.Event

	compared   int
	seen       map[transition]int
	difference error // the first
}

func newYardRig(t testing.TB, sc *scene.Scene, seed uint64) *yardRig {
	t.Helper()
	bed, err := testbed.New(sc, sector.Config{}, seed)
	if err != nil {
		t.Fatal(err)
	}
	r := &yardRig{Bed: bed, t: t, netcode: private[*statesync.Server](bed.Sector, "netcode"), hashes: map[physics.Tick]map[uint64]uint64{}}
	r.seen = map[transition]int{}
	bed.OnEvent = func(e sector.Event) { r.events = append(r.events, e) }
	afterSteps.Store(bed.Sector.Match(), r.recordHashes)
	t.Cleanup(func() { afterSteps.Delete(bed.Sector.Match()) })
	return r
}

const notCompared = 1

func (r *yardRig) world() *physics.World { return r.Sector.Match().World() }

// recordHashes leaves out what the rules then wake or remove, which a client may do sooner, as it removes a body from an island.
func (r *yardRig) recordHashes() (afterRules func()) {
	world, hashes := worldsync.Of(r.world()), map[uint64]uint64{}
	entities := world.AppendEntities(nil, nil)
	for _, e := range entities {
		hashes[e.ID] = world.EntityHash(e.ID)
	}
	r.hashes[r.world().Tick()] = hashes
	r.countMerges()
	return func() {
		for _, e := range entities {
			if body, _ := r.world().Body(physics.BodyID(e.ID)); e.Kind == worldsync.Body && e.Asleep && !body.Asleep {
				hashes[e.ID] = notCompared
			}
		}
	}
}

func (r *yardRig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

var goodLink = netsim.Conditions{Delay: 30 * time.Millisecond}

func (r *yardRig) add(config client.Config, link netsim.Conditions) *testbed.Node {
	n, err := r.Add(config, link)
	r.must(err)
	var last physics.Tick
	var roles map[physics.BodyID]role
	n.OnFrame = func() {
		replica := replicaOf(n)
		if replica == nil || n.Stats().Confirmed == last || replica.Confirmed() == nil {
			return
		}
		last = n.Stats().Confirmed
		r.compare(n, replica)
		roles = r.countTransitions(roles, replica)
	}
	return n
}

func (r *yardRig) compare(n *testbed.Node, replica *statesync.Replica) {
	confirmed := replica.Confirmed()
	for _, id := range replica.Held() {
		r.compared++
		want := r.hashes[confirmed.Tick()][id]
		if want != notCompared && worldsync.Of(confirmed).EntityHash(id) != want && r.difference == nil {
			body, _ := confirmed.Body(physics.BodyID(id))
			r.difference = fmt.Errorf("client %d has other bits of entity %#x at tick %d: %+v", slices.Index(r.Nodes, n), id, confirmed.Tick(), body)
		}
	}
}

func (r *yardRig) count(kind sector.EventKind) (count int) {
	for _, e := range r.events {
		if e.Kind == kind {
			count++
		}
	}
	return count
}
