package geom

import "math"

// gap is the separation of two convex shapes, or their penetration if they overlap.
type gap struct {
	normal     dvec    // from A to B
	separation float64 // negative when they overlap
	onA        dvec    // the point of A nearest to B, or deepest in it
}

const (
	gapTolerance = 1e-7 // m: the accuracy of a separation
	minDistance  = 1e-8 // m: cores nearer than this give no direction
	maxGJKSteps  = 48
)

// gjk finds the gap between a and b by the Gilbert-Johnson-Keerthi algorithm, and by EPA if their
// cores overlap. It stops and reports false once the separation exceeds limit.
func gjk(a, b *convex, limit float64, s *Scratch) (gap, bool) {
	radii := a.radius + b.radius
	best := gap{separation: math.Inf(-1)}
	normal := b.center().sub(a.center()).unit()
	if normal == (dvec{}) {
		normal = dvec{y: 1}
	}
	var points simplex
	distance := math.Inf(1) // of the simplex, so never under the true one
	for range maxGJKSteps {
		s.Cost += 2
		p := minkowskiSupport(a, b, normal)
		if width := p.at.dot(normal); width > best.separation {
			if width-radii > limit {
				return gap{}, false
			}
			best.normal, best.separation = normal, width
		}
		if distance-best.separation < gapTolerance {
			break
		}
		points.points[points.count] = p
		points.count++
		nearest := points.reduce()
		length := nearest.len()
		if length < minDistance {
			best = s.epa.penetration(a, b, &points)
			added := uint32(len(s.epa.points))
			s.Cost += added * (4 + added/3) // each is compared with every facet
			break
		}
		best.onA = points.witness()
		if length >= distance { // rounding has stopped the descent
			break
		}
		distance = length
		normal = nearest.scale(float64(1 / length))
	}
	best.onA = best.onA.addScaled(best.normal, a.radius)
	best.separation -= radii
	return best, best.separation <= limit
}
