package physics

import (
	"errors"
	"fmt"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// ErrNoBody is wrapped by the error for an id that names no body, or one that was removed.
var ErrNoBody = errors.New("no such body")

func errNoBody(id BodyID) error { return fmt.Errorf("body %d: %w", id, ErrNoBody) }

// bodyError names the body in an error, and passes nil through.
func bodyError(id BodyID, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("body %d: %w", id, err)
}

func checkRange(what string, x, lo, hi float32) error {
	if x >= lo && x <= hi {
		return nil
	}
	return fmt.Errorf("%s is %v; it must be from %v to %v", what, x, lo, hi)
}

// within reports whether no component of v is NaN or beyond ±limit.
func within(v vec.Vec3, limit float32) bool {
	return v.X <= limit && v.Y <= limit && v.Z <= limit && v.X >= -limit && v.Y >= -limit && v.Z >= -limit
}

// clampComponents clamps each component of v to ±limit.
func clampComponents(v vec.Vec3, limit float32) vec.Vec3 {
	return vec.XYZ(vec.Clamp(v.X, -limit, limit), vec.Clamp(v.Y, -limit, limit), vec.Clamp(v.Z, -limit, limit))
}

func isZero(v vec.Vec3) bool { return v == vec.Vec3{} }

func checkVector(what string, v vec.Vec3, limit float32) error {
	if within(v, limit) {
		return nil
	}
	return fmt.Errorf("%s is %v; each component must be a number within ±%v", what, v, limit)
}

// checkRotation accepts the zero Quat, and any that can be normalised.
func checkRotation(what string, q vec.Quat) error {
	if lenSq := q.Dot(q); q == (vec.Quat{}) || lenSq > 1e-12 && lenSq < 1e12 {
		return nil
	}
	return fmt.Errorf("%s is %v; it must be a unit quaternion, or zero for none", what, q)
}

func checkPose(pose vec.Pose) error {
	if err := checkVector("position", pose.Position, limits.MaxCoordinate); err != nil {
		return err
	}
	return checkRotation("rotation", pose.Rotation)
}

func isUnit(q vec.Quat) bool { return vec.Abs(q.Dot(q)-1) < 1e-5 }

// normalized keeps the bits of a rotation that is of unit length already.
func normalized(q vec.Quat) vec.Quat {
	if isUnit(q) {
		return q
	}
	return q.Unit()
}

// limitVector shortens v until no component is beyond ±limit. If v is not finite it gives zero.
func limitVector(v vec.Vec3, limit float32) vec.Vec3 {
	if within(v, limit) {
		return v
	}
	if !v.Finite() {
		return vec.Vec3{}
	}
	size := v.Abs()
	return clampComponents(v.Scale(float32(limit/vec.Max(size.X, vec.Max(size.Y, size.Z)))), limit)
}
