package control

import (
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

// Placement is where a body is to be. While Hold is not set, it is left to physics.
type Placement struct {
	Position  vec.Vec3
	Rotation  vec.Quat // zero: as it is
	Hold, Use bool
}

// DirectPosition holds any body where its player says, through walls and in the air. It
// enforces nothing, so it suits worlds whose players are trusted.
var DirectPosition = game.NewScheme("direct-position", place)

// place sets the pose without counting a teleport, so that other clients interpolate the motion.
func place(m *game.Match, c game.Control[Placement]) error {
	w := m.World()
	world := worldsync.Of(w)
	state, _ := world.State(uint64(c.Body))
	if !c.Input.Hold {
		return nil
	}
	def, _ := w.Def(c.Body)
	state.Pose.Position = c.Input.Position
	state.Velocity = vec.Vec3{}
	state.AngularVelocity = vec.Vec3{}
	state.Asleep = false
	if c.Input.Rotation != (vec.Quat{}) {
		state.Pose.Rotation = c.Input.Rotation
	}
	world.SetState(uint64(c.Body), state)

	body, _ := w.Body(c.Body)
	weight := w.Settings().Gravity.Scale(body.Mass)
	if def.GravityScale != nil {
		weight = weight.Scale(*def.GravityScale)
	}
	return w.ApplyForce(c.Body, weight.Neg().ClampLen(limits.MaxForce/2))
}
