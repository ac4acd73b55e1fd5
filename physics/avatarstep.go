package physics

import (
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

const (
	settleSpeed = 0.005 // m/s; a smaller gap is closed at once, so that a stop is complete
	gripRate    = 10    // 1/s; how fast a climber closes in on the ladder
)

// stride finds an awake avatar's stance, and makes the changes that are too
// sudden for a force: it follows stairs and crests, and jumps.
func (w *World) stride(b *body, k *walker) stance {
	g, s := b.def.gait, w.findStance(b, k)
	position, velocity := b.pose.Position, b.velocity
	if s.footing == standing {
		if vec.Abs(s.lift) > 1e-3 {
			position = confine(position.Add(b.def.unlocked(vec.Vec3{Y: s.lift}, LinearX)), limits.MaxCoordinate)
		}
		if parting := velocity.Sub(s.velocity).Dot(s.surface); s.tread || parting > settleSpeed && k.footing == standing {
			velocity = velocity.AddScaled(s.surface, -parting)
		}
	}
	if s.footing != airborne {
		k.carried = level(s.velocity)
	}
	k.jumped = k.jumped && k.jump
	if k.jump && !k.jumped && s.footing != airborne && !s.under {
		s.leap = g.leap(&s, velocity.Sub(s.velocity).Y, w.settings.gravity.Len())
		velocity, s.footing, k.jumped = velocity.Add(s.leap), airborne, true
	}
	k.footing = s.footing
	if position != b.pose.Position || velocity != b.velocity {
		b.pose.Position, b.velocity = position, capped(b.def.unlocked(velocity, LinearX), limits.MaxSpeed)
		w.stir(b.id)
	}
	return s
}

// leap returns the velocity that a jump adds, given how fast the avatar is rising.
func (g *gait) leap(s *stance, rising, gravity float32) vec.Vec3 {
	switch s.footing {
	case climbing:
		return level(s.normal).Add(up).Scale(float32(0.7*g.JumpSpeed)).AddScaled(up, -rising)
	case swimming: // it has most of its height to clear first
		speed := vec.Sqrt(float32(g.JumpSpeed*g.JumpSpeed) + float32(float32(3*gravity)*(g.hip+g.radius)))
		return vec.Vec3{Y: vec.Max(speed-rising, 0)}
	default:
		return vec.Vec3{Y: g.JumpSpeed - vec.Min(rising, 0)}
	}
}

// propel gives the solver the force with which an awake avatar steers, and its reaction.
func (w *World) propel(index int, k *walker, s *stance) {
	b, dt := &w.awake[index], w.settings.timeStep
	g, fall := b.def.gait, w.settings.gravity.Scale(float32(b.def.gravityScale*dt))
	wish := level(k.wish).ClampLen(g.MaxSpeed)
	if s.footing != climbing {
		wish = wish.AddScaled(s.barrier, -vec.Min(wish.Dot(s.barrier), 0))
	}
	var steer, support vec.Vec3 // changes of velocity over the step
	switch s.footing {
	case standing:
		carry, turn := w.ride(s, b)
		along := wish.AddScaled(up, float32(-wish.Dot(s.surface)/s.surface.Y)).Unit().Scale(wish.Len())
		steer = g.spring(across(along.Add(carry).Sub(b.velocity), s.surface), 1, dt)
		if !s.tread { // an edge is no place for the solver to bear its weight
			fall = across(fall, s.normal)
		}
		support = across(turn, s.surface).Sub(fall)
	case climbing:
		carry, turn := w.ride(s, b)
		outward := level(s.normal).Unit()
		along := across(wish, outward).AddScaled(across(up, s.normal).Unit(), k.wish.Y-wish.Dot(outward))
		along = along.ClampLen(g.ClimbSpeed).AddScaled(s.normal, float32(-gripRate*vec.Max(s.gap, 0)))
		steer, support = g.spring(along.Add(carry).Sub(b.velocity), 1, dt), turn.Sub(fall)
	case swimming:
		wish = k.wish
		if k.jump && s.under {
			wish.Y = g.SwimSpeed
		}
		gap := wish.ClampLen(g.SwimSpeed).Add(s.velocity).Sub(b.velocity)
		if wish.Y == 0 {
			gap.Y = float32(gap.Y * 0.25) // treading water only calms the bobbing
		}
		steer = g.spring(gap, 0.5, dt)
	case airborne:
		if !isZero(wish) && g.AirControl > 0 {
			steer = g.spring(level(wish.Add(k.carried).Sub(b.velocity)), g.AirControl, dt)
		}
	}
	if s.on != nil && s.on.yields() {
		point := b.pose.Position.Add(s.point)
		share, yield := s.on.reaction(point, b.def.mass)
		// Both bodies move, so less force closes the same gap.
		steer = steer.Scale(float32(1 / (1 + yield)))
		w.pushAt(s.on, steer.Add(support).Add(s.leap).Scale(float32(-float32(share*b.def.mass)/dt)), point)
	}
	body := &w.problem.Bodies[index]
	body.Force = body.Force.AddScaled(steer.Add(support), float32(b.def.mass/dt))
}

// spring returns how much of a gap in velocity closes in a step, given a share
// of the greatest acceleration. It solves the motion exactly, first at that
// acceleration and then decaying, so it never overshoots and is the same at any tick rate.
func (g *gait) spring(gap vec.Vec3, share, dt float32) vec.Vec3 {
	size, most := gap.Len(), float32(g.MaxAcceleration*share)
	if size <= vec.Min(settleSpeed, float32(most*dt)) {
		return gap
	}
	knee := vec.Min(size, float32(most*g.ResponseTime))
	closed := float32(most * dt)
	if decaying := dt - float32((size-knee)/most); decaying > 0 {
		closed = size - float32(knee*vec.Exp(vec.Max(float32(-decaying/g.ResponseTime), -30)))
	}
	return gap.Scale(float32(closed / size))
}

// ride returns the velocity that keeps an avatar in its place on a moving body,
// and what that body's turning changes it by in a step.
func (w *World) ride(s *stance, b *body) (carry, change vec.Vec3) {
	if s.on == nil || s.on.island != nil {
		return vec.Vec3{}, vec.Vec3{}
	}
	ground, dt := &w.awake[s.on.index], w.settings.timeStep
	turn := ground.spin.Scale(dt)
	orbit := s.velocity.Sub(ground.velocity)
	// Substeps move a body by their final velocities, which cuts a curve short by half a substep.
	orbit = orbit.AddScaled(turn.Cross(orbit), -0.5/solver.Substeps)
	change = turn.Cross(b.velocity.Sub(ground.velocity)).AddScaled(turn.Cross(turn.Cross(orbit)), 0.5)
	return confine(ground.velocity.Add(orbit), limits.MaxSpeed), change.ClampLen(float32(b.def.gait.MaxAcceleration * dt))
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

// pushAt gives the solver a force on an awake dynamic body.
func (w *World) pushAt(s *slot, force, point vec.Vec3) {
	body := &w.problem.Bodies[s.index]
	force = capped(force, limits.MaxForce)
	body.Force, body.Torque = body.Force.Add(force), body.Torque.Add(s.arm(point).Cross(force))
	tame(body)
}
