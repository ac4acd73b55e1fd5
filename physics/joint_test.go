package physics_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var origin, xAxis, yAxis, zAxis = vec.Vec3{}, vec.XYZ(1, 0, 0), vec.XYZ(0, 1, 0), vec.XYZ(0, 0, 1)

func ExampleHingeJoint() {
	w, _ := physics.NewWorld(physics.Settings{})
	door, _ := w.Add(physics.BodyDef{Shape: shape.Box(vec.XYZ(1, 2, 0.05)), Position: vec.XYZ(0.5, 1, 0), Mass: 20})
	hinge, _ := w.AddJoint(physics.HingeJoint(0, door, vec.XYZ(0, 1, 0), vec.XYZ(0, 1, 0)).
		WithLimit(physics.AngularX, 0, vec.Pi/2).
		WithMotor(physics.AngularX, 1, 50))
	for range 120 {
		w.Step()
	}
	j, _ := w.Joint(hinge)
	fmt.Printf("open by %.2f rad, carrying %.0f N\n", j.Measure(physics.AngularX), j.Force.Y)
	// Output: open by 1.57 rad, carrying 196 N
}

func join(tb testing.TB, w *physics.World, def physics.JointDef) physics.JointID {
	tb.Helper()
	id, err := w.AddJoint(def)
	must(tb, err)
	return id
}

func joint(tb testing.TB, w *physics.World, id physics.JointID) physics.Joint {
	tb.Helper()
	j, found := w.Joint(id)
	if !found {
		tb.Fatalf("joint %d is missing", id)
	}
	return j
}

func about(tb testing.TB, what string, got, want, tolerance float32) {
	tb.Helper()
	tb.Logf("%s: %.6g, want %.6g", what, got, want)
	if !(vec.Abs(got-want) <= tolerance) {
		tb.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}

// weight is a cube of 6 kg, whose moment of inertia is 1 kg·m².
func weight(x, y, z float32) physics.BodyDef {
	return physics.BodyDef{Shape: cube, Mass: 6, Position: vec.XYZ(x, y, z)}
}

func TestJointsAllowOnlyTheirOwnMotion(t *testing.T) {
	axis := vec.XYZ(1, 2, -1)
	for name, c := range map[string]struct {
		def        physics.JointDef
		held, free []physics.Axes
	}{
		"fixed":  {physics.FixedJoint(1, 2, origin), []physics.Axes{physics.LinearAxes, physics.AngularAxes}, nil},
		"ball":   {physics.BallJoint(1, 2, origin, axis), []physics.Axes{physics.LinearAxes}, []physics.Axes{physics.Swing, physics.Twist}},
		"hinge":  {physics.HingeJoint(1, 2, origin, axis), []physics.Axes{physics.LinearAxes, physics.Swing}, []physics.Axes{physics.Twist}},
		"slider": {physics.SliderJoint(1, 2, origin, axis), []physics.Axes{physics.LinearY | physics.LinearZ, physics.AngularAxes}, []physics.Axes{physics.LinearX}},
		"planar": {
			physics.JointDef{A: 1, B: 2, InWorld: true}.WithLimit(physics.LinearY, 0, 0).WithLimit(physics.AngularX|physics.AngularZ, 0, 0),
			[]physics.Axes{physics.LinearY, physics.AngularX | physics.AngularZ}, []physics.Axes{physics.LinearX, physics.AngularY},
		},
	} {
		t.Run(name, func(t *testing.T) {
			a, b := weight(-1, 0, 0), weight(1, 0.5, 0)
			a.Rotation, a.CenterOfMass = vec.AxisAngle(zAxis, 2), &vec.Vec3{Y: 0.2}
			a.AngularVelocity, b.AngularVelocity, b.Velocity = vec.XYZ(-2, -3, 1), vec.XYZ(3, 4, 0), vec.XYZ(1, 2, -1)
			w := newWorld(t, weightless, a, b)
			join(t, w, c.def)
			most := map[physics.Axes]float32{}
			for range 180 {
				w.Step()
				for _, axes := range append(c.held, c.free...) {
					most[axes] = max(most[axes], vec.Abs(joint(t, w, 1).Measure(axes)))
				}
			}
			for _, axes := range c.held {
				about(t, fmt.Sprintf("the drift on %06b", axes), most[axes], 0, 0.002)
			}
			for _, axes := range c.free {
				if most[axes] < 0.3 {
					t.Errorf("it moved only %v on %06b", most[axes], axes)
				}
			}
			near(t, "the sum of the velocities", body(t, w, 1).Velocity.Add(body(t, w, 2).Velocity), b.Velocity, 1e-3)
		})
	}
}

func TestLimitsStopAtTheirEnds(t *testing.T) {
	ballJoint, free := physics.BallJoint(0, 1, origin, xAxis), physics.JointDef{B: 1}
	for name, c := range map[string]struct {
		def           physics.JointDef
		force, torque vec.Vec3
		want          float32
	}{
		"hinge, upper":    {physics.HingeJoint(0, 1, origin, yAxis).WithLimit(physics.AngularX, -1, 0.5), origin, yAxis, 0.5},
		"hinge, lower":    {physics.HingeJoint(0, 1, origin, yAxis).WithLimit(physics.AngularX, -1, 0.5), origin, yAxis.Neg(), -1},
		"past half turn":  {physics.HingeJoint(0, 1, origin, yAxis).WithLimit(physics.AngularX, 0, 4), origin, yAxis, 4 - 2*vec.Pi},
		"one open end":    {physics.HingeJoint(0, 1, origin, yAxis).WithLimit(physics.AngularX, -infinite, 2), origin, yAxis, 2},
		"slider":          {physics.SliderJoint(0, 1, origin, zAxis).WithLimit(physics.LinearX, -2, infinite), zAxis.Neg(), origin, -2},
		"held off centre": {physics.SliderJoint(0, 1, origin, zAxis).WithLimit(physics.LinearX, 0.3, 0.3), zAxis, origin, 0.3},
		"swing":           {ballJoint.WithLimit(physics.Swing, 0, 0.7), origin, vec.XYZ(0, 1, 1), 0.7},
		"twist":           {ballJoint.WithLimit(physics.Twist, -0.2, 0.4), origin, xAxis, 0.4},
		"whole angle":     {ballJoint.WithLimit(physics.AngularAxes, 0, 1), origin, vec.XYZ(1, 1, 1), 1},
		"tube":            {free.WithLimit(physics.LinearX|physics.LinearZ, 0, 1.5), vec.XYZ(1, 0.1, 1), origin, 1.5},
		"rope":            {physics.DistanceJoint(0, 1, xAxis, origin, 0, 3), xAxis.Neg(), origin, 3},
		"strut":           {physics.DistanceJoint(0, 1, xAxis, origin, 0.5, 3), xAxis, origin, 0.5},
		"soft":            {physics.JointDef{B: 1, Limits: []physics.Limit{{Axes: physics.LinearY, Min: -1, Max: 1, Stiffness: 200, Damping: 60}}}, yAxis, origin, 1.1},
		"soft point":      {physics.JointDef{B: 1, Limits: []physics.Limit{{Axes: physics.LinearAxes, Stiffness: 200, Damping: 60}}}, vec.XYZ(3, 0, 4), origin, 0.5},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, weightless, weight(0, 0, 0))
			join(t, w, c.def)
			for range 180 {
				must(t, errors.Join(w.ApplyForce(1, c.force.Scale(20)), w.ApplyTorque(1, c.torque.Scale(20))))
				w.Step()
			}
			about(t, "the measure", joint(t, w, 1).Measure(c.def.Limits[0].Axes), c.want, 0.002)
		})
	}
}

func TestMotorFeelsTheInertiaAboutItsHinge(t *testing.T) {
	w := newWorld(t, physics.Settings{}, weight(2, 0, 0))
	join(t, w, physics.HingeJoint(0, 1, origin, yAxis).WithMotor(physics.AngularX, 2, 25))
	run(w, 1)
	about(t, "the spin while the torque is at its most", body(t, w, 1).AngularVelocity.Y, 25.0/(1+6*2*2), 0.005)
	run(w, 7)
	about(t, "the spin after several turns", body(t, w, 1).AngularVelocity.Y, 2, 0.001)

	must(t, w.EditJoint(1, func(d *physics.JointDef) { d.Drives[0].Velocity = 0.001 }))
	run(w, 5)
	about(t, "a spin slow enough to sleep through", body(t, w, 1).AngularVelocity.Y, 0.001, 1e-5)
	must(t, w.EditJoint(1, func(d *physics.JointDef) { d.Drives[0].Velocity = 0 }))
	run(w, 1)
	if awake(w) != 0 {
		t.Error("a stopped motor keeps its body awake")
	}
}

func TestFastWheelStaysOnItsAxle(t *testing.T) {
	for _, def := range []physics.JointDef{physics.HingeJoint(1, 2, origin, xAxis), physics.HingeJoint(2, 1, origin, xAxis)} {
		w := newWorld(t, weightless, physics.BodyDef{Shape: cube, Mass: 500, Position: xAxis.Neg(), AngularVelocity: yAxis},
			physics.BodyDef{Shape: shape.Box(vec.XYZ(0.2, 0.6, 0.6)), Mass: 10, AngularVelocity: xAxis.Scale(100)})
		join(t, w, def)
		run(w, 5)
		j := joint(t, w, 1)
		about(t, "the gap", j.Measure(physics.LinearAxes), 0, 0.002)
		about(t, "the wobble", j.Measure(physics.Swing), 0, 0.01)
		about(t, "the spin", body(t, w, 2).AngularVelocity.Len(), 100, 3)
	}
}

func TestSpringsSagByTheirLoad(t *testing.T) {
	slider := physics.SliderJoint(0, 1, origin, yAxis)
	perMass := slider.WithSpring(physics.LinearX, 0, 100, 20)
	perMass.Drives[0].Acceleration = true
	for name, c := range map[string]struct {
		def  physics.JointDef
		want float32
	}{
		"distance":     {physics.SpringJoint(0, 1, yAxis, origin, 1, 300, 80), -6 * gravity / 300},
		"drive":        {slider.WithSpring(physics.LinearX, 0.5, 300, 80), 0.5 - 6*gravity/300},
		"acceleration": {perMass, -gravity / 100},
		"very stiff":   {slider.WithSpring(physics.LinearX, 0.5, limits.MaxForce, 0), 0.5},
	} {
		w := newWorld(t, physics.Settings{NoSleep: true}, weight(0, 0, 0))
		join(t, w, c.def)
		run(w, 4)
		about(t, name, body(t, w, 1).Position.Y, c.want, 0.001)
	}
}

func TestReactionsBalanceTheLoadAndOutlastSleep(t *testing.T) {
	w := newWorld(t, physics.Settings{}, weight(2, 0, 0), weight(0, -2, 5))
	join(t, w, physics.FixedJoint(0, 1, origin))
	join(t, w, physics.BallJoint(2, 0, vec.XYZ(0, 0, 5), origin))
	run(w, 2)
	if awake(w) != 0 {
		t.Error("they never slept")
	}
	near(t, "the force on a beam", joint(t, w, 1).Force, yAxis.Scale(6*gravity), 0.1)
	near(t, "the torque on a beam", joint(t, w, 1).Torque, zAxis.Scale(12*gravity), 0.1)
	near(t, "the force on a ceiling", joint(t, w, 2).Force, yAxis.Scale(-6*gravity), 0.1)
}

func TestJointsBreakOnce(t *testing.T) {
	w := newWorld(t, physics.Settings{}, weight(0, -1, 0), weight(2, 0, 5))
	hook, beam := physics.BallJoint(0, 1, origin, origin), physics.FixedJoint(0, 2, vec.XYZ(0, 0, 5))
	hook.Name, hook.BreakForce, beam.BreakTorque = "hook", 100, 150
	join(t, w, hook)
	join(t, w, beam)
	var broken []physics.Joint
	for tick := range 120 {
		if tick >= 60 {
			must(t, errors.Join(w.ApplyForce(1, yAxis.Scale(-50)), w.ApplyForce(2, yAxis.Scale(-20))))
		}
		w.Step()
		broken = append(broken, w.BrokenJoints()...)
		if (len(broken) == 2) != (tick >= 60) {
			t.Fatalf("at tick %d these have broken: %+v", tick, broken)
		}
	}
	if broken[0].Name != "hook" || broken[0].Force.Y < 100 || body(t, w, 1).Position.Y > -5 || !errors.Is(w.RemoveJoint(1), physics.ErrNoJoint) {
		t.Errorf("the hook broke as %+v, and its load is at %v", broken[0], body(t, w, 1).Position)
	}
}

func TestJoinedBodiesCollideOnlyIfAsked(t *testing.T) {
	w := newWorld(t, physics.Settings{}, floor, weight(0, 0.5, 0))
	run(w, 0.2)
	id := join(t, w, physics.SliderJoint(1, 2, origin, yAxis).WithLimit(physics.LinearX, -0.3, 1))
	height := func(when string, want float32) {
		t.Helper()
		run(w, 2)
		about(t, "the height "+when, body(t, w, 2).Position.Y, want, 0.005)
	}
	height("when joined", 0.2)
	var joined physics.Snapshot
	w.Save(&joined)
	must(t, w.EditJoint(id, func(d *physics.JointDef) { d.Collide = true }))
	height("when asked to collide", 0.5)
	var colliding physics.Snapshot
	w.Save(&colliding)
	w.Restore(&joined)
	must(t, w.Wake(2))
	height("after a restore", 0.2)
	w.Restore(&colliding)
	must(t, w.Wake(2))
	height("after another", 0.5)
	w.Restore(&joined)
	must(t, w.RemoveJoint(id))
	height("when freed", 0.5)
}

func TestSleepersWakeThroughTheirJoints(t *testing.T) {
	for name, disturb := range map[string]func(*physics.World) error{
		"a push":           func(w *physics.World) error { return w.ApplyImpulse(2, xAxis.Scale(30)) },
		"the anchor moves": func(w *physics.World) error { return w.SetVelocity(1, yAxis) },
		"the anchor jumps": func(w *physics.World) error { return w.Teleport(1, vec.At(yAxis)) },
		"the anchor goes":  func(w *physics.World) error { return w.Remove(1) },
		"the anchor drops": func(w *physics.World) error {
			return w.Edit(1, func(d *physics.BodyDef) { d.Motion = physics.Dynamic })
		},
		"the joint goes":    func(w *physics.World) error { return w.RemoveJoint(1) },
		"the rope pays out": func(w *physics.World) error { return w.EditJoint(1, func(d *physics.JointDef) { d.Limits[0].Max = 4 }) },
	} {
		w := newWorld(t, physics.Settings{}, physics.BodyDef{Shape: cube, Motion: physics.Kinematic}, weight(0, -3, 0), weight(0, -6, 0))
		join(t, w, physics.DistanceJoint(1, 2, origin, yAxis.Scale(-3), 3, 3))
		join(t, w, physics.BallJoint(2, 3, yAxis.Scale(-4), origin))
		run(w, 2)
		must(t, w.EditJoint(2, func(d *physics.JointDef) { d.Name = "lower" }))
		if id, _ := w.FindJoint("lower"); id != 2 || awake(w) != 0 {
			t.Fatalf("found joint %d, with %d bodies awake", id, awake(w))
		}
		must(t, disturb(w))
		run(w, 1)
		if moved := body(t, w, 3).Position.Sub(yAxis.Scale(-6)).Len(); moved < 0.2 {
			t.Errorf("%s: the far body moved only %v", name, moved)
		}
		about(t, name+": the gap", joint(t, w, 2).Measure(physics.LinearAxes), 0, 0.005)
	}
}

func TestBadJointsAreNamedAndChangeNothing(t *testing.T) {
	w := newWorld(t, physics.Settings{}, weight(0, 0, 0), weight(2, 0, 0))
	good, nan := physics.HingeJoint(1, 2, xAxis, yAxis), float32(math.NaN())
	join(t, w, good)
	crowded := good
	for range limits.MaxJointRules + 1 {
		crowded = crowded.WithLimit(physics.AngularX, -1, 1)
	}
	before := w.Hash()
	for want, def := range map[string]physics.JointDef{
		"world to itself":          {},
		"body 1 to itself":         {A: 1, B: 1},
		"body 9: no such body":     {A: 1, B: 9},
		"only six":                 {A: 1, Locked: 64},
		"name is":                  {A: 1, Name: strings.Repeat("x", 999)},
		"break force is -1":        {A: 1, BreakForce: -1},
		"break torque is NaN":      {A: 1, BreakTorque: nan},
		"frame B: rotation":        {A: 1, FrameB: vec.Pose{Rotation: vec.Quat{W: nan}}},
		"frame A: position":        physics.FixedJoint(1, 2, vec.XYZ(nan, 0, 0)),
		"axis is {0 0 0}":          physics.HingeJoint(1, 2, origin, origin),
		"axis is {NaN":             physics.BallJoint(1, 2, origin, vec.XYZ(nan, 0, 0)),
		"all linear or all":        good.WithLimit(physics.LinearX|physics.AngularX, 0, 1),
		"range is 1 to 0":          good.WithLimit(physics.AngularX, 1, 0),
		"range is NaN":             good.WithLimit(physics.AngularX, nan, 0),
		"range is +Inf":            good.WithLimit(physics.LinearX, infinite, infinite),
		"never negative":           physics.DistanceJoint(1, 2, origin, xAxis, -2, -1),
		"stiffness is -1":          physics.SpringJoint(1, 2, origin, xAxis, 1, -1, 0),
		"exactly one":              good.WithMotor(physics.Swing, 1, 1),
		"or a max force":           good.WithMotor(physics.AngularX, 1, 0),
		"drive 1: velocity is NaN": good.WithMotor(physics.AngularX, nan, 1),
		"count as 13":              crowded,
	} {
		_, addErr := w.AddJoint(def)
		for _, err := range []error{addErr, w.EditJoint(1, func(d *physics.JointDef) { *d = def })} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error about %q", err, want)
			}
		}
	}
	for _, err := range []error{w.RemoveJoint(7), w.EditJoint(7, nil)} {
		if !errors.Is(err, physics.ErrNoJoint) {
			t.Errorf("a stale id gives %v", err)
		}
	}
	if w.Hash() != before {
		t.Error("a refused call changed the world")
	}
}

func TestJointsOfOneBodyAreLimited(t *testing.T) {
	w := newWorld(t, physics.Settings{}, weight(0, 0, 0))
	for range limits.MaxJointsPerBody {
		join(t, w, physics.JointDef{B: 1})
	}
	if _, err := w.AddJoint(physics.JointDef{B: 1}); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("one too many gives %v", err)
	}
	must(t, w.EditJoint(1, func(d *physics.JointDef) { d.Collide = true }))
}
