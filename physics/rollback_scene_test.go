package physics_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// gridScene is a game with a few cells full of every kind of body. Most of what
// happens stays in a cell, so a late input leaves much as it was, but some does not.
type gridScene struct {
	tb   testing.TB
	seed uint64
}

const cells, cellPitch = 6, 7

var cellShape = shape.Box(vec.XYZ(5, 8, 5))

func cellCenter(i int) vec.Vec3 { return vec.XYZ(float32(i%3)*cellPitch, 0, float32(i/3)*cellPitch) }

func poseIn(random *rand.Rand, at vec.Vec3) vec.Pose {
	pose := randomPose(random)
	pose.Position = pose.Position.Mul(vec.XYZ(0.5, 1, 0.5)).Add(at)
	return pose
}

func (v gridScene) spawn(w *physics.World, random *rand.Rand, at vec.Vec3) physics.BodyID {
	def := randomDef(random)
	def.Position, def.Owner = poseIn(random, at).Position, physics.PlayerID(random.IntN(3))
	return add(v.tb, w, def)
}

func (v gridScene) spawnSoft(w *physics.World, random *rand.Rand, at vec.Vec3) {
	def := randomSoft(random)
	def.Origin = poseIn(random, at).Position
	addSoft(v.tb, w, def)
}

func (v gridScene) world() *physics.World {
	random := rand.New(rand.NewPCG(v.seed, math.MaxUint64))
	w := newWorld(v.tb, physics.Settings{TickRate: []int{12, 20, 30}[v.seed%3], NoSleep: v.seed%7 == 6}, floor)
	for i := range cells {
		at := cellCenter(i)
		last := v.spawn(w, random, at)
		for range 3 {
			id := v.spawn(w, random, at)
			if random.IntN(4) == 0 {
				must(v.tb, addRandomJoint(w, body(v.tb, w, last), body(v.tb, w, id)))
			}
			last = id
		}
		fittings := []func(){
			func() { v.spawnSoft(w, random, at) },
			func() { add(v.tb, w, person(at.X+2, 1, at.Z)) },
			func() { add(v.tb, w, car(at.X, 1, at.Z+2)) },
			func() {
				for _, def := range stack(at.X-2.5, at.Z, 2) {
					add(v.tb, w, def)
				}
			},
			func() { // small bodies, which take more substeps
				for _, def := range column(chip, 3) {
					def.Position = def.Position.Add(at).Add(xAxis.Scale(2.5))
					add(v.tb, w, def)
				}
			},
			func() { // a blow along a row
				for k := range 4 {
					def := physics.BodyDef{Shape: ball, Position: at.Add(vec.XYZ(float32(k)-1, 0.5, 2.5)), Material: &shape.Material{Restitution: 0.9}, LinearDamping: 1}
					if k == 0 {
						def.Position.X, def.Velocity.X = def.Position.X-1, 4
					}
					add(v.tb, w, def)
				}
			},
			func() { // tiles of every kind, with bodies that slide over their seams
				frame := vec.At(at.Add(vec.XYZ(-2.5, 0.2, 0)))
				for _, def := range placeIn(frame, vec.Vec3{}, physics.Motion(1+random.IntN(2)), tiledFloor("mixed", vec.XYZ(1, 0.2, 1), 5)...) {
					add(v.tb, w, def)
				}
				s := sliders(0.2)[random.IntN(7)]
				add(v.tb, w, physics.BodyDef{Shape: s.shape, Position: frame.Apply(vec.XYZ(0.5, 0.2, 0)), Rotation: s.rotation, Velocity: vec.XYZ(4, 0, 0)})
			},
			func() { // a bat on a hinge, and a ball in its way
				pivot := at.Add(vec.XYZ(0, 0.5, -2.5))
				bat := add(v.tb, w, physics.BodyDef{Shape: shape.Box(vec.XYZ(2, 0.2, 0.2)), Position: pivot.Add(xAxis), Velocity: vec.XYZ(0, 0, -5), AngularVelocity: vec.XYZ(0, 5, 0)})
				_, err := w.AddJoint(physics.HingeJoint(0, bat, pivot, yAxis))
				must(v.tb, err)
				add(v.tb, w, physics.BodyDef{Shape: shape.Sphere(0.4), Position: pivot.Add(vec.XYZ(0, 0, -1.5)), Mass: 5, Material: &shape.Material{Restitution: 0.9}})
			},
			func() { // a raft that runs under two cells
				add(v.tb, w, physics.BodyDef{
					Motion: physics.Kinematic, Shape: shape.Box(vec.XYZ(10, 0.2, 3)), Position: at.Add(vec.XYZ(3.5, 0.1, 0)), Velocity: scatter(random, 0.3).Mul(vec.XYZ(1, 0, 1)),
				})
			},
			func() {
				add(v.tb, w, physics.BodyDef{Motion: physics.Motion(1 + random.IntN(2)), Shape: shape.Box(vec.XYZ(4, 3, 4)), Position: at, Liquid: &physics.Liquid{Density: 1500, Viscosity: 200}})
			},
			func() {
				add(v.tb, w, physics.BodyDef{Motion: physics.Motion(1 + random.IntN(2)), Shape: cellShape, Position: at, Field: &physics.Field{Strength: 4}})
			},
		}
		fittings[random.IntN(len(fittings))]()
	}
	v.addMachines(w, random)
	// A press that comes down on a cell, and a heavy body that falls on a light one.
	add(v.tb, w, physics.BodyDef{
		Motion: physics.Kinematic, Shape: shape.Box(vec.XYZ(3, 1, 3)), Position: cellCenter(random.IntN(cells)).Add(vec.XYZ(0, 3, 0)), Velocity: vec.XYZ(0, -0.8, 0),
	})
	corner := cellCenter(random.IntN(cells)).Add(vec.XYZ(2, 0.5, -2))
	add(v.tb, w, physics.BodyDef{Shape: cube, Position: corner, Mass: 1})
	add(v.tb, w, physics.BodyDef{Shape: cube, Position: corner.Add(vec.XYZ(0, 2, 0)), Mass: 1e5})
	return w
}

// addMachines adds one of the things that need more room than a cell has left, beside one.
func (v gridScene) addMachines(w *physics.World, random *rand.Rand) {
	at := cellCenter(random.IntN(3)).Add(vec.XYZ(0, 0, -3))
	switch v.seed % 5 {
	case 0: // a doll, whose joints have friction
		addRagdoll(v.tb, w, at, xAxis)
	case 1: // a motor that stalls at its limit, first alone and then with a welded load
		for i, load := range []float32{0, 500} {
			pivot := at.Add(vec.XYZ(0, 1+2*float32(i), 0))
			arm := add(v.tb, w, physics.BodyDef{Shape: pill, Mass: 1, Position: pivot.Add(xAxis)})
			join(v.tb, w, physics.HingeJoint(0, arm, pivot, zAxis).WithLimit(physics.AngularX, -0.5, 0.5).WithMotor(physics.AngularX, 2, 1e6))
			if load > 0 {
				tip := pivot.AddScaled(xAxis, 2)
				join(v.tb, w, physics.FixedJoint(arm, add(v.tb, w, physics.BodyDef{Shape: ball, Mass: load, Position: tip}), tip))
			}
		}
	case 2: // an avatar wedged between three boulders
		for i := range 3 {
			offset := vec.AxisAngle(yAxis, 2.1*float32(i)).Rotate(xAxis.Scale(1.15))
			add(v.tb, w, physics.BodyDef{Motion: physics.Static, Shape: shape.Sphere(1), Position: at.Add(offset).Add(yAxis)})
		}
		add(v.tb, w, person(at.X, 1.5, at.Z))
	case 3: // a welded tower that stands on its light base
		var last physics.BodyID
		for i, mass := range []float32{1, 1, 100} {
			next := add(v.tb, w, physics.BodyDef{Shape: cube, Mass: mass, Position: at.AddScaled(yAxis, float32(i)+0.5)})
			if last != 0 {
				join(v.tb, w, physics.FixedJoint(last, next, at.AddScaled(yAxis, float32(i))))
			}
			last = next
		}
	case 4: // a ball that rolls 20 km out, into a crate
		far := vec.XYZ(20000, 0, 0)
		add(v.tb, w, physics.BodyDef{Motion: physics.Static, Shape: floor.Shape, Position: far.Add(floor.Position)})
		add(v.tb, w, physics.BodyDef{Shape: ball, Position: far.Add(vec.XYZ(0, 0.5, 0)), Velocity: xAxis.Scale(0.3)})
		add(v.tb, w, physics.BodyDef{Shape: cube, Position: far.Add(vec.XYZ(1.3, 0.5, 0)), Mass: 5})
	}
}

// pick returns a body in a cell, but never the floor.
func (v gridScene) pick(w *physics.World, random *rand.Rand, at vec.Vec3) (physics.Body, bool) {
	ids, err := w.AppendOverlaps(nil, cellShape, vec.At(at), physics.Query{Ignore: 1, Sensors: true})
	must(v.tb, err)
	if len(ids) == 0 {
		return physics.Body{}, false
	}
	return body(v.tb, w, ids[random.Uint64()%uint64(len(ids))]), true
}

// act does one of all that the API allows, as a function of a number and the world.
func (v gridScene) act(w *physics.World, number uint64) {
	random := rand.New(rand.NewPCG(v.seed, number))
	at, far := cellCenter(random.IntN(cells)), cellCenter(random.IntN(cells))
	switch random.IntN(150) {
	case 0:
		w.Reset(v.world())
	case 1:
		must(v.tb, w.SetGravity(vec.XYZ(0, -5-5*random.Float32(), 0)))
	}
	b, found := v.pick(w, random, at)
	other, foundOther := v.pick(w, random, []vec.Vec3{at, at, far}[random.IntN(3)])
	if !found || !foundOther {
		v.spawn(w, random, at)
		return
	}
	push, speed := scatter(random, 3*b.Mass), float32(random.IntN(3))
	if b.Motion == physics.Static {
		speed = 0
	}
	edit := func() error { return w.Edit(b.ID, func(d *physics.BodyDef) { d.Field = nil; mutate(random, d) }) }
	actions := slices.Concat(v.jointActions(w, random, b, other), v.softActions(w, random, b, at), []func() error{
		func() error { v.spawn(w, random, at); return nil },
		func() error { return w.Remove(b.ID) },
		func() error { return w.Teleport(b.ID, poseIn(random, at)) },
		func() error { return w.Teleport(b.ID, poseIn(random, far)) },
		edit, edit,
		func() error { return w.ApplyForceAt(b.ID, push, b.Position.Add(scatter(random, 0.2))) },
		func() error { return w.ApplyImpulseAt(b.ID, push, b.Position.Add(scatter(random, 0.2))) },
		func() error { return w.ApplyImpulse(b.ID, other.Position.Sub(b.Position).Scale(2*b.Mass)) },
		func() error { return w.SetVelocity(b.ID, scatter(random, speed*[]float32{1, 1, 30}[random.IntN(3)])) },
		func() error { return w.SetAngularVelocity(b.ID, scatter(random, speed)) },
		func() error { return w.Wake(b.ID) },
		func() error { return w.SetForce(b.ID, randomForce(random, w.Tick())) },
		func() error { v.steer(w, random, at); return nil },
		func() error { v.steer(w, random, at); return nil },
	})
	must(v.tb, actions[random.IntN(len(actions))]())
}

func (v gridScene) jointActions(w *physics.World, random *rand.Rand, b, other physics.Body) []func() error {
	joints, pivot := slices.Collect(w.Joints()), b.Position.Add(vec.XYZ(0.5, 0.5, 0))
	actions := []func() error{func() error { return addRandomJoint(w, b, other) }, func() error {
		def := physics.BallJoint(0, b.ID, pivot, vec.Vec3{})
		def.BreakForce = 1 + 15*b.Mass
		_, err := w.AddJoint(def)
		return err
	}}
	if len(joints) == 0 {
		return actions
	}
	j := joints[random.IntN(len(joints))].ID
	return append(actions, func() error { return w.RemoveJoint(j) }, func() error {
		return w.EditJoint(j, func(d *physics.JointDef) { d.Collide, d.Name = random.IntN(2) == 0, "edited" })
	})
}

func (v gridScene) softActions(w *physics.World, random *rand.Rand, holder physics.Body, at vec.Vec3) []func() error {
	softs := slices.Collect(w.Softs())
	if len(softs) == 0 {
		return []func() error{func() error { v.spawnSoft(w, random, at); return nil }}
	}
	s, point := softs[random.IntN(len(softs))], random.IntN(5)
	return []func() error{
		func() error { v.spawnSoft(w, random, at); return w.RemoveSoft(s.ID) },
		func() error { return w.PinSoft(s.ID, physics.SoftPin{Point: point, Body: holder.ID}) },
		func() error { return w.UnpinSoft(s.ID, 0, point) },
		func() error { return w.ApplySoftImpulse(s.ID, scatter(random, s.Mass)) },
	}
}

func (v gridScene) steer(w *physics.World, random *rand.Rand, at vec.Vec3) {
	stick, jump := scatter(random, 1), random.IntN(4) == 0
	for b := range w.Bodies() {
		switch def, _ := w.Def(b.ID); {
		case b.Position.Sub(at).Len() > cellPitch:
		case def.Avatar != nil:
			must(v.tb, w.MoveAvatar(b.ID, physics.AvatarIntent{Velocity: stick.Scale(8), Jump: jump, Crouch: stick.Y > 0.3}))
		case def.Vehicle != nil:
			must(v.tb, w.DriveVehicle(b.ID, physics.VehicleIntent{Throttle: stick.X * float32(v.seed%2), Brake: max(stick.Z, 0)}))
		}
	}
}

// beforeStep applies a tick's inputs, and the random edits that come in bursts whatever the inputs are.
func (v gridScene) beforeStep(w *physics.World, inputs []uint64) {
	tick := uint64(w.Tick())
	if tick%37 == v.seed%50 {
		w.Rebase()
	}
	for _, input := range inputs {
		v.act(w, input)
	}
	if tick/15%3 == 0 && tick%2 == 0 {
		v.act(w, 2*tick)
	}
}

// afterStep holds the rules that act at a distance: a ray across the cells kicks
// a body in the last by what it meets, and so does any hard knock.
func (v gridScene) afterStep(w *physics.World) {
	tick := uint64(w.Tick())
	var kick float32
	if tick%16 == 0 {
		hit, err := w.CastRay(vec.XYZ(-5, 0.4, 0), vec.XYZ(30, 0, 0), physics.Query{})
		must(v.tb, err)
		kick = hit.Fraction
	}
	for _, e := range w.ContactEvents() {
		if e.Speed > 6 && v.seed%4 == 0 {
			kick = 1
		}
	}
	random := rand.New(rand.NewPCG(v.seed, 2*tick+1))
	if kick > 0 {
		if b, found := v.pick(w, random, cellCenter(cells-1)); found {
			must(v.tb, w.ApplyImpulse(b.ID, vec.XYZ(0, kick*b.Mass, 0)))
		}
	}
	if tick/15%3 == 0 && tick%5 == 0 {
		v.act(w, 2*tick+1)
	}
}
