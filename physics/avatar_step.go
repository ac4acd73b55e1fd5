package physics

import (
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

const (
	snapSpeed      = 0.005 // m/s; a smaller gap is closed at once, so that a stop is complete
	ladderPullRate = 10    // 1/s; how fast a climber closes in on the ladder
)

// stepUpAndJump finds an awake avatar's stance, and makes the changes that are too
// sudden for a force: it follows stairs and crests, and jumps.
func (w *World) stepUpAndJump(b *body, k *avatarState) avatarSupport {
	g, s := b.def.avatar, w.findSupport(b, k)
	position, velocity := b.pose.Position, b.velocity
	if s.mode == standing {
		if vec.Abs(s.lift) > 1e-3 {
			position = clampComponents(position.Add(b.def.applyLocks(vec.Vec3{Y: s.lift}, LinearX)), limits.MaxCoordinate)
		}
		if parting := velocity.Sub(s.velocity).Dot(s.surfaceNormal); s.isStair || parting > snapSpeed && k.mode == standing {
			velocity = velocity.AddScaled(s.surfaceNormal, -parting)
		}
	}
	if s.mode != airborne {
		k.groundVelocity = horizontal(s.velocity)
	}
	k.jumped = k.jumped && k.jump
	if k.jump && !k.jumped && s.mode != airborne && !s.submerged {
		s.jumpVelocity = g.jumpVelocity(&s, velocity.Sub(s.velocity).Y, w.settings.gravity.Len())
		velocity, s.mode, k.jumped = velocity.Add(s.jumpVelocity), airborne, true
	}
	k.mode = s.mode
	if position != b.pose.Position || velocity != b.velocity {
		b.pose.Position, b.velocity = position, limitVector(b.def.applyLocks(velocity, LinearX), limits.MaxSpeed)
		w.markDirty(b.id)
	}
	return s
}

// jumpVelocity returns the velocity that a jump adds, given how fast the avatar is rising.
func (g *avatarParams) jumpVelocity(s *avatarSupport, rising, gravity float32) vec.Vec3 {
	switch s.mode {
	case climbing:
		return horizontal(s.normal).Add(up).Scale(float32(0.7*g.JumpSpeed)).AddScaled(up, -rising)
	case swimming: // it has most of its height to clear first
		speed := vec.Sqrt(float32(g.JumpSpeed*g.JumpSpeed) + float32(float32(3*gravity)*(g.halfSegment+g.radius)))
		return vec.Vec3{Y: vec.Max(speed-rising, 0)}
	default:
		return vec.Vec3{Y: g.JumpSpeed - vec.Min(rising, 0)}
	}
}

// applyAvatarForce gives the solver the force with which an awake avatar steers, and its reaction.
func (w *World) applyAvatarForce(index int, k *avatarState, s *avatarSupport) {
	b, dt := &w.awake[index], w.settings.timeStep
	g, fall := b.def.avatar, w.settings.gravity.Scale(float32(b.def.gravityScale*dt))
	wish := horizontal(k.targetVelocity).ClampLen(g.MaxSpeed)
	if s.mode != climbing {
		wish = wish.AddScaled(s.steepNormal, -vec.Min(wish.Dot(s.steepNormal), 0))
	}
	var steer, support vec.Vec3 // changes of velocity over the step
	switch s.mode {
	case standing:
		carry, turn := w.platformVelocity(s, b)
		along := wish.AddScaled(up, float32(-wish.Dot(s.surfaceNormal)/s.surfaceNormal.Y)).Unit().Scale(wish.Len())
		steer = g.spring(perpendicularPart(along.Add(carry).Sub(b.velocity), s.surfaceNormal), 1, dt)
		if !s.isStair { // an edge is no place for the solver to bear its weight
			fall = perpendicularPart(fall, s.normal)
		}
		support = perpendicularPart(turn, s.surfaceNormal).Sub(fall)
	case climbing:
		carry, turn := w.platformVelocity(s, b)
		outward := horizontal(s.normal).Unit()
		along := perpendicularPart(wish, outward).AddScaled(perpendicularPart(up, s.normal).Unit(), k.targetVelocity.Y-wish.Dot(outward))
		along = along.ClampLen(g.ClimbSpeed).AddScaled(s.normal, float32(-ladderPullRate*vec.Max(s.gap, 0)))
		steer, support = g.spring(along.Add(carry).Sub(b.velocity), 1, dt), turn.Sub(fall)
	case swimming:
		wish = k.targetVelocity
		if k.jump && s.submerged {
			wish.Y = g.SwimSpeed
		}
		gap := wish.ClampLen(g.SwimSpeed).Add(s.velocity).Sub(b.velocity)
		if wish.Y == 0 {
			gap.Y = float32(gap.Y * 0.25) // treading water only calms the bobbing
		}
		steer = g.spring(gap, 0.5, dt)
	case airborne:
		if !isZero(wish) && g.AirControl > 0 {
			steer = g.spring(horizontal(wish.Add(k.groundVelocity).Sub(b.velocity)), g.AirControl, dt)
		}
	}
	if s.other != nil && s.other.isAwakeDynamic() {
		point := b.pose.Position.Add(s.point)
		share, yield := s.other.reaction(point, b.def.mass)
		// Both bodies move, so less force closes the same gap.
		steer = steer.Scale(float32(1 / (1 + yield)))
		w.addSolverForce(s.other, steer.Add(support).Add(s.jumpVelocity).Scale(float32(-float32(share*b.def.mass)/dt)), point)
	}
	body := &w.problem.Bodies[index]
	body.Force = body.Force.AddScaled(steer.Add(support), float32(b.def.mass/dt))
}

// spring returns how much of a gap in velocity closes in a step, given a share
// of the greatest acceleration. It solves the motion exactly, first at that
// acceleration and then decaying, so it never overshoots and is the same at any tick rate.
func (g *avatarParams) spring(gap vec.Vec3, share, dt float32) vec.Vec3 {
	size, most := gap.Len(), float32(g.MaxAcceleration*share)
	if size <= vec.Min(snapSpeed, float32(most*dt)) {
		return gap
	}
	knee := vec.Min(size, float32(most*g.ResponseTime))
	closed := float32(most * dt)
	if decaying := dt - float32((size-knee)/most); decaying > 0 {
		closed = size - float32(knee*vec.Exp(vec.Max(float32(-decaying/g.ResponseTime), -30)))
	}
	return gap.Scale(float32(closed / size))
}

// platformVelocity returns the velocity that keeps an avatar in its place on a moving body,
// and what that body's turning changes it by in a step.
func (w *World) platformVelocity(s *avatarSupport, b *body) (carry, change vec.Vec3) {
	if s.other == nil || s.other.island != nil {
		return vec.Vec3{}, vec.Vec3{}
	}
	ground, dt := &w.awake[s.other.index], w.settings.timeStep
	turn := ground.angularVelocity.Scale(dt)
	orbit := s.velocity.Sub(ground.velocity)
	// Substeps move a body by their final velocities, which cuts a curve short by half a substep.
	orbit = orbit.AddScaled(turn.Cross(orbit), -0.5/solver.Substeps)
	change = turn.Cross(b.velocity.Sub(ground.velocity)).AddScaled(turn.Cross(turn.Cross(orbit)), 0.5)
	return clampComponents(ground.velocity.Add(orbit), limits.MaxSpeed), change.ClampLen(float32(b.def.avatar.MaxAcceleration * dt))
}

// reaction says how a dynamic body takes a push at a point from something of a
// given mass. A light body takes only a share, as if the rest went through it into
// whatever it lies on; otherwise it would be shot from underfoot. Yield is how far
// it then gives way, relative to the pusher, and at most 1.
func (s *slot) reaction(point vec.Vec3, mass float32) (share, yield float32) {
	inertia := &s.def.inverseInertia
	turning := float32(s.arm(point).LenSq() * vec.Max(inertia.X.X, vec.Max(inertia.Y.Y, inertia.Z.Z)))
	ratio := float32(mass * (s.def.inverseMass + turning))
	if ratio <= 1 {
		return 1, ratio
	}
	return float32(1 / ratio), 1
}

// addSolverForce gives the solver a force on an awake dynamic body.
func (w *World) addSolverForce(s *slot, force, point vec.Vec3) {
	body := &w.problem.Bodies[s.index]
	force = limitVector(force, limits.MaxForce)
	body.Force, body.Torque = body.Force.Add(force), body.Torque.Add(s.arm(point).Cross(force))
	limitAcceleration(body)
}
