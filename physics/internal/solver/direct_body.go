package solver

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// Geometric stiffness: tension turns a link toward the line of the pull, like a spring. In a light link
// under a heavy load that spring is too fast for a substep, and the chain would shake itself apart. So a link
// gets enough added inertia to slow the spring. That resists only changes of angular velocity, so a
// swing keeps its energy, and it is tiny beside the inertia of the load.

// directBody is a body in a directSolver.
type directBody struct {
	slot    int32
	unknown int32    // the first of its six
	before  velocity // as the substep began
	next    velocity // by the latest solution

	// Square roots of the inverse mass and inertia. The second is lower triangular.
	linearScale  [3]float64
	angularScale struct{ xx, yx, yy, zx, zy, zz float64 }

	leverage     float32  // the sum of its joints' impulses times their arms
	addedInertia float32  // kg·m², about every axis
	target       vec.Vec3 // the angular velocity that the added inertia keeps
	// What geometric stiffness has done in this substep.
	stiffnessImpulse vec.Vec3
	stiffnessDelta   velocity
}

func (b *directBody) beginSubstep() {
	b.addedInertia = 0
	b.stiffnessImpulse = vec.Vec3{}
	b.stiffnessDelta = velocity{}
}

// stiffnessError returns the angular impulse that the added inertia has yet to give.
func (b *directBody) stiffnessError(now *velocity) vec.Vec3 {
	return b.target.Sub(now.angular).Scale(b.addedInertia).Sub(b.stiffnessImpulse)
}

// raiseStiffness fits the geometric stiffness to the next impulses, if any is short by more than the factor
// margin, and reports whether it was.
func (d *directSolver) raiseStiffness(s *step, margin float32) bool {
	for i := range d.bodies {
		d.bodies[i].leverage = 0
	}
	short := false
	for i := range d.joints {
		j := &d.joints[i]
		var impulse vec.Vec3
		for _, r := range d.rowsOf(j)[:j.locks.count+len(j.rules)] {
			impulse = impulse.AddScaled(r.linear, r.next)
		}
		tension := float32(clampFinite(impulse).Len() * s.h)
		for side, b := range j.bodies {
			if b != none {
				d.bodies[b].leverage += float32(tension * j.arms[side])
			}
		}
		if j.isTether {
			short = d.raiseTetherStiffness(s, j, tension, margin) || short
		}
	}
	for i := range d.bodies {
		b := &d.bodies[i]
		own := s.starts[b.slot].inverse.angular.leastInverse()
		if b.leverage > margin*(own+b.addedInertia) {
			b.addedInertia = vec.Min(b.leverage-own, maxImpulse)
			short = true
		}
	}
	d.setTargets()
	return short
}

// setTargets draws each link's angular velocity a little toward those of its neighbours. That damps
// a chain's ringing, and leaves alone the turning of the whole.
func (d *directSolver) setTargets() {
	for i := range d.bodies {
		d.bodies[i].target = d.bodies[i].before.angular
	}
	for i := range d.joints {
		j := &d.joints[i]
		if min(j.bodies[0], j.bodies[1]) == none {
			continue
		}
		a, b := &d.bodies[j.bodies[0]], &d.bodies[j.bodies[1]]
		impulse := b.before.angular.Sub(a.before.angular).Scale(float32(ringingDamping * vec.Min(a.addedInertia, b.addedInertia)))
		a.target = a.target.AddScaled(impulse, reciprocal(a.addedInertia))
		b.target = b.target.AddScaled(impulse, -reciprocal(b.addedInertia))
	}
}

// raiseTetherStiffness does the same for a tether, whose tension resists the sideways motion of its ends.
// Its added mass acts on their relative velocity.
func (d *directSolver) raiseTetherStiffness(s *step, j *directJoint, tension, margin float32) bool {
	own := reciprocal(j.a.linear.Max(j.b.linear).Len())
	mass := float32(tension * reciprocal(j.joint.Gap.Len()))
	if !(mass > margin*(float32(own*0.25)+j.tetherMass)) {
		return false
	}
	j.tetherMass = vec.Min(mass, maxImpulse)
	d.setTetherRows(s, j)
	return true
}

func (d *directSolver) setTetherRows(s *step, j *directJoint) {
	f := j.joint.placement().frames(&s.deltas[j.item.a], &s.deltas[j.item.b])
	before := [2]*velocity{&s.velocities[j.item.a], &s.velocities[j.item.b]}
	for side, b := range j.bodies {
		if b != none {
			before[side] = &d.bodies[b].before
		}
	}
	rows := d.rowsOf(j)[j.locks.count+len(j.rules):]
	for i, unit := range unitAxes {
		r := &rows[i]
		r.jacobian = jacobian{unit, f.armA.Cross(unit), f.armB.Cross(unit)}
		r.bias = -r.rate(before[0], before[1])
		r.compliance = reciprocal(j.tetherMass)
		r.active = j.tetherMass > 0
		r.next = r.impulse
	}
}

// leastInverse returns a lower bound on the eigenvalues of the inverse, within a factor of three.
func (m symmetric) leastInverse() float32 { return reciprocal(m.xx + m.yy + m.zz) }

// setScale factors the inverse mass, with the added inertia.
func (b *directBody) setScale(inverse *inverseMass) {
	b.linearScale = [3]float64{math.Sqrt(float64(inverse.linear.X)), math.Sqrt(float64(inverse.linear.Y)), math.Sqrt(float64(inverse.linear.Z))}
	m := &inverse.angular
	w := [3][3]float64{
		{float64(m.xx), float64(m.xy), float64(m.xz)},
		{float64(m.xy), float64(m.yy), float64(m.yz)},
		{float64(m.xz), float64(m.yz), float64(m.zz)},
	}
	// The Sherman-Morrison formula adds inertia about one axis at a time, and allows a singular inverse.
	for axis := 0; b.addedInertia > 0 && axis < 3; axis++ {
		column, added := w[axis], float64(b.addedInertia)
		gain := float64(added / (1 + float64(added*max(column[axis], 0))))
		for i := range 3 {
			for k := range 3 {
				w[i][k] -= float64(gain * column[i] * column[k])
			}
		}
	}
	// A pivot this small is rounding in a singular matrix.
	least := float64(1e-7 * (w[0][0] + w[1][1] + w[2][2]))
	root := func(pivot float64) (root, inverse float64) {
		if !(pivot > least && pivot > 0) {
			return 0, 0
		}
		return math.Sqrt(pivot), float64(1 / math.Sqrt(pivot))
	}
	l := &b.angularScale
	var invX, invY float64
	l.xx, invX = root(w[0][0])
	l.yx = float64(w[1][0] * invX)
	l.zx = float64(w[2][0] * invX)
	l.yy, invY = root(w[1][1] - float64(l.yx*l.yx))
	l.zy = float64((w[2][1] - float64(l.zx*l.yx)) * invY)
	l.zz, _ = root(w[2][2] - float64(l.zx*l.zx) - float64(l.zy*l.zy))
}

// scaled returns an impulse in the units of the body's unknowns.
func (b *directBody) scaled(linear, angular vec.Vec3) [6]float64 {
	l := &b.angularScale
	x, y, z := float64(angular.X), float64(angular.Y), float64(angular.Z)
	return [6]float64{
		float64(b.linearScale[0] * float64(linear.X)),
		float64(b.linearScale[1] * float64(linear.Y)),
		float64(b.linearScale[2] * float64(linear.Z)),
		float64(l.xx*x) + float64(l.yx*y) + float64(l.zx*z),
		float64(l.yy*y) + float64(l.zy*z),
		float64(l.zz * z),
	}
}

// unscaled returns the velocity that the body's unknowns stand for.
func (b *directBody) unscaled(u []float64) velocity {
	l := &b.angularScale
	return velocity{
		linear: vec.XYZ(float32(b.linearScale[0]*u[0]), float32(b.linearScale[1]*u[1]), float32(b.linearScale[2]*u[2])),
		angular: vec.XYZ(
			float32(l.xx*u[3]),
			float32(float64(l.yx*u[3])+float64(l.yy*u[4])),
			float32(float64(l.zx*u[3])+float64(l.zy*u[4])+float64(l.zz*u[5])),
		),
	}
}

func (m *velocity) sub(change *velocity) {
	m.linear = m.linear.Sub(change.linear)
	m.angular = m.angular.Sub(change.angular)
}
