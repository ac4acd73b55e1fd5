package physics

import (
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// The solver applies restitution at the end of a step, to two free bodies. By then a bat has turned on.
// So after the solve, the rebound of a swing is moved back to the time of the impact.

// rebound is a contact of a swing, as the solver left it.
type rebound struct {
	bat, ball             *slot
	batBody, ballBody     *solver.Body
	batAnchor, ballAnchor vec.Vec3
	normal                vec.Vec3 // toward the ball
	time                  float32
}

// finishSwings corrects the rebounds from bats.
func (w *World) finishSwings() {
	for _, run := range w.runs {
		for _, s := range run.swingContacts {
			c, active := &w.problem.Contacts[run.firstManifold+int(s.contact)], run.active[s.pair]
			if c.Impulse == 0 || c.A == solver.Static || c.B == solver.Static {
				continue
			}
			p := &c.Points[0]
			r := rebound{&w.slots[active.first], &w.slots[active.second], &w.problem.Bodies[c.A], &w.problem.Bodies[c.B], p.AnchorA, p.AnchorB, c.Normal, s.time}
			if !w.isBatFor(r.bat, r.ball) {
				r = rebound{r.ball, r.bat, r.ballBody, r.batBody, r.ballAnchor, r.batAnchor, r.normal.Neg(), r.time}
			}
			speed := pointVelocity(r.ballBody, r.ballAnchor).Sub(pointVelocity(r.batBody, r.batAnchor)).Dot(r.normal)
			if c.Count == 1 && w.isPivoted(r.bat) {
				speed = r.bounceOnPivot(speed, c.Restitution, w.settings.timeStep)
			}
			if speed >= minReboundSpeed {
				r.fly(speed, p.Separation, w.settings.timeStep)
			}
		}
	}
}

// minReboundSpeed, in m/s, tells a bounce from a contact that is only kept closed.
const minReboundSpeed = 0.05

// minBounceSpeed is that of the slowest impact at which a pivoted bat makes a ball bounce, in m/s.
const minBounceSpeed = 1

func pointVelocity(b *solver.Body, arm vec.Vec3) vec.Vec3 {
	return b.Velocity.Add(b.AngularVelocity.Cross(arm))
}

// fly moves the ball as far as its rebound takes it in the rest of the step. Otherwise the bat could catch up and hit it again.
func (r *rebound) fly(speed, separation, dt float32) {
	ballTravel := r.ballBody.Travel.Add(r.ball.turn.Cross(r.ballAnchor))
	batTravel := r.batBody.Travel.Add(r.bat.turn.Cross(r.batAnchor))
	gap := separation + ballTravel.Sub(batTravel).Dot(r.normal)
	shift := float32(speed*(1-r.time)*dt) - vec.Max(gap, 0)
	if shift > 0 && vec.Finite(shift) {
		r.ballBody.Travel = r.ballBody.Travel.Add(r.ball.def.applyLocks(r.normal.Scale(shift), LinearX))
	}
}

// bounceOnPivot applies restitution again, with the bat free only to turn about its axis at the start
// of the step. It takes and returns the separating speed.
func (r *rebound) bounceOnPivot(solvedSpeed, restitution, dt float32) float32 {
	bat, ball := r.batBody, r.ballBody
	rate, axis := r.bat.turn.Len(), r.bat.turn.Unit()
	arm := r.bat.travel.Cross(axis).Scale(float32(1 / rate)) // from the pivot to the centre of mass
	armAtImpact := vec.AxisAngle(axis, float32(rate*r.time)).Rotate(arm)
	lever := armAtImpact.Add(r.batAnchor).Cross(r.normal).Dot(axis)
	endArm := arm.Add(bat.Travel)

	localAxis := bat.Rotation.Unrotate(axis)
	inverseInertia := bat.InverseInertia.Apply(localAxis).Dot(localAxis)
	if inverseInertia <= 0 || bat.InverseMass <= 0 || bat.Locked != 0 || ball.Locked != 0 {
		return 0
	}
	mass, ownInertia := float32(1/bat.InverseMass), float32(1/inverseInertia)
	inertia := ownInertia + float32(mass*arm.LenSq())
	momentum := float32(ownInertia*bat.AngularVelocity.Dot(axis)) + float32(mass*endArm.Cross(bat.Velocity).Dot(axis))
	spin := float32(momentum / inertia)

	closing := float32((float32(rate*lever) - r.ball.travel.Add(r.ball.turn.Cross(r.ballAnchor)).Dot(r.normal)) / dt)
	if closing < minBounceSpeed {
		return solvedSpeed
	}
	target := float32(restitution * closing)
	speed := pointVelocity(ball, r.ballAnchor).Dot(r.normal) - float32(spin*lever)
	ballLever := r.ballAnchor.Cross(r.normal)
	ballTurn := ball.Rotation.Rotate(ball.InverseInertia.Apply(ball.Rotation.Unrotate(ballLever)))
	ballInverseMass := ball.InverseMass + ballTurn.Dot(ballLever)
	inverseMass := ballInverseMass + float32(float32(lever*lever)/inertia)
	impulse := float32((target - speed) / inverseMass)

	// A joint slows a fast bat throughout the step, which the ball must not feel. A motor may have sped it up.
	unstruck := r.ball.travel.Add(r.ball.forceTravel).Add(r.ball.turn.Cross(r.ballAnchor)).Dot(r.normal)
	given := float32((pointVelocity(ball, r.ballAnchor).Dot(r.normal) - float32(unstruck/dt)) / ballInverseMass)
	impulse = vec.Max(impulse, float32((closing+target)/inverseMass)-given)
	if impulse <= 0 || !vec.Finite(impulse) {
		return speed
	}
	ball.Velocity = ball.Velocity.AddScaled(r.normal, float32(impulse*ball.InverseMass))
	ball.AngularVelocity = ball.AngularVelocity.AddScaled(ballTurn, impulse)
	slowing := axis.Scale(float32(float32(-impulse*lever) / inertia))
	bat.AngularVelocity = bat.AngularVelocity.Add(slowing)
	bat.Velocity = bat.Velocity.Add(slowing.Cross(endArm))
	return target
}
