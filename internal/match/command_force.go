package match

import (
	"errors"
	"fmt"

	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// push applies an impulse, a force for one tick or a persistent force, within the quota.
func (m *Match) push(cmd *Command, def *physics.BodyDef) error {
	w, r := m.world, &cmd.Request
	if def.Motion != physics.Dynamic {
		return fmt.Errorf("the body is %v, so no force moves it", def.Motion)
	}
	total, unit := r.Vector.Len(), "N"
	switch r.Action {
	case manager.Impulse:
		unit = "N·s"
	case manager.AddForce:
		for f := range w.Forces(r.Body) {
			if f.Name != r.Name {
				total += f.Push().Len()
			}
		}
	}
	if !(total <= cmd.Limit) {
		return fmt.Errorf("that makes %.6g %s on the body, and the quota is %.6g", total, unit, cmd.Limit)
	}
	if err := checkWithin(r.At, def); err != nil {
		return err
	}
	m.beforeEdit(r.Body)
	if r.Action == manager.AddForce {
		force := physics.Force{Name: r.Name, Vector: r.Vector, At: r.At, Local: r.Local}
		if r.Seconds > 0 {
			force.Until = m.Tick() + max(physics.Tick(vec.Round(float32(r.Seconds/w.TimeStep()))), 1)
		}
		return w.SetForce(r.Body, force)
	}
	body, _ := w.Body(r.Body)
	point := body.Center
	if r.At != nil {
		point = body.Pose().Apply(*r.At)
	}
	if r.Action == manager.Impulse {
		return w.ApplyImpulseAt(r.Body, r.Vector, point)
	}
	return w.ApplyForceAt(r.Body, r.Vector, point)
}

// checkWithin refuses a point far outside a body, whose torque would bypass the quota.
func checkWithin(at *vec.Vec3, def *physics.BodyDef) error {
	const slack = 0.5 // m
	low, high := def.Shape.Bounds()
	if at != nil && at.Sub(at.Max(low).Min(high)).Len() > slack {
		return errors.New("the point is outside the body; give it in the body's own frame")
	}
	return nil
}

func (m *Match) removeForce(r *manager.Request) error {
	for f := range m.world.Forces(r.Body) {
		if f.Name == r.Name {
			m.beforeEdit(r.Body)
			return m.world.RemoveForce(r.Body, r.Name)
		}
	}
	return fmt.Errorf("the body has no force %q", r.Name)
}
