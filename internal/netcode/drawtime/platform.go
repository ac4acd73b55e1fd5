package drawtime

import (
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// minUpward is the least upward part of the normal of a contact that a body stands on.
const minUpward = 0.5

// Platform returns what a body stands on, or 0. Only an avatar stands on a dynamic body that is not much heavier than itself.
func Platform(w *physics.World, id physics.BodyID) physics.BodyID {
	if avatar, ok := w.Avatar(id); ok {
		return avatar.Ground
	}
	moving, static := worldsync.Of(w).TouchedHeavier(uint64(id))
	if moving == 0 { // the usual case, which needs no contact points
		return physics.BodyID(static)
	}
	for contact := range w.Contacts(id) {
		if contact.Other == physics.BodyID(moving) && contact.Normal.Y > minUpward {
			return contact.Other
		}
	}
	return physics.BodyID(static)
}

// Carry returns where a rider's pose goes when its platform goes from one pose to another.
func Carry(rider, from, to vec.Pose) vec.Pose {
	if from == to {
		return rider
	}
	return to.Mul(from.Relative(rider))
}
