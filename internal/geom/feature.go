package geom

import "math"

// corner is a point of a feature.
type corner struct {
	at   dvec
	id   uint32
	edge uint32 // names the edge to the next corner, by the ids of its ends
}

// The id of a shape's own vertex has 16 bits; the highest tells B from A.
const (
	ownerA      = 0
	ownerB      = 1 << 15
	crossingBit = 1 << 31 // set in the ids of all other points
)

// feature is the part of a convex surface that faces a direction (Jolt's supporting face): a point, an
// edge, a polygon or a disc.
type feature struct {
	corners []corner // anticlockwise about the normal; points on the rim, for a disc
	normal  dvec     // outward; zero for a point or a line
	center  dvec     // of a disc
	radius  float64  // 0 unless it is a disc
}

func (f *feature) add(at dvec, id uint32) { f.corners = append(f.corners, corner{at: at, id: id}) }

// find sets f to the feature of c that faces along the unit vector d. It holds
// the point of c farthest that way.
func (f *feature) find(c *convex, d dvec, owner uint32) {
	f.corners = f.corners[:0]
	f.normal = dvec{}
	f.radius = 0
	switch s := c.shape; {
	case s == nil:
		f.setTriangle(&c.triangle, d)
	case s.kind == Sphere:
		f.add(c.origin.addScaled(d, c.radius), 0)
	case s.kind == Cylinder:
		f.setCylinder(c, c.localDirection(d))
	case s.polytope != nil:
		face := s.polytope.supportFace(c.localDirection(d))
		f.normal = c.direction(face.normal)
		for _, i := range face.corners {
			f.add(c.point(widen(s.polytope.vertices[i])), uint32(i))
		}
	default:
		f.add(c.origin.addScaled(c.y, float64(-s.half.Y)).addScaled(d, float64(s.radius)), 0)
		f.add(c.origin.addScaled(c.y, float64(s.half.Y)).addScaled(d, float64(s.topRadius)), 1)
	}
	previous := &f.corners[len(f.corners)-1]
	for i := range f.corners {
		next := &f.corners[i]
		next.id |= owner
		previous.edge = min(previous.id|owner, next.id)<<16 | max(previous.id|owner, next.id)
		previous = next
	}
}

func (f *feature) setTriangle(t *[3]dvec, d dvec) {
	order := [3]uint32{0, 1, 2}
	f.normal = triangleNormal(t)
	if f.normal.dot(d) < 0 {
		f.normal = f.normal.neg()
		order = [3]uint32{0, 2, 1}
	}
	for _, i := range order {
		f.add(t[i], i)
	}
}

// setCylinder picks a cap, or the line of the side that faces the local direction d.
func (f *feature) setCylinder(c *convex, d dvec) {
	s := c.shape
	height, bottom, top := float64(s.half.Y), float64(s.radius), float64(s.topRadius)
	outward, tilt := d.radial()
	side := dvec{x: height + height, y: bottom - top}.unit()
	up := 1.0
	radius := top
	firstID := uint32(8)
	if d.y < 0 {
		up, radius, firstID = -1, bottom, 16
	}
	if radius == 0 || side.dot(dvec{x: tilt, y: d.y}) > math.Abs(d.y) {
		f.add(c.point(dvec{y: -height}.addScaled(outward, bottom)), 0)
		f.add(c.point(dvec{y: height}.addScaled(outward, top)), 1)
		return
	}
	f.normal = c.y.scale(up)
	f.radius = radius
	f.center = c.origin.addScaled(f.normal, height)

	// The points are fixed on the rim, so a standing cylinder keeps its contact ids. Once it tilts, the
	// nearest point moves to the lowest point of the rim, so that it rolls smoothly.
	const diagonal, leastTilt, cosHalfStep = math.Sqrt2 / 2, 0.005, 0.9238
	rim := [8][2]float64{{0, 1}, {diagonal, diagonal}, {1, 0}, {diagonal, -diagonal}, {0, -1}, {-diagonal, -diagonal}, {-1, 0}, {-diagonal, diagonal}}
	slide := tilt > leastTilt
	for i, p := range rim {
		spoke := dvec{x: float64(p[0] * up), z: p[1]}
		if slide && spoke.dot(outward) > cosHalfStep {
			spoke, slide = outward, false
		}
		f.add(f.center.addScaled(c.direction(spoke), radius), firstID+uint32(i))
	}
}

// crossingID names the point where two edges meet, whichever of them clips the other.
func crossingID(e, f uint32) uint32 {
	for _, end := range [2]uint32{e >> 16, e & 0xffff} {
		if end == f>>16 || end == f&0xffff {
			return end
		}
	}
	return scramble(scramble(min(e, f))+max(e, f)) | crossingBit
}

// scramble is a one-to-one integer hash.
func scramble(v uint32) uint32 {
	v = (v ^ v>>15) * 0x9e3779b1
	return v ^ v>>13
}
