package statesync

import "github.com/entrain/entrain/physics"

// Whether an avatar crouches is part of its definition, which the server sends. In relay mode only the
// owner knows whether there is room to stand, so it reports that with its state, and keeps its own.

func isCrouching(w *physics.World, body physics.BodyID) bool {
	def, _ := w.Def(body)
	return def.Avatar != nil && def.Avatar.Crouching
}

// setCrouching ignores a body that is missing or is no avatar.
func setCrouching(w *physics.World, body physics.BodyID, crouching bool) {
	if def, _ := w.Def(body); def.Avatar != nil && def.Avatar.Crouching != crouching {
		_ = w.Edit(body, func(def *physics.BodyDef) { def.Avatar.Crouching = crouching }) // an avatar is valid in both stances
	}
}

// owns reports whether the client simulates a body in relay mode, where an assignment has no exact state.
func (r *Replica) owns(body physics.BodyID) bool {
	return len(r.assignment.Exact) == 0 && r.isAssigned(body)
}
