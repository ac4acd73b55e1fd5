package enginetest

import (
	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// drivenChecks cover what the world turns into forces, and soft bodies.
var drivenChecks = []check{
	{"an avatar walks, takes a stair, stops at a wall and jumps", ground | engine.Capsules | engine.Avatars, func(r *fixture) {
		r.floor()
		r.block(vec.XYZ(6, 0.25, 6), vec.XYZ(6, 0.125, 0))
		r.block(vec.XYZ(1, 4, 6), vec.XYZ(8.5, 2, 0))
		id := r.add(physics.BodyDef{Shape: shape.Capsule(0.3, 0.6), Mass: 80, Position: up.Scale(0.9), Avatar: &physics.AvatarDef{}})
		walk := func() { r.must(r.MoveAvatar(id, physics.AvatarIntent{Velocity: east.Scale(3)})) }
		r.run(0.6, walk)
		r.near("the speed", r.body(id).Velocity.X, 3, 0.1)
		r.run(3.4, walk)
		r.nearVector("the avatar", r.body(id).Position, vec.XYZ(7.7, 1.15, 0), 0.05)
		r.run(0.5, func() { r.must(r.MoveAvatar(id, physics.AvatarIntent{Jump: true})) })
		r.near("the jump's height", r.body(id).Position.Y-1.15, 25/(2*gravity), 0.1)
	}},
	{"an avatar crouches under a beam, and stands when past it", ground | engine.Capsules | engine.Compounds | engine.Avatars, func(r *fixture) {
		r.floor()
		r.block(vec.XYZ(2, 1, 6), vec.XYZ(2, 1.7, 0))
		id := r.add(physics.BodyDef{Shape: shape.Capsule(0.3, 0.6), Mass: 80, Position: up.Scale(0.9), Avatar: &physics.AvatarDef{}})
		walk := func(seconds float32, crouch bool) physics.Avatar {
			r.run(seconds, func() { r.must(r.MoveAvatar(id, physics.AvatarIntent{Velocity: east.Scale(2), Crouch: crouch})) })
			state, _ := r.Avatar(id)
			return state
		}
		walk(1, false)
		r.near("where the beam stops it", r.body(id).Position.X, 0.7, 0.05)
		walk(0.6, true)
		r.expect(walk(0.1, false).Crouching, "it stood up under the beam")
		r.expect(!walk(1.5, false).Crouching, "it did not stand up")
		r.nearVector("the avatar", r.body(id).Position, vec.XYZ(5, 0.9, 0), 0.3)
	}},
	{"a vehicle drives and brakes", dynamic | engine.Vehicles, func(r *fixture) {
		r.floor()
		v := &physics.VehicleDef{}
		for _, hub := range []vec.Vec3{{X: 1, Z: 1}, {X: -1, Z: 1}, {X: 1, Z: -1}, {X: -1, Z: -1}} {
			v.Wheels = append(v.Wheels, physics.WheelDef{Position: hub, Radius: 0.4, Drives: true})
		}
		id := r.add(physics.BodyDef{Shape: shape.Box(vec.XYZ(2, 0.4, 3)), Mass: 800, Position: up.Scale(0.6), Vehicle: v})
		r.run(1)
		r.run(1, func() { r.must(r.DriveVehicle(id, physics.VehicleIntent{Throttle: 1})) })
		r.nearVector("the velocity", r.body(id).Velocity, south.Scale(6), 0.4)
		r.run(2, func() { r.must(r.DriveVehicle(id, physics.VehicleIntent{Brake: 1})) })
		r.nearVector("the velocity after braking", r.body(id).Velocity, vec.Vec3{}, 0.1)
	}},
	{"a raft floats by its density", ground | engine.Liquids, func(r *fixture) {
		r.add(physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(20, 10, 20)), Position: up.Scale(-5), Liquid: &physics.Liquid{}})
		id := r.add(physics.BodyDef{Shape: shape.Box(vec.XYZ(2, 1, 2)), Mass: 1000, NoSleep: true})
		r.run(6)
		r.near("the height", r.body(id).Position.Y, 0.25, 0.03)
	}},
	{"a rope lies on the floor", ground | engine.SoftBodies, func(r *fixture) {
		r.floor()
		id, err := r.AddSoft(physics.Rope(up, up.Add(east), 8))
		r.must(err)
		r.run(2)
		for _, point := range r.AppendSoftPoints(nil, id) {
			r.near("a point's height", point.Y, 0.015, 0.02)
		}
	}},
}
