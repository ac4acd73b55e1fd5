package shape

import "github.com/entrain/entrain/internal/geom"

// Material describes a surface. The zero Material is frictionless and does not
// bounce. Its fields are:
//
//	Friction           float32 // the coefficient while sliding
//	StaticFriction     float32 // the coefficient at rest; one below Friction counts as Friction
//	RollingResistance  float32 // the torque against rolling, per unit of normal force and of radius
//	Restitution        float32 // the share of the approach speed that a bounce returns, from 0 to 1
//	FrictionCombine    Combine
//	RestitutionCombine Combine
//
// Its methods are:
//
//	Check() error            // names the first field out of range
//	Mix(n Material) Material // the coefficients of a contact between the two; the greater rolling resistance wins
type Material = geom.Material

// Combine says how the coefficients of two surfaces make one. When the
// surfaces disagree, the earlier of average, minimum, maximum and multiply wins.
type Combine = geom.Combine

// The rules for combining coefficients.
const (
	CombineAny      = geom.CombineAny // no preference; two of these average
	CombineAverage  = geom.CombineAverage
	CombineMinimum  = geom.CombineMinimum
	CombineMaximum  = geom.CombineMaximum
	CombineMultiply = geom.CombineMultiply
)

// Filter decides what collides, by sets of groups with one bit for each. Both
// sides must agree. The zero Filter is in the first group and collides with
// all. Its fields are:
//
//	Groups uint32 // the groups that it is in; 0 means 1
//	Mask   uint32 // it collides only with what is in one of these; 0 means all
//	Ignore uint32 // it never collides with what is in one of these
//
// Its method is:
//
//	Collides(g Filter) bool // whether each accepts the other
type Filter = geom.Filter
