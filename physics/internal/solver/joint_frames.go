package solver

import (
	"math/bits"

	"github.com/entrain/entrain/vec"
)

// frames is where a joint's two frames are now.
type frames struct {
	armA, armB, gap vec.Vec3
	axes            vec.Mat3 // of A's frame
	relative        vec.Quat // B's frame in A's, the short way round
}

func (j *Joint) frames(deltaA, deltaB *deltaPose) frames {
	f := frames{armA: deltaA.rotation.Rotate(j.AnchorA), armB: deltaB.rotation.Rotate(j.AnchorB)}
	f.gap = j.Gap.Add(deltaB.translation.Sub(deltaA.translation)).Add(f.armB.Sub(j.AnchorB).Sub(f.armA.Sub(j.AnchorA)))
	a := deltaA.rotation.Mul(j.FrameA)
	f.axes = a.Mat3()
	f.relative = relativeRotation(a, deltaB.rotation.Mul(j.FrameB))
	return f
}

func relativeRotation(a, b vec.Quat) vec.Quat {
	q := a.Inverse().Mul(b)
	if q.W < 0 {
		return vec.Quat{X: -q.X, Y: -q.Y, Z: -q.Z, W: -q.W}
	}
	return q
}

// Measure returns what a rule on some axes would act on. It needs only Gap and the frames.
func (j *Joint) Measure(axes Axes) float32 {
	f := frames{gap: j.Gap, axes: j.FrameA.Mat3(), relative: relativeRotation(j.FrameA, j.FrameB)}
	value, _ := f.measure(axes)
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

// about is the jacobian of turning about an axis that is given in A's frame.
func (f *frames) about(axis vec.Vec3) jacobian {
	axis = f.axes.Apply(axis)
	return jacobian{leverA: axis, leverB: axis}
}

var unitAxes = [3]vec.Vec3{{X: 1}, {Y: 1}, {Z: 1}}

// measure returns the value that a rule on some axes acts on, and its jacobian.
func (f *frames) measure(axes Axes) (float32, jacobian) {
	set := uint8(axes|axes>>3) & 7
	mask := vec.XYZ(float32(set&1), float32(set>>1&1), float32(set>>2))
	first := unitAxes[bits.TrailingZeros8(set)]
	count := bits.OnesCount8(set)
	if axes&linearAxes != 0 {
		offset, direction := f.axes.ApplyTransposed(f.gap), first
		if count > 1 {
			direction = unitOr(offset.Mul(mask), first)
		}
		return offset.Dot(direction), f.along(f.axes.Apply(direction))
	}
	v := vec.XYZ(f.relative.X, f.relative.Y, f.relative.Z)
	w := f.relative.W
	switch count {
	case 1:
		// Twist is undefined when the axis is reversed; the lower bound keeps the jacobian finite there.
		sin := v.Dot(first)
		scale := float32(1 / vec.Max(float32(w*w)+float32(sin*sin), 0.05))
		return float32(2 * vec.Atan2(sin, w)), f.about(f.lockAxis(first).Scale(w).AddScaled(v, sin).Scale(scale))
	case 2:
		centre := vec.XYZ(1, 1, 1).Sub(mask)
		turned := f.relative.Rotate(centre)
		axis := centre.Cross(turned)
		return vec.Atan2(axis.Len(), centre.Dot(turned)), f.about(unitOr(axis, first))
	default:
		return float32(2 * vec.Atan2(v.Len(), w)), f.about(unitOr(v, first))
	}
}

// lockAxis returns the axis, in A's frame, of the rotation that changes one component of the relative
// quaternion. Holding that component at zero locks the axis, however far the other axes turn.
func (f *frames) lockAxis(unit vec.Vec3) vec.Vec3 {
	return vec.XYZ(f.relative.X, f.relative.Y, f.relative.Z).Cross(unit).AddScaled(unit, f.relative.W)
}

func unitOr(v, fallback vec.Vec3) vec.Vec3 {
	if v.LenSq() < 1e-18 {
		return fallback
	}
	return v.Unit()
}
