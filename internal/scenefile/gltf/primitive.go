package gltf

import (
	"cmp"
	"fmt"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// unboundedPlaneSize is the size, in metres, of a plane that has none but cannot be a half space.
const unboundedPlaneSize = 20_000

// primitive makes an implicit shape. Where a stretch makes it another sort of shape, a hull approximates it.
func (im *importer) primitive(at *value, g *geometry, stretch vec.Mat3, filled bool) []solid {
	v := g.primitive
	kind := []string{"", "box", "sphere", "capsule", "cylinder", "plane"}[1+v.get("type").choice("box", "sphere", "capsule", "cylinder", "plane")]
	details := cmp.Or(v.get(kind), v) // the drafts have no object for them
	if kind == "plane" {
		return im.plane(at, details, stretch, filled)
	}
	scale := diagonal(stretch)
	size := scale.Abs()
	alike := func(a, b float32) bool { return vec.Abs(a-b) <= float32(1e-3*a) }
	exact := stretch == vec.Diagonal(scale) && (kind == "box" || alike(size.X, size.Z) && (kind == "cylinder" || alike(size.X, size.Y)))
	if exact {
		return []solid{im.implicit(at, kind, details, g.omi, scale)}
	}
	if kind != "box" {
		im.notes.add(at, "a %s with an uneven scale is approximated by a hull", kind)
	}
	return im.cachedSolids(solidKey{source: fmt.Sprint("shapes", g.omi, v.index), stretch: stretch}, func() []solid {
		plain := im.implicit(at, kind, details, g.omi, ones)
		if plain.shape.Err() != nil || !im.addWork(at, 16*shapeWork) {
			return []solid{plain}
		}
		var whole, stretched triangles
		whole.vertices, whole.indices = plain.shape.Triangles()
		stretched.add(&whole, stretch, stretch.Apply(plain.offset))
		return []solid{{shape: im.hull(at, &stretched, filled)}}
	})
}

// implicit makes a shape at a scale that keeps its sort.
func (im *importer) implicit(at *value, kind string, v *value, omi bool, scale vec.Vec3) solid {
	size := scale.Abs()
	thick := func(length float32) float32 {
		if length >= geom.MinSize*2 {
			return length
		}
		im.notes.add(at, "a flat collider is given a thickness")
		return minThickness
	}
	switch kind {
	case "box":
		whole := v.get("size").vector(ones).Abs().Mul(size)
		return solid{shape: shape.Box(vec.XYZ(thick(whole.X), thick(whole.Y), thick(whole.Z)))}
	case "sphere":
		return solid{shape: shape.Sphere(float32(v.get("radius").size(0.5) * size.X))}
	}
	bottom, top, height := readRound(v, kind == "capsule", omi)
	bottom, top, height = float32(bottom*size.X), float32(top*size.X), float32(height*size.Y)
	if scale.Y < 0 {
		bottom, top = top, bottom
	}
	switch half := float32(height / 2); {
	case kind == "cylinder":
		return solid{shape: shape.TaperedCylinder(bottom, top, float32(thick(height)/2))}
	case half >= geom.MinSize && vec.Abs(bottom-top) < float32(0.999*height):
		return solid{shape: shape.TaperedCapsule(bottom, top, half)}
	case top > bottom: // one cap holds the other
		return solid{shape.Sphere(top), vec.Vec3{Y: half}}
	default:
		return solid{shape.Sphere(bottom), vec.Vec3{Y: 0 - half}}
	}
}

// readRound reads a cylinder or a capsule. The height that it returns leaves out the caps.
func readRound(v *value, capsule, omi bool) (bottom, top, height float32) {
	radius, height := float32(0.25), float32(0.5)
	// With one radius, as Godot and the drafts write it, a capsule's height is the whole.
	whole := v.get("radiusTop", "radiusBottom") == nil && (v.get("radius") != nil || omi && v.get("type") != nil && v.get("height") != nil)
	if omi {
		radius, height = 0.5, 2
		if capsule && !whole {
			height = 1
		}
	}
	radius, height = v.get("radius").size(radius), v.get("height").size(height)
	if capsule && whole {
		height = vec.Max(height-float32(2*radius), 0)
	}
	return v.get("radiusBottom").size(radius), v.get("radiusTop").size(radius), height
}

// plane makes a half space of an endless plane with one side, and a sheet of any other.
func (im *importer) plane(at, v *value, stretch vec.Mat3, filled bool) []solid {
	twoSided, finite := v.get("doubleSided").flag(), v.get("sizeX", "sizeZ") != nil
	if !twoSided && !finite && !filled {
		normal := stretch.Z.Cross(stretch.X).Unit()
		if normal.Dot(stretch.Y) < 0 {
			normal = normal.Neg()
		}
		if normal.Y > 0.999999 {
			return []solid{{shape: shape.Plane()}}
		}
		return []solid{{shape: shape.Compound(shape.Part{Shape: shape.Plane(), Rotation: vec.Between(down.Neg(), normal)})}}
	}
	if filled && (v.get("sizeX") == nil || v.get("sizeZ") == nil) {
		im.notes.add(at, "an endless plane on a dynamic body is left out")
		return nil
	}
	if !twoSided {
		im.notes.add(at, "a finite plane collides on both sides")
	}
	edge := func(size *value, axis vec.Vec3) vec.Vec3 {
		if size == nil {
			return axis.Unit().Scale(unboundedPlaneSize / 2)
		}
		return axis.Scale(float32(size.size(0) / 2))
	}
	x, z := edge(v.get("sizeX"), stretch.X), edge(v.get("sizeZ"), stretch.Z)
	sheet := &triangles{[]vec.Vec3{x.Neg().Sub(z), z.Sub(x), x.Add(z), x.Sub(z)}, []uint32{0, 1, 2, 0, 2, 3}}
	if filled {
		return []solid{{shape: im.hull(at, sheet, true)}}
	}
	return []solid{{shape: shape.Mesh(sheet.vertices, sheet.indices)}}
}
