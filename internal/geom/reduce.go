package geom

import "github.com/entrain/entrain/vec"

// A later candidate must beat an earlier one by this factor, so that rounding
// does not make the choice flicker between equals.
const clearlyMore = 1.01

// fill sets m's points to at most four of the candidates: those that span the
// most area, unless that would lose a point deeper than them by over slop.
func (m *Manifold) fill(candidates []Point, slop float32) {
	// Any direction that no edge is likely to be square to will find a corner.
	skew := m.Normal.Cross(vec.XYZ(0.61, 0.53, 0.29))
	extreme, deepest := 0, 0
	reach := candidates[0].Position.Dot(skew)
	for i := range candidates {
		if r := candidates[i].Position.Dot(skew); r > reach+slop {
			extreme, reach = i, r
		}
		if candidates[i].Separation < candidates[deepest].Separation {
			deepest = i
		}
	}
	m.span(candidates, extreme, slop)
	if leastSeparation(m.Points[:m.Count]) > candidates[deepest].Separation+slop {
		m.span(candidates, deepest, slop)
	}
	m.makeIDsUnique()
}

// span picks the first point, the farthest from it, and then the two that add the most area.
func (m *Manifold) span(candidates []Point, first int, slop float32) {
	m.Points[0], m.Count = candidates[first], 1
	a := m.Points[0].Position
	least := float32(slop * slop)
	for i := range candidates {
		if distSq := candidates[i].Position.Sub(a).Cross(m.Normal).LenSq(); distSq > least {
			m.Points[1], m.Count, least = candidates[i], 2, float32(distSq*clearlyMore)
		}
	}
	if m.Count < 2 {
		return
	}
	b := m.Points[1].Position
	outAB := b.Sub(a).Cross(m.Normal)
	sliver := float32(slop * outAB.Len())
	least = sliver
	for i := range candidates {
		if area := vec.Abs(candidates[i].Position.Sub(a).Dot(outAB)); area > least {
			m.Points[2], m.Count, least = candidates[i], 3, float32(area*clearlyMore)
		}
	}
	if m.Count < 3 {
		return
	}
	c, up := m.Points[2].Position, m.Normal
	if c.Sub(a).Dot(outAB) > 0 {
		outAB, up = outAB.Neg(), up.Neg()
	}
	outBC, outCA := c.Sub(b).Cross(up), a.Sub(c).Cross(up)
	least = sliver
	for i := range candidates {
		p := candidates[i].Position
		if area := vec.Max(p.Sub(a).Dot(outAB), vec.Max(p.Sub(b).Dot(outBC), p.Sub(c).Dot(outCA))); area > least {
			m.Points[3], m.Count, least = candidates[i], 4, float32(area*clearlyMore)
		}
	}
}

func (m *Manifold) makeIDsUnique() {
	for i := 1; i < int(m.Count); i++ {
		for j := 0; j < i; j++ {
			if m.Points[j].ID == m.Points[i].ID {
				m.Points[i].ID, j = (m.Points[i].ID+1)|crossingBit, -1
			}
		}
	}
}

// leastSeparation returns the separation of the deepest point, or a huge one if there is none.
func leastSeparation(points []Point) float32 {
	least := float32(1e30)
	for i := range points {
		least = vec.Min(points[i].Separation, least)
	}
	return least
}
