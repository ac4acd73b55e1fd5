package geom

import "github.com/entrain/entrain/vec"

// AABB is a box aligned with the axes.
type AABB struct{ Min, Max vec.Vec3 }

func centeredBox(center, half vec.Vec3) AABB { return AABB{center.Sub(half), center.Add(half)} }

// Grow returns b with each face moved out by margin.
func (b AABB) Grow(margin float32) AABB {
	m := vec.XYZ(margin, margin, margin)
	return AABB{b.Min.Sub(m), b.Max.Add(m)}
}

// Union returns the least box that holds b and c.
func (b AABB) Union(c AABB) AABB { return AABB{b.Min.Min(c.Min), b.Max.Max(c.Max)} }

// Overlaps reports whether b and c share a point.
func (b AABB) Overlaps(c AABB) bool {
	return b.Min.X <= c.Max.X && c.Min.X <= b.Max.X &&
		b.Min.Z <= c.Max.Z && c.Min.Z <= b.Max.Z &&
		b.Min.Y <= c.Max.Y && c.Min.Y <= b.Max.Y
}

// Center returns the middle of b.
func (b AABB) Center() vec.Vec3 { return b.Min.Add(b.Max).Scale(0.5) }

// Half returns half the size of b.
func (b AABB) Half() vec.Vec3 { return b.Max.Sub(b.Min).Scale(0.5) }

// LocalBounds returns the bounds of the shape in its own frame.
func (s *Shape) LocalBounds() AABB { return s.bounds }

// Bounds returns a box that holds the shape at a pose.
func (s *Shape) Bounds(pose vec.Pose) AABB {
	if s.kind == Sphere {
		return centeredBox(pose.Position, vec.XYZ(s.radius, s.radius, s.radius))
	}
	m := pose.Rotation.Mat3()
	switch s.kind {
	case Capsule:
		return centeredBox(pose.Position, m.Y.Abs().Scale(s.half.Y)).Grow(s.radius)
	case TaperedCapsule, Cylinder:
		axis, spread := m.Y.Scale(s.half.Y), vec.XYZ(1, 1, 1)
		if s.kind == Cylinder {
			sq := m.X.Mul(m.X).Add(m.Z.Mul(m.Z))
			spread = vec.XYZ(vec.Sqrt(sq.X), vec.Sqrt(sq.Y), vec.Sqrt(sq.Z))
		}
		bottom := centeredBox(pose.Position.Sub(axis), spread.Scale(s.radius))
		return bottom.Union(centeredBox(pose.Position.Add(axis), spread.Scale(s.topRadius)))
	case Plane:
		// A tilted plane's corners are so far off that rounding moves them by centimetres.
		return rotatedBounds(s.bounds, pose.Position, &m).Grow(0.1)
	case Box:
		return centeredBox(pose.Position, rotatedHalf(&m, s.half))
	default:
		return rotatedBounds(s.bounds, pose.Position, &m)
	}
}

// RoundedBox returns a box in the shape's frame whose bounds, grown by radius,
// are those of the shape at any pose. It reports false if there is none.
func (s *Shape) RoundedBox() (center, half vec.Vec3, radius float32, ok bool) {
	switch s.kind {
	case Sphere, Capsule:
		return vec.Vec3{}, s.half, s.radius, true
	case Box:
		return vec.Vec3{}, s.half, 0, true
	case TaperedCapsule, Cylinder, Plane:
		return center, half, 0, false
	default:
		return s.bounds.Center(), s.bounds.Half(), 0, true
	}
}

func rotatedBounds(b AABB, position vec.Vec3, m *vec.Mat3) AABB {
	return centeredBox(position.Add(m.Apply(b.Center())), rotatedHalf(m, b.Half()))
}

// boundsOf returns the bounds of one or more points.
func boundsOf(points []vec.Vec3) AABB {
	b := AABB{points[0], points[0]}
	for _, p := range points {
		b = AABB{b.Min.Min(p), b.Max.Max(p)}
	}
	return b
}

// rotatedHalf returns the half size of the bounds of a box after a rotation.
func rotatedHalf(m *vec.Mat3, half vec.Vec3) vec.Vec3 {
	return m.X.Abs().Scale(half.X).AddScaled(m.Y.Abs(), half.Y).AddScaled(m.Z.Abs(), half.Z)
}
