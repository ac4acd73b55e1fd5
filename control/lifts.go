package control

import (
	"errors"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// runLifts starts and stops each lift. It aims from where the lift really is, so rounding never adds up.
func runLifts(m *game.Match, began physics.Tick) (err error) {
	w, lifts := m.World(), m.Play().Lifts
	for _, lift := range lifts {
		pose, exists := w.Pose(lift.Body)
		pause, way, age := ticks(w, lift.Pause), ticks(w, lift.Time), w.Tick()-began
		end := lift.To
		if age/(pause+way)%2 == 1 {
			end = lift.From
		}
		switch phase := age % (pause + way); {
		case !exists || began == 0:
		case phase == pause:
			velocity := end.Sub(pose.Position).Scale(float32(float32(tickRate(w)) / float32(way)))
			err = errors.Join(err, w.SetVelocity(lift.Body, velocity.ClampLen(limits.MaxDriveSpeed)))
		case phase == 0:
			err = errors.Join(err, w.SetVelocity(lift.Body, vec.Vec3{}))
		}
	}
	return err
}
