package physics

import (
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// Ground detection for the character controller. An avatar stands on ordinary contacts, so its weight
// and its pushes go through the solver. What it stands on, climbs or swims in is found again from
// poses in every step.

const (
	groundDistance    = 0.02 // m; ground within this distance is underfoot
	ladderDistance    = 0.08 // m; a ladder within this distance can be grabbed
	separatingSpeed   = 0.5  // m/s; an avatar that leaves a surface faster is not supported by it
	swimDepth         = 0.55 // the share of an avatar that must be under for it to swim
	diveDepth         = 0.9  // the share past which it is too deep to jump out
	minSupportNormalY = 0.05 // a surface whose normal has less Y supports nothing
)

// avatarSupport is what an avatar stands on, climbs or swims in during one step.
type avatarSupport struct {
	id           BodyID
	mode         moveMode
	probeContact          // other is nil unless it stands or climbs
	target       vec.Vec3 // the horizontal velocity that it intends, and may have
	jumpVelocity vec.Vec3 // the velocity that a jump has just added
	submerged    bool     // it swims below the surface
}

// findSupport returns an avatar's support. Call updateAwakeSlots first.
func (w *World) findSupport(b *body, state *avatarState) avatarSupport {
	p, s := b.def.avatar, avatarSupport{id: b.id}
	near := w.nearDistance(b, state)
	w.probeSurroundings(b, state, near)
	var ground *probeContact
	if w.upwardAcceleration(b) <= vec.Max(-float32(w.settings.gravity.Y*b.def.gravityScale), 0) {
		ground = w.findGround(b, state)
		if ground == nil && state.mode == standing || ground != nil && (ground.lift < -groundDistance || ground.lift > near) {
			w.probeSurroundings(b, state, p.probeDistance()) // for lower ground, or a ceiling
			ground = w.findGround(b, state)
		}
		if ground == nil {
			if wedge, found := w.findWedge(b); found {
				ground = &wedge
			}
		}
	}
	var ladder *probeContact
	for i := range w.probeContacts {
		c := &w.probeContacts[i]
		if c.surfaceNormal.Y >= p.minGroundNormalY {
			continue
		}
		if c.other.def.Climbable && c.gap < ladderDistance && c.normal.Y > -0.5 && (ladder == nil || c.gap < ladder.gap) && state.grabsLadder(b, c, ground != nil) {
			ladder = c
		}
	}
	s.target = horizontal(state.targetVelocity).ClampLen(p.topSpeed)
	if ladder == nil {
		s.target = w.avoidSteepSlopes(s.target, ground, p)
	}
	switch {
	case ladder != nil:
		s.mode, s.probeContact = climbing, *ladder
		s.lift = 0
	case ground != nil && ground.isStair:
		s.mode, s.probeContact = standing, *ground
	default:
		if immersion := w.Immersion(b.id); immersion.Share > swimDepth {
			s.mode = swimming
			s.velocity = clampComponents(immersion.Current, limits.MaxSpeed)
			s.submerged = immersion.Share > diveDepth
		} else if ground != nil {
			s.mode, s.probeContact = standing, *ground
		} else if w.features.softs.supports(b, float32(float32(0.25*b.def.mass)*w.settings.gravity.Len())) {
			// Probes do not see soft bodies. One counts as level ground that rises and falls with the avatar.
			s.mode = standing
			s.probeContact = probeContact{normal: up, surfaceNormal: up, velocity: vec.Vec3{Y: b.velocity.Y}, isStair: true}
		}
	}
	return s
}

// avoidSteepSlopes returns the part of a horizontal velocity that leads up none of the steep slopes which an avatar
// touches. The ground may be nil.
func (w *World) avoidSteepSlopes(target vec.Vec3, ground *probeContact, p *avatarParams) vec.Vec3 {
	const tolerance = 0.01 // m/s
	level := up
	if ground != nil {
		level = ground.surfaceNormal
	}
	// Sliding along one slope may lead up another. If it still does in the second pass, they form a corner.
	for pass := range 2 {
		for i := range w.probeContacts {
			c := &w.probeContacts[i]
			if c.surfaceNormal.Y >= p.minGroundNormalY || c.normal.Y <= minSupportNormalY || c.gap >= ladderDistance || c.other.motion == Dynamic {
				continue
			}
			// This is at right angles to the line in which the slope meets the ground.
			downhill := horizontal(c.normal.AddScaled(level, float32(-c.normal.Y/level.Y))).Unit()
			uphillSpeed := vec.Max(-target.Dot(downhill), 0)
			if pass == 1 && uphillSpeed > tolerance {
				return vec.Vec3{}
			}
			target = target.AddScaled(downhill, uphillSpeed)
		}
	}
	return target
}

// grabsLadder reports whether an avatar takes or keeps hold of a ladder.
func (state *avatarState) grabsLadder(b *body, c *probeContact, grounded bool) bool {
	relative := b.velocity.Sub(c.velocity)
	toward := -horizontal(state.targetVelocity).Dot(c.normal)
	if relative.Dot(c.normal) > separatingSpeed {
		return false
	}
	if b.def.Motion != Dynamic { // a follower has no intent here, so judge by its motion
		return !grounded
	}
	if toward > float32(0.5*horizontal(state.targetVelocity).Len()) || state.targetVelocity.Y > 0 {
		return true
	}
	return !grounded && (state.mode == climbing || relative.Y <= 0)
}

// findGround returns the probe contact on which an avatar stands, or nil.
func (w *World) findGround(b *body, state *avatarState) *probeContact {
	p := b.def.avatar
	drop, separating := float32(groundDistance), float32(separatingSpeed)
	if state.mode == standing && b.velocity.Y-state.upSpeed < separatingSpeed {
		drop, separating = vec.Max(p.StepHeight, groundDistance), vec.Max(p.MaxSpeed, separatingSpeed)
	}
	var best *probeContact
	firm, highest, headroom := false, -drop, p.probeDistance()
	for i := range w.probeContacts {
		c := &w.probeContacts[i]
		if c.normal.Y < -minSupportNormalY {
			headroom = vec.Min(headroom, float32(vec.Max(c.gap, 0)/-c.normal.Y))
		}
		highest = vec.Max(highest, c.lift)
		relative := b.velocity.Sub(c.velocity)
		leaving := relative.Dot(c.surfaceNormal) > separating && (!c.isStair || state.mode < climbing) // it may pull itself up over an edge
		if c.surfaceNormal.Y < p.minGroundNormalY || c.lift < -drop || leaving {
			continue
		}
		// An edge supports only an avatar that is moving onto it.
		firm = firm || c.normal.Y >= p.minGroundNormalY || state.targetVelocity.Dot(c.normal) < 0
		if best == nil || c.lift > best.lift+1e-3 || c.lift > best.lift-1e-3 && relative.Dot(c.normal) < relative.Dot(best.normal) {
			best = c
		}
	}
	if !firm || highest > best.lift+groundDistance {
		return nil
	}
	best.lift = vec.Min(highest, headroom)
	return best
}

// upwardAcceleration returns the upward acceleration that a body's pending and lasting forces will give it.
func (w *World) upwardAcceleration(b *body) float32 {
	force := b.force.Y
	for i := range b.def.Forces {
		switch f := &b.def.Forces[i]; {
		case !f.actsAt(w.tick):
		case f.Local:
			force += b.pose.Rotation.Rotate(f.Push()).Y
		default:
			force += f.Push().Y
		}
	}
	return float32(force * b.def.inverseMass)
}
