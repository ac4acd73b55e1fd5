package physics_test

import (
	"errors"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// These are ways for one thing to act on another that seeded matches seldom meet.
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

	for name, c := range map[string]struct {
		bodies       []physics.BodyDef
		noSleep      bool
		always, late change // before the last step: in both of its runs, and in the second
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
			bodies: onFloor(stack(0, 0, 2)...), noSleep: true,
			late: func(w *physics.World) error {
				return errors.Join(w.Edit(3, func(d *physics.BodyDef) { d.Mass = 5 }), w.Edit(3, func(d *physics.BodyDef) { d.Mass = 0 }))
			},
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
		run(selective, 0.2)
		run(full, 0.2)
		h := physics.NewHistory(selective)
		h.NeverGiveUp()
		apply(selective, c.always)
		h.Step()
		h.Rewind(full.Tick())
		apply(selective, c.always, c.late)
		apply(full, c.always, c.late)
		h.Step()
		if full.Step(); observe(selective) != observe(full) {
			t.Errorf("%s: selective rollback gave\n%s\nand full rollback\n%s", name, observe(selective), observe(full))
		}
	}
}
