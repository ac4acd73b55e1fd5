package statesync

import (
	"slices"

	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

// A soft body that only follows the server pushes nothing, and in relay mode
// nobody corrects an owned body that falls through it. So the owner simulates a
// local copy of each one nearby, for its own bodies to collide with. It still draws the server's.

const (
	localCopyReach = 0.5 // m from an owned body's bounds, plus what it travels in localCopyLead
	localCopyLead  = 0.1 // s
	maxDivergence  = 0.3 // m between the two copies' centroids, plus what the fastest owned body travels in divergenceTime
	divergenceTime = 0.5 // s
)

// withinReach reports whether an assigned body may soon touch the box about some points.
func (r *Replica) withinReach(points []vec.Vec3) bool {
	if len(points) == 0 {
		return false
	}
	box := worldsync.Entity{Min: points[0], Max: points[0]}
	for _, point := range points {
		box.Min = box.Min.Min(point)
		box.Max = box.Max.Max(point)
	}
	return slices.ContainsFunc(r.assignment.Grants, func(g wire.Grant) bool {
		body, ok := r.match.World().Body(g.Body)
		if !ok {
			return false
		}
		low, high := body.Shape.Bounds()
		return boxDistance(&box, body.Position, body.Position) < low.Abs().Max(high.Abs()).Len()+localCopyReach+localCopyLead*body.Velocity.Len()
	})
}

// simulateLocalCopy simulates a soft body, and puts it back where the server has it if the two have diverged.
func (r *Replica) simulateLocalCopy(id uint64, t *track) {
	var speed float32
	for _, g := range r.assignment.Grants {
		state, _ := r.world.State(uint64(g.Body))
		speed = max(speed, state.Velocity.Len())
	}
	r.points = r.world.AppendPoints(r.points[:0], id)
	if centroid(r.points).Sub(centroid(t.last().points)).Len() > maxDivergence+divergenceTime*speed {
		r.follow(id, t, r.tick)
	}
	r.world.SetMode(id, worldsync.Simulated)
}

func centroid(points []vec.Vec3) (mean vec.Vec3) {
	for _, point := range points {
		mean = mean.AddScaled(point, 1/float32(len(points)))
	}
	return mean
}
