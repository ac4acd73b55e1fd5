package geom

import "math"

// band is a slice of a round shape between two heights. At the height y, its
// squared radius is a + 2b·y + c·y².
type band struct{ low, high, a, b, c float64 }

func (b *band) radiusSq(y float64) float64 { return b.a + float64(y*(b.b+b.b+float64(b.c*y))) }

func sphereBand(center, radius, low, high float64) band {
	return band{low, high, float64(radius*radius) - float64(center*center), center, -1}
}

func coneBand(low, high, lowRadius, highRadius float64) band {
	slope := float64((highRadius - lowRadius) / (high - low))
	atZero := lowRadius - float64(slope*low)
	return band{low, high, float64(atZero * atZero), float64(atZero * slope), float64(slope * slope)}
}

// profile returns the bands of a round shape, from the bottom up, as a slice of buffer.
func (s *Shape) profile(buffer *[3]band) []band {
	h, bottom, top := float64(s.half.Y), float64(s.radius), float64(s.topRadius)
	switch s.kind {
	case Sphere:
		buffer[0] = sphereBand(0, bottom, -bottom, bottom)
		return buffer[:1]
	case Cylinder:
		buffer[0] = coneBand(-h, h, bottom, top)
		return buffer[:1]
	}
	side := s.sideNormal()
	low, high := float64(bottom*side.y)-h, float64(top*side.y)+h
	buffer[0] = sphereBand(-h, bottom, -h-bottom, low)
	buffer[1] = coneBand(low, high, float64(bottom*side.x), float64(top*side.x))
	buffer[2] = sphereBand(h, top, high, h+top)
	return buffer[:]
}

// sideNormal returns the normal of a capsule's straight side, as (outward, up).
func (s *Shape) sideNormal() dvec {
	up := float64((float64(s.radius) - float64(s.topRadius)) / float64(s.half.Y+s.half.Y))
	return dvec{x: math.Sqrt(1 - float64(up*up)), y: up}
}

// integrate calls add with the nodes and weights of Gauss's five-point rule,
// which is exact for polynomials up to the ninth degree.
func integrate(low, high float64, add func(y, weight float64)) {
	middle, half := float64(0.5*(low+high)), float64(0.5*(high-low))
	for _, node := range [5][2]float64{
		{-0.906179845938664, 0.23692688505618908},
		{-0.5384693101056831, 0.47862867049936647},
		{0, 0.5688888888888889},
		{0.5384693101056831, 0.47862867049936647},
		{0.906179845938664, 0.23692688505618908},
	} {
		add(middle+float64(half*node[0]), float64(half*node[1]))
	}
}
