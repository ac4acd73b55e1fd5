package scene

import (
	"math"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// aJoint ends on line 7, and lacks a type.
const aJoint = "body = [\n{ name = 'post', shape = 'ball' },\n{ name = 'gate', shape = 'ball' }]\n" +
	"shape.ball = { type = 'sphere', radius = 1 }\n[[joint]]\na = 'post'\nb = 'gate'\n"

func TestEveryJoint(t *testing.T) {
	const at, ends = "at = [1, 2, 3]\n", "at_a = [1, 2, 3]\nat_b = [1, 2, 8]\n"
	point, far, up, inf := vec.XYZ(1, 2, 3), vec.XYZ(1, 2, 8), vec.XYZ(0, 1, 0), float32(math.Inf(1))
	general := physics.JointDef{
		Name: "latch", Owner: 4, A: 1, B: 2, Collide: true, BreakForce: 5, BreakTorque: 6,
		FrameA: vec.Pose{Position: point}, FrameB: vec.Pose{Rotation: vec.Quat{X: 1}}, InWorld: true, Locked: physics.LinearY,
		Limits: []physics.Limit{{Axes: physics.LinearX | physics.LinearZ, Min: -inf, Max: 20, Stiffness: 7, Damping: 8}},
		Drives: []physics.Drive{{Axis: physics.AngularY, Position: vec.Pi, Velocity: 9, Stiffness: 1, Damping: 2, MaxForce: 3, Acceleration: true}},
	}
	wantEveryField(t, general)
	wantEveryField(t, general.Limits...)
	wantEveryField(t, general.Drives...)
	for text, want := range map[string]physics.JointDef{
		"'fixed'\n" + at: physics.FixedJoint(1, 2, point),
		"'ball'\n" + at:  physics.BallJoint(1, 2, point, vec.Vec3{}),
		"'ball'\n" + at + "axis = [0, 1, 0]\nswing = '90deg'\ntwist = [-1, 2]": physics.BallJoint(1, 2, point, up).
			WithLimit(physics.Swing, 0, vec.Pi/2).WithLimit(physics.Twist, -1, 2),
		"'hinge'\n" + at + "axis = [0, 1, 0]\nrange = ['-90deg', 0]\ndrive = { velocity = '720deg', max_force = 50 }": physics.HingeJoint(1, 2, point, up).
			WithLimit(physics.AngularX, -vec.Pi/2, 0).WithMotor(physics.AngularX, 4*vec.Pi, 50),
		"'slider'\n" + at + "axis = [0, 1, 0]\nrange = [-10, inf]\ndrive = { position = 9, stiffness = 5, damping = 1 }": physics.SliderJoint(1, 2, point, up).
			WithLimit(physics.LinearX, -10, inf).WithSpring(physics.LinearX, 9, 5, 1),
		"'distance'\n" + ends:                                          physics.DistanceJoint(1, 2, point, far, 5, 5),
		"'distance'\n" + ends + "range = [0, 7]":                       physics.DistanceJoint(1, 2, point, far, 0, 7),
		"'spring'\n" + ends + "stiffness = 9":                          physics.SpringJoint(1, 2, point, far, 5, 9, 0),
		"'spring'\n" + ends + "stiffness = 9\ndamping = 1\nlength = 2": physics.SpringJoint(1, 2, point, far, 2, 9, 1),
		`'general'
		name = "latch"
		owner = 4
		collide = true
		break_force = 5
		break_torque = 6
		frame_a.position = [1, 2, 3]
		frame_b.rotation = [1, 0, 0, 0]
		in_world = true
		locked = "linear_y"
		limits = [{ axes = ["linear_x", "linear_z"], range = [-inf, 20], stiffness = 7, damping = 8 }]
		drives = [{ axis = "angular_y", position = "180deg", velocity = 9, stiffness = 1, damping = 2, max_force = 3, acceleration = true }]`: general,
	} {
		wantEqual(t, parse(t, aJoint+"type = "+text).Joints, []physics.JointDef{want})
	}
}

func TestJointFaults(t *testing.T) {
	const hinge = aJoint + "type = 'hinge'\nat = [0, 0, 0]\naxis = [0, 1, 0]\n"
	for _, c := range [][2]string{
		{aBall + "[[joint]]\nb = 'bal'", `:5: joint 1: b has the unknown body "bal"; did you mean "ball"?`},
		{aBall + "[[joint]]\nname = 'knot'\na = 'ball'\nb = 'ball'\ntype = 'general'", `:4: joint "knot": it joins body 1 to itself`},
		{aJoint + "type = 'hinge'\nat = [0, 0, 0]", `:5: joint 1 needs the key "axis"`},
		{aJoint + "type = 'ball'\nat = [0, 0, 0]\nswing = 1", `:5: joint 1 needs the key "axis"`},
		{hinge + "swing = 1", `:11: joint 1 has the unknown key "swing"`},
		{hinge + "range = [0, 90]", `:11: joint 1: range is 90 radians`},
		{hinge + "range = [1, -1]", `:11: joint 1: range must give its lower end first`},
		{hinge + "drive = { position = 1, max_force = 5 }", `:11: joint 1: drive.position has no effect without a stiffness`},
		{hinge + "drive = { velocity = 1 }", `:5: joint 1: drive 1: it needs`},
		{hinge + "break_force = 0", `:11: joint 1: break_force is 0, but must be above 0`},
		{hinge + "name = 'j'\n[[joint]]\nname = 'j'\nb = 'gate'\ntype = 'general'", `:13: joint "j": name repeats the name "j" from line 11`},
	} {
		_, err := Parse("test.toml", []byte(c[0]))
		wantError(t, err, "test.toml"+c[1])
	}
}
