// Package bodyprop declares the body properties that are stored by id. A field of physics.BodyDef and
// a row of [Declared] give a property its range check, its place in keyframes and in replication, its
// share of the hash, its manager path and its key in scene files.
//
// A property's default is the zero value, which is never written. So a new
// property changes no byte and no hash of a body that does not use it.
package bodyprop

import "github.com/entrain/entrain/internal/limits"

// Declared lists the properties in the order of their ids. The parameters that
// world keyframe format 1 stores by position are not here; see physics/body_codec.go.
var Declared = []Property{
	{ID: 1, Format: 2, Field: "SurfaceVelocity", Name: "surface_velocity", Min: -limits.MaxSpeed, Max: limits.MaxSpeed},
	{ID: 2, Format: 2, Field: "OneWay", Name: "one_way", Min: -1, Max: 1},
}

// Property describes a field of type bool, float32 or vec.Vec3.
type Property struct {
	ID     int    // from 1. It is stored, so it never changes and is never reused
	Format int    // the first value of formats.WorldKeyframe that has the property
	Field  string // the field's name in physics.BodyDef
	Name   string // the key in scene files, and the last part of the manager path

	Min, Max float32 // of a number, or of each component of a vector. The range includes 0
}
