package physics

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// A conveyor is a body with a surface velocity. Friction acts as if its surface moved, though the body does not.

// surfaceVelocity returns the velocity of a body's surface where it has a given normal, beyond that of
// the body itself. Both are in world axes.
func (s *slot) surfaceVelocity(normal vec.Vec3) vec.Vec3 {
	if !s.def.surface.Moves {
		return vec.Vec3{}
	}
	return s.basis.Apply(s.def.surface.VelocityAt(s.basis.ApplyTransposed(normal)))
}

// setSurfaceVelocity gives the solver the velocity of the first body's surface relative to the second's.
func (c *narrowPhase) setSurfaceVelocity(contact *solver.Contact, first, second *slot) {
	contact.SurfaceVelocity = vec.Vec3{}
	if first.def.surface.Moves || second.def.surface.Moves {
		c.convey(contact, first, second)
	}
}

// convey is a function of its own so that setSurfaceVelocity, which every contact calls, is inlined.
//
//go:noinline
func (c *narrowPhase) convey(contact *solver.Contact, first, second *slot) {
	contact.SurfaceVelocity = first.surfaceVelocity(contact.Normal).Sub(second.surfaceVelocity(contact.Normal))
	c.anyConveyor = true
}

// keepConveyedAwake restarts the sleep timers of the bodies that a surface velocity pushed in this step,
// however slow they are, or whatever holds them back.
func (w *World) keepConveyedAwake() {
	anyConveyor := false
	for _, r := range w.runs {
		anyConveyor = anyConveyor || r.anyConveyor
		r.anyConveyor = false
	}
	if !anyConveyor {
		return
	}
	for i := range w.problem.Contacts {
		c := &w.problem.Contacts[i]
		if c.Impulse == 0 || c.StaticFriction == 0 || c.SurfaceVelocity.Len() < geom.MinSurfaceSpeed {
			continue
		}
		for _, index := range [...]int32{c.A, c.B} {
			if index != solver.Static && w.awake[index].def.Motion == Dynamic {
				w.awake[index].stillTicks = 0
			}
		}
	}
}

// nearRestingConveyor reports whether a body may lie on a conveyor that is at rest, and so would not wake it.
func (w *World) nearRestingConveyor(b *body) bool {
	for _, p := range w.queryNear(b) {
		if s := &w.slots[p]; s.island != nil && s.def.surface.Moves && s.def.canPair(b.def) {
			return true
		}
	}
	return false
}
