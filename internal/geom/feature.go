package geom

import (
	"math"
	"slices"
)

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
	if c.shape != nil && c.shape.polytope != nil {
		f.setFace(c, c.shape.polytope.supportFace(c.localDirection(d)), owner)
		return
	}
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
	default:
		f.add(c.origin.addScaled(c.y, float64(-s.half.Y)).addScaled(d, float64(s.radius)), 0)
		f.add(c.origin.addScaled(c.y, float64(s.half.Y)).addScaled(d, float64(s.topRadius)), 1)
	}
	previous := &f.corners[len(f.corners)-1]
	for i := range f.corners {
		next := &f.corners[i]
		next.id |= owner
		previous.edge = edgeID(previous.id|owner, next.id)
		previous = next
	}
}

// findAt is find for a shape whose support vertex along d is known.
func (f *feature) findAt(c *convex, d dvec, vertex uint8, owner uint32) {
	if p := c.shape.polytope; p != nil {
		f.setFace(c, p.faceAt(int(vertex), c.localDirection(d)), owner)
		return
	}
	f.find(c, d, owner)
}

func (f *feature) setFace(c *convex, face *face, owner uint32) {
	f.normal, f.radius = c.direction(face.normal), 0
	f.corners = slices.Grow(f.corners[:0], len(face.corners))[:len(face.corners)]
	vertices, corners := c.shape.polytope.vertices, f.corners
	next := uint32(face.corners[0]) | owner
	for i := len(corners) - 1; i >= 0; i-- {
		vertex, to := face.corners[i], &corners[i]
		id := uint32(vertex) | owner
		to.at = c.origin.add(c.direction(widen(vertices[vertex])))
		to.id, to.edge = id, edgeID(id, next)
		next = id
	}
}

func edgeID(from, to uint32) uint32 { return min(from, to)<<16 | max(from, to) }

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

const diagonal = math.Sqrt2 / 2

// rimPoints is never changed.
var rimPoints = [8][2]float64{{0, 1}, {diagonal, diagonal}, {1, 0}, {diagonal, -diagonal}, {0, -1}, {-diagonal, -diagonal}, {-1, 0}, {-diagonal, diagonal}}

// setCylinder picks a cap, or the line of the side that faces the local direction d.
func (f *feature) setCylinder(c *convex, d dvec) {
	s := c.shape
	height, bottom, top := float64(s.half.Y), float64(s.radius), float64(s.topRadius)
	outward, tilt := d.radial()
	side := dvec{x: 1}
	if bottom != top {
		side = dvec{x: height + height, y: bottom - top}.unit()
	}
	up := 1.0
	radius := top
	firstID := uint32(8)
	if d.y < 0 {
		up, radius, firstID = -1, bottom, 16
	}
	if radius == 0 || side.dot(dvec{x: tilt, y: d.y}) > math.Abs(d.y) {
		spoke := c.x.scale(outward.x).addScaled(c.z, outward.z)
		f.add(c.origin.addScaled(c.y, -height).addScaled(spoke, bottom), 0)
		f.add(c.origin.addScaled(c.y, height).addScaled(spoke, top), 1)
		return
	}
	f.normal = c.y.scale(up)
	f.radius = radius
	f.center = c.origin.addScaled(f.normal, height)

	// The points are fixed on the rim, so a standing cylinder keeps its contact ids. Once it tilts, the
	// nearest point moves to the lowest point of the rim, so that it rolls smoothly.
	const leastTilt, cosHalfStep = 0.005, 0.9238
	alongX, alongZ := c.x.scale(radius), c.z.scale(radius)
	slide := tilt > leastTilt
	for i, p := range &rimPoints {
		spoke := dvec{x: float64(p[0] * up), z: p[1]}
		if slide && spoke.dot(outward) > cosHalfStep {
			spoke, slide = outward, false
		}
		f.add(f.center.addScaled(alongX, spoke.x).addScaled(alongZ, spoke.z), firstID+uint32(i))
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
