package physics_test

import (
	"errors"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// These are ways for one body to act on another that seeded matches seldom meet.
func TestSelectiveRollbackSeesWhatActsUnusually(t *testing.T) {
	type change func(*physics.World) error
	wall := physics.BodyDef{Motion: physics.Kinematic, Shape: shape.Box(vec.XYZ(0.02, 2, 2)), Position: vec.XYZ(30, 5, 0)}
	post := physics.BodyDef{Motion: physics.Static, Shape: cube, Position: vec.XYZ(30, 5, 0)}
	hammer := physics.BodyDef{Shape: ball, Position: vec.XYZ(-9, 5, 0), Mass: 1e4}
	pellet := at(shape.Sphere(0.1), 0, 5, 0)
	teleport := func(id physics.BodyID, x float32) change {
		return func(w *physics.World) error { return w.Teleport(id, vec.At(vec.XYZ(x, 5, 0))) }
	}
	rod := func(a, b physics.BodyID) change {
		return func(w *physics.World) error {
			from, to := body(t, w, a).Position, body(t, w, b).Position
			_, err := w.AddJoint(physics.DistanceJoint(a, b, from, to, to.Sub(from).Len(), to.Sub(from).Len()))
			return err
		}
	}
	addRope := func(def physics.SoftDef) change {
		return func(w *physics.World) error { _, err := w.AddSoft(def); return err }
	}
	sleepingRope := physics.Rope(vec.XYZ(-1, 1, 0), vec.XYZ(1, 1, 0), 5)
	sleepingRope.Asleep = true
	weightless := func(def physics.BodyDef, speed float32) physics.BodyDef {
		def.GravityScale, def.Velocity = new(float32), vec.XYZ(speed, 0, 0)
		return def
	}
	gate := physics.BodyDef{Motion: physics.Kinematic, Sensor: true, Shape: cube, Position: vec.XYZ(30, 5, 0)}
	reweigh := func(w *physics.World) error {
		return errors.Join(w.Edit(3, func(d *physics.BodyDef) { d.Mass = 5 }), w.Edit(3, func(d *physics.BodyDef) { d.Mass = 0 }))
	}

	for name, c := range map[string]struct {
		bodies       []physics.BodyDef
		noSleep      bool
		wait         float32 // seconds, beyond the usual
		always, late change  // before a step: in both of its runs, and in the second
		earlier      change  // like late, but an earlier rollback has brought it
		next         change  // before the step after that, in both runs
	}{
		"a wall beyond the swept bounds of a pellet that a rod shoves": {
			bodies: []physics.BodyDef{wall, hammer, pellet}, late: teleport(1, 0.4),
			always: func(w *physics.World) error {
				return errors.Join(teleport(2, -9)(w), teleport(3, 0)(w), w.SetVelocity(2, vec.XYZ(40, 0, 0)), rod(2, 3)(w))
			},
		},
		"a static post that holds a joint": {bodies: []physics.BodyDef{post, pellet}, always: rod(1, 2), late: teleport(1, 31)},
		"a static post that holds a rope": {
			bodies: []physics.BodyDef{post}, always: addRope(physics.Rope(vec.Vec3{}, vec.XYZ(1, 0, 0), 5).WithPins(1, 0)), late: teleport(1, 31),
		},
		"a load taken from a neighbour": {
			bodies: onFloor(append(stack(0, 0, 2), at(cube, 1.005, 0.5, 0))...),
			always: teleport(3, 20), late: func(w *physics.World) error { return w.Wake(4) },
		},
		"an edit that is undone, but for the contacts that it dropped": {
			bodies: onFloor(stack(0, 0, 2)...), noSleep: true, late: reweigh,
			always: func(w *physics.World) error { return w.ApplyForce(3, vec.XYZ(1, 0, 0)) }, // so the body is changed alike in both
		},
		"the far end of an island that is woken no more": {
			// The cubes drift out of each other's bounds in the very step in which they fall asleep.
			bodies: []physics.BodyDef{weightless(at(cube, 0, 5, 0), 0), weightless(at(cube, 1.0058, 5, 0), 0.02), weightless(at(ball, -9, 5, 0), 0)},
			wait:   0.5, always: teleport(3, -0.9), late: teleport(3, -20),
		},
		"a sensor that is whisked away from where a body has not come": {
			bodies: []physics.BodyDef{gate, pellet}, always: teleport(2, 30), late: teleport(2, 0), next: teleport(1, 60),
		},
		"a sensor that is whisked away from a body that has come": {
			bodies: []physics.BodyDef{gate, pellet}, late: teleport(2, 30), next: teleport(1, 60),
		},
		"a wall that is whisked away from a body that has come": {
			bodies: []physics.BodyDef{wall, pellet}, late: teleport(2, 29.895), next: teleport(1, 60),
		},
		"a body that an earlier rollback moved": {
			bodies: []physics.BodyDef{pellet, hammer}, earlier: teleport(1, 60), late: teleport(2, 60.3),
		},
		"a body that an earlier rollback added": {
			bodies: []physics.BodyDef{hammer}, late: teleport(1, 0.3),
			earlier: func(w *physics.World) error { _, err := w.Add(pellet); return err },
		},
		"a rope added asleep on a body that is awake": {bodies: onFloor(stack(0, 0, 1)...), late: addRope(sleepingRope)},
	} {
		apply := func(w *physics.World, changes ...change) {
			for _, change := range changes {
				if change != nil {
					must(t, change(w))
				}
			}
		}
		settings := physics.Settings{NoSleep: c.noSleep}
		selective, full := newWorld(t, settings, c.bodies...), newWorld(t, settings, c.bodies...)
		run(selective, 0.2+c.wait)
		run(full, 0.2+c.wait)
		h := physics.NewHistory(selective)
		h.NeverFallBack()
		apply(selective, c.always)
		h.Step()
		apply(selective, c.next)
		h.Step()
		h.Rewind(full.Tick())
		if c.earlier != nil {
			apply(selective, c.always, c.earlier)
			h.Step()
			h.Rewind(full.Tick())
		}
		for step, changes := range [][]change{{c.always, c.earlier, c.late}, {c.next}} {
			apply(selective, changes...)
			apply(full, changes...)
			h.Step()
			full.Step()
			if observe(selective) != observe(full) {
				t.Errorf("%s: in step %d selective rollback gave\n%s\nand full rollback\n%s", name, step, observe(selective), observe(full))
			}
		}
	}
}
