package shape_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var tetrahedron = []vec.Vec3{{}, {X: 1}, {Y: 1}, {Z: 1}}

func TestMassMatchesClosedForms(t *testing.T) {
	const pi = math.Pi
	corners, _ := shape.Box(vec.XYZ(1, 2, 3)).Triangles()
	half := shape.Box(vec.XYZ(1, 1, 3))
	for _, c := range []struct {
		name    string
		shape   *shape.Shape
		volume  float32
		center  vec.Vec3
		moments vec.Vec3 // for a mass of 1
	}{
		{"sphere", shape.Sphere(2), 32 * pi / 3, vec.Vec3{}, vec.XYZ(1.6, 1.6, 1.6)},
		{"box", shape.Box(vec.XYZ(1, 2, 3)), 6, vec.Vec3{}, vec.XYZ(13.0/12, 10.0/12, 5.0/12)},
		{"capsule", shape.Capsule(1, 1), 10 * pi / 3, vec.Vec3{}, vec.XYZ(1.21, 0.46, 1.21)},
		{"cylinder", shape.Cylinder(2, 1.5), 12 * pi, vec.Vec3{}, vec.XYZ(1.75, 2, 1.75)},
		{"cone", shape.Cone(1, 2), 4 * pi / 3, vec.Vec3{Y: -1}, vec.XYZ(0.75, 0.3, 0.75)},
		{"hull of a box", shape.Hull(corners), 6, vec.Vec3{}, vec.XYZ(13.0/12, 10.0/12, 5.0/12)},
		{"tetrahedron", shape.Hull(tetrahedron), 1.0 / 6, vec.XYZ(0.25, 0.25, 0.25), vec.XYZ(0.075, 0.075, 0.075)},
		{
			"two halves of a box",
			shape.Compound(shape.Part{Shape: half}, shape.Part{Shape: half, Position: vec.Vec3{Y: 1}, Rotation: vec.AxisAngle(vec.Vec3{Z: 1}, pi/2)}),
			6, vec.Vec3{Y: 0.5}, vec.XYZ(13.0/12, 10.0/12, 5.0/12),
		},
	} {
		inertia := c.shape.Inertia(1 / c.volume)
		moments := vec.XYZ(inertia.X.X, inertia.Y.Y, inertia.Z.Z)
		if vec.Abs(c.shape.Volume()/c.volume-1) > 1e-6 || c.shape.CenterOfMass().Sub(c.center).Len() > 1e-6 || moments.Sub(c.moments).Len() > 1e-6 {
			t.Errorf("%s: volume %g, centre %v, moments %v; want %g, %v, %v", c.name, c.shape.Volume(), c.shape.CenterOfMass(), moments, c.volume, c.center, c.moments)
		}
	}
}

func TestBadShapesNameTheCause(t *testing.T) {
	nan, ball := float32(math.NaN()), shape.Part{Shape: shape.Sphere(1)}
	tilted := vec.AxisAngle(vec.XYZ(1, 2, 3), 1)
	many := shape.Compound(slices.Repeat([]shape.Part{ball}, geom.MaxParts)...)
	if err := many.Err(); err != nil {
		t.Fatalf("a compound at the limit: %v", err)
	}
	for _, c := range []struct {
		shape *shape.Shape
		want  string
	}{
		{nil, "nil"},
		{new(shape.Shape), "zero value"},
		{shape.Sphere(nan), "sphere: radius is NaN"},
		{shape.Sphere(2 * geom.MaxSize), "radius is 200000"},
		{shape.Capsule(1, 0), "capsule: half height is 0"},
		{shape.Box(vec.XYZ(1, -1, 1)), "box: size y is -1"},
		{shape.Cylinder(0, 1), "cylinder: radius is 0"},
		{shape.Cone(nan, 1), "bottom radius is NaN"},
		{shape.TaperedCylinder(1, -1, 1), "top radius is -1"},
		{shape.TaperedCapsule(3, 1, 1), "one cap holds the other"},
		{shape.Hull(tetrahedron[:3]), "hull: it has 3 points"},
		{shape.Hull(make([]vec.Vec3, geom.MaxHullPoints+1)), "needs from 4 to 1048576"},
		{shape.Hull(make([]vec.Vec3, 9)), "flat"},
		{shape.Hull([]vec.Vec3{{}, {X: 1}, {X: 2}, {X: 3}}), "flat"},
		{shape.Hull([]vec.Vec3{{}, tilted.Rotate(vec.XYZ(1, 0, 0)), tilted.Rotate(vec.XYZ(0, 0, 1)), tilted.Rotate(vec.XYZ(2, 0, 3))}), "flat"},
		{shape.Hull([]vec.Vec3{{}, {X: 1}, {Y: nan}, {Z: 1}}), "point 2 is"},
		{shape.Mesh(tetrahedron, nil), "mesh: it has 0 indices"},
		{shape.Mesh(tetrahedron, []uint32{0, 1, 2, 3}), "it has 4 indices"},
		{shape.Mesh(tetrahedron, []uint32{0, 1, 2, 1, 2, 4}), "triangle 1 uses vertex 4, but there are only 4"},
		{shape.Mesh(tetrahedron, []uint32{0, 1, 1}), "none of its triangles has any area"},
		{shape.Mesh(tetrahedron, make([]uint32, 3*geom.MaxTriangles+3)), "over the limit of 2097152"},
		{shape.Mesh([]vec.Vec3{{}, {X: nan}, {Y: 1}}, []uint32{0, 1, 2}), "vertex 1 is"},
		{shape.HeightField(make([]float32, 7), 3, 1, 1), "7 heights do not fill"},
		{shape.HeightField(make([]float32, 4), 0, 1, 1), "0 columns"},
		{shape.HeightField(make([]float32, 4), 2, 1, 0), "spacing z is 0"},
		{shape.HeightField([]float32{0, 0, nan, 0}, 2, 1, 1), "row 1, column 0 is NaN"},
		{shape.HeightField(make([]float32, 1026*1026), 1026, 1, 1), "over the limit of 1048576"},
		{shape.Compound(), "compound: it has no parts"},
		{shape.Compound(ball, shape.Part{}), "part 1: the shape is nil"},
		{shape.Compound(shape.Part{Shape: shape.Sphere(0)}), "part 0: sphere: radius is 0"},
		{shape.Compound(shape.Part{Shape: ball.Shape, Position: vec.Vec3{Z: nan}}), "part 0: position"},
		{shape.Compound(shape.Part{Shape: ball.Shape, Rotation: vec.Quat{W: nan}}), "part 0: rotation"},
		{shape.Compound(shape.Part{Shape: ball.Shape, Material: &shape.Material{Restitution: 2}}), "part 0: restitution is 2"},
		{shape.Compound(ball, shape.Part{Shape: many}), "over 4096 parts"},
	} {
		if err := c.shape.Err(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("the error is %v, want one that says %q", err, c.want)
		}
		if vertices, _ := c.shape.Triangles(); c.shape.Kind() != shape.KindInvalid || c.shape.Volume() != 0 || vertices != nil || c.shape.Parts() != nil {
			t.Errorf("%q: the shape does not read as empty", c.want)
		}
	}
}

func TestDrawnSurfacesEncloseTheVolume(t *testing.T) {
	for _, s := range []*shape.Shape{
		shape.Sphere(1), shape.Capsule(0.5, 1), shape.TaperedCapsule(0.8, 0.2, 1), shape.TaperedCapsule(0, 1, 1), shape.Box(vec.XYZ(1, 2, 3)),
		shape.Cylinder(1, 2), shape.Cone(1, 1), shape.TaperedCylinder(0, 1, 1), shape.Hull(tetrahedron),
		shape.Compound(shape.Part{Shape: shape.Cone(1, 1)}, shape.Part{Shape: shape.Sphere(1), Position: vec.XYZ(3, 1, 0)}),
	} {
		vertices, indices := s.Triangles()
		var volume float32
		for t := range slices.Chunk(indices, 3) {
			volume += vertices[t[0]].Cross(vertices[t[1]]).Dot(vertices[t[2]]) / 6
		}
		if share := volume / s.Volume(); share < 0.95 || share > 1.0001 {
			t.Errorf("the triangles of a %v enclose %g of its volume", s.Kind(), share)
		}
	}
}

func TestHeightFieldLayout(t *testing.T) {
	vertices, indices := shape.HeightField([]float32{0, 1, 2, 3, 4, 5}, 3, 1, 4).Triangles()
	if vertices[0] != vec.XYZ(-1, 0, -2) || vertices[2] != vec.XYZ(1, 2, -2) || vertices[3] != vec.XYZ(-1, 3, 2) || len(indices) != 12 {
		t.Errorf("got the vertices %v and %d indices", vertices, len(indices))
	}
	for c := range slices.Chunk(indices, 3) {
		if vertices[c[1]].Sub(vertices[c[0]]).Cross(vertices[c[2]].Sub(vertices[c[0]])).Y <= 0 {
			t.Errorf("triangle %v faces down", c)
		}
	}
}

func TestNestedPartsInheritAndAreCopied(t *testing.T) {
	ice, rubber := &shape.Material{}, &shape.Material{Friction: 1}
	inner := shape.Compound(shape.Part{Shape: shape.Sphere(1), Material: ice}, shape.Part{Shape: shape.Sphere(2), Position: vec.Vec3{X: 1}})
	outer := shape.Compound(shape.Part{Shape: inner, Position: vec.Vec3{Y: 5}, Material: rubber, Filter: &shape.Filter{Groups: 2}})
	rubber.Friction = 9
	outer.Parts()[0].Material.Friction = 9
	parts := outer.Parts()
	if len(parts) != 2 || parts[0].Material.Friction != 0 || parts[1].Material.Friction != 1 || parts[0].Filter.Groups != 2 || parts[1].Position != vec.XYZ(1, 5, 0) {
		t.Errorf("got the parts %+v", parts)
	}
	if shape.Compound(parts...).Hash() != outer.Hash() || inner.Hash() == outer.Hash() {
		t.Error("the hash does not follow the content")
	}
}
