package delta

import (
	"math"
	"slices"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

// Detail says how much of a body's motion is sent. The rest arrives as zero.
type Detail uint8

// Each level includes those before it.
const (
	Poses         Detail = iota // with Asleep and Teleports
	Velocities                  // with angular velocity
	Accelerations               // linear only
)

// Precision holds the steps that states are rounded to. A field that is not positive
// takes its default, and the others are kept within 2⁻¹⁶ to 1. Values are clamped to
// 2³⁰ steps either side of zero. Both ends must use the same precision.
type Precision struct {
	Position        float32 // m; also of points
	Rotation        float32 // of a quaternion's three smallest components; at most 1/16
	Velocity        float32 // m/s
	AngularVelocity float32 // rad/s
	Acceleration    float32 // m/s²
}

// DefaultPrecision has positions just under 2 mm apart and 9 bits to a rotation component.
// Rounding moves a 200 ms extrapolation by at most 2.4 mm along each axis.
func DefaultPrecision() Precision {
	return Precision{Position: 1.0 / 512, Rotation: 1.0 / 362, Velocity: 1.0 / 128, AngularVelocity: 1.0 / 64, Acceleration: 1.0 / 16}
}

func (p Precision) withDefaults() Precision {
	step := func(given, usual, most float32) float32 {
		if given > 0 {
			return vec.Clamp(given, 1.0/65536, most)
		}
		return usual
	}
	d := DefaultPrecision()
	return Precision{
		Position:        step(p.Position, d.Position, 1),
		Rotation:        step(p.Rotation, d.Rotation, 1.0/16),
		Velocity:        step(p.Velocity, d.Velocity, 1),
		AngularVelocity: step(p.AngularVelocity, d.AngularVelocity, 1),
		Acceleration:    step(p.Acceleration, d.Acceleration, 1),
	}
}

// Agree reports whether two states are equal when rounded alike. It compares every
// field, so clear those that were not sent. A state agrees with its own rounding.
func (p Precision) Agree(a, b worldsync.State) bool {
	p = p.withDefaults()
	x, y := p.quantize(a, vec.Vec3{}), p.quantize(b, vec.Vec3{})
	if x.axis != y.axis {
		// Rounding can change which component of a rotation is the largest.
		if toIntVec(smallestThree(b.Pose.Rotation, x.axis), p.Rotation) == x.rotation {
			y.axis, y.rotation = x.axis, x.rotation
		} else {
			x.axis, x.rotation = y.axis, toIntVec(smallestThree(a.Pose.Rotation, y.axis), p.Rotation)
		}
	}
	return x == y
}

// intVec is a vector in whole steps.
type intVec [3]int32

const maxSteps = 1 << 30

// nearest rounds to an integer, alike on every target. NaN gives zero.
func nearest(x float64) int32 {
	switch {
	case x > -maxSteps && x < maxSteps:
		return int32(math.Floor(x + 0.5))
	case x > 0:
		return maxSteps
	case x < 0:
		return -maxSteps
	}
	return 0
}

func toIntVec(v vec.Vec3, step float32) intVec {
	steps := func(x float32) int32 { return nearest(float64(float64(x) / float64(step))) }
	return intVec{steps(v.X), steps(v.Y), steps(v.Z)}
}

func (c intVec) times(step float32) vec.Vec3 {
	return vec.XYZ(float32(c[0]), float32(c[1]), float32(c[2])).Scale(step)
}

// Sums and differences wrap around, so that any residual leads back to its value.
func (c intVec) plus(d intVec) intVec  { return intVec{c[0] + d[0], c[1] + d[1], c[2] + d[2]} }
func (c intVec) minus(d intVec) intVec { return intVec{c[0] - d[0], c[1] - d[1], c[2] - d[2]} }

// quantized is a body's state and acceleration in whole steps.
type quantized struct {
	position, rotation                      intVec
	velocity, angularVelocity, acceleration intVec
	axis                                    uint8 // which component of the rotation is left out
	status
}

// status is the part of a state that seldom changes.
type status struct {
	detail    Detail
	asleep    bool
	teleports uint16
}

func (p Precision) quantize(s worldsync.State, acceleration vec.Vec3) quantized {
	axis := largestComponent(s.Pose.Rotation)
	return quantized{
		position:        toIntVec(s.Pose.Position, p.Position),
		rotation:        toIntVec(smallestThree(s.Pose.Rotation, axis), p.Rotation),
		velocity:        toIntVec(s.Velocity, p.Velocity),
		angularVelocity: toIntVec(s.AngularVelocity, p.AngularVelocity),
		acceleration:    toIntVec(acceleration, p.Acceleration),
		axis:            axis,
		status:          status{detail: Accelerations, asleep: s.Asleep, teleports: s.Teleports},
	}
}

func (p Precision) dequantize(r *quantized) (s worldsync.State, acceleration vec.Vec3) {
	s = worldsync.State{
		Pose:            vec.Pose{Position: r.position.times(p.Position), Rotation: p.orientation(r)},
		Velocity:        r.velocity.times(p.Velocity),
		AngularVelocity: r.angularVelocity.times(p.AngularVelocity),
		Asleep:          r.asleep,
		Teleports:       r.teleports,
	}
	return s, r.acceleration.times(p.Acceleration)
}

func (r quantized) limitedTo(detail Detail) quantized {
	r.detail = min(detail, Accelerations)
	if detail < Accelerations {
		r.acceleration = intVec{}
	}
	if detail < Velocities {
		r.velocity, r.angularVelocity = intVec{}, intVec{}
	}
	return r
}

func largestComponent(q vec.Quat) uint8 {
	parts, largest := [4]float32{q.X, q.Y, q.Z, q.W}, uint8(3)
	for i := range uint8(3) {
		if vec.Abs(parts[i]) > vec.Abs(parts[largest]) {
			largest = i
		}
	}
	return largest
}

// smallestThree returns the three that follow axis, of whichever of q and -q is positive there.
func smallestThree(q vec.Quat, axis uint8) vec.Vec3 {
	if [4]float32{q.X, q.Y, q.Z, q.W}[axis%4] < 0 {
		return following(q, axis).Neg()
	}
	return following(q, axis)
}

func following(q vec.Quat, axis uint8) vec.Vec3 {
	parts := [4]float32{q.X, q.Y, q.Z, q.W}
	return vec.XYZ(parts[(axis+1)%4], parts[(axis+2)%4], parts[(axis+3)%4])
}

// orientation is of unit length whatever r holds.
func (p Precision) orientation(r *quantized) vec.Quat {
	rest := r.rotation.times(p.Rotation)
	var parts [4]float32
	if left := 1 - rest.LenSq(); left >= 0 {
		parts[r.axis%4] = vec.Sqrt(left)
	} else {
		rest = rest.Unit()
	}
	parts[(r.axis+1)%4], parts[(r.axis+2)%4], parts[(r.axis+3)%4] = rest.X, rest.Y, rest.Z
	return vec.Quat{X: parts[0], Y: parts[1], Z: parts[2], W: parts[3]}
}

// record is what a message says about one body.
type record struct {
	id uint64
	quantized
	gone   bool
	points []intVec // never changed once made, so records share them
}

func (r *record) same(other *record) bool {
	return r.quantized == other.quantized && r.gone == other.gone && slices.Equal(r.points, other.points)
}

// weight measures memory, in records.
func (r *record) weight() int { return 1 + len(r.points)/pointsPerRecord }
