package statesync

import (
	"maps"
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// An error in velocity counts as the distance that it makes in driftTime, and one
// in rotation as the distance that it makes at armLength.
const (
	driftTime = 0.1 // s
	armLength = 0.5 // m
)

// clearance, in metres, lifts a cast off the ground that its body rests on.
const clearance = 0.02

func (r *Replica) inCharge(body physics.BodyID) bool {
	return slices.ContainsFunc(r.charge.Grants, func(g wire.Grant) bool { return g.Body == body })
}

// Take accepts a new charge.
func (r *Replica) Take(charge *wire.Charge) {
	if r.match == nil {
		return
	}
	r.revision++
	fresh := make([]bool, len(charge.Grants))
	for i, g := range charge.Grants {
		old := slices.IndexFunc(r.charge.Grants, func(o wire.Grant) bool { return o.Body == g.Body && o.Number == g.Number })
		fresh[i] = old < 0 || r.fresh[old] && !r.chargeLoaded
		if !r.mirror.Has(uint64(g.Body)) {
			r.touch(uint64(g.Body))
		}
		if old >= 0 {
			charge.Grants[i].Push = r.charge.Grants[old].Push.Then(g.Push) // in case that is not yet applied
		}
	}
	for _, g := range r.charge.Grants {
		if r.tracks[uint64(g.Body)] == nil {
			r.touch(uint64(g.Body))
		}
	}
	// Only a faulty server names a tick far from its updates.
	sent := min(charge.Tick, r.tick+r.rate.Ticks(historyKept))
	at := r.placeOf(sent)
	r.charge, r.fresh, r.chargeLoaded, r.chargeSent = *charge, fresh, false, sent
	r.charge.Tick = at
	r.rerunFrom(at, true)
}

// applyUpdate puts the latest update into the match, which is at its place.
func (r *Replica) applyUpdate() {
	r.furnish()
	tick := r.match.Tick()
	r.ids = slices.AppendSeq(r.ids[:0], maps.Keys(r.tracks))
	slices.Sort(r.ids)
	for _, id := range r.ids {
		t, body := r.tracks[id], physics.BodyID(id)
		switch {
		case r.inCharge(body):
			if !r.relay && tick > r.charge.Tick && r.correct(id, t) {
				r.Corrections++
				r.needExact = true
			}
		case r.StyleOf(body) == Simulate:
			r.mirror.Follow(id, worldsync.Simulated)
			r.correct(id, t)
		case r.relay && r.withinReach(t.last().points):
			r.shadow(id, t)
		default:
			r.follow(id, t, tick)
		}
	}
	if r.relay && len(r.charge.Grants) > 0 {
		return
	}
	for _, seat := range r.match.Seats() {
		if seat.Player == r.player {
			r.match.SetInput(seat.Body, r.held[seat.Number])
			_ = r.match.LoadRows(match.PerBody, uint64(seat.Body), r.facts[wire.Key{Topic: wire.BodyState, ID: uint64(seat.Body)}])
		}
	}
}

// correct moves a simulated body to where the server has it, unless the two are
// equal when rounded alike, or within the tolerance. It reports whether it did.
func (r *Replica) correct(id uint64, t *track) bool {
	last := t.last()
	own, ok := r.mirror.State(id)
	if !ok || last.tick != r.tick && r.complete != r.tick {
		return false // this update says nothing of it
	}
	rounded := last.State
	rounded.Pose = own.Pose
	if last.detail >= delta.Velocities {
		rounded.Velocity, rounded.Spin = own.Velocity, own.Spin
	}
	told := r.stateAt(t, r.match.Tick())
	if delta.DefaultPrecision().Agree(rounded, last.State) || r.Tolerance > 0 && distance(own, told) <= r.Tolerance {
		return false
	}
	r.mirror.Place(id, told)
	return true
}

func distance(a, b worldsync.State) float32 {
	turn := a.Pose.Rotation.Mul(b.Pose.Rotation.Inverse())
	return max(
		a.Pose.Position.Sub(b.Pose.Position).Len(),
		a.Velocity.Sub(b.Velocity).Len()*driftTime,
		2*vec.XYZ(turn.X, turn.Y, turn.Z).Len()*armLength,
	)
}

// loadCharge starts to simulate the charge's bodies, from the server's state.
func (r *Replica) loadCharge() {
	r.furnish()
	r.chargeLoaded = true
	if len(r.charge.Exact) > 0 {
		r.needExact = r.mirror.LoadExact(r.charge.Exact) != nil
		return
	}
	for i, g := range r.charge.Grants {
		r.charge.Grants[i].Push = (worldsync.Push{})
		if !r.fresh[i] {
			r.applyPush(g.Body, g.Push)
			continue
		}
		state := r.flownOn(g)
		if t := r.tracks[uint64(g.Body)]; t != nil {
			state.Teleports = t.last().Teleports
		}
		r.mirror.Follow(uint64(g.Body), worldsync.Simulated)
		r.mirror.Place(uint64(g.Body), state)
	}
}

// applyPush does to an owned body what the rules did on the server.
func (r *Replica) applyPush(id physics.BodyID, push worldsync.Push) {
	world := r.match.World()
	if body, ok := world.Body(id); ok {
		// Only a faulty server sends what would be refused.
		_ = world.SetVelocity(id, push.Linear.Of(body.Velocity).ClampLen(limits.MaxSpeed))
		_ = world.SetAngularVelocity(id, push.Angular.Of(body.AngularVelocity).ClampLen(limits.MaxAngularSpeed))
	}
}

// flownOn returns a granted body's state, carried on over the grant's journey:
// falling if nothing is in the way, and otherwise straight on until something is.
func (r *Replica) flownOn(g wire.Grant) worldsync.State {
	world := r.match.World()
	state := worldsync.State{Pose: g.Pose, Velocity: g.Velocity, Spin: g.Spin, Asleep: g.Asleep}
	def, ok := world.Def(g.Body)
	if !ok || g.Asleep {
		return state
	}
	seconds := float32(min(r.match.Tick()-r.chargeSent, r.rate.Ticks(coastLimit))) / float32(r.rate)
	gravity := *world.Settings().Gravity
	lifted := vec.Pose{Position: g.Pose.Position.AddScaled(gravity.Unit(), -clearance), Rotation: g.Pose.Rotation}
	free := func(gravity vec.Vec3) float32 {
		way := g.Velocity.AddScaled(gravity, seconds/2).Scale(seconds)
		if hit, _ := world.CastShape(def.Shape, lifted, way, physics.Query{Filter: def.Filter, Ignore: g.Body}); hit.Body != 0 {
			return hit.Fraction
		}
		return 1
	}
	if def.GravityScale != nil {
		gravity = gravity.Scale(*def.GravityScale)
	}
	if def.Motion != physics.Dynamic || free(gravity) < 1 {
		gravity = vec.Vec3{}
		seconds *= free(gravity)
	}
	state.Pose = coast(g.Pose, centerOf(world, g.Body), g.Velocity, g.Spin, gravity, seconds)
	state.Velocity = g.Velocity.AddScaled(gravity, seconds)
	return state
}
