package physics_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var jointSeeds = flag.Uint64("joint-seeds", 4, "how many random scenes each property test of joints runs")

// eachJointSeed runs a property test. between draws from a range, evenly in the logarithm.
func eachJointSeed(t *testing.T, test func(t *testing.T, random *rand.Rand, between func(low, high float64) float32)) {
	t.Helper()
	for seed := range *jointSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 18))
			test(t, random, func(low, high float64) float32 { return float32(low * math.Pow(high/low, random.Float64())) })
		})
	}
}

// wreckingBall is a ball on a chain of 1 kg links, which starts straight from a hook at the origin.
type wreckingBall struct {
	rate, links int
	pitch, mass float32
	direction   vec.Vec3
	velocity    vec.Vec3 // of the ball
	kind        string   // of joint: "ball", "hinge", "limited" or "rope"
	collides    bool
	scenery     []physics.BodyDef
}

func (c wreckingBall) build(t *testing.T) (*physics.World, physics.BodyID) {
	t.Helper()
	w := newWorld(t, physics.Settings{TickRate: c.rate}, c.scenery...)
	along := func(links float32) vec.Vec3 { return c.direction.Scale(links * c.pitch) }
	var last physics.BodyID
	for i := range c.links + 1 {
		n := float32(i)
		def := physics.BodyDef{Shape: shape.Capsule(c.pitch/10, c.pitch*0.4), Mass: 1, Position: along(n + 0.5), Rotation: vec.Between(yAxis, c.direction)}
		if i == c.links {
			def = physics.BodyDef{Shape: shape.Sphere(c.pitch), Mass: c.mass, Position: along(n + 1), Velocity: c.velocity}
		}
		if !c.collides {
			def.Filter.Mask = 2
		}
		next := add(t, w, def)
		join(t, w, map[string]physics.JointDef{
			"ball":    physics.BallJoint(last, next, along(n), origin),
			"hinge":   physics.HingeJoint(last, next, along(n), zAxis),
			"limited": physics.BallJoint(last, next, along(n), c.direction).WithLimit(physics.Swing, 0, 2.5),
			"rope":    physics.DistanceJoint(last, next, along(max(n-0.4, 0)), along(n+0.4), 0, c.pitch*min(n+0.4, 0.8)),
		}[c.kind])
		last = next
	}
	return w, last
}

// swing returns the chain's greatest stretch as a fraction of its length. It also returns the
// greatest and last gain of energy, as fractions of the first energy above the lowest point.
func (c wreckingBall) swing(t *testing.T, seconds int) (stretch, mostGain, lastGain float32) {
	t.Helper()
	w, id := c.build(t)
	length := float32(c.links) * c.pitch
	energy := func() (sum float32) {
		for b := range w.Bodies() {
			if b.Motion == physics.Dynamic {
				sum += b.Mass * (b.Velocity.LenSq()/2 + gravity*(b.Position.Y+length+c.pitch))
			}
		}
		return sum + 0.2*c.mass*c.pitch*c.pitch*body(t, w, id).AngularVelocity.LenSq()
	}
	first := energy()
	for range seconds * c.rate {
		w.Step()
		var gaps float32
		for j := range w.Joints() {
			gap := j.Measure(physics.LinearAxes)
			if c.kind == "rope" {
				def, _ := w.JointDef(j.ID)
				gap = max(gap-def.Limits[0].Max, 0)
			}
			gaps += gap
		}
		stretch = max(stretch, gaps/length)
		lastGain = energy()/first - 1
		mostGain = max(mostGain, lastGain)
	}
	return stretch, mostGain, lastGain
}

func TestWreckingBallKeepsItsLengthAndEnergy(t *testing.T) {
	for _, mass := range []float32{5, 20, 500, 1000} {
		stretch, mostGain, lastGain := wreckingBall{rate: 60, links: 10, pitch: 0.4, mass: mass, direction: xAxis, kind: "ball"}.swing(t, 5)
		about(t, fmt.Sprintf("the stretch under %v kg", mass), stretch, 0, 0.01)
		about(t, "the most energy gained", mostGain, 0, 0.015)
		if mass >= 500 { // links that whip under a light ball take energy that is not counted
			about(t, "the energy gained in the end", lastGain, 0, 0.01)
		}
	}
}

func TestWreckingBallStaysWithinItsChainsLength(t *testing.T) {
	w, id := wreckingBall{rate: 60, links: 10, pitch: 0.4, mass: 500, direction: xAxis, kind: "ball"}.build(t)
	var farthest float32
	for range 300 {
		w.Step()
		farthest = max(farthest, body(t, w, id).Position.Len())
	}
	about(t, "the greatest distance from the hook", farthest, 4.4, 5e-5)
}

func TestRandomWreckingBallsHold(t *testing.T) {
	eachJointSeed(t, func(t *testing.T, random *rand.Rand, between func(low, high float64) float32) {
		c := wreckingBall{
			rate: int(between(30, 200)), links: int(between(3, 30)), pitch: between(0.01, 10), mass: between(10, 1000),
			kind: []string{"ball", "hinge", "limited", "rope"}[random.IntN(4)],
		}
		// It starts anywhere from straight down to above the hook, where it falls slack and then snaps taut.
		c.direction = vec.AxisAngle(zAxis, 2.6*random.Float32()).Rotate(yAxis.Neg())
		speed := min(between(0.1, 30), 20*c.pitch*float32(c.links))
		c.velocity = vec.AxisAngle(c.direction, 2*vec.Pi*random.Float32()).Rotate(zAxis).Scale(speed)
		stretch, mostGain, _ := c.swing(t, 2)
		t.Logf("%+v", c)
		about(t, "the stretch", stretch, 0, 0.02)
		about(t, "the most energy gained", mostGain, 0, 0.05)
	})
}

// addWeldedRow welds cubes of 1 kg in a row from the world's origin. The one at index heavy has
// another mass, and is twice as wide to one side. It returns the last cube.
func addWeldedRow(t *testing.T, w *physics.World, step vec.Vec3, cubes, heavy int, mass float32) (last physics.BodyID) {
	t.Helper()
	size := step.Len()
	for i := range cubes {
		def := physics.BodyDef{Shape: shape.Box(vec.XYZ(size, size, size)), Mass: 1, Position: step.Scale(float32(i) + 0.5)}
		if i == heavy {
			def.Shape = shape.Box(vec.XYZ(size, size, 2*size))
			def.Mass = mass
			def.Position.Z += size / 2
		}
		def.Filter.Mask = 2
		next := add(t, w, def)
		join(t, w, physics.FixedJoint(last, next, step.Scale(float32(i))))
		last = next
	}
	return last
}

// mostMoved runs a world, and returns the farthest that any body gets from its start.
func mostMoved(t *testing.T, w *physics.World, seconds float32) (most float32) {
	t.Helper()
	starts := slices.Collect(w.Bodies())
	for range int(seconds / w.TimeStep()) {
		w.Step()
		for _, start := range starts {
			most = max(most, body(t, w, start.ID).Position.Sub(start.Position).Len())
		}
	}
	return most
}

func TestWeldsBearAHeavyBlockAndReportIt(t *testing.T) {
	for name, step := range map[string]vec.Vec3{"tower": yAxis.Scale(0.5), "beam": xAxis.Scale(0.5)} {
		for _, mass := range []float32{10, 100, 1000} {
			w := newWorld(t, physics.Settings{})
			addWeldedRow(t, w, step, 6, 5, mass)
			about(t, fmt.Sprintf("the motion of a %s under %v kg", name, mass), mostMoved(t, w, 1), 0, 0.001)
			var torque vec.Vec3
			for b := range w.Bodies() {
				torque = torque.Add(b.Position.Cross(yAxis.Scale(b.Mass * gravity)))
			}
			near(t, "the force on the root", joint(t, w, 1).Force, yAxis.Scale((mass+5)*gravity), mass/20)
			near(t, "the torque on the root", joint(t, w, 1).Torque, torque, mass/20)
			if awake(w) > 0 {
				t.Errorf("a %s under %v kg is awake", name, mass)
			}
		}
	}
}

// The load reaches the welds through a contact, or the floor through them.
func TestWeldsBearLoadsThroughContacts(t *testing.T) {
	eachJointSeed(t, func(t *testing.T, random *rand.Rand, between func(low, high float64) float32) {
		rate, size, mass, cubes := int(between(30, 200)), between(0.1, 2), between(10, 1000), random.IntN(6)
		kind := []string{"tower", "beam", "loose tower"}[random.IntN(3)]
		t.Log(kind, "of", cubes, "cubes of", size, "m under", mass, "kg at", rate, "Hz")
		w, block := newWorld(t, physics.Settings{TickRate: rate}), shape.Box(vec.XYZ(size, size, size))
		var top physics.BodyID
		switch kind {
		case "tower":
			top = addWeldedRow(t, w, yAxis.Scale(size), cubes+2, -1, 0)
		case "beam":
			top = addWeldedRow(t, w, xAxis.Scale(size), cubes+2, -1, 0)
		default:
			add(t, w, floor)
			top = add(t, w, physics.BodyDef{Shape: shape.Box(vec.XYZ(4*size, size, 4*size)), Mass: 5, Position: yAxis.Scale(size / 2)})
			for i := range cubes {
				next := add(t, w, physics.BodyDef{Shape: block, Mass: 1, Position: yAxis.Scale(size * (float32(i) + 1.5))})
				join(t, w, physics.FixedJoint(top, next, yAxis.Scale(size*float32(i+1))))
				top = next
			}
		}
		must(t, w.Edit(top, func(d *physics.BodyDef) { d.Filter = shape.Filter{} }))
		seat := body(t, w, top).Position.Add(vec.XYZ(0, size/2, 0.3*size))
		load := add(t, w, physics.BodyDef{Shape: block, Mass: mass, Position: seat.AddScaled(yAxis, size/2)})
		if kind == "loose tower" {
			join(t, w, physics.FixedJoint(top, load, seat))
		}
		about(t, "the motion", mostMoved(t, w, 3), 0, 0.02)
		if awake(w) > 0 {
			t.Error("it is awake")
		}
	})
}

func TestBeamFixedAtBothEndsSharesItsLoad(t *testing.T) {
	w := newWorld(t, physics.Settings{})
	last := addWeldedRow(t, w, xAxis.Scale(0.5), 11, 5, 1000)
	end := join(t, w, physics.FixedJoint(0, last, xAxis.Scale(5.5)))
	about(t, "the motion", mostMoved(t, w, 1), 0, 0.002)
	for _, id := range []physics.JointID{1, end} {
		near(t, "the force on an end", joint(t, w, id).Force, yAxis.Scale(505*gravity), 100)
	}
}

func TestRandomWeldsHold(t *testing.T) {
	eachJointSeed(t, func(t *testing.T, random *rand.Rand, between func(low, high float64) float32) {
		w := newWorld(t, physics.Settings{TickRate: int(between(30, 200))})
		cubes, step := int(between(2, 30)), randomPose(random).Rotation.Rotate(xAxis).Scale(between(0.01, 10))
		last := addWeldedRow(t, w, step, cubes, random.IntN(cubes), between(1, 1000))
		if random.IntN(2) == 0 {
			join(t, w, physics.FixedJoint(last, 0, step.Scale(float32(cubes))))
		}
		about(t, "the motion", mostMoved(t, w, 1), 0, min(0.02, 0.02*step.Len()*float32(cubes)))
	})
}

// A wall has a loop at every corner. The larger has too many to solve directly, so they are iterated.
func TestWeldedWallsStand(t *testing.T) {
	for _, side := range []int{3, 12} {
		w := newWorld(t, physics.Settings{})
		for i := range side * side {
			at := vec.XYZ(float32(i%side), 0, float32(i/side))
			def := physics.BodyDef{Shape: shape.Sphere(0.3), Mass: 1, Position: at}
			if i == side*side-1 {
				def.Mass = 1000
			}
			id := add(t, w, def)
			join(t, w, physics.FixedJoint(physics.BodyID(max(i+1-side, 0)), id, at.AddScaled(zAxis, -0.5)))
			if i%side > 0 {
				join(t, w, physics.FixedJoint(id-1, id, at.AddScaled(xAxis, -0.5)))
			}
		}
		about(t, "the motion", mostMoved(t, w, 0.7), 0, 0.002)
	}
}

func TestHeavyChainBreaksAtItsWeakLink(t *testing.T) {
	const load = 1005 * gravity // on the sixth joint
	for _, strength := range []float32{0.95 * load, 1.05 * load} {
		w, _ := wreckingBall{rate: 60, links: 10, pitch: 0.4, mass: 1000, direction: yAxis.Neg(), kind: "ball"}.build(t)
		must(t, w.EditJoint(6, func(d *physics.JointDef) { d.BreakForce = strength }))
		run(w, 1)
		if _, holds := w.Joint(6); holds != (strength > load) {
			t.Errorf("a link that bears %v N under a load of %v N holds: %v", strength, load, holds)
		}
	}
}

// The crate loads the bridge through contacts alone.
func TestBridgeHoldsAHeavyCrate(t *testing.T) {
	w := newWorld(t, physics.Settings{}, physics.BodyDef{Shape: cube, Mass: 1000, Position: vec.XYZ(0.3, 3.6, 0)})
	addBridge(t, w)
	var gap float32
	for range 180 {
		w.Step()
		for j := range w.Joints() {
			gap = max(gap, j.Measure(physics.LinearAxes))
		}
	}
	about(t, "the widest gap", gap, 0, 0.01)
	about(t, "the crate's height", body(t, w, 1).Position.Y, 3.45, 0.1)
}

// The chain collides with itself and the floor, goes slack as the ball hits a stack, and snaps taut again.
func TestWreckingBallHoldsThroughImpacts(t *testing.T) {
	eachJointSeed(t, func(t *testing.T, random *rand.Rand, between func(low, high float64) float32) {
		c := wreckingBall{rate: 60, links: 10, pitch: 0.4, mass: between(100, 1000), direction: xAxis, kind: "ball", collides: true}
		c.velocity = vec.XYZ(0, 8*random.Float32()-4, random.Float32())
		c.scenery = onFloor(stack(-1, 0.5, 3)...)
		depth := between(3.5, 5)
		for i := range c.scenery {
			c.scenery[i].Position.Y -= depth
		}
		stretch, mostGain, _ := c.swing(t, 3)
		about(t, "the stretch", stretch, 0, 0.02)
		about(t, "the most energy gained", mostGain, 0, 0.01)
	})
}

func TestChainHoldsALoadThatBecomesHeavy(t *testing.T) {
	w, id := wreckingBall{rate: 60, links: 10, pitch: 0.4, mass: 1, direction: yAxis.Neg(), kind: "ball"}.build(t)
	run(w, 0.2)
	must(t, w.Edit(id, func(d *physics.BodyDef) { d.Mass = 1000 }))
	run(w, 1)
	about(t, "the ball's height", body(t, w, id).Position.Y, -4.4, 0.001)
}
