package gltf

import (
	"math"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var down = vec.Vec3{Y: -1}

// readField reads the gravity within a trigger, or gives nil.
func (im *importer) readField(d *pendingBody) *physics.Field {
	v, at := d.node.extension(omiGravity), im.states[d.node.index].world
	if v == nil {
		return nil
	}
	if d.carrier != nil && d.carrier.motion == physics.Dynamic {
		im.notes.add(v, "a gravity volume on a dynamic body is ignored")
		return nil
	}
	kinds := []string{"directional", "point", "disc", "torus", "line", "shaped"}
	kind := kinds[max(v.get("type").choice(kinds...), 0)]
	details := v.get(kind)
	field := &physics.Field{
		Strength: v.require("gravity").number(0), UnitDistance: float32(details.get("unitDistance").size(0) * im.Scale),
		Priority: int16(vec.Clamp(v.get("priority").number(0), math.MinInt16, math.MaxInt16)),
		Replace:  v.get("replace").flag(), Stop: v.get("stop").flag(),
	}
	radius := float32(details.get("radius").size(1) * at.stretch.X.Len())
	switch kind {
	case "directional":
		field.Direction = details.get("direction").vector(down).Mul(at.signs()).Unit()
	case "disc":
		field.Toward = shape.Cylinder(radius, geom.MinSize)
	case "torus":
		field.Ring = radius
	case "line":
		field.Toward = readLine(v.require(kind).require("points"), at.stretch)
	case "shaped":
		if g := im.shapeAt(v.require(kind).require("shape"), &geometry{omi: true}); g != nil {
			for _, s := range im.solidsOf(v, g, at.stretch, false) {
				field.Toward = shape.Compound(shape.Part{Shape: s.shape, Position: s.offset})
			}
		}
	}
	return field
}

// readLine returns a chain of the thinnest capsules.
func readLine(v *value, stretch vec.Mat3) *shape.Shape {
	if n := v.len(); n < 6 || n%3 != 0 || n > 3*geom.MaxParts {
		v.fail("has %d numbers, but needs three for each of 2 to %d points", n, geom.MaxParts)
		return nil
	}
	xyz := v.numbers(v.len())
	point := func(i int) vec.Vec3 { return stretch.Apply(vec.XYZ(xyz[i], xyz[i+1], xyz[i+2])) }
	var parts []shape.Part
	for i := 3; i < len(xyz); i += 3 {
		from, to := point(i-3), point(i)
		half := vec.Max(float32(to.Sub(from).Len()/2), geom.MinSize)
		parts = append(parts, shape.Part{Shape: shape.Capsule(geom.MinSize, half), Position: from.Lerp(to, 0.5), Rotation: vec.Between(down, to.Sub(from))})
	}
	return shape.Compound(parts...)
}
