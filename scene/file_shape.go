package scene

import (
	"math"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/scenefile/tomlfile"
	"github.com/entrain/entrain/shape"
)

func (r *reader) readShapes(section *tomlfile.Value) {
	for _, name := range section.Keys() {
		v := section.Get(name)
		r.shapes.define(name, v, r.readShape(v))
	}
}

// readShape reads a table, or the name of a shape that is defined already.
func (r *reader) readShape(v *tomlfile.Value) *shape.Shape {
	if v.Is(tomlfile.Text) {
		return r.shapes.find("shape", v)
	}
	s := r.readNewShape(v)
	if v.Done() {
		v.Check(s.Err())
	}
	return s
}

func (r *reader) readNewShape(v *tomlfile.Value) *shape.Shape {
	length := func(key string) float32 { return readLength(v.Require(key)) }
	tip := func(key string) float32 { return v.Require(key).FloatIn(0, geom.MaxSize) }
	switch v.Require("type").Word("sphere", "box", "capsule", "tapered_capsule", "cylinder", "tapered_cylinder",
		"cone", "hull", "plane", "mesh", "height_field", "compound") {
	case "sphere":
		return shape.Sphere(length("radius"))
	case "box":
		return shape.Box(readTriple(v.Require("size"), readLength))
	case "capsule":
		return shape.Capsule(length("radius"), length("half_height"))
	case "tapered_capsule":
		return shape.TaperedCapsule(tip("bottom_radius"), tip("top_radius"), length("half_height"))
	case "cylinder":
		return shape.Cylinder(length("radius"), length("half_height"))
	case "tapered_cylinder":
		return shape.TaperedCylinder(tip("bottom_radius"), tip("top_radius"), length("half_height"))
	case "cone":
		return shape.Cone(length("radius"), length("half_height"))
	case "hull":
		return shape.Hull(each(v.Require("points"), readVector))
	case "plane":
		return shape.Plane()
	case "mesh":
		return readMesh(v)
	case "height_field":
		return readHeightField(v)
	case "compound":
		return r.readCompound(v)
	}
	return nil
}

func readLength(v *tomlfile.Value) float32 { return v.FloatIn(geom.MinSize, geom.MaxSize) }

func readMesh(v *tomlfile.Value) *shape.Shape {
	vertices := each(v.Require("vertices"), readVector)
	var indices []uint32
	for _, triangle := range v.Require("triangles").Items() {
		for _, corner := range triangle.Tuple(3) {
			indices = append(indices, uint32(corner.Int(0, max(len(vertices)-1, 0))))
		}
	}
	return shape.Mesh(vertices, indices)
}

func readHeightField(v *tomlfile.Value) *shape.Shape {
	var heights []float32
	columns := 0
	for i, row := range v.Require("heights").Items() {
		samples := each(row, func(h *tomlfile.Value) float32 { return h.FloatIn(-geom.MaxSize, geom.MaxSize) })
		if i > 0 && len(samples) != columns {
			row.Fail("has a row of %d, but its first row has %d", len(samples), columns)
		}
		heights = append(heights, samples...)
		columns = len(samples)
	}
	spacing := v.Require("spacing")
	if spacing.Is(tomlfile.Array) {
		xz := spacing.Tuple(2)
		return shape.HeightField(heights, columns, readLength(xz[0]), readLength(xz[1]))
	}
	return shape.HeightField(heights, columns, readLength(spacing), readLength(spacing))
}

func (r *reader) readCompound(v *tomlfile.Value) *shape.Shape {
	var parts []shape.Part
	for _, part := range v.Require("parts").Tables(math.MaxInt) { // Compound has the limit.
		parts = append(parts, shape.Part{
			Shape:    r.readShape(part.Require("shape")),
			Position: readVector(part.Get("position")),
			Rotation: readRotation(part.Get("rotation")),
			Material: r.readMaterial(part.Get("material")),
			Filter:   optional(part.Get("filter"), r.readFilter),
		})
	}
	return shape.Compound(parts...)
}
