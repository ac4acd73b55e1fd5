package physics_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// addArm adds an arm of 2 kg that reaches along X from the origin. A load is welded to its tip.
func addArm(t *testing.T, w *physics.World, length, load float32) physics.BodyID {
	t.Helper()
	arm := add(t, w, physics.BodyDef{Shape: shape.Box(vec.XYZ(1, 0.1, 0.1).Scale(length)), Mass: 2, Position: xAxis.Scale(length / 2)})
	if load > 0 {
		tip := xAxis.Scale(length)
		join(t, w, physics.FixedJoint(arm, add(t, w, physics.BodyDef{Shape: shape.Sphere(length / 5), Mass: load, Position: tip}), tip))
	}
	return arm
}

// driveFor runs a world, and returns the greatest and the last measure of a joint, without their signs.
func driveFor(t *testing.T, w *physics.World, id physics.JointID, axes physics.Axes, seconds float32) (most, last float32) {
	t.Helper()
	for range int(seconds / w.TimeStep()) {
		w.Step()
		last = vec.Abs(joint(t, w, id).Measure(axes))
		most = max(most, last)
	}
	return most, last
}

func TestMotorStopsAtItsLimitAndComesBack(t *testing.T) {
	const end = vec.Pi / 6
	for _, load := range []float32{0, 10} {
		for _, force := range []float32{1e3, 1e5, 1e6, limits.MaxForce} {
			w := newWorld(t, physics.Settings{})
			id := join(t, w, physics.HingeJoint(0, addArm(t, w, 1, load), origin, zAxis).
				WithLimit(physics.AngularX, -end, end).WithMotor(physics.AngularX, 5, force))
			for _, side := range []float32{1, -1} {
				must(t, w.EditJoint(id, func(d *physics.JointDef) { d.Drives[0].Velocity = 5 * side }))
				most, _ := driveFor(t, w, id, physics.AngularX, 1.5)
				about(t, fmt.Sprintf("the greatest angle with %v N·m", force), most, end, 0.001)
				j := joint(t, w, id)
				about(t, "the last angle", j.Measure(physics.AngularX), side*end, 0.001)
				about(t, "the torque", j.Torque.Z, (1+load)*gravity*vec.Cos(end), 0.1*(1+load))
				if awake(w) > 0 {
					t.Error("a stalled motor keeps its body awake")
				}
			}
		}
	}
}

func TestStalledMotorYieldsOnlyToAGreaterLoad(t *testing.T) {
	for _, load := range []float32{0, 10} {
		for pull, want := range map[float32]float32{90: 0.5, 110: -0.5} {
			w := newWorld(t, weightless)
			arm := addArm(t, w, 1, load)
			id := join(t, w, physics.SliderJoint(0, arm, origin, xAxis).WithLimit(physics.LinearX, -0.5, 0.5).WithMotor(physics.LinearX, 2, 100))
			run(w, 1)
			for range 120 {
				must(t, w.ApplyForce(arm, xAxis.Scale(-pull)))
				w.Step()
			}
			about(t, fmt.Sprintf("the offset under %v N", pull), joint(t, w, id).Measure(physics.LinearX), want, 0.001)
		}
	}
}

func TestMotorThatThrowsACrateStopsAtItsLimit(t *testing.T) {
	eachJointSeed(t, func(t *testing.T, random *rand.Rand, between func(low, high float64) float32) {
		length, end := between(0.1, 4), between(0.2, 2)
		crate := physics.BodyDef{Shape: shape.Box(vec.XYZ(1, 1, 1).Scale(length / 3)), Mass: between(2, 50), Position: vec.XYZ(0.8, 0.25, 0).Scale(length)}
		w := newWorld(t, physics.Settings{TickRate: int(between(30, 200))}, crate)
		hinge := physics.HingeJoint(0, addArm(t, w, length, 0), origin, zAxis).WithLimit(physics.AngularX, -end, end)
		most, last := driveFor(t, w, join(t, w, hinge.WithMotor(physics.AngularX, between(5, 50), length*between(5e3, 1e7))), physics.AngularX, 1)
		about(t, "the greatest angle", most, end, 0.005)
		about(t, "the last angle", last, end, 0.005)
	})
}

func TestRandomDrivesStopAtTheirLimits(t *testing.T) {
	eachJointSeed(t, func(t *testing.T, random *rand.Rand, between func(low, high float64) float32) {
		for _, kind := range []string{"hinge", "slider", "cone"} {
			w := newWorld(t, physics.Settings{TickRate: int(between(30, 200))})
			length, load := between(0.01, 10), float32(random.IntN(2))*between(1, 2000)
			arm, end := addArm(t, w, length, load), between(0.1, 1.5)
			def, driven, limited := physics.HingeJoint(0, arm, origin, zAxis), physics.AngularX, physics.AngularX
			switch kind {
			case "slider":
				def, driven, limited = physics.SliderJoint(0, arm, origin, yAxis), physics.LinearX, physics.LinearX
			case "cone":
				def, driven, limited = physics.BallJoint(0, arm, origin, xAxis), physics.AngularZ, physics.Swing
				def = def.WithMotor(physics.AngularX, 0, 1e9).WithMotor(physics.AngularY, 0, 1e9)
			}
			side := float32(2*random.IntN(2) - 1)
			strength := (2 + load) * gravity * max(length, 1) * max(length, 1) * between(100, 1e5)
			drive := physics.Drive{Axis: driven, Velocity: side * between(2, 30), MaxForce: strength}
			if random.IntN(2) == 0 {
				drive = physics.Drive{Axis: driven, Position: side * (end + 1), Stiffness: strength, Damping: strength * between(1e-4, 0.1)}
			}
			def.Drives = append(def.Drives, drive)
			most, last := driveFor(t, w, join(t, w, def.WithLimit(limited, -end, end)), limited, 1)
			t.Logf("%s, %v m, %v kg, %v s, %+v", kind, length, load, w.TimeStep(), drive)
			about(t, kind+": the greatest measure", most, end, 0.005)
			about(t, kind+": the last measure", last, end, 0.005)
		}
	})
}
