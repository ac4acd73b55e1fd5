package solver

import "github.com/entrain/entrain/vec"

// frames is where a joint's two frames are now.
type frames struct {
	armA, armB, gap vec.Vec3
	axes            vec.Mat3 // of A's frame
	relative        vec.Quat // B's frame in A's, the short way round
}

func (j *Joint) placement() jointPlacement {
	return jointPlacement{j.AnchorA, j.AnchorB, j.Gap, j.FrameA, j.FrameB}
}

func (p jointPlacement) frames(deltaA, deltaB *deltaPose) frames {
	f := frames{armA: deltaA.rotation.Rotate(p.anchorA), armB: deltaB.rotation.Rotate(p.anchorB)}
	f.gap = p.gap.Add(deltaB.translation.Sub(deltaA.translation)).Add(f.armB.Sub(p.anchorB).Sub(f.armA.Sub(p.anchorA)))
	a := deltaA.rotation.Mul(p.frameA)
	f.axes = a.Mat3()
	f.relative = relativeRotation(a, deltaB.rotation.Mul(p.frameB))
	return f
}

func relativeRotation(a, b vec.Quat) vec.Quat {
	q := a.Inverse().Mul(b)
	sign := pick(q.W < 0, -1, 1)
	return vec.Quat{X: float32(q.X * sign), Y: float32(q.Y * sign), Z: float32(q.Z * sign), W: float32(q.W * sign)}
}

// Measure returns what a rule on some axes would act on. It needs only Gap and the frames.
func (j *Joint) Measure(axes Axes) float32 {
	f := frames{gap: j.Gap, axes: j.FrameA.Mat3(), relative: relativeRotation(j.FrameA, j.FrameB)}
	value, _ := f.measure(axes)
	if axes.count() > 1 {
		return vec.Max(value, 0) // a distance too small to have a direction can come out negative
	}
	return value
}

// jacobian maps the velocities of two bodies to the rate of change of a measure.
type jacobian struct{ linear, leverA, leverB vec.Vec3 }

func (j *jacobian) rate(a, b *velocity) float32 {
	return b.linear.Sub(a.linear).Dot(j.linear) + (b.angular.Dot(j.leverB) - a.angular.Dot(j.leverA))
}

func (j *jacobian) addScaled(k *jacobian, s float32) {
	j.linear = j.linear.AddScaled(k.linear, s)
	j.leverA = j.leverA.AddScaled(k.leverA, s)
	j.leverB = j.leverB.AddScaled(k.leverB, s)
}

// along is the jacobian of the gap along a direction that turns with A.
func (f *frames) along(direction vec.Vec3) jacobian {
	return jacobian{direction, f.armA.Add(f.gap).Cross(direction), f.armB.Cross(direction)}
}

// about is the jacobian of turning about a world axis.
func about(axis vec.Vec3) jacobian { return jacobian{leverA: axis, leverB: axis} }

var unitAxes = [3]vec.Vec3{{X: 1}, {Y: 1}, {Z: 1}}

// measure returns the value that a rule on some axes acts on, and its jacobian.
func (f *frames) measure(axes Axes) (float32, jacobian) {
	var value float32
	var axis vec.Vec3
	isLinear := axes&linearAxes != 0
	switch count := axes.count(); {
	case isLinear && count == 1:
		value, axis = f.offset(axes.first())
	case isLinear:
		value, axis = f.distance(axes.mask(), axes.first())
	case count == 1:
		value, axis = f.twist(axes.first())
	case count == 2:
		value, axis = f.swing(axes.mask(), axes.first())
	default:
		value, axis = f.angle(axes.first())
	}
	if isLinear {
		return value, f.along(axis)
	}
	return value, about(axis)
}

// Each measure takes a rule's axes in A's frame. It returns its value, and the world axis of the motion that raises that.

func (f *frames) offset(unit vec.Vec3) (float32, vec.Vec3) {
	axis := f.axes.Apply(unit)
	return f.gap.Dot(axis), axis
}

func (f *frames) distance(mask, first vec.Vec3) (float32, vec.Vec3) {
	offset := f.axes.ApplyTransposed(f.gap)
	direction := unitOr(offset.Mul(mask), first)
	return offset.Dot(direction), f.axes.Apply(direction)
}

func (f *frames) twist(unit vec.Vec3) (float32, vec.Vec3) {
	v, w := f.halfAngle(), f.relative.W
	sin := v.Dot(unit)
	// Twist is undefined when the axis is reversed; the lower bound keeps the jacobian finite there.
	scale := float32(1 / vec.Max(float32(w*w)+float32(sin*sin), 0.05))
	axis := v.Cross(unit).AddScaled(unit, w).Scale(w).AddScaled(v, sin).Scale(scale)
	return float32(2 * atan2(sin, w)), f.axes.Apply(axis)
}

func (f *frames) swing(mask, first vec.Vec3) (float32, vec.Vec3) {
	centre := vec.XYZ(1, 1, 1).Sub(mask)
	turned := f.relative.Rotate(centre)
	axis := centre.Cross(turned)
	return atan2(axis.Len(), centre.Dot(turned)), f.axes.Apply(unitOr(axis, first))
}

func (f *frames) angle(first vec.Vec3) (float32, vec.Vec3) {
	v := f.halfAngle()
	return float32(2 * atan2(v.Len(), f.relative.W)), f.axes.Apply(unitOr(v, first))
}

// nearestTwist returns, of the angles that a twist could stand for, the nearest to a range.
func nearestTwist(twist, lowest, highest float32) float32 {
	turns := nearestInteger(float32((twist - float32((lowest+highest)*0.5)) * (0.5 / pi)))
	return twist - float32(turns*(2*pi))
}

// halfAngle returns the vector part of the relative quaternion.
func (f *frames) halfAngle() vec.Vec3 { return vec.XYZ(f.relative.X, f.relative.Y, f.relative.Z) }

// lockAxes returns the axes, in A's frame, of the rotations that change each component of halfAngle. Holding
// one of those at zero locks its axis, however far the other axes turn.
func (f *frames) lockAxes() [3]vec.Vec3 {
	q := &f.relative
	return [3]vec.Vec3{vec.XYZ(q.W, q.Z, -q.Y), vec.XYZ(-q.Z, q.W, q.X), vec.XYZ(q.Y, -q.X, q.W)}
}
