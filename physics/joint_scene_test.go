package physics_test

import (
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// addRagdoll stands a figure of ten parts on a point, and shoves its chest.
func addRagdoll(t testing.TB, w *physics.World, feet, shove vec.Vec3) {
	t.Helper()
	place := func(x, y float32) vec.Vec3 { return feet.Add(vec.XYZ(x, y, 0)) }
	part := func(s *shape.Shape, x, y float32) physics.BodyID {
		return add(t, w, physics.BodyDef{Shape: s, Position: place(x, y)})
	}
	socket := func(a, b physics.BodyID, at vec.Vec3, swing float32) {
		join(t, w, physics.BallJoint(a, b, at, yAxis).WithLimit(physics.Swing, 0, swing).WithLimit(physics.Twist, -0.5, 0.5))
	}
	chest := part(shape.Box(vec.XYZ(0.36, 0.6, 0.2)), 0, 1.2)
	socket(chest, part(shape.Sphere(0.11), 0, 1.63), place(0, 1.5), 0.6)
	for _, side := range []float32{-1, 1} {
		for _, limb := range []struct{ x, top, radius, length, swing float32 }{{0.1, 0.9, 0.07, 0.45, 1.2}, {0.25, 1.45, 0.045, 0.3, 2}} {
			x, bone := side*limb.x, shape.Capsule(limb.radius, limb.length/2-limb.radius)
			upper, lower := part(bone, x, limb.top-limb.length/2), part(bone, x, limb.top-limb.length*1.5)
			socket(chest, upper, place(x, limb.top), limb.swing)
			join(t, w, physics.HingeJoint(upper, lower, place(x, limb.top-limb.length), xAxis).WithLimit(physics.AngularX, 0, 2.4))
		}
	}
	must(t, w.ApplyImpulse(chest, shove))
}

// addCapsuleDoll lays a figure of eleven capsules on its back, with its waist at a place.
func addCapsuleDoll(t *testing.T, w *physics.World, waist vec.Vec3, heading float32) {
	t.Helper()
	frame := vec.Pose{Position: waist, Rotation: vec.AxisAngle(yAxis, heading).Mul(vec.AxisAngle(xAxis, -vec.Pi/2))}
	limb := func(parent physics.BodyID, x0, y0, x1, y1, radius float32, hinge vec.Vec3) physics.BodyID {
		root, tip := frame.Apply(vec.XYZ(x0, y0, 0)), frame.Apply(vec.XYZ(x1, y1, 0))
		along := tip.Sub(root)
		id := add(t, w, physics.BodyDef{
			Shape: shape.Capsule(radius, along.Len()/2-radius), Position: root.Lerp(tip, 0.5), Rotation: vec.Between(yAxis, along),
		})
		switch {
		case hinge != origin:
			join(t, w, physics.HingeJoint(parent, id, root, frame.Rotation.Rotate(hinge)).WithLimit(physics.AngularX, 0, 120*oneDegree))
		case parent != 0:
			join(t, w, physics.BallJoint(parent, id, root, along).WithLimit(physics.Swing, 0, 45*oneDegree).WithLimit(physics.Twist, -30*oneDegree, 30*oneDegree))
		}
		return id
	}
	hips := limb(0, 0, 0, 0, -0.3, 0.12, origin)
	chest := limb(hips, 0, 0, 0, 0.4, 0.14, origin)
	limb(chest, 0, 0.4, 0, 0.7, 0.1, origin)
	for _, k := range []float32{-1, 1} {
		limb(limb(chest, 0.2*k, 0.3, 0.5*k, 0.3, 0.05, origin), 0.5*k, 0.3, 0.8*k, 0.3, 0.05, yAxis.Scale(-k))
		limb(limb(hips, 0.1*k, -0.3, 0.1*k, -0.7, 0.07, origin), 0.1*k, -0.7, 0.1*k, -1.1, 0.07, xAxis)
	}
}

// addBridge hangs 16 planks between two points of the world 8 m apart, on a ball joint at each corner.
func addBridge(t *testing.T, w *physics.World) {
	t.Helper()
	const planks = 16
	node := func(i int) vec.Vec3 {
		x := float32(i)/2 - 4
		return vec.XYZ(x, 3+x*x/20, 0)
	}
	var last physics.BodyID
	for i := range planks + 1 {
		var next physics.BodyID
		if i < planks {
			next = add(t, w, physics.BodyDef{
				Shape: shape.Box(vec.XYZ(0.45, 0.06, 1.5)), Mass: 10, LinearDamping: 0.2, AngularDamping: 0.2,
				Position: node(i).Lerp(node(i+1), 0.5), Rotation: vec.Between(xAxis, node(i+1).Sub(node(i))),
			})
		}
		for _, z := range []float32{-0.7, 0.7} {
			join(t, w, physics.BallJoint(last, next, node(i).AddScaled(zAxis, z), origin))
		}
		last = next
	}
}

// settle runs until all sleeps, rebasing every second if asked, and returns the widest gap in any joint.
func settle(t *testing.T, w *physics.World, seconds int, rebase bool) (gap float32) {
	t.Helper()
	for tick := range seconds * 60 {
		if rebase && tick%60 == 0 {
			w.Rebase()
		}
		w.Step()
		for j := range w.Joints() {
			gap = max(gap, j.Measure(physics.LinearAxes))
		}
		if awake(w) == 0 {
			t.Logf("asleep after %.1f s", float32(tick)/60)
			return gap
		}
	}
	t.Errorf("%d bodies are awake after %d s", awake(w), seconds)
	return gap
}

func TestRagdollsHoldTogetherAndFallAsleep(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := newWorld(t, physics.Settings{}, floor)
		for i := range 1 + seed%3 {
			addRagdoll(t, w, yAxis.Scale(0.5+2*float32(i)), vec.XYZ(random.Float32()-0.5, 0, random.Float32()-0.5).Scale(100))
		}
		about(t, "the widest gap", settle(t, w, 20, seed%2 == 1), 0, 0.03)
	}
}

func TestRagdollsWithNoLimitsFallAsleep(t *testing.T) {
	eachJointSeed(t, func(t *testing.T, random *rand.Rand, _ func(low, high float64) float32) {
		w := newWorld(t, physics.Settings{}, floor)
		addRagdoll(t, w, yAxis.Scale(4*random.Float32()), vec.XYZ(random.Float32()-0.5, 0, random.Float32()-0.5).Scale(100))
		for j := range w.Joints() {
			must(t, w.EditJoint(j.ID, func(d *physics.JointDef) { d.Limits = nil }))
		}
		about(t, "the widest gap", settle(t, w, 20, false), 0, 0.03)
	})
}

func TestHeapsOfTenDollsFallAsleep(t *testing.T) {
	for seed := range max(*jointSeeds/4, 1) {
		w := newWorld(t, physics.Settings{}, floor)
		for i := range 10 {
			addCapsuleDoll(t, w, yAxis.Scale(0.5+0.5*float32(i)), float32(60+10*int(seed)+i))
		}
		about(t, "the widest gap", settle(t, w, 15, false), 0, 0.03)
	}
}

func TestPendulumOnALooseStandKeepsSwinging(t *testing.T) {
	bob := physics.BodyDef{Shape: shape.Sphere(0.1), Mass: 1, Position: vec.XYZ(0.6, 1.2, 2)}
	w := newWorld(t, physics.Settings{}, floor, at(shape.Box(vec.XYZ(3, 2, 3)), 0, 1, 0), bob)
	join(t, w, physics.HingeJoint(2, 3, vec.XYZ(0, 2, 2), zAxis))
	run(w, 8)
	var highest float32
	for range 70 {
		w.Step()
		highest = max(highest, body(t, w, 3).Position.Y)
	}
	about(t, "the top of the swing", highest, 1.2, 0.003)
}

func TestBridgeCarriesACrateAndFallsAsleep(t *testing.T) {
	for _, rebase := range []bool{false, true} {
		w := newWorld(t, physics.Settings{}, physics.BodyDef{Shape: cube, Mass: 80, Position: vec.XYZ(0.3, 4, 0)})
		addBridge(t, w)
		about(t, "the widest gap", settle(t, w, 30, rebase), 0, 0.03)
		about(t, "the crate's height", body(t, w, 1).Position.Y, 3.5, 0.05)
	}
}

// editJointsAtRandom makes, edits and removes joints and their bodies. What it does depends
// only on the seed and the world.
func editJointsAtRandom(w *physics.World, seed uint64) {
	random := rand.New(rand.NewPCG(seed, uint64(w.Tick())))
	point := func() vec.Vec3 { return vec.XYZ(random.Float32()*4-2, random.Float32()*2, random.Float32()*4-2) }
	bodies, joints := []physics.BodyID{0}, []physics.JointID{0}
	for b := range w.Bodies() {
		bodies = append(bodies, b.ID)
	}
	for j := range w.Joints() {
		joints = append(joints, j.ID)
	}
	a, b, j := bodies[random.IntN(len(bodies))], bodies[random.IntN(len(bodies))], joints[random.IntN(len(joints))]
	// Refusals are part of the mix: a and b may be one body, and any id may be 0.
	switch random.IntN(10) {
	case 0, 1, 2:
		def := []physics.JointDef{
			physics.FixedJoint(a, b, point()), physics.BallJoint(a, b, point(), origin),
			physics.HingeJoint(a, b, point(), point()).WithMotor(physics.AngularX, 1, 5),
			physics.SliderJoint(a, b, point(), point()).WithLimit(physics.LinearX, -0.2, infinite),
			physics.SpringJoint(a, b, point(), point(), 1, 100, 50),
		}[random.IntN(5)]
		def.Owner, def.Collide, def.BreakForce = physics.PlayerID(random.IntN(3)), random.IntN(3) == 0, float32(random.IntN(3)*200)
		_, _ = w.AddJoint(def)
	case 3:
		_ = w.RemoveJoint(j)
	case 4:
		_ = w.EditJoint(j, func(d *physics.JointDef) { d.Name, d.Collide = d.Name+"+", random.IntN(2) == 0 })
	case 5:
		_ = w.EditJoint(j, func(d *physics.JointDef) { *d = d.WithSpring(physics.AngularY, 0.2, 10, 5) })
	case 6, 7:
		_, _ = w.Add(physics.BodyDef{Shape: cube, Mass: 6, Position: point().Scale(2), LinearDamping: 3, AngularDamping: 3})
	case 8:
		if a > 1 {
			_ = w.Remove(a)
		}
	case 9:
		if a > 1 {
			_ = w.Edit(a, func(d *physics.BodyDef) {
				d.Motion, d.Velocity, d.AngularVelocity = physics.Motion(random.IntN(3)), origin, origin
			})
		}
	}
}

func TestJointsRollBackAndReachLateJoiners(t *testing.T) {
	var broke, slept int
	for seed := range uint64(12) {
		build := func() *physics.World {
			w := newWorld(t, physics.Settings{}, floor, weight(0, 0.5, 0), weight(2, 0.5, 0), weight(0, 0.5, 2))
			for n := range uint64(12) {
				editJointsAtRandom(w, seed<<8|n)
			}
			return w
		}
		base, w := build(), build()
		advance := func(w *physics.World) (hashes [40]uint64) {
			for i := range hashes {
				if w.Tick()%160 < 60 && w.Tick()%3 == 0 {
					editJointsAtRandom(w, seed)
				}
				w.Step()
				hashes[i], broke = w.Hash(), broke+len(w.BrokenJoints())
			}
			return hashes
		}
		for round := range 12 {
			var joiner *physics.World
			if round%3 == 0 {
				against := []*physics.World{base, nil}[round%2]
				w.Rebase()
				var err error
				joiner, err = physics.LoadKeyframe(w.AppendKeyframe(nil, against), against)
				must(t, err)
				if joiner.Hash() != w.Hash() {
					t.Fatalf("seed %d, round %d: the keyframe has another hash", seed, round)
				}
			}
			var before physics.Snapshot
			w.Save(&before)
			want := advance(w)
			w.Restore(&before)
			if advance(w) != want {
				t.Fatalf("seed %d, round %d: a rollback changed the future", seed, round)
			}
			if joiner != nil && advance(joiner) != want {
				t.Fatalf("seed %d, round %d: the keyframe has another future", seed, round)
			}
			for j := range w.Joints() {
				if b, _ := w.Body(j.B); b.Asleep {
					slept++
				}
			}
		}
		w.Reset(base)
		run(w, 0.5)
		run(base, 0.5)
		for want := range base.Joints() {
			if got := joint(t, w, want.ID); got != want {
				t.Fatalf("seed %d: after a reset a joint is %+v, want %+v", seed, got, want)
			}
		}
	}
	if broke == 0 || slept == 0 {
		t.Errorf("%d joints broke and %d slept; the test needs both", broke, slept)
	}
}

func TestJointsCostAKeyframeOnlyWhatChanged(t *testing.T) {
	base, w := newWorld(t, physics.Settings{}), newWorld(t, physics.Settings{})
	addBridge(t, base)
	addBridge(t, w)
	same := len(w.AppendKeyframe(nil, base))
	must(t, w.RemoveJoint(3))
	must(t, w.EditJoint(9, func(d *physics.JointDef) { d.BreakForce = 1234.5 }))
	changed := w.AppendKeyframe(nil, base)
	if same > 12 || len(changed) > same+16 {
		t.Errorf("%d bytes with nothing changed, and %d with two joints", same, len(changed))
	}

	for bit := range 8 * len(changed) {
		changed[bit/8] ^= 1 << (bit % 8)
		if damaged, err := physics.LoadKeyframe(changed, base); err == nil {
			damaged.Step()
			for j := range damaged.Joints() {
				if !j.FrameA.Finite() || !j.FrameB.Finite() || !j.Force.Finite() {
					t.Fatalf("with bit %d flipped, a joint is %+v", bit, j)
				}
			}
		}
		changed[bit/8] ^= 1 << (bit % 8)
	}
}

func TestAbsurdJointsStayFinite(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		either := func(choices ...float32) float32 { return choices[random.IntN(len(choices))] }
		axis := func() physics.Axes { return 1 << random.IntN(6) }
		w := newWorld(t, physics.Settings{TickRate: int(either(1, 60, limits.MaxTickRate))})
		for range 4 {
			add(t, w, physics.BodyDef{
				Shape: solids[random.IntN(len(solids))], Position: scatter(random, either(1, 1e5)),
				Mass: either(limits.MinMass, 1, limits.MaxMass, infinite), Locked: physics.Axes(random.IntN(2) * random.IntN(64)),
			})
		}
		for range 6 {
			a := random.IntN(5)
			def := physics.JointDef{A: physics.BodyID(a), B: physics.BodyID((a + 1 + random.IntN(4)) % 5), Locked: physics.LinearAxes}
			def.FrameA.Position, def.FrameB = scatter(random, either(0, 1, limits.MaxCoordinate)), randomPose(random)
			if random.IntN(3) > 0 {
				def.Locked = physics.Axes(random.IntN(64))
				def = def.WithLimit(axis(), either(-infinite, 0, 1e5), either(1e5, infinite)).
					WithMotor(axis(), either(0, limits.MaxSpeed), limits.MaxForce).
					WithSpring(axis(), either(0, limits.MaxCoordinate), either(1e-30, limits.MaxForce), either(0, limits.MaxForce))
				def.Drives[1].Acceleration = random.IntN(2) == 0
			}
			join(t, w, def)
		}
		for range 20 {
			w.Step()
			for j := range w.Joints() {
				if !j.FrameA.Finite() || !j.FrameB.Finite() || !j.Force.Finite() || !j.Torque.Finite() {
					t.Fatalf("seed %d: %+v", seed, j)
				}
			}
		}
		w.Rebase()
		if _, err := physics.LoadKeyframe(w.AppendKeyframe(nil, nil), nil); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

// BenchmarkChain steps 100 links that hang in a row, for each sort of joint.
func BenchmarkChain(b *testing.B) {
	for _, sort := range []struct {
		name string
		def  physics.JointDef
	}{
		{"ball", physics.BallJoint(0, 0, origin, yAxis)},
		{"limited ball", physics.BallJoint(0, 0, origin, yAxis).WithLimit(physics.Swing, 0, 1).WithLimit(physics.Twist, -1, 1)},
		{"hinge", physics.HingeJoint(0, 0, origin, zAxis)},
	} {
		b.Run(sort.name, func(b *testing.B) {
			w, def := newWorld(b, physics.Settings{NoSleep: true}), sort.def
			for i := range 100 {
				def.FrameA.Position.Y, def.FrameB.Position.Y = -float32(i), -float32(i)
				def.A, def.B = def.B, add(b, w, at(pill, 0, -0.5-float32(i), 0))
				join(b, w, def)
			}
			for b.Loop() {
				w.Step()
			}
		})
	}
}

func TestJointsDoNotAllocateInASteadyRollback(t *testing.T) {
	w := newWorld(t, physics.Settings{NoSleep: true}, floor)
	addBridge(t, w)
	addRagdoll(t, w, zAxis.Scale(5), xAxis)
	run(w, 3)
	var s physics.Snapshot
	if n := testing.AllocsPerRun(10, func() { w.Save(&s); w.Step(); w.Hash(); w.Restore(&s) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
