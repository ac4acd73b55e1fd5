package geom

import "github.com/entrain/entrain/vec"

// A later candidate must beat an earlier one by this factor, so that rounding
// does not make the choice flicker between equals.
const hysteresis = 1.01

// stepFall is about how far a body falls from rest in a step, in metres. However small the body, a point
// that is so near may have to bear it before the next collision.
const stepFall = 0.004

// keepOrReduce is reduce, but keeps as they are up to four candidates that are apart.
func (m *Manifold) keepOrReduce(candidates []Point, slop float32) {
	if len(candidates) > len(m.Points) {
		m.reduce(candidates, slop)
		return
	}
	slopSq := float32(slop * slop)
	for i := range candidates {
		p := &candidates[i]
		for k := range candidates[:i] {
			if q := &candidates[k]; q.ID == p.ID || q.Position.Sub(p.Position).LenSq() <= slopSq {
				m.reduce(candidates, slop)
				return
			}
		}
		m.Points[i] = *p
	}
	m.Count = int32(len(candidates))
	m.overlap = vec.Max(-minSeparation(candidates), 0)
}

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
	m.Points[0] = *deepestOuterPoint(candidates, m.Normal, deepest+slop, slop)
	m.Count = 1
	a, up := m.Points[0].Position, m.Normal
	unpicked := choice{least: slop, deepest: deepest, scale: vec.Max(float32(4*slop), stepFall)}
	next := unpicked
	for i := range candidates {
		next.offer(i, candidates[i].Separation, candidates[i].Position.Sub(a).Cross(up).Len())
	}
	if !m.take(candidates, &next) {
		return
	}
	b := m.Points[1].Position
	outAB := b.Sub(a).Cross(up)
	unpicked.least = float32(slop * outAB.Len())
	next = unpicked
	for i := range candidates {
		next.offer(i, candidates[i].Separation, vec.Abs(candidates[i].Position.Sub(a).Dot(outAB)))
	}
	if !m.take(candidates, &next) {
		return
	}
	c := m.Points[2].Position
	if c.Sub(a).Dot(outAB) > 0 {
		outAB, up = outAB.Neg(), up.Neg()
	}
	outBC, outCA := c.Sub(b).Cross(up), a.Sub(c).Cross(up)
	next = unpicked
	for i := range candidates {
		p := candidates[i].Position
		next.offer(i, candidates[i].Separation, vec.Max(p.Sub(a).Dot(outAB), vec.Max(p.Sub(b).Dot(outBC), p.Sub(c).Dot(outCA))))
	}
	m.take(candidates, &next)
}

// choice finds the candidate with the greatest weighted size, among those whose size is over least.
type choice struct {
	least, deepest, scale float32
	index                 int
	score                 float32 // 0 until one is found
}

func (c *choice) offer(index int, separation, size float32) {
	score := float32(size / (vec.Max(separation-c.deepest, 0) + c.scale))
	if score > c.score && size > c.least {
		c.index, c.score = index, float32(score*hysteresis)
	}
}

// take appends the chosen candidate, if there is one.
func (m *Manifold) take(candidates []Point, c *choice) bool {
	if c.score == 0 {
		return false
	}
	m.Points[m.Count] = candidates[c.index]
	m.Count++
	return true
}

// deepestOuterPoint returns an outermost one of the candidates whose separation is at most limit.
func deepestOuterPoint(candidates []Point, normal vec.Vec3, limit, slop float32) *Point {
	skew := normal.Cross(vec.XYZ(0.61, 0.53, 0.29)) // a direction that no edge is likely to be perpendicular to
	best, reach := &candidates[0], float32(-1e30)
	for i := range candidates {
		p := &candidates[i]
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
