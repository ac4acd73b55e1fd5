package solver

import (
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// In a body's kernelItem, index is its slot and a is the index of its motionMask.

// motionMask holds ones and zeros that switch parts of a body's motion off.
type motionMask struct {
	linear, angular vec.Vec3
	dynamic         float32
	jointless       float32
}

// The bits of a motionMask's index, above those of the locked Axes.
const (
	kinematicBit = 1 << (6 + iota)
	jointedBit
)

var motionMasks = func() []motionMask {
	table := make([]motionMask, 2*jointedBit)
	for i := range table {
		unless := func(bit Axes) float32 { return pick(Axes(i)&bit == 0, 1, 0) }
		table[i] = motionMask{
			vec.XYZ(unless(LinearX), unless(LinearY), unless(LinearZ)),
			vec.XYZ(unless(AngularX), unless(AngularY), unless(AngularZ)),
			unless(kinematicBit), unless(jointedBit),
		}
	}
	return table
}()

// bodyRow is a body's working data in a step.
type bodyRow struct {
	linearDelta, angularDelta     vec.Vec3 // velocity that forces add in a substep
	linearDamping, angularDamping float32  // the factor by which damping scales velocity in a substep

	// The velocity that the body would have now, had no constraint acted in this substep.
	linear, angular vec.Vec3
	// disturbance sums the squares of what constraints did to its velocity. It starts at 1 with a joint.
	disturbance float32

	gyroscopic
}

// gyroscopic is the rest of the row of a body that keeps its angular momentum. Vectors are in its own axes.
type gyroscopic struct {
	startRotation  vec.Quat
	axes           vec.Mat3 // now
	inverseInertia symmetric
	// These are that and its inverse, up to a common factor.
	scaledInverse, scaledInertia symmetric

	// These last for one substep.
	momentum vec.Vec3
	energy   float32  // twice the kinetic energy, up to the same factor
	middle   vec.Vec3 // the angular velocity half way through
	angle    vec.Vec3 // by which it turns
	after    vec.Vec3 // the angular velocity at the end
	clamped  vec.Vec3 // the linear velocity within its limit, in world axes
}

//kernel:lanes
func prepareBody(s *step, item *kernelItem, m *bodyRow) {
	b, mask := &s.bodies[item.index], &s.masks[item.a]
	axes := b.Rotation.Inverse().Mat3()
	keep := mask.angular.Scale(mask.dynamic)
	inverse := inverseMass{
		mask.linear.Scale(float32(b.InverseMass * mask.dynamic)),
		localInverseInertia(b).inBasis(axes.X.Scale(keep.X), axes.Y.Scale(keep.Y), axes.Z.Scale(keep.Z)),
	}
	weight := s.gravity.Scale(float32(b.GravityScale * mask.dynamic)).Mul(mask.linear)
	m.linearDelta = clampFinite(weight.Add(inverse.linear.Mul(b.Force)).Scale(s.h))
	m.angularDelta = clampFinite(inverse.angular.apply(b.Torque).Scale(s.h))
	drag := float32(s.h * mask.dynamic)
	m.linearDamping = float32(1 / (1 + float32(drag*b.LinearDamping)))
	m.angularDamping = float32(1 / (1 + float32(drag*b.AngularDamping)))
	m.disturbance = 1 - mask.jointless
	s.starts[item.index] = bodyStart{
		inverse: inverse,
		scale:   pick(mask.dynamic > 0, vec.Clamp(float32(b.InnerRadius*(1/smallRadius)), minToleranceScale, 1), 1),
		linear:  clampLen(b.Velocity.Mul(mask.linear), limits.MaxSpeed),
		angular: clampLen(b.AngularVelocity.Mul(mask.angular), s.maxAngularSpeed),
	}
	s.deltas[item.index] = deltaPose{rotation: vec.Identity()}
}

func localInverseInertia(b *Body) symmetric {
	m := &b.InverseInertia
	return symmetric{m.X.X, m.Y.Y, m.Z.Z, m.X.Y, m.X.Z, m.Y.Z}
}

//kernel:lanes
func prepareGyroscopic(s *step, item *kernelItem, m *bodyRow) {
	b := &s.bodies[item.index]
	m.startRotation = b.Rotation
	m.axes = b.Rotation.Mat3()
	m.inverseInertia = localInverseInertia(b)
	m.scaledInverse = m.inverseInertia.scale(reciprocal(m.inverseInertia.trace()))
	m.scaledInertia = m.scaledInverse.inverse(0)
}

// beginFirstSubstep integrates velocity and warm starts. On entry the body's velocity slot holds the
// effect of the cached impulses, which the constraints summed as they were prepared.
//
//kernel:lanes
func beginFirstSubstep(s *step, item *kernelItem, m *bodyRow) {
	start, now := &s.starts[item.index], &s.velocities[item.index]
	*now = m.integrate(start.linear, start.angular, *now)
}

// beginSubstep integrates velocity and warm starts a later substep. Applying every constraint's
// impulse again would change the body's velocity just as it did in the last substep, so this repeats
// that change, and need not visit the constraints.
//
//kernel:lanes
func beginSubstep(s *step, item *kernelItem, m *bodyRow) {
	now := &s.velocities[item.index]
	*now = m.integrate(now.linear, now.angular, m.constraintDelta(now))
}

// constraintDelta returns what the constraints have done to the body in this substep.
func (m *bodyRow) constraintDelta(now *velocity) velocity {
	change := velocity{linear: now.linear.Sub(m.linear), angular: now.angular.Sub(m.angular)}
	m.disturbance += change.linear.LenSq()
	return change
}

func (m *bodyRow) integrate(linear, angular vec.Vec3, warm velocity) velocity {
	m.linear = linear.Add(m.linearDelta).Scale(m.linearDamping)
	m.angular = angular.Add(m.angularDelta).Scale(m.angularDamping)
	return velocity{linear: m.linear.Add(warm.linear), angular: m.angular.Add(warm.angular)}
}

//kernel:lanes
func integratePosition(s *step, item *kernelItem, m *bodyRow) {
	now := &s.velocities[item.index]
	linear := clampLen(now.linear, limits.MaxSpeed)
	angular := clampLen(now.angular, s.maxAngularSpeed)
	s.deltas[item.index].integrate(linear.Scale(s.h), angular.Scale(s.h))
	m.setVelocity(now, linear, angular)
}

// A gyroscopic body integrates its momentum in its own axes by the midpoint rule, which also conserves energy.
// The next three kernels run in turn.

//kernel:lanes
func findMomentum(s *step, item *kernelItem, m *bodyRow) {
	angular := clampFinite(s.velocities[item.index].angular)
	omega := m.axes.ApplyTransposed(angular).Scale(clampFactor(angular.LenSq(), s.maxAngularSpeed))
	m.momentum = m.scaledInertia.apply(omega)
	m.energy = vec.Abs(omega.Dot(m.momentum))
	m.middle = m.scaledInverse.apply(m.momentum.AddScaled(m.momentum.Cross(omega), float32(s.h*0.5)))
}

//kernel:lanes
func turnMomentum(s *step, item *kernelItem, m *bodyRow) {
	m.clamped = clampLen(s.velocities[item.index].linear, limits.MaxSpeed)
	m.angle = m.middle.Scale(float32(s.h * clampFactor(m.middle.LenSq(), s.maxAngularSpeed)))
	// This undoes a rotation whose quaternion has W = 1, and needs no square root.
	q := smallRotation(m.angle)
	v := vec.XYZ(q.X, q.Y, q.Z)
	across := m.momentum.Cross(v)
	m.momentum = m.momentum.AddScaled(across.Add(across.Cross(v)), float32(2/(1+v.LenSq())))
	m.after = m.scaledInverse.apply(m.momentum)
}

// integrateGyroscopic is integratePosition for a gyroscopic body. It also rotates the body's inertia, for the joints.
//
//kernel:lanes
func integrateGyroscopic(s *step, item *kernelItem, m *bodyRow) {
	now, delta := &s.velocities[item.index], &s.deltas[item.index]
	// The midpoint rule is inaccurate for a thin body that spins fast, so clamp its energy.
	kept := vec.Sqrt(vec.Min(float32(m.energy/(vec.Abs(m.after.Dot(m.momentum))+tiny)), 1))
	delta.integrate(m.clamped.Scale(s.h), m.axes.Apply(m.angle))
	m.axes = delta.rotation.Mul(m.startRotation).Mat3()
	m.setVelocity(now, m.clamped, m.axes.Apply(m.after.Scale(kept)))
	rows := m.axes.Transpose()
	s.starts[item.index].inverse.angular = m.inverseInertia.inBasis(rows.X, rows.Y, rows.Z)
}

func (delta *deltaPose) integrate(travel, angle vec.Vec3) {
	delta.rotation = normalized(smallRotation(angle).Mul(delta.rotation))
	delta.translation = delta.translation.Add(travel)
	delta.angle = delta.angle.Add(angle)
}

// setVelocity sets a body's velocity, without counting the change in the next warm start.
func (m *bodyRow) setVelocity(now *velocity, linear, angular vec.Vec3) {
	m.linear = linear.Sub(now.linear.Sub(m.linear))
	m.angular = angular.Sub(now.angular.Sub(m.angular))
	now.linear, now.angular = linear, angular
}

//kernel:lanes
func finishBody(s *step, item *kernelItem, m *bodyRow) {
	b, now, delta := &s.bodies[item.index], &s.velocities[item.index], &s.deltas[item.index]
	m.constraintDelta(now)
	linear := clampLen(now.linear, limits.MaxSpeed)
	// Each substep moved the body at its final velocity, not its mean one. Subtracting the excess makes
	// free flight exact; it would make a supported body creep.
	// A warm start that the solve took back leaves a rounding error, which is no support.
	isSupported := m.disturbance > float32(1e-6*m.linearDelta.LenSq())
	excess := linear.Sub(s.starts[item.index].linear).Scale(pick(isSupported, 0, float32(s.h*0.5)))
	b.Rotation = normalized(delta.rotation.Mul(b.Rotation))
	b.Velocity = linear
	b.AngularVelocity = clampLen(now.angular, s.maxAngularSpeed)
	b.Travel = delta.translation.Sub(excess)
}
