package geom

import (
	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/vec"
)

const (
	kindBits   = 4
	indexOrder = 3
)

// Encode writes what the shape's constructor needs to make it again, bit for bit.
func (s *Shape) Encode(w *bitpack.Writer) {
	if s.original != nil {
		s = s.original
	}
	w.Bits(uint64(s.kind), kindBits)
	switch s.kind {
	case Sphere:
		w.Float32(s.radius)
	case Capsule:
		w.Float32(s.radius)
		w.Float32(s.half.Y)
	case Box:
		writeVec(w, s.half.Scale(2))
	case TaperedCapsule, Cylinder:
		writeVec(w, vec.XYZ(s.radius, s.topRadius, s.half.Y))
	case Hull:
		writePoints(w, s.polytope.vertices)
	case Mesh:
		s.mesh.encodeTriangles(w)
	case HeightField:
		s.mesh.encodeHeights(w)
	case Compound:
		encodeParts(w, s.parts)
	default:
	}
}

// Decode reads what Encode wrote. On bad data it fails r and returns nil.
func Decode(r *bitpack.Reader) *Shape { return decode(r, Compound) }

// decode reads a shape whose kind is at most last.
func decode(r *bitpack.Reader, last Kind) *Shape {
	kind := Kind(r.Bits(kindBits))
	if kind == Invalid || kind > last {
		r.Fail("shape kind %d is unknown or out of place", kind)
		return nil
	}
	var s *Shape
	switch kind {
	case Sphere:
		s = NewSphere(r.Float32())
	case Capsule:
		s = NewCapsule(r.Float32(), r.Float32())
	case Box:
		s = NewBox(readVec(r))
	case TaperedCapsule:
		s = NewTaperedCapsule(r.Float32(), r.Float32(), r.Float32())
	case Cylinder:
		s = NewCylinder(r.Float32(), r.Float32(), r.Float32())
	case Hull:
		s = NewHull(readPoints(r, MaxHullVertices))
	case Plane:
		s = NewPlane()
	case Mesh:
		s = decodeMesh(r)
	case HeightField:
		s = decodeHeightField(r)
	default:
		s = NewCompound(decodeParts(r))
	}
	if err := s.Err(); err != nil {
		r.Fail("%w", err)
	}
	if r.Err() != nil {
		return nil
	}
	return s
}

// encodeTriangles writes each index as a step from the one before, which is short in most meshes.
func (m *mesh) encodeTriangles(w *bitpack.Writer) {
	writePoints(w, m.vertices)
	w.Count(len(m.triangles))
	var last int64
	for _, t := range m.triangles {
		for _, index := range t {
			w.Int(int64(index)-last, indexOrder)
			last = int64(index)
		}
	}
}

func decodeMesh(r *bitpack.Reader) *Shape {
	vertices := readPoints(r, MaxMeshVertices)
	indices := make([]uint32, 3*r.Count("the number of triangles", MaxTriangles, 3*(indexOrder+1)))
	var last int64
	for i := range indices {
		last += r.Int(indexOrder)
		if last < 0 || last >= int64(len(vertices)) {
			r.Fail("triangle %d uses vertex %d, but there are only %d", i/3, last, len(vertices))
		}
		if r.Err() != nil {
			return nil
		}
		indices[i] = uint32(last)
	}
	return NewMesh(vertices, indices)
}

// encodeHeights spends all 32 bits even on a zero, so that the work of decoding
// stays in proportion to the data.
func (m *mesh) encodeHeights(w *bitpack.Writer) {
	w.Count(len(m.vertices))
	for _, v := range m.vertices {
		w.Float32(v.Y)
	}
	w.Count(m.columns)
	w.Float32(m.spacingX)
	w.Float32(m.spacingZ)
}

func decodeHeightField(r *bitpack.Reader) *Shape {
	heights := make([]float32, r.Count("the number of heights", MaxMeshVertices, 32))
	for i := range heights {
		heights[i] = r.Float32()
	}
	return NewHeightField(heights, r.Limited("the number of columns", len(heights)), r.Float32(), r.Float32())
}

// encodeParts writes each distinct shape once, at its first use.
func encodeParts(w *bitpack.Writer, parts []Part) {
	w.Count(len(parts))
	firstUse := map[uint64]int{}
	for i, p := range parts {
		if earlier, known := firstUse[p.Shape.hash]; w.Bool(known) {
			w.Count(earlier)
		} else {
			firstUse[p.Shape.hash] = i
			p.Shape.Encode(w)
		}
		quantize.WriteVector(w, p.Pose.Position)
		quantize.WriteQuat(w, p.Pose.Rotation)
		if w.Bool(p.Material != nil) {
			EncodeMaterial(w, *p.Material)
		}
		if w.Bool(p.Filter != nil) {
			EncodeFilter(w, *p.Filter)
		}
	}
}

func decodeParts(r *bitpack.Reader) []Part {
	const leastPartBits = 10
	parts := make([]Part, r.Count("the number of parts", MaxParts, leastPartBits))
	for i := 0; i < len(parts) && r.Err() == nil; i++ {
		p := &parts[i]
		if r.Bool() {
			p.Shape = parts[r.Limited("the part whose shape is reused", i-1)].Shape
		} else {
			p.Shape = decode(r, Compound-1)
		}
		p.Pose = vec.Pose{Position: quantize.ReadVector(r), Rotation: quantize.ReadQuat(r)}
		if r.Bool() {
			p.Material = new(DecodeMaterial(r))
		}
		if r.Bool() {
			p.Filter = new(DecodeFilter(r))
		}
	}
	return parts
}

func writePoints(w *bitpack.Writer, points []vec.Vec3) {
	w.Count(len(points))
	for _, p := range points {
		writeVec(w, p)
	}
}

func readPoints(r *bitpack.Reader, limit int) []vec.Vec3 {
	points := make([]vec.Vec3, r.Count("the number of vertices", limit, 3*32))
	for i := range points {
		points[i] = readVec(r)
	}
	return points
}

func writeVec(w *bitpack.Writer, v vec.Vec3) {
	w.Float32(v.X)
	w.Float32(v.Y)
	w.Float32(v.Z)
}

func readVec(r *bitpack.Reader) vec.Vec3 { return vec.XYZ(r.Float32(), r.Float32(), r.Float32()) }
