package physics

import (
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// SetGravity changes gravity, in m/s², and wakes everything if that is a change.
func (w *World) SetGravity(gravity vec.Vec3) error {
	if err := checkVector("gravity", gravity, limits.MaxGravity); err != nil || gravity == w.settings.gravity {
		return err
	}
	w.settings.gravity = gravity
	w.slotsValid = false
	for b := range w.Bodies() {
		if b.Motion == Dynamic {
			w.wake(b.ID).stillTicks = 0
		}
	}
	for s := range w.Softs() {
		w.features.softs.wake(s.ID)
	}
	return nil
}
