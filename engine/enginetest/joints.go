package enginetest

import (
	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const jointed = dynamic | engine.Joints

// hang adds a damped ball a metre east of the origin, with a joint to the world.
// It does so with the world on each side in turn, and calls a check each time.
func (r *fixture) hang(joint func(a, b physics.BodyID) physics.JointDef, check func(b physics.BodyID, j physics.JointID, sign float32)) {
	for _, sign := range []float32{1, -1} {
		r.start(physics.Settings{NoSleep: true})
		id := r.add(physics.BodyDef{Position: east, LinearDamping: 3, AngularDamping: 3})
		def := joint(0, id)
		if sign < 0 {
			def.A, def.B, def.FrameA, def.FrameB = def.B, def.A, def.FrameB, def.FrameA
		}
		check(id, r.join(def), sign)
	}
}

// settles checks where a hung ball comes to rest.
func settles(want vec.Vec3, joint func(a, b physics.BodyID) physics.JointDef) func(*fixture) {
	return func(r *fixture) {
		r.hang(joint, func(id physics.BodyID, _ physics.JointID, _ float32) {
			r.run(4)
			r.nearVector("the body", r.body(id).Position, want, 0.04)
		})
	}
}

var origin vec.Vec3

var jointChecks = []check{
	{"a ball joint", jointed, settles(up.Neg(), func(a, b physics.BodyID) physics.JointDef { return physics.BallJoint(a, b, origin, east) })},
	{"a weld", jointed, settles(east, func(a, b physics.BodyID) physics.JointDef { return physics.FixedJoint(a, b, east.Scale(0.6)) })},
	{"a hinge bears a load along its axis", jointed, settles(east, func(a, b physics.BodyID) physics.JointDef {
		return physics.HingeJoint(a, b, east.Scale(0.6), up)
	})},
	{"a hinge's limit", jointed, settles(vec.AxisAngle(south, -0.5).Rotate(east), func(a, b physics.BodyID) physics.JointDef {
		return physics.HingeJoint(a, b, origin, south).WithLimit(physics.AngularX, -0.5, 0.5)
	})},
	{"a cone limit", jointed, settles(vec.AxisAngle(south, -0.7).Rotate(east), func(a, b physics.BodyID) physics.JointDef {
		return physics.BallJoint(a, b, origin, east).WithLimit(physics.Swing, 0, 0.7)
	})},
	{"a slider's limit", jointed, settles(vec.XYZ(1.6, -0.8, 0), func(a, b physics.BodyID) physics.JointDef {
		return physics.SliderJoint(a, b, east, vec.XYZ(3, -4, 0)).WithLimit(physics.LinearX, -1, 1)
	})},
	{"a rope", jointed, settles(vec.XYZ(1, -1, 0), func(a, b physics.BodyID) physics.JointDef {
		return physics.DistanceJoint(a, b, east.Add(up), east, 0, 2)
	})},
	{"a spring", jointed, settles(vec.XYZ(1, -10*gravity/200.0, 0), func(a, b physics.BodyID) physics.JointDef {
		return physics.SpringJoint(a, b, east.Add(up), east, 1, 200, 20)
	})},
	{"an angular spring", jointed, settles(vec.AxisAngle(south, -0.45).Rotate(east), func(a, b physics.BodyID) physics.JointDef {
		return physics.HingeJoint(a, b, origin, south).WithSpring(physics.AngularX, 0, 20*gravity, 20) // 2·angle = cos(angle)
	})},
	{"a motor turns, and turns back", jointed, func(r *fixture) {
		motor := func(a, b physics.BodyID) physics.JointDef {
			return physics.HingeJoint(a, b, origin, up).WithMotor(physics.AngularX, 2, 1000)
		}
		r.hang(motor, func(id physics.BodyID, j physics.JointID, sign float32) {
			r.run(1)
			r.near("the spin", r.body(id).AngularVelocity.Y, 2*sign, 0.1)
			r.must(r.EditJoint(j, func(d *physics.JointDef) { d.Drives[0].Velocity = -1 }))
			r.run(1)
			r.near("the spin after an edit", r.body(id).AngularVelocity.Y, -sign, 0.1)
		})
	}},
	{"a motor lifts only what it can, however slowly", jointed, func(r *fixture) {
		lift := func(x, force float32) physics.BodyID {
			id := r.add(physics.BodyDef{Position: east.Scale(x)})
			r.join(physics.SliderJoint(0, id, east.Scale(x), up).WithMotor(physics.LinearX, 0.2, force))
			return id
		}
		strong, weak := lift(0, 200), lift(3, 10*(gravity-1))
		r.run(4)
		r.near("the strong motor's height", r.body(strong).Position.Y, 0.8, 0.03)
		r.near("the weak motor's speed", r.body(weak).Velocity.Y, -4, 0.1)
	}},
	{"a joint reports its load, and breaks past its limit", jointed, func(r *fixture) {
		weld := func(a, b physics.BodyID) physics.JointDef {
			d := physics.FixedJoint(a, b, east.Scale(0.5))
			d.BreakForce = 300
			return d
		}
		r.hang(weld, func(id physics.BodyID, j physics.JointID, sign float32) {
			r.run(1)
			r.nearVector("the force", r.joint(j).Force, up.Scale(sign*10*gravity), 6)
			r.nearVector("the torque", r.joint(j).Torque, south.Scale(sign*5*gravity), 4)
			r.must(r.ApplyImpulse(id, east.Scale(100)))
			r.run(1)
			r.expect(r.body(id).Position.Y < -1, "after a blow the body is at %v", r.body(id).Position)
		})
	}},
	{"joined bodies do not collide, until the joint goes", jointed, func(r *fixture) {
		r.weightless()
		a, b := r.add(physics.BodyDef{Velocity: up}), r.add(physics.BodyDef{Position: east.Scale(0.5), Velocity: up})
		j := r.join(physics.DistanceJoint(a, b, origin, east.Scale(0.5), 0, 5))
		gap := func() float32 { return r.body(b).Position.Sub(r.body(a).Position).Len() }
		r.run(1)
		r.near("the distance while joined", gap(), 0.5, 0.01)
		r.must(r.RemoveJoint(j))
		r.run(1)
		r.expect(gap() > 0.95, "the distance afterward is %v, want them apart", gap())
	}},
	{"a joint follows what it hangs from, and goes with it", jointed, func(r *fixture) {
		hook := r.add(physics.BodyDef{Motion: physics.Kinematic, Velocity: south})
		id := r.add(physics.BodyDef{Position: up.Scale(-2), Velocity: south})
		r.join(physics.BallJoint(hook, id, up.Neg(), up))
		r.run(3)
		r.nearVector("the body", r.body(id).Position, vec.XYZ(0, -2, 3), 0.03)
		r.must(r.Remove(hook))
		r.run(1)
		r.near("its height, once let go,", r.body(id).Position.Y, -2-gravity/2, 0.15)
	}},
}
