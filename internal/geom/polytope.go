package geom

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// polytope is a convex solid with flat faces: a box or a hull.
type polytope struct {
	vertices []vec.Vec3
	*faceSet

	// Only a hull has these.
	wide       []dvec    // the vertices in float64
	neighbours [][]uint8 // for each vertex, those that the triangles' edges join it to
	supports   supportMap
}

func hullPolytope(vertices []vec.Vec3, faces []face, triangles [][3]uint8) *polytope {
	p := &polytope{vertices: vertices, faceSet: newFaceSet(len(vertices), faces, triangles)}
	p.wide = make([]dvec, len(vertices))
	for i, v := range vertices {
		p.wide[i] = widen(v)
	}
	p.neighbours = make([][]uint8, len(vertices))
	for _, t := range triangles {
		for i, from := range t {
			p.neighbours[from] = append(p.neighbours[from], t[(i+1)%3])
		}
	}
	p.supports = newSupportMap(p.wide)
	return p
}

// faceSet is the part of a polytope that all boxes share.
type faceSet struct {
	faces     []face
	facesAt   [][]uint16 // for each vertex, the faces that it is a corner of
	triangles [][3]uint8 // a closed surface
}

type face struct {
	normal  dvec
	corners []uint8 // anticlockwise from outside
}

func newFaceSet(vertexCount int, faces []face, triangles [][3]uint8) *faceSet {
	set := &faceSet{faces, make([][]uint16, vertexCount), triangles}
	for i, f := range faces {
		for _, v := range f.corners {
			set.facesAt[v] = append(set.facesAt[v], uint16(i))
		}
	}
	return set
}

// boxFaces is never changed. Bits 0, 1 and 2 of a vertex's index are set on the positive side of X, Y and Z.
var boxFaces = func() *faceSet {
	faces := []face{
		{dvec{x: -1}, []uint8{0, 4, 6, 2}}, {dvec{x: 1}, []uint8{1, 3, 7, 5}},
		{dvec{y: -1}, []uint8{0, 1, 5, 4}}, {dvec{y: 1}, []uint8{2, 6, 7, 3}},
		{dvec{z: -1}, []uint8{0, 2, 3, 1}}, {dvec{z: 1}, []uint8{4, 5, 7, 6}},
	}
	var triangles [][3]uint8
	for _, f := range faces {
		c := f.corners
		triangles = append(triangles, [3]uint8{c[0], c[1], c[2]}, [3]uint8{c[0], c[2], c[3]})
	}
	return newFaceSet(8, faces, triangles)
}()

func boxPolytope(half vec.Vec3) *polytope {
	p := &polytope{vertices: make([]vec.Vec3, 8), faceSet: boxFaces}
	for i := range p.vertices {
		p.vertices[i] = half.Mul(vec.XYZ(float32(i&1*2-1), float32(i&2-1), float32(i&4/2-1)))
	}
	return p
}

// supportVertex returns the index of the vertex farthest along the unit vector d; the first, among equals.
func (p *polytope) supportVertex(d dvec) int {
	if p.wide != nil {
		return p.supports.find(p.wide, d)
	}
	return int(bitIf(d.x > 0) | bitIf(d.y > 0)<<1 | bitIf(d.z > 0)<<2)
}

// supportFace returns the face that looks most nearly along d, among those at the farthest vertex.
func (p *polytope) supportFace(d dvec) *face { return p.faceAt(p.supportVertex(d), d) }

// faceAt returns the face that looks most nearly along the unit vector d, among those at a vertex; the first, among equals.
func (p *polytope) faceAt(vertex int, d dvec) *face {
	faces := p.faces
	var best uint64
	for _, i := range p.facesAt[vertex] {
		best = max(best, rank(faces[i].normal.dot(d)+2, i))
	}
	return &faces[rankedIndex(best)]
}

// A rank is a positive number with an index in its lowest bits. Such numbers are in the order of their bits, so the
// search for the greatest needs no branch.
const rankIndexMask = 1<<10 - 1

func rank(positive float64, index uint16) uint64 {
	return (math.Float64bits(positive) | rankIndexMask) ^ uint64(index)
}

func rankedIndex(rank uint64) int { return int(^rank & rankIndexMask) }

// holds reports whether a point is no more than a distance outside every face.
func (p *polytope) holds(point dvec, distance float64) bool {
	for i := range p.faces {
		if p.height(&p.faces[i], point) > distance {
			return false
		}
	}
	return true
}

// height returns how far a point is outside the plane of a face.
func (p *polytope) height(f *face, point dvec) float64 {
	return point.sub(widen(p.vertices[f.corners[0]])).dot(f.normal)
}

// highestFace returns the face whose plane a point is farthest outside, or least inside.
func (p *polytope) highestFace(point dvec) (normal dvec, height float64) {
	height = math.Inf(-1)
	for i := range p.faces {
		if h := p.height(&p.faces[i], point); h > height {
			normal, height = p.faces[i].normal, h
		}
	}
	return normal, height
}

// corners returns a triangle's corners as seen from origin.
func (p *polytope) corners(t [3]uint8, origin dvec) [3]dvec {
	return [3]dvec{widen(p.vertices[t[0]]).sub(origin), widen(p.vertices[t[1]]).sub(origin), widen(p.vertices[t[2]]).sub(origin)}
}
