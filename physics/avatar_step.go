package physics

import (
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

const (
	snapSpeed      = 0.005 // m/s; a smaller velocity error is removed at once, so that a stop is complete
	ladderPullRate = 10    // 1/s; how fast a climber closes in on the ladder
)

// stepUpAndJump finds an awake avatar's support, and makes the changes that are too sudden for a
// force: it follows stairs and crests, and jumps.
func (w *World) stepUpAndJump(b *body, state *avatarState) avatarSupport {
	p, s := b.def.avatar, w.findSupport(b, state)
	position, velocity := b.pose.Position, b.velocity
	if s.mode == standing {
		if vec.Abs(s.lift) > 1e-3 {
			position = clampComponents(position.Add(b.def.applyLocks(vec.Vec3{Y: s.lift}, LinearX)), limits.MaxCoordinate)
		}
		if separating := velocity.Sub(s.velocity).Dot(s.surfaceNormal); s.isStair || separating > snapSpeed && state.mode == standing {
			velocity = velocity.AddScaled(s.surfaceNormal, -separating)
		}
	}
	if s.mode != airborne {
		state.groundVelocity = horizontal(s.velocity)
	}
	state.jumped = state.jumped && state.jump
	if state.jump && !state.jumped && s.mode != airborne && !s.submerged {
		s.jumpVelocity = p.jumpVelocity(&s, velocity.Sub(s.velocity).Y, w.settings.gravity.Len())
		velocity = velocity.Add(s.jumpVelocity)
		s.mode = airborne
		state.jumped = true
	}
	state.mode = s.mode
	if position != b.pose.Position || velocity != b.velocity {
		b.pose.Position = position
		b.velocity = limitVector(b.def.applyLocks(velocity, LinearX), limits.MaxSpeed)
		w.markDirty(b.id)
	}
	return s
}

// jumpVelocity returns the velocity that a jump adds, given how fast the avatar is rising.
func (p *avatarParams) jumpVelocity(s *avatarSupport, rising, gravity float32) vec.Vec3 {
	switch s.mode {
	case climbing:
		return horizontal(s.normal).Add(up).Scale(float32(0.7*p.JumpSpeed)).AddScaled(up, -rising)
	case swimming: // it has most of its height to clear first
		speed := vec.Sqrt(float32(p.JumpSpeed*p.JumpSpeed) + float32(float32(3*gravity)*(p.halfSegment+p.radius)))
		return vec.Vec3{Y: vec.Max(speed-rising, 0)}
	default:
		return vec.Vec3{Y: p.JumpSpeed - vec.Min(rising, 0)}
	}
}

// applyAvatarForce gives the solver the force that moves an awake avatar, and the reaction on its ground.
func (w *World) applyAvatarForce(index int, state *avatarState, s *avatarSupport) {
	b, dt := &w.awake[index], w.settings.timeStep
	p := b.def.avatar
	fall := w.settings.gravity.Scale(float32(b.def.gravityScale * dt))
	target := s.target
	var steer, support vec.Vec3 // changes of velocity over the step
	switch s.mode {
	case standing:
		platform, turn := w.platformVelocity(s, b)
		along := target.AddScaled(up, float32(-target.Dot(s.surfaceNormal)/s.surfaceNormal.Y)).Unit().Scale(target.Len())
		steer = p.spring(perpendicularPart(along.Add(platform).Sub(b.velocity), s.surfaceNormal), 1, dt)
		if !s.isStair { // on a stair's edge it cancels all of gravity, or it would slide off
			fall = perpendicularPart(fall, s.normal)
		}
		support = perpendicularPart(turn, s.surfaceNormal).Sub(fall)
	case climbing:
		platform, turn := w.platformVelocity(s, b)
		outward := horizontal(s.normal).Unit()
		along := perpendicularPart(target, outward).AddScaled(perpendicularPart(up, s.normal).Unit(), state.targetVelocity.Y-target.Dot(outward))
		along = along.ClampLen(p.ClimbSpeed).AddScaled(s.normal, float32(-ladderPullRate*vec.Max(s.gap, 0)))
		steer, support = p.spring(along.Add(platform).Sub(b.velocity), 1, dt), turn.Sub(fall)
	case swimming:
		target = state.targetVelocity
		if state.jump && s.submerged {
			target.Y = p.SwimSpeed
		}
		gap := target.ClampLen(p.SwimSpeed).Add(s.velocity).Sub(b.velocity)
		if target.Y == 0 {
			gap.Y = float32(gap.Y * 0.25) // treading water only calms the bobbing
		}
		steer = p.spring(gap, 0.5, dt)
	case airborne:
		if !isZero(target) && p.AirControl > 0 {
			steer = p.spring(horizontal(target.Add(state.groundVelocity).Sub(b.velocity)), p.AirControl, dt)
		}
	}
	if s.other != nil && !isZero(s.other.surfaceVelocity(s.surfaceNormal)) {
		b.stillTicks = 0 // a conveyor keeps it awake, however slow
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

// spring returns how much of a velocity error is removed in a step, given a share of the greatest
// acceleration. It solves the motion exactly, first at that acceleration and then decaying, so it
// never overshoots and is the same at any tick rate.
func (p *avatarParams) spring(gap vec.Vec3, share, dt float32) vec.Vec3 {
	size, most := gap.Len(), float32(p.MaxAcceleration*share)
	if size <= vec.Min(snapSpeed, float32(most*dt)) {
		return gap
	}
	knee := vec.Min(size, float32(most*p.ResponseTime))
	closed := float32(most * dt)
	if decaying := dt - float32((size-knee)/most); decaying > 0 {
		closed = size - float32(knee*vec.Exp(vec.Max(float32(-decaying/p.ResponseTime), -30)))
	}
	return gap.Scale(float32(closed / size))
}

// platformVelocity returns the velocity that keeps an avatar in its place on a moving body,
// and what that body's turning changes it by in a step.
func (w *World) platformVelocity(s *avatarSupport, b *body) (platform, change vec.Vec3) {
	if s.other == nil {
		return vec.Vec3{}, vec.Vec3{}
	}
	if s.other.island != nil || s.rolls {
		return s.velocity, vec.Vec3{}
	}
	ground, dt := &w.awake[s.other.index], w.settings.timeStep
	turn := ground.angularVelocity.Scale(dt)
	orbit := s.velocity.Sub(ground.velocity)
	// Substeps move a body by their final velocities, which cuts a curve short by half a substep.
	orbit = orbit.AddScaled(turn.Cross(orbit), -0.5/solver.Substeps)
	change = turn.Cross(b.velocity.Sub(ground.velocity)).AddScaled(turn.Cross(turn.Cross(orbit)), 0.5)
	return clampComponents(ground.velocity.Add(orbit), limits.MaxSpeed), change.ClampLen(float32(b.def.avatar.MaxAcceleration * dt))
}
