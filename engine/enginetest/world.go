package enginetest

import (
	"math"

	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// worldChecks see that an engine follows what is done to its world between steps.
var worldChecks = []check{
	{"bodies keep their velocity", 0, func(r *fixture) {
		r.weightless()
		flying := r.add(physics.BodyDef{Velocity: east.Scale(3), CenterOfMass: &vec.Vec3{Z: 0.2}})
		lift := r.add(physics.BodyDef{Motion: physics.Kinematic, Position: south.Scale(5), Velocity: up, AngularVelocity: up})
		r.run(1)
		r.nearVector("a dynamic body", r.body(flying).Position, east.Scale(3), 0.01)
		r.nearVector("a kinematic body", r.body(lift).Position, vec.XYZ(0, 1, 5), 0.01)
		r.nearVector("its heading", r.body(lift).Rotation.Rotate(east), vec.AxisAngle(up, 1).Rotate(east), 0.01)
	}},
	{"teleports and new velocities count", 0, func(r *fixture) {
		r.weightless()
		id := r.add(physics.BodyDef{})
		r.run(4)
		r.expect(r.body(id).Asleep, "a body at rest is awake after 4 s")
		r.must(r.Teleport(id, vec.At(up.Scale(7))))
		r.must(r.SetVelocity(id, south.Scale(2)))
		r.run(1)
		r.nearVector("the body", r.body(id).Position, vec.XYZ(0, 7, 2), 0.01)
	}},
	{"a restore undoes steps, spawns and removals", 0, func(r *fixture) {
		r.weightless()
		id := r.add(physics.BodyDef{Velocity: east.Scale(2)})
		var saved physics.Snapshot
		r.Save(&saved)
		r.run(0.5)
		r.must(r.Remove(id))
		r.add(physics.BodyDef{Motion: physics.Static, Position: east.Scale(1.5)})
		r.run(0.5)
		r.Restore(&saved)
		r.run(1)
		r.nearVector("the body", r.body(id).Position, east.Scale(2), 0.01)
	}},
	{"sensors report and stop nothing", 0, func(r *fixture) {
		r.weightless()
		r.add(physics.BodyDef{Motion: physics.Static, Shape: cube, Sensor: true})
		id := r.add(physics.BodyDef{Position: east.Scale(-2), Velocity: east.Scale(4)})
		var events []physics.SensorEvent
		r.run(1, func() { events = append(events, r.SensorEvents()...) })
		r.expect(len(events) == 2 && events[0].Entered && !events[1].Entered, "the events are %v, want one entry and one exit", events)
		r.nearVector("the body", r.body(id).Position, east.Scale(2), 0.01)
	}},
	{"extreme numbers leave the world finite", 0, func(r *fixture) {
		for i, mass := range []float32{limits.MinMass, 1, limits.MaxMass, float32(math.Inf(1))} {
			at := east.Scale(float32(i) * 0.3)
			r.add(physics.BodyDef{Mass: mass, Position: at, AngularVelocity: up.Scale(limits.MaxAngularSpeed), Shape: r.solid()})
			r.add(physics.BodyDef{Mass: mass, Position: at.Add(up.Scale(limits.MaxCoordinate - 1)), Velocity: up.Scale(limits.MaxSpeed), Shape: r.solid()})
		}
		r.run(0.5, func() { r.must(r.ApplyForceAt(1, east.Scale(limits.MaxForce), up)) })
		for b := range r.Bodies() {
			r.expect(b.Pose().Finite() && b.Velocity.Finite(), "body %d is at %v", b.ID, b.Pose())
			r.must(r.Remove(b.ID))
		}
		id := r.add(physics.BodyDef{Velocity: east})
		r.run(1)
		r.near("x of a body added afterward", r.body(id).Position.X, 1, 0.05)
	}},
	{"a re-run gives the same bits", exact, func(r *fixture) {
		r.add(physics.BodyDef{Motion: physics.Static, Shape: r.solid(), Position: up.Neg()})
		for i := range 8 {
			r.add(physics.BodyDef{Shape: r.solid(), Position: vec.XYZ(float32(i)*0.1, float32(i)*1.2, 0), AngularVelocity: east})
		}
		r.run(0.5)
		var saved physics.Snapshot
		r.Save(&saved)
		r.run(1)
		want := r.Hash()
		for _, where := range []string{"the same world", "a new world"} {
			r.Restore(&saved)
			r.run(1)
			r.expect(r.Hash() == want, "in %s the hash is %x, want %x", where, r.Hash(), want)
			r.start(physics.Settings{})
		}
	}},
	{"forces accelerate", engine.Forces, func(r *fixture) {
		r.weightless()
		pushed := r.add(physics.BodyDef{})
		driven := r.add(physics.BodyDef{Position: up.Scale(3), Forces: []physics.Force{{Name: "wind", Vector: east.Scale(30)}}})
		r.run(1, func() { r.must(r.ApplyForce(pushed, south.Scale(20))) })
		r.nearVector("a pushed body's velocity", r.body(pushed).Velocity, south.Scale(2), 0.02)
		r.nearVector("a driven body's velocity", r.body(driven).Velocity, east.Scale(3), 0.02)
		r.must(r.Edit(driven, func(d *physics.BodyDef) { d.Mass = 30 }))
		r.run(1)
		r.nearVector("the pushed body's, once left alone,", r.body(pushed).Velocity, south.Scale(2), 0.02)
		r.nearVector("the driven body's, once heavier,", r.body(driven).Velocity, east.Scale(4), 0.02)
	}},
	{"damping and locked axes hold", engine.Forces, func(r *fixture) {
		r.weightless()
		damped := r.add(physics.BodyDef{Velocity: east.Scale(5), LinearDamping: 1})
		locked := r.add(physics.BodyDef{Position: up.Scale(3), Locked: physics.LinearZ})
		r.run(1, func() { r.must(r.ApplyForce(locked, vec.XYZ(20, 0, 20))) })
		r.near("a damped body's speed", r.body(damped).Velocity.X, 5/math.E, 0.05)
		r.nearVector("a locked body", r.body(locked).Position, vec.XYZ(1, 3, 0), 0.03)
	}},
}
