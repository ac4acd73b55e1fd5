package physics_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// These tests log the errors that docs/performance.md states.

// offBy logs an error, and fails if it is over a limit.
func offBy(t *testing.T, what string, off, limit float32, unit string) {
	t.Helper()
	t.Logf("%s: off by %.2g %s", what, off, unit)
	if !(off <= limit) {
		t.Errorf("%s is off by %v %s; the limit is %v", what, off, unit, limit)
	}
}

func offByPercent(t *testing.T, what string, got, want, limit float32) {
	t.Helper()
	offBy(t, what, 100*vec.Abs(got/want-1), limit, "%")
}

func offByMillimetres(t *testing.T, what string, got, want vec.Vec3, limit float32) {
	t.Helper()
	offBy(t, what, 1000*got.Sub(want).Len(), limit, "mm")
}

// onIncline tilts gravity, which is the same as tilting the floor. The body is number 2.
func onIncline(t *testing.T, angle float32, m shape.Material, def physics.BodyDef) *physics.World {
	t.Helper()
	ground := floor
	ground.Material, def.Material = &m, &m
	return newWorld(t, physics.Settings{Gravity: new(vec.XYZ(vec.Sin(angle), -vec.Cos(angle), 0).Scale(gravity)), NoSleep: true}, ground, def)
}

func TestClosedFormFlight(t *testing.T) {
	for _, rate := range []int{20, 30, 60, 120, 200, 240} {
		w := newWorld(t, physics.Settings{TickRate: rate}, physics.BodyDef{Shape: pill, Velocity: vec.XYZ(3, 10, 0), AngularVelocity: vec.XYZ(1, 2, 3)})
		run(w, 2)
		offByMillimetres(t, fmt.Sprint("the parabola at ", rate, " Hz"), body(t, w, 1).Position, vec.XYZ(6, 20-2*gravity, 0), 0.3)
	}
}

func TestClosedFormSlope(t *testing.T) {
	const angle = 0.45 // its tangent is 0.483
	gain := 2 * gravity * (vec.Sin(angle) - 0.3*vec.Cos(angle))
	slab := at(shape.Box(vec.XYZ(1, 0.2, 1)), 0, 0.1, 0)
	w := onIncline(t, angle, shape.Material{Friction: 0.3}, slab)
	run(w, 2)
	offByPercent(t, "a sliding slab's speed", body(t, w, 2).Velocity.X, gain, 0.05)

	sticky := shape.Material{Friction: 0.3, StaticFriction: 0.5}
	w = onIncline(t, angle, sticky, slab)
	run(w, 10)
	offByMillimetres(t, "a stuck slab's place", body(t, w, 2).Position, slab.Position, 1)

	slab.Velocity.X = 1
	w = onIncline(t, angle, sticky, slab)
	run(w, 2)
	offByPercent(t, "its speed once started", body(t, w, 2).Velocity.X, 1+gain, 0.05)
}

func TestClosedFormRolling(t *testing.T) {
	const angle = 0.2
	grippy := shape.Material{Friction: 0.8}
	w := onIncline(t, angle, grippy, at(ball, 0, 0.5, 0))
	run(w, 2)
	offByPercent(t, "a sphere's speed", body(t, w, 2).Velocity.X, 2*gravity*vec.Sin(angle)*5/7, 0.05)

	drum := at(shape.Cylinder(0.5, 0.5), 0, 0.5, 0)
	drum.Rotation = vec.AxisAngle(xAxis, vec.Pi/2)
	w = onIncline(t, angle, grippy, drum)
	run(w, 2)
	offByPercent(t, "a cylinder's speed", body(t, w, 2).Velocity.X, 2*gravity*vec.Sin(angle)*2/3, 0.05)

	rolling := physics.BodyDef{Shape: ball, Position: vec.XYZ(0, 0.5, 0), Velocity: vec.XYZ(2, 0, 0), AngularVelocity: vec.XYZ(0, 0, -4)}
	w = onIncline(t, 0, shape.Material{Friction: 0.8, RollingResistance: 0.05}, rolling)
	run(w, 2)
	offByPercent(t, "the speed lost to rolling resistance", 2-body(t, w, 2).Velocity.X, 2*0.05*gravity*5/7, 1)
	run(w, 5)
	offBy(t, "its rest", 1000*body(t, w, 2).Velocity.Len(), 0.1, "mm/s")

	rolling.Velocity, rolling.AngularVelocity = rolling.Velocity.Scale(0.04), rolling.AngularVelocity.Scale(0.04)
	w = onIncline(t, 0, grippy, rolling)
	run(w, 10)
	offByPercent(t, "a slow roll's speed", body(t, w, 2).Velocity.X, 0.08, 0.05)
}

func TestClosedFormBounce(t *testing.T) {
	for _, s := range []*shape.Shape{ball, cube} {
		var worst float32
		for _, restitution := range []float32{0.5, 0.8, 1} {
			for n := range 10 {
				drop := 3 + 0.013*float32(n) // lands in every part of a step
				w := onIncline(t, 0, shape.Material{Restitution: restitution}, at(s, 0, 0.5+drop, 0))
				run(w, 0.85)
				for body(t, w, 2).Velocity.Y > 0 {
					w.Step()
				}
				worst = max(worst, vec.Abs((body(t, w, 2).Position.Y-0.5)/(drop*restitution*restitution)-1))
			}
		}
		offBy(t, fmt.Sprint("the bounce height of a ", s.Kind()), 100*worst, 0.2, "%")
	}
}

// period times ten swings of body 1 through x = 0.
func period(t *testing.T, w *physics.World) float32 {
	t.Helper()
	var crossings []float32
	for len(crossings) <= 10 {
		before := body(t, w, 1).Position.X
		w.Step()
		if after := body(t, w, 1).Position.X; before > 0 && after <= 0 {
			crossings = append(crossings, (float32(w.Tick())+before/(before-after))*w.TimeStep())
		}
		if w.Tick() > 6000 {
			t.Fatal("it stopped swinging")
		}
	}
	return (crossings[10] - crossings[0]) / 10
}

func TestClosedFormPeriods(t *testing.T) {
	const length, swing = 2, 0.2
	bob := physics.BodyDef{Shape: ball, Position: vec.XYZ(vec.Sin(swing), -vec.Cos(swing), 0).Scale(length)}
	for _, c := range []struct {
		name     string
		def      physics.JointDef
		gyration float32 // squared, of the bob, if it turns with the swing
	}{
		{"ball joint", physics.BallJoint(0, 1, origin, origin), 0.1},
		{"hinge", physics.HingeJoint(0, 1, origin, zAxis), 0.1},
		{"rope", physics.DistanceJoint(0, 1, origin, bob.Position, 0, length), 0},
	} {
		w := newWorld(t, physics.Settings{}, bob)
		join(t, w, c.def)
		want := 2 * math.Pi * vec.Sqrt((length*length+c.gyration)/(gravity*length)) * (1 + swing*swing/16)
		offByPercent(t, "a pendulum's period on a "+c.name, period(t, w), want, 0.05)
		var widest float32
		for range 180 {
			w.Step()
			widest = max(widest, body(t, w, 1).Position.X)
		}
		offByPercent(t, "its swing after that", widest, bob.Position.X, 0.05)
	}

	w := newWorld(t, weightless, weight(0.5, 0, 0))
	join(t, w, physics.SpringJoint(0, 1, xAxis.Scale(-2), xAxis.Scale(0.5), 2, 60, 0))
	offByPercent(t, "a spring's period", period(t, w), 2*math.Pi*vec.Sqrt(6.0/60), 0.05)
}

func TestClosedFormCollisions(t *testing.T) {
	bouncy := &shape.Material{Friction: 0.4, Restitution: 0.6}
	collide := func(a, b *shape.Shape, offset vec.Vec3) (first, second physics.Body) {
		w := newWorld(t, weightless,
			physics.BodyDef{Shape: a, Mass: 3, Velocity: xAxis.Scale(5), Material: bouncy},
			physics.BodyDef{Shape: b, Mass: 2, Position: offset, Velocity: xAxis.Neg(), Material: bouncy})
		run(w, 1)
		return body(t, w, 1), body(t, w, 2)
	}
	a, b := collide(ball, ball, xAxis.Scale(3))
	offByPercent(t, "the parting speed, head on", b.Velocity.X-a.Velocity.X, 0.6*6, 0.01)

	a, b = collide(cube, pill, vec.XYZ(3, 0.6, 0.2))
	if b.Velocity.X < 1 {
		t.Fatalf("they missed: %+v", b)
	}
	offBy(t, "the momentum, off centre", 100*a.Velocity.Scale(3).AddScaled(b.Velocity, 2).Sub(xAxis.Scale(13)).Len()/13, 0.001, "%")
}

func TestClosedFormTumbling(t *testing.T) {
	def := physics.BodyDef{Shape: shape.Box(vec.XYZ(0.2, 1, 2)), AngularVelocity: vec.XYZ(0.1, 5, 0.1)}
	w := newWorld(t, weightless, def)
	def.NoGyroscopic, def.Position.X = true, 9
	add(t, w, def)
	state := func() (momentum vec.Vec3, energy float32) {
		b := body(t, w, 1)
		momentum = b.Rotation.Rotate(def.Shape.Inertia(1000).Apply(b.Rotation.Unrotate(b.AngularVelocity)))
		return momentum, momentum.Dot(b.AngularVelocity) / 2
	}
	momentum, energy := state()
	flipped := false
	for range 600 {
		w.Step()
		flipped = flipped || body(t, w, 1).Rotation.Rotate(yAxis).Y < -0.9
	}
	if !flipped {
		t.Error("a box that spins about its middle axis never flipped")
	}
	momentumAfter, energyAfter := state()
	offBy(t, "the angular momentum", 100*momentumAfter.Sub(momentum).Len()/momentum.Len(), 0.1, "%")
	offByPercent(t, "the energy", energyAfter, energy, 0.2)
	near(t, "the spin with no gyroscopic motion", body(t, w, 2).AngularVelocity, def.AngularVelocity, 1e-5)
}

func TestClosedFormHeavyCrate(t *testing.T) {
	defs := stack(0, 0, 2)
	defs[0].Mass, defs[1].Mass = 10, 1000
	w := newWorld(t, physics.Settings{}, onFloor(defs...)...)
	run(w, 2)
	offByMillimetres(t, "a crate on one a hundredth of its mass", body(t, w, 3).Position, defs[1].Position, 5)
	if awake(w) > 0 {
		t.Error("they never slept")
	}
}

func TestClosedFormFlatLanding(t *testing.T) {
	var worst float32
	for _, height := range []float32{1, 1.5, 2, 2.5, 3, 5} {
		w := newWorld(t, physics.Settings{}, floor, at(cube, 0, height, 0))
		run(w, 2)
		worst = max(worst, body(t, w, 2).Position.Sub(yAxis.Scale(0.5)).Len())
	}
	offBy(t, "where a cube that is dropped flat rests", 1000*worst, 1, "mm")
}

func TestClosedFormWallComesToRest(t *testing.T) {
	const layers = 20
	defs := onFloor()
	for k := range layers {
		for i := range layers - k {
			defs = append(defs, at(cube, (float32(i)+float32(k)/2)*1.02, 0.5+float32(k), 0))
		}
	}
	w := newWorld(t, physics.Settings{NoSleep: true}, defs...)
	run(w, 6)
	var fastest float32
	for b := range w.Bodies() {
		fastest = max(fastest, b.Velocity.Len())
	}
	offBy(t, "the rest of a wall of 20 layers", 1000*fastest, 2, "mm/s")
	offByMillimetres(t, "its top", body(t, w, physics.BodyID(len(defs))).Position, defs[len(defs)-1].Position, 30)
}

func TestClosedFormOverlapsPartGently(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var fastest float32
	for _, s := range []*shape.Shape{cube, ball, pill} {
		for n := range 8 {
			second := at(s, 0, 0, 0)
			if n > 0 {
				second.Position, second.Rotation = scatter(random, 0.2), randomPose(random).Rotation
			}
			w := newWorld(t, weightless, at(s, 0, 0, 0), second)
			for range 120 {
				w.Step()
				fastest = max(fastest, body(t, w, 1).Velocity.Sub(body(t, w, 2).Velocity).Len())
			}
			if gap := body(t, w, 1).Position.Sub(body(t, w, 2).Position).Len(); gap < s.Size().X-0.02 {
				t.Errorf("%v %d: their centres are only %v m apart", s.Kind(), n, gap)
			}
		}
	}
	offBy(t, "the rest of bodies spawned inside each other", fastest, 1, "m/s")
}
