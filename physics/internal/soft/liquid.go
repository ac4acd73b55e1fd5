package soft

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// Liquid is a box of liquid, whose top is the surface.
type Liquid struct {
	Pose     vec.Pose
	Min, Max vec.Vec3 // in its own frame
	Current  vec.Vec3

	Density, Viscosity, Drag float32
}

// fibreDensity is the density of a rope or a cloth for buoyancy, in kg/m³.
const fibreDensity = 900

// applyLiquid applies buoyancy and drag to the particles that are in a liquid. Each stands for a layer
// of the body, so that buoyancy grows smoothly as the body sinks.
func (s *Solver) applyLiquid(b *Body, liquid *Liquid, gravityStep Vector) {
	const minSpeed = 1 // m/s; below this, drag falls in proportion to speed, so that bodies come to rest
	density := float64(fibreDensity)
	size := float64(2 * float64(b.Radius))
	if b.Model.tetrahedra != nil {
		density = float64(float64(b.Mass) / b.Model.Extent)
		size = b.Model.meanSize
	}
	ratio := float64(float64(liquid.Density) / density)
	lift := gravityStep.scale(-ratio)
	current := Widen(liquid.Current).scale(s.h)
	pressure := float64(float64(ratio*float64(liquid.Drag)) / size)
	viscous := float64(float64(18*float64(float64(liquid.Viscosity)*s.h)) / float64(density*float64(size*size)))
	origin := Widen(liquid.Pose.Position)
	basis := widenMatrix(liquid.Pose.Rotation.Mat3())
	lo := Widen(liquid.Min)
	hi := Widen(liquid.Max)
	bottom, height := b.verticalExtent(origin, basis.y)
	layer := max64(float64(height/b.Model.layers), max64(float64(2*float64(b.Radius)), float64(4*lift.len())))
	spread := float64(max64(height-layer, 0) / (height + tiny))
	invLayer := float64(1 / layer)
	waves := math.Sqrt(float64(lift.len() * invLayer)) // the drag at the surface that damps bobbing
	for i := range b.particles {
		n := &b.particles[i]
		at := basis.unapply(n.previous.sub(origin))
		fraction := min64(float64((hi.Y-bottom+float64(b.Radius)-float64((at.Y-bottom)*spread))*invLayer), 1)
		if fraction <= 0 || at.Y < lo.Y || at.X < lo.X || at.X >= hi.X || at.Z < lo.Z || at.Z >= hi.Z {
			continue
		}
		slip := n.position.sub(n.previous).sub(current).addScaled(lift, fraction)
		drag := float64(fraction * (viscous + float64(pressure*max64(slip.len(), float64(minSpeed*s.h)))))
		if fraction < 1 {
			drag += waves
		}
		n.position = n.previous.add(current).addScaled(slip, float64(1/(1+drag)))
	}
}

// verticalExtent returns the height of the lowest particle at the start of the substep, and how far
// above it the highest was.
func (b *Body) verticalExtent(origin, up Vector) (bottom, height float64) {
	bottom = b.particles[0].previous.sub(origin).dot(up)
	top := bottom
	for i := range b.particles {
		y := b.particles[i].previous.sub(origin).dot(up)
		bottom, top = min64(bottom, y), max64(top, y)
	}
	return bottom, top - bottom
}
