package vec

// Pose places a frame in its parent: a rotation, then a translation.
type Pose struct {
	Position Vec3
	Rotation Quat
}

// At returns the unrotated pose at a position.
func At(position Vec3) Pose { return Pose{position, Identity()} }

// Apply takes a point from the frame to its parent.
func (p Pose) Apply(point Vec3) Vec3 { return p.Rotation.Rotate(point).Add(p.Position) }

// Unapply takes a point from the parent to the frame.
func (p Pose) Unapply(point Vec3) Vec3 { return p.Rotation.Unrotate(point.Sub(p.Position)) }

// Mul takes a pose from the frame to its parent.
func (p Pose) Mul(child Pose) Pose {
	return Pose{p.Apply(child.Position), p.Rotation.Mul(child.Rotation)}
}

// Relative takes a pose from the parent to the frame. It stays precise far
// from the origin.
func (p Pose) Relative(other Pose) Pose {
	return Pose{p.Unapply(other.Position), p.Rotation.Inverse().Mul(other.Rotation)}
}

// Inverse returns the parent's pose in the frame.
func (p Pose) Inverse() Pose { return Pose{p.Unapply(Vec3{}), p.Rotation.Inverse()} }

// Lerp returns the pose a share t of the way from p to other.
func (p Pose) Lerp(other Pose, t float32) Pose {
	return Pose{p.Position.Lerp(other.Position, t), p.Rotation.Lerp(other.Rotation, t)}
}

// Finite reports whether no component is NaN or infinite.
func (p Pose) Finite() bool { return p.Position.Finite() && p.Rotation.Finite() }
