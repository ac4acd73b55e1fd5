package geom

import (
	"math"
	"slices"

	"github.com/entrain/entrain/vec"
)

// cell is a convex region, with the part of a component that is in it. Its hull is one part of the decomposition.
type cell struct {
	component *component
	walls     []halfSpace      // the cuts that made it
	polygons  []surfacePolygon // the surface in it
	corners   []dvec           // those of the region's corners that are inside the solid

	points    []vec.Vec3       // whose hull it is
	concave   []surfacePolygon // some of those that the hull stands too far off; the last is the worst
	concavity float64          // the most that the hull stands off, in tolerances; 0 once it cannot be cut
}

// cutComponents cuts the most concave cell until all are within tolerance, or a limit is reached.
func cutComponents(components []*component, limit int) (cells []*cell) {
	work := 0
	for _, c := range components {
		whole := &cell{component: c, polygons: c.polygons()}
		whole.measure()
		cells = append(cells, whole)
	}
	var chooser cutChooser
	for len(cells) > 0 && len(cells) < limit && work < maxDecomposeWork {
		worst := 0
		for i, c := range cells {
			if c.concavity > cells[worst].concavity {
				worst = i
			}
		}
		c := cells[worst]
		if c.concavity <= 1 {
			break
		}
		const cutWork = 512 // choosing a cut takes about as long as this many polygons
		work += len(c.polygons) + cutWork
		cut, found := chooser.choose(c)
		if !found {
			c.concavity = 0
			continue
		}
		halves := slices.DeleteFunc([]*cell{c.behind(cut), c.behind(cut.flipped())}, func(half *cell) bool { return len(half.points) == 0 })
		cells = slices.Replace(cells, worst, worst+1, halves...)
	}
	return cells
}

// slop is the distance within which a point is on a cut.
func (c *component) slop() float64 { return min(float64(0.02*c.tolerance), float64(0.2*c.thickness)) }

// behind returns the part of the cell that is in a half space.
func (c *cell) behind(cut halfSpace) *cell {
	slop := c.component.slop()
	half := &cell{component: c.component, walls: append(slices.Clip(c.walls), cut)}
	half.polygons, _ = cut.appendBehind(nil, c.polygons, nil, slop)
	for _, p := range c.corners {
		if cut.height(p) < -slop {
			half.corners = append(half.corners, p)
		}
	}
	if c.component.closed && len(half.polygons) > 0 {
		var middle dvec // of the surface, and so in the cell
		for _, p := range half.polygons {
			middle = middle.addScaled(centroidOf(p.corners), float64(1/float64(len(half.polygons))))
		}
		face := c.section(cut)
		for _, p := range face {
			// A cut often lies in a face of the solid, so test a point a little inside the cell.
			inward := centroidOf(face).sub(p).unit().add(middle.sub(p).unit())
			if c.component.contains(p.addScaled(inward, float64(3*slop))) {
				half.corners = append(half.corners, p)
			}
		}
	}
	half.measure()
	return half
}

// section returns the polygon in which a plane meets the cell's region. Where the region is open, it ends far outside the component.
func (c *cell) section(cut halfSpace) []dvec {
	middle, reach := widen(c.component.bounds.Center()), float64(2*longestSide(c.component.bounds))
	middle = middle.addScaled(cut.normal, -cut.height(middle))
	u := cut.normal.perpendicular().scale(reach)
	v := cut.normal.cross(u)
	face := []dvec{middle.add(u).add(v), middle.sub(u).add(v), middle.sub(u).sub(v), middle.add(u).sub(v)}
	for _, wall := range c.walls {
		face = wall.clip(nil, face, 0)
	}
	return face
}

// hullPoints returns the points whose hull covers the cell's surface, at a thickness.
func (c *cell) hullPoints(thickness float64) (points []vec.Vec3) {
	for _, p := range c.corners {
		points = append(points, p.narrow())
	}
	for _, p := range c.polygons {
		if p.isBorder() {
			continue
		}
		offset := p.normal.scale(float64(0.5 * thickness))
		for _, corner := range p.corners {
			points = append(points, corner.add(offset).narrow())
			if thickness > 0 {
				points = append(points, corner.sub(offset).narrow())
			}
		}
	}
	return points
}

// findHull sets the cell's points, and returns the faces of their hull. It thickens a shell, and a solid's flat sliver.
func (c *cell) findHull() (faces []halfSpace) {
	thicknesses := []float64{0, c.component.thickness}
	if !c.component.closed {
		thicknesses = thicknesses[1:]
	}
	for _, thickness := range thicknesses {
		points := c.hullPoints(thickness)
		if len(points) < 4 {
			continue
		}
		if hull, err := buildHull(points); err == nil {
			for _, t := range hull.triangles {
				faces = append(faces, halfSpaceAt(t.normal.toFloat().unit(), widen(points[t.corners[0]])))
				for _, corner := range t.corners {
					c.points = append(c.points, points[corner])
				}
			}
			break
		}
	}
	return faces
}

// measure finds the hull, and how far it stands off the surface along the surface's normals.
func (c *cell) measure() {
	const maxProbes = 2048
	faces := c.findHull()
	if len(faces) == 0 {
		return
	}
	worst := 0
	for i := 0; i < len(c.polygons); i += 1 + len(c.polygons)/maxProbes {
		p := &c.polygons[i]
		middle := centroidOf(p.corners)
		gap := c.gapAt(faces, p, middle)
		if gap <= c.component.tolerance && gap > float64(c.component.tolerance/3) { // elsewhere it may be three times as wide
			for _, corner := range p.corners {
				gap = max(gap, c.gapAt(faces, p, corner.addScaled(middle.sub(corner), 0.1)))
			}
		}
		concavity := float64(gap / c.component.tolerance)
		if concavity <= 1 || p.folded {
			continue
		}
		if concavity > c.concavity {
			c.concavity, worst = concavity, len(c.concave)
		}
		c.concave = append(c.concave, *p)
	}
	if last := len(c.concave) - 1; last >= 0 {
		c.concave[worst], c.concave[last] = c.concave[last], c.concave[worst]
	}
}

// gapAt returns how far the hull stands off a point of a polygon.
func (c *cell) gapAt(faces []halfSpace, p *surfacePolygon, at dvec) float64 {
	ahead, back := exitDistances(faces, at, p.normal)
	if c.component.closed || p.isBorder() {
		return ahead
	}
	return max(ahead, back) - float64(0.5*c.component.thickness)
}

// exitDistances returns how far a point in a hull is from its surface, along a direction and against it.
func exitDistances(faces []halfSpace, p, direction dvec) (ahead, back float64) {
	ahead, back = math.Inf(1), math.Inf(1)
	for _, f := range faces {
		const parallel = 1e-3
		rate, depth := f.normal.dot(direction), -f.height(p)
		if rate > parallel && depth < float64(ahead*rate) {
			ahead = float64(depth / rate)
		} else if rate < -parallel && depth < float64(back*-rate) {
			back = float64(depth / -rate)
		}
	}
	return ahead, back
}
