package match

import (
	"fmt"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// Bodies that overlap cost time by the square of their number, and far more for each pair than bodies that touch. So a
// command never puts one body inside another.

const (
	raiseGap      = 0.05 // m, added to a body's height for each step up
	maxRaiseSteps = 64   // for a request
	// maxLandingSteps is for the end of a flight, which cannot be refused.
	maxLandingSteps = 1 << 16
)

// OccupiedError refuses a command that would put a body inside another. Its text does not name the obstacle, which the
// requester may not be allowed to see.
type OccupiedError struct{ Obstacle physics.BodyID }

func (*OccupiedError) Error() string { return "the place is occupied" }

// MayPlace reports whether an action may put a body somewhere, so that its command needs CheckSpace.
func MayPlace(action manager.Action) bool {
	return action == manager.Spawn || action == manager.Teleport || action == manager.SetState || action == manager.Fly
}

// checkSpace refuses a definition whose place is occupied. Self is the body that it is for, or 0 for a new one.
func (m *Match) checkSpace(def *physics.BodyDef, self physics.BodyID) error {
	var buffer [1]physics.BodyID
	obstacles, err := m.world.AppendObstacles(buffer[:0], *def, self, 1)
	if len(obstacles) > 0 {
		return &OccupiedError{obstacles[0]}
	}
	return err
}

// claimSpace is checkSpace for a command, which may ask for a free place above.
func (m *Match) claimSpace(cmd *Command, def *physics.BodyDef, self physics.BodyID) error {
	if !cmd.CheckSpace {
		return nil
	}
	if cmd.Request.OrAbove {
		return m.raise(def, self, maxRaiseSteps)
	}
	return m.checkSpace(def, self)
}

// raise moves a definition whose place is occupied to a free one above, if it finds one within
// some steps of the body's own height. It tries ever longer strides, so that a search costs little.
func (m *Match) raise(def *physics.BodyDef, self physics.BodyID, maxSteps int) error {
	refusal := m.checkSpace(def, self)
	if refusal == nil {
		return nil
	}
	bounds := (*geom.Shape)(def.Shape).Bounds(vec.Pose{Rotation: def.Rotation.Unit()})
	step := bounds.Max.Y - bounds.Min.Y + raiseGap
	raised := *def
	for steps := 1; steps <= maxSteps; steps += 1 + steps/3 {
		raised.Position.Y = def.Position.Y + float32(step*float32(steps))
		if m.checkSpace(&raised, self) == nil {
			*def = raised
			return nil
		}
	}
	return refusal
}

// needsSpace reports whether an edit moves a body, or lets it collide with more than it did.
func needsSpace(before, after *physics.BodyDef) bool {
	moved := before.Position != after.Position || before.Rotation != after.Rotation
	return moved || before.Sensor && !after.Sensor || before.Motion != physics.Dynamic && after.Motion == physics.Dynamic
}

// smallVolume is the bounding-box volume, in m³, below which a body counts as small. One impact can hit very many such
// bodies, so their number is limited.
const smallVolume = 0.015

func isSmall(s *shape.Shape) bool {
	low, high := s.Bounds()
	size := high.Sub(low)
	return float32(float32(size.X*size.Y)*size.Z) < smallVolume
}

// checkSmallLimit refuses one more small body.
func (m *Match) checkSmallLimit(cmd *Command, s *shape.Shape) error {
	if cmd.SmallLimit == 0 || s.Err() != nil || !isSmall(s) {
		return nil
	}
	count := 0
	for _, t := range m.spawned {
		if body, exists := m.world.Body(t.Body); exists && isSmall(body.Shape) {
			count++
		}
	}
	if count >= cmd.SmallLimit {
		return fmt.Errorf("the sector has %d spawned bodies of under %v m³, which is the limit", count, smallVolume)
	}
	return nil
}
