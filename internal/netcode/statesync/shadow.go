package statesync

import (
	"slices"

	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

// A soft body that only follows the server pushes nothing, and in relay mode
// nobody corrects an owned body that falls through it. So the owner simulates a
// shadow of each one nearby, for its own bodies to meet. It still draws the server's.

const (
	shadowReach = 0.5 // m from an owned body's bounds, and as far again as it goes in shadowLead
	shadowLead  = 0.1 // s
	strayLimit  = 0.3 // m between the middles of the two copies, and as far again as the shadow's pusher goes in strayTime
	strayTime   = 0.5 // s
)

// withinReach reports whether a body in the client's charge may soon touch the box about some points.
func (r *Replica) withinReach(points []vec.Vec3) bool {
	if len(points) == 0 {
		return false
	}
	box := worldsync.Thing{Min: points[0], Max: points[0]}
	for _, point := range points {
		box.Min, box.Max = box.Min.Min(point), box.Max.Max(point)
	}
	return slices.ContainsFunc(r.charge.Grants, func(g wire.Grant) bool {
		body, ok := r.match.World().Body(g.Body)
		if !ok {
			return false
		}
		low, high := body.Shape.Bounds()
		return gap(&box, body.Position, body.Position) < low.Abs().Max(high.Abs()).Len()+shadowReach+shadowLead*body.Velocity.Len()
	})
}

// shadow simulates a soft body, and puts it back where the server has it if the two have parted.
func (r *Replica) shadow(id uint64, t *track) {
	var speed float32
	for _, g := range r.charge.Grants {
		state, _ := r.mirror.State(uint64(g.Body))
		speed = max(speed, state.Velocity.Len())
	}
	r.points = r.mirror.AppendPoints(r.points[:0], id)
	if middle(r.points).Sub(middle(t.last().points)).Len() > strayLimit+strayTime*speed {
		r.follow(id, t, r.tick)
	}
	r.mirror.Follow(id, worldsync.Simulated)
}

func middle(points []vec.Vec3) (mean vec.Vec3) {
	for _, point := range points {
		mean = mean.AddScaled(point, 1/float32(len(points)))
	}
	return mean
}
