package geom

import "github.com/entrain/entrain/vec"

// A later candidate must beat an earlier one by this factor, so that rounding
// does not make the choice flicker between equals.
const hysteresis = 1.01

// stepFall is about how far a body falls from rest in a step, in metres. However small the body, a point
// that is so near may have to bear it before the next collision.
const stepFall = 0.004

// reduce sets m's points to at most four of the candidates: one of the deepest,
// the farthest from it, and then the two that add the most area.
//
// A candidate's score falls as its separation grows. On rough ground that keeps the points that bear
// weight; across a tilted face the far corners still win.
func (m *Manifold) reduce(candidates []Point, slop float32) {
	defer m.makeIDsUnique()
	deepest := minSeparation(candidates)
	m.overlap = vec.Max(-deepest, 0)
	// Points that overlap about as much as the deepest count as equals. Otherwise the choice would follow
	// each sway of a stack, and push on whichever side had sunk, which keeps it swaying.
	deepest += vec.Clamp(-deepest, 0, stepFall)
	// pick appends the candidate with the greatest weighted measure, if that is over least.
	pick := func(least float32, measure func(vec.Vec3) float32) bool {
		at, best := m.Count, float32(0)
		for i := range candidates {
			p, scale := &candidates[i], vec.Max(float32(4*slop), stepFall)
			if size := measure(p.Position); size > least {
				if score := float32(float32(size*scale) / (vec.Max(p.Separation-deepest, 0) + scale)); at == m.Count || score > best {
					m.Points[at] = *p
					m.Count = at + 1
					best = float32(score * hysteresis)
				}
			}
		}
		return m.Count > at
	}
	m.Points[0] = deepestOuterPoint(candidates, m.Normal, deepest+slop, slop)
	m.Count = 1
	a, up := m.Points[0].Position, m.Normal
	if !pick(slop, func(p vec.Vec3) float32 { return p.Sub(a).Cross(up).Len() }) {
		return
	}
	b := m.Points[1].Position
	outAB := b.Sub(a).Cross(up)
	sliver := float32(slop * outAB.Len())
	if !pick(sliver, func(p vec.Vec3) float32 { return vec.Abs(p.Sub(a).Dot(outAB)) }) {
		return
	}
	c := m.Points[2].Position
	if c.Sub(a).Dot(outAB) > 0 {
		outAB, up = outAB.Neg(), up.Neg()
	}
	outBC, outCA := c.Sub(b).Cross(up), a.Sub(c).Cross(up)
	pick(sliver, func(p vec.Vec3) float32 {
		return vec.Max(p.Sub(a).Dot(outAB), vec.Max(p.Sub(b).Dot(outBC), p.Sub(c).Dot(outCA)))
	})
}

// deepestOuterPoint returns an outermost one of the candidates whose separation is at most limit.
func deepestOuterPoint(candidates []Point, normal vec.Vec3, limit, slop float32) Point {
	skew := normal.Cross(vec.XYZ(0.61, 0.53, 0.29)) // a direction that no edge is likely to be perpendicular to
	best, reach := candidates[0], float32(-1e30)
	for _, p := range candidates {
		if r := p.Position.Dot(skew); p.Separation <= limit && r > reach+slop {
			best, reach = p, r
		}
	}
	return best
}

func (m *Manifold) makeIDsUnique() {
	for i := 1; i < int(m.Count); i++ {
		for j := 0; j < i; j++ {
			if m.Points[j].ID == m.Points[i].ID {
				m.Points[i].ID = (m.Points[i].ID + 1) | crossingBit
				j = -1
			}
		}
	}
}

// minSeparation returns the separation of the deepest point, or a huge one if there is none.
func minSeparation(points []Point) float32 {
	least := float32(1e30)
	for i := range points {
		least = vec.Min(points[i].Separation, least)
	}
	return least
}
