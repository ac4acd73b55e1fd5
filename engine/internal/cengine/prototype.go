//go:build bullet || ode

package cengine

// #include "backend.h"
import "C"

import (
	"cmp"
	"unsafe"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// prototype is a body's definition in a library's terms. Bodies with equal definitions share one.
type prototype struct {
	handle   *C.Prototype
	revision uint64
	users    int
}

func newPrototype(b *physics.EngineBody) *prototype {
	// The libraries take no infinite mass or moment, so these get vast ones.
	const vastMass, vastMoment = 1e12, 1e6 // kg; a multiple of the least moment
	inverseMass, inverse := cmp.Or(b.InverseMass, 1/vastMass), b.InverseInertia
	trace := inverse.X.X + inverse.Y.Y + inverse.Z.Z
	if unit := inverse.Scale(1 / trace); !(unit.X.Dot(unit.Y.Cross(unit.Z)) > 1e-9) {
		least := cmp.Or(trace/vastMoment, inverseMass/vastMass)
		inverse = inverse.Add(vec.Diagonal(vec.XYZ(least, least, least)))
	}
	spec := C.PrototypeSpec{
		motion: C.int(b.Motion), inverseMass: C.float(inverseMass), inverseInertia: [3]C.Vec{toC(inverse.X), toC(inverse.Y), toC(inverse.Z)},
		gyroscopic: C.bool(b.Gyroscopic), sensor: C.bool(b.Sensor), frictionless: C.bool(b.Avatar),
	}
	if b.Motion == physics.Dynamic {
		spec.locked = C.uint8_t(b.Locked)
	}
	f := &prototype{handle: C.newPrototype(spec), revision: b.Revision}
	parts := b.Shape.Parts()
	if len(parts) == 0 {
		parts = []shape.Part{{Shape: b.Shape, Rotation: vec.Identity()}}
	}
	for _, part := range parts {
		part.Position = part.Position.Sub(b.Center)
		part.Material, part.Filter = cmp.Or(part.Material, &b.Material), cmp.Or(part.Filter, &b.Filter)
		f.add(part)
	}
	return f
}

// add adds a part. What the libraries have no exact shape for becomes the hull of its drawn surface.
func (f *prototype) add(part shape.Part) {
	s, m := part.Shape, part.Material
	spec := C.PartSpec{
		half: toC(vec.XYZ(s.Radius(), s.HalfHeight(), 0)), rollRadius: C.float(max(s.Radius(), s.TopRadius())),
		material: C.Material{
			C.float(m.Friction), C.float(m.StaticFriction), C.float(m.RollingResistance), C.float(m.Restitution),
			C.uint8_t(m.FrictionCombine), C.uint8_t(m.RestitutionCombine), [2]byte{},
		},
		filter: C.Filter{C.uint32_t(part.Filter.Groups), C.uint32_t(part.Filter.Mask), C.uint32_t(part.Filter.Ignore)},
	}
	var vertices []vec.Vec3
	var indices []uint32
	switch kind := s.Kind(); {
	case kind == shape.KindSphere:
		spec.kind = C.Sphere
	case kind == shape.KindBox:
		spec.kind, spec.half = C.Box, toC(s.Size().Scale(0.5))
	case kind == shape.KindCapsule:
		spec.kind = C.Capsule
	case kind == shape.KindCylinder && s.Radius() == s.TopRadius():
		spec.kind = C.Cylinder
	case kind == shape.KindPlane:
		spec.kind = C.Plane
	case kind == shape.KindMesh || kind == shape.KindHeightField:
		spec.kind = C.Mesh
		vertices, indices = s.Triangles()
	default:
		// A hull's origin must lie inside it.
		spec.kind, part.Position = C.Hull, part.Position.Add(part.Rotation.Rotate(s.CenterOfMass()))
		vertices, indices = s.Triangles()
		for i := range vertices {
			vertices[i] = vertices[i].Sub(s.CenterOfMass())
		}
	}
	spec.pose = poseToC(part.Position, part.Rotation)
	C.addPart(f.handle, spec, (*C.Vec)(unsafe.Pointer(unsafe.SliceData(vertices))), C.int(len(vertices)),
		(*C.uint32_t)(unsafe.SliceData(indices)), C.int(len(indices)))
}
