package geom

import (
	"math"
	"slices"

	"github.com/entrain/entrain/internal/geom/bvh"
	"github.com/entrain/entrain/vec"
)

// Lengths, as shares of the middle side of a component's bounds.
const (
	toleranceShare = 0.01  // how far a hull may stand off the surface
	shellShare     = 0.001 // the thickness with which a shell collides
	shellMassShare = 0.01  // the thickness that gives a shell its mass and its buoyancy
	minShell       = 0.001 // m
)

// component is a connected piece of a mesh, or several that are decomposed as one.
type component struct {
	*topology
	members []int32 // its triangles
	closed  bool
	inward  bool // its triangles face into it

	area, volume float64 // the volume is negative if it is wound inward
	bounds       AABB
	tree         *bvh.Tree // over the members, if it is closed

	tolerance, thickness float64 // m
}

// components returns at most limit components.
func (m *mesh) components(bounds AABB, limit int) (list []*component) {
	t := newTopology(m, bounds)
	roots := t.connect()
	holes := t.holeAreas(roots)
	byRoot := map[int32]*component{}
	for i, ids := range t.triangles {
		root := roots[ids[0]]
		if byRoot[root] == nil {
			byRoot[root] = &component{topology: t}
			list = append(list, byRoot[root])
		}
		byRoot[root].members = append(byRoot[root].members, int32(i))
	}
	for _, c := range list {
		c.measure()
		const holeShare, leastDepth = 1e-3, 1e-5 // of its area; of its longest side
		sealed := holes[roots[t.triangles[c.members[0]][0]]] <= float64(holeShare*c.area)
		c.closed = sealed && math.Abs(c.volume) > float64(float64(leastDepth*longestSide(c.bounds))*c.area)
	}
	list = slices.DeleteFunc(list, func(c *component) bool { return c.area == 0 })
	if len(list) > limit {
		list = groupComponents(list, limit)
	}
	list = absorbVoids(list)
	_, farthest, _ := maxComponent(bounds.Min.Abs().Max(bounds.Max.Abs())) // rounding grows with it
	for _, c := range list {
		size := max(middleSide(c.bounds), float64(0.1*longestSide(c.bounds)), float64(0.25*middleSide(bounds)))
		c.thickness = max(float64(shellShare*size), min(minShell, float64(0.02*size)), 2*MinSize, float64(4e-6*float64(farthest)))
		c.tolerance = max(float64(toleranceShare*size), MinSize)
	}
	return list
}

// measure finds the bounds, the area and the volume.
func (c *component) measure() {
	origin := c.corners(c.members[0])[0]
	c.area, c.volume, c.bounds = 0, 0, AABB{origin.narrow(), origin.narrow()}
	for _, i := range c.members {
		t := c.corners(i)
		normal := t[1].sub(t[0]).cross(t[2].sub(t[0]))
		c.area += float64(0.5 * normal.len())
		c.volume += float64(t[0].sub(origin).dot(normal) / 6)
		c.bounds = c.bounds.Union(triangleBounds(&t))
	}
	c.inward = c.volume < 0
	c.tree = nil
}

func triangleBounds(t *[3]dvec) AABB {
	return boundsOf([]vec.Vec3{t[0].narrow(), t[1].narrow(), t[2].narrow()})
}

// groupComponents makes one component of all the closed ones, and one of all the others; or, at a limit of 1, one in all.
func groupComponents(list []*component, limit int) (groups []*component) {
	solids, shells := &component{topology: list[0].topology, closed: true}, &component{topology: list[0].topology}
	allClosed := !slices.ContainsFunc(list, func(c *component) bool { return !c.closed })
	for _, c := range list {
		into := shells
		if c.closed && (limit > 1 || allClosed) {
			into = solids
		}
		into.members = append(into.members, c.members...)
		if c.closed && c.inward {
			c.flip()
		}
	}
	for _, c := range [...]*component{solids, shells} {
		if len(c.members) > 0 {
			c.measure()
			groups = append(groups, c)
		}
	}
	return groups
}

// flip winds the triangles the other way. Swapping two corners swaps the edges at the third.
func (c *component) flip() {
	for _, i := range c.members {
		ids, across := &c.triangles[i], &c.across[i]
		ids[0], ids[1] = ids[1], ids[0]
		across[1], across[2] = across[2], across[1]
	}
}

// absorbVoids makes each closed component that lies inside another, and is wound against it, a void in
// that one. Then it winds all outward.
func absorbVoids(list []*component) []*component {
	for _, void := range list {
		for _, host := range list {
			if !void.closed || !host.closed || len(host.members) == 0 || void.inward == host.inward || host.bounds.Union(void.bounds) != host.bounds {
				continue
			}
			if math.Abs(void.volume) < math.Abs(host.volume) && host.contains(void.corners(void.members[0])[0]) {
				host.members = append(host.members, void.members...)
				host.measure()
				void.members = nil
				break
			}
		}
	}
	list = slices.DeleteFunc(list, func(c *component) bool { return len(c.members) == 0 })
	for _, c := range list {
		if c.closed && c.inward {
			c.flip()
			c.measure()
		}
	}
	return list
}

// contains reports whether a point is inside a closed component. Three rays vote, since one may pass through a crack.
func (c *component) contains(p dvec) bool {
	if c.tree == nil {
		items := make([]bvh.Item, len(c.members))
		for k, i := range c.members {
			t := c.corners(i)
			items[k] = bvh.Item{Box: bvh.Box(triangleBounds(&t)), ID: i}
		}
		c.tree = new(bvh.Build(items))
	}
	size := longestSide(c.bounds)
	p = p.addScaled(dvec{0.618034, 0.414214, 0.732051}, float64(1e-6*size)) // off the edges of a regular mesh
	votes := 0
	for _, axis := range [...]dvec{{x: 1}, {y: 1}, {z: 1}} {
		winding := 0
		path := boundsOf([]vec.Vec3{p.narrow(), p.addScaled(axis, float64(2*size)).narrow()}).Grow(float32(1e-4 * size))
		c.tree.Overlap((*bvh.Box)(&path), func(triangle int32) bool {
			winding += crossing(c.corners(triangle), p, axis)
			return true
		})
		if winding != 0 {
			votes++
		}
	}
	return votes >= 2
}

// crossing returns 1 if a ray leaves through a triangle's front, -1 if it enters there, and 0 if it misses.
func crossing(t [3]dvec, origin, direction dvec) int {
	a, b, c := t[0].sub(origin), t[1].sub(origin), t[2].sub(origin)
	u, v, w := a.cross(b).dot(direction), b.cross(c).dot(direction), c.cross(a).dot(direction)
	switch volume := a.cross(b).dot(c); {
	case min(u, v, w, volume) > 0:
		return 1
	case max(u, v, w, volume) < 0:
		return -1
	}
	return 0
}

// mass returns the exact mass properties of the solid, or of the surface as a thin sheet.
func (c *component) mass() Mass {
	sheet := max(float64(shellMassShare/toleranceShare*c.tolerance), c.thickness)
	// A triangle has the inertia of a twelfth of its mass at each corner and at their sum, and a tetrahedron that of a twentieth.
	element := func(i int32, origin dvec) (t [3]dvec, volume, share float64) {
		t = c.corners(i)
		t = [3]dvec{t[0].sub(origin), t[1].sub(origin), t[2].sub(origin)}
		if c.closed {
			return t, float64(t[0].cross(t[1]).dot(t[2]) / 6), 1.0 / 20
		}
		return t, float64(float64(0.5*sheet) * t[1].sub(t[0]).cross(t[2].sub(t[0])).len()), 1.0 / 12
	}
	cornerWeight := 1.0 / 3 // in the centroid
	if c.closed {
		cornerWeight = 1.0 / 4
	}
	var whole volumeSum
	origin := widen(c.bounds.Center())
	for _, i := range c.members {
		t, volume, _ := element(i, origin)
		whole.add(volume, t[0].add(t[1]).add(t[2]).scale(cornerWeight))
	}
	center := origin.add(whole.centroid())
	var x, y, z dvec // the rows of the second moment
	for _, i := range c.members {
		t, volume, share := element(i, center)
		for _, p := range [4]dvec{t[0], t[1], t[2], t[0].add(t[1]).add(t[2])} {
			weighted := p.scale(float64(volume * share))
			x, y, z = x.addScaled(weighted, p.x), y.addScaled(weighted, p.y), z.addScaled(weighted, p.z)
		}
	}
	inertia := vec.Mat3{X: dvec{y.y + z.z, -x.y, -x.z}.narrow(), Y: dvec{-x.y, x.x + z.z, -y.z}.narrow(), Z: dvec{-x.z, -y.z, x.x + y.y}.narrow()}
	return Mass{float32(whole.volume), center.narrow(), inertia}
}
