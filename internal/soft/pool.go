package soft

import "github.com/entrain/entrain/vec"

// Pool is a box of liquid, whose top is the surface.
type Pool struct {
	Pose     vec.Pose
	Min, Max vec.Vec3 // in its own frame
	Current  vec.Vec3

	Density, Viscosity, Drag float32
}

// fibreDensity is how densely a rope or a cloth counts as packed in a liquid, in kg/m³.
const fibreDensity = 900

// soak lifts and drags the points that are in a pool. Each is wetted over a
// range of depths, so that the lift on the whole grows smoothly.
func (s *Solver) soak(b *Body, pool *Pool, fall Vector) {
	const leastSpeed = 1 // m/s; below this, drag falls in proportion to speed, so that bodies come to rest
	density, size := float64(fibreDensity), float64(2*float64(b.Radius))
	if b.Model.cells != nil {
		density, size = float64(float64(b.Mass)/b.Model.Extent), b.Model.girth
	}
	ratio := float64(float64(pool.Density) / density)
	lift, current := fall.scale(-ratio), Widen(pool.Current).scale(s.h)
	perDepth := float64(1 / greater(b.Model.spacing, float64(4*lift.len())))
	pressure := float64(float64(ratio*float64(pool.Drag)) / size)
	viscous := float64(float64(18*float64(float64(pool.Viscosity)*s.h)) / float64(density*float64(size*size)))
	origin, basis, lo, hi := Widen(pool.Pose.Position), widenMatrix(pool.Pose.Rotation.Mat3()), Widen(pool.Min), Widen(pool.Max)
	for i := range b.nodes {
		n := &b.nodes[i]
		at := basis.unapply(n.from.sub(origin))
		share := lesser(0.5+float64((hi.Y-at.Y)*perDepth), 1)
		if share <= 0 || at.Y < lo.Y || at.X < lo.X || at.X >= hi.X || at.Z < lo.Z || at.Z >= hi.Z {
			continue
		}
		slip := n.at.sub(n.from).sub(current).addScaled(lift, share)
		drag := float64(share * (viscous + float64(pressure*greater(slip.len(), float64(leastSpeed*s.h)))))
		n.at = n.from.add(current).addScaled(slip, float64(1/(1+drag)))
	}
}
