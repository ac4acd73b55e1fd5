package solver

import (
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// In a body's link, item is its slot and a is the index of its freedom.

// freedom holds ones and zeros that switch parts of a body's motion off.
type freedom struct {
	linear, angular vec.Vec3
	dynamic         float32
	unjoined        float32
}

// The bits of a freedom's index, above those of the locked Axes.
const (
	kinematicBit = 1 << (6 + iota)
	joinedBit
)

var freedoms = func() []freedom {
	table := make([]freedom, 2*joinedBit)
	for i := range table {
		unless := func(bit Axes) float32 { return pick(Axes(i)&bit == 0, 1, 0) }
		table[i] = freedom{
			vec.XYZ(unless(LinearX), unless(LinearY), unless(LinearZ)),
			vec.XYZ(unless(AngularX), unless(AngularY), unless(AngularZ)),
			unless(kinematicBit), unless(joinedBit),
		}
	}
	return table
}()

// mover is the row of a body.
type mover struct {
	linearGain, angularGain vec.Vec3 // velocity that forces add in a substep
	linearKeep, angularKeep float32  // the share that damping leaves

	// The velocity that the body would have now, had no constraint acted in this substep.
	linear, angular vec.Vec3
	// pushed is zero as long as no constraint has acted on the body.
	pushed float32

	// Of a body that tumbles: in its own axes, and up to a common factor.
	inertia, inverseInertia symmetric
}

//kernel:lanes
func prepareBody(s *step, at *link, m *mover) {
	b, free := &s.bodies[at.item], &s.freedoms[at.a]
	axes := b.Rotation.Inverse().Mat3()
	keep := free.angular.Scale(free.dynamic)
	inverse := response{
		free.linear.Scale(float32(b.InverseMass * free.dynamic)),
		localInverseInertia(b).between(axes.X.Scale(keep.X), axes.Y.Scale(keep.Y), axes.Z.Scale(keep.Z)),
	}
	weight := s.gravity.Scale(float32(b.GravityScale * free.dynamic)).Mul(free.linear)
	m.linearGain = bounded(weight.Add(inverse.linear.Mul(b.Force)).Scale(s.h))
	m.angularGain = bounded(inverse.angular.apply(b.Torque).Scale(s.h))
	drag := float32(s.h * free.dynamic)
	m.linearKeep = float32(1 / (1 + float32(drag*b.LinearDamping)))
	m.angularKeep = float32(1 / (1 + float32(drag*b.AngularDamping)))
	m.pushed = 1 - free.unjoined
	s.masses[at.item] = mass{
		inverse: inverse,
		linear:  capped(b.Velocity.Mul(free.linear), limits.MaxSpeed),
		angular: capped(b.AngularVelocity.Mul(free.angular), s.maxSpin),
	}
	s.shifts[at.item] = shift{turn: vec.Identity()}
}

func localInverseInertia(b *Body) symmetric {
	m := &b.InverseInertia
	return symmetric{m.X.X, m.Y.Y, m.Z.Z, m.X.Y, m.X.Z, m.Y.Z}
}

//kernel:lanes
func prepareTumbler(s *step, at *link, m *mover) {
	inverse := localInverseInertia(&s.bodies[at.item])
	m.inverseInertia = inverse.scale(reciprocal(inverse.xx + inverse.yy + inverse.zz))
	m.inertia = m.inverseInertia.inverse(0)
}

// launch begins the first substep. The constraints have added up in the body's
// motion what their cached impulses do to it.
//
//kernel:lanes
func launch(s *step, at *link, m *mover) {
	start, now := &s.masses[at.item], &s.motions[at.item]
	*now = m.restart(start.linear, start.angular, *now)
}

// accelerate begins a later substep. Applying every constraint's impulse again
// would change the body's velocity just as it did in the last substep, so this
// repeats that change, and need not visit the constraints.
//
//kernel:lanes
func accelerate(s *step, at *link, m *mover) {
	now := &s.motions[at.item]
	*now = m.restart(now.linear, now.angular, m.constrained(now))
}

// constrained returns what the constraints have done to the body in this substep.
func (m *mover) constrained(now *motion) motion {
	change := motion{linear: now.linear.Sub(m.linear), angular: now.angular.Sub(m.angular)}
	m.pushed += change.linear.LenSq()
	return change
}

func (m *mover) restart(linear, angular vec.Vec3, warm motion) motion {
	m.linear = linear.Add(m.linearGain).Scale(m.linearKeep)
	m.angular = angular.Add(m.angularGain).Scale(m.angularKeep)
	return motion{linear: m.linear.Add(warm.linear), angular: m.angular.Add(warm.angular)}
}

//kernel:lanes
func advance(s *step, at *link, m *mover) {
	now := &s.motions[at.item]
	linear, angular := capped(now.linear, limits.MaxSpeed), capped(now.angular, s.maxSpin)
	s.shifts[at.item].move(linear.Scale(s.h), angular.Scale(s.h))
	m.replace(now, linear, angular)
}

// tumble is advance for a body that keeps its angular momentum. It follows the
// momentum in the body's own axes by the midpoint rule, which also keeps energy.
// It also turns the body's inertia, for the joints.
//
//kernel:lanes
func tumble(s *step, at *link, m *mover) {
	b, now, moved := &s.bodies[at.item], &s.motions[at.item], &s.shifts[at.item]
	linear := capped(now.linear, limits.MaxSpeed)
	axes := moved.turn.Mul(b.Rotation).Mat3()
	spin := axes.ApplyTransposed(capped(now.angular, s.maxSpin))
	momentum := m.inertia.apply(spin)

	half := float32(s.h * 0.5)
	middle := m.inverseInertia.apply(momentum.AddScaled(momentum.Cross(spin), half))
	angle := middle.Scale(float32(s.h * shrink(middle.LenSq(), s.maxSpin)))
	turned := normalized(turnBy(angle)).Unrotate(momentum)
	after := m.inverseInertia.apply(turned)

	// A needle that spins fast is beyond the rule. It must not gain energy.
	after = after.Scale(shrink(vec.Abs(after.Dot(turned)), vec.Sqrt(vec.Abs(spin.Dot(momentum)))))
	moved.move(linear.Scale(s.h), axes.Apply(angle))
	turnedAxes := moved.turn.Mul(b.Rotation).Inverse().Mat3()
	m.replace(now, linear, turnedAxes.ApplyTransposed(after))
	s.masses[at.item].inverse.angular = localInverseInertia(b).between(turnedAxes.X, turnedAxes.Y, turnedAxes.Z)
}

func (moved *shift) move(travel, angle vec.Vec3) {
	moved.turn = normalized(turnBy(angle).Mul(moved.turn))
	moved.travel = moved.travel.Add(travel)
	moved.angle = moved.angle.Add(angle)
}

// replace sets a body's velocity, without the change counting as the constraints' doing.
func (m *mover) replace(now *motion, linear, angular vec.Vec3) {
	m.linear = linear.Sub(now.linear.Sub(m.linear))
	m.angular = angular.Sub(now.angular.Sub(m.angular))
	now.linear, now.angular = linear, angular
}

//kernel:lanes
func finishBody(s *step, at *link, m *mover) {
	b, now, moved := &s.bodies[at.item], &s.motions[at.item], &s.shifts[at.item]
	m.constrained(now)
	linear := capped(now.linear, limits.MaxSpeed)
	// Each substep moved the body at its final velocity, not its mean one. Taking
	// the excess back makes flight exact; it would make a supported body creep.
	excess := linear.Sub(s.masses[at.item].linear).Scale(pick(m.pushed > 0, 0, float32(s.h*0.5)))
	b.Rotation = normalized(moved.turn.Mul(b.Rotation))
	b.Velocity, b.AngularVelocity = linear, capped(now.angular, s.maxSpin)
	b.Travel = moved.travel.Sub(excess)
}
