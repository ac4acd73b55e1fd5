package soft

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// Pool is a box of liquid, whose top is the surface.
type Pool struct {
	Pose     vec.Pose
	Min, Max vec.Vec3 // in its own frame
	Current  vec.Vec3

	Density, Viscosity, Drag float32
}

// fibreDensity is how densely a rope or a cloth counts as packed in a liquid, in kg/m³.
const fibreDensity = 900

// soak lifts and drags the points that are in a pool. Each stands for a layer
// of the body, so that the lift grows smoothly from its bottom to its top.
func (s *Solver) soak(b *Body, pool *Pool, fall Vector) {
	const leastSpeed = 1 // m/s; below this, drag falls in proportion to speed, so that bodies come to rest
	density, size := float64(fibreDensity), float64(2*float64(b.Radius))
	if b.Model.cells != nil {
		density, size = float64(float64(b.Mass)/b.Model.Extent), b.Model.girth
	}
	ratio := float64(float64(pool.Density) / density)
	lift, current := fall.scale(-ratio), Widen(pool.Current).scale(s.h)
	pressure := float64(float64(ratio*float64(pool.Drag)) / size)
	viscous := float64(float64(18*float64(float64(pool.Viscosity)*s.h)) / float64(density*float64(size*size)))
	origin, basis, lo, hi := Widen(pool.Pose.Position), widenMatrix(pool.Pose.Rotation.Mat3()), Widen(pool.Min), Widen(pool.Max)
	bottom, height := b.heights(origin, basis.y)
	layer := greater(float64(height/b.Model.layers), greater(float64(2*float64(b.Radius)), float64(4*lift.len())))
	spread, perLayer := float64(greater(height-layer, 0)/(height+tiny)), float64(1/layer)
	waves := math.Sqrt(float64(lift.len() * perLayer)) // the drag at the surface that damps bobbing
	for i := range b.nodes {
		n := &b.nodes[i]
		at := basis.unapply(n.from.sub(origin))
		share := lesser(float64((hi.Y-bottom+float64(b.Radius)-float64((at.Y-bottom)*spread))*perLayer), 1)
		if share <= 0 || at.Y < lo.Y || at.X < lo.X || at.X >= hi.X || at.Z < lo.Z || at.Z >= hi.Z {
			continue
		}
		slip := n.at.sub(n.from).sub(current).addScaled(lift, share)
		drag := float64(share * (viscous + float64(pressure*greater(slip.len(), float64(leastSpeed*s.h)))))
		if share < 1 {
			drag += waves
		}
		n.at = n.from.add(current).addScaled(slip, float64(1/(1+drag)))
	}
}

// heights returns how high the lowest point began the substep, and how far above it the highest did.
func (b *Body) heights(origin, up Vector) (bottom, height float64) {
	bottom = b.nodes[0].from.sub(origin).dot(up)
	top := bottom
	for i := range b.nodes {
		y := b.nodes[i].from.sub(origin).dot(up)
		bottom, top = lesser(bottom, y), greater(top, y)
	}
	return bottom, top - bottom
}
