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

func (r *Replica) isAssigned(body physics.BodyID) bool {
	return slices.ContainsFunc(r.assignment.Grants, func(g wire.Grant) bool { return g.Body == body })
}

// ReceiveAssignment accepts a new charge.
func (r *Replica) ReceiveAssignment(assignment *wire.Assignment) {
	if r.match == nil {
		return
	}
	r.revision++
	fresh := make([]bool, len(assignment.Grants))
	for i, g := range assignment.Grants {
		old := slices.IndexFunc(r.assignment.Grants, func(o wire.Grant) bool { return o.Body == g.Body && o.Number == g.Number })
		fresh[i] = old < 0 || r.fresh[old] && !r.assignmentLoaded
		if !r.world.Has(uint64(g.Body)) {
			r.markEntity(uint64(g.Body))
		}
		if old >= 0 {
			assignment.Grants[i].Push = r.assignment.Grants[old].Push.Then(g.Push) // in case that is not yet applied
		}
	}
	for _, g := range r.assignment.Grants {
		if r.tracks[uint64(g.Body)] == nil {
			r.markEntity(uint64(g.Body))
		}
	}
	// Only a faulty server names a tick far from its updates.
	sent := min(assignment.Tick, r.tick+r.rate.Ticks(historyKept))
	at := r.applyTick(sent)
	r.assignment, r.fresh, r.assignmentLoaded, r.assignmentSent = *assignment, fresh, false, sent
	r.assignment.Tick = at
	r.rerunFrom(at, true)
}

// applyUpdate puts the latest update into the match, which is at its place.
func (r *Replica) applyUpdate() {
	r.applyChanges()
	tick := r.match.Tick()
	r.ids = slices.AppendSeq(r.ids[:0], maps.Keys(r.tracks))
	slices.Sort(r.ids)
	for _, id := range r.ids {
		t, body := r.tracks[id], physics.BodyID(id)
		switch {
		case r.isAssigned(body):
			if !r.relay && tick > r.assignment.Tick && r.correct(id, t) {
				r.Corrections++
				r.needExact = true
			}
		case r.StyleOf(body) == Simulate:
			r.world.SetMode(id, worldsync.Simulated)
			r.correct(id, t)
		case r.relay && r.withinReach(t.last().points):
			r.simulateLocalCopy(id, t)
		default:
			r.follow(id, t, tick)
		}
	}
	if r.relay && len(r.assignment.Grants) > 0 {
		return
	}
	for _, controller := range r.match.Controllers() {
		if controller.Player == r.player {
			r.match.SetInput(controller.Body, r.held[controller.Number])
			_ = r.match.LoadRows(match.PerBody, uint64(controller.Body), r.items[wire.Key{Topic: wire.BodyState, ID: uint64(controller.Body)}])
		}
	}
}

// correct moves a simulated body to where the server has it, unless the two are
// equal when rounded alike, or within the tolerance. It reports whether it did.
func (r *Replica) correct(id uint64, t *track) bool {
	last := t.last()
	own, ok := r.world.State(id)
	if !ok || last.tick != r.tick && r.complete != r.tick {
		return false // this update says nothing of it
	}
	rounded := last.State
	rounded.Pose = own.Pose
	if last.detail >= delta.Velocities {
		rounded.Velocity, rounded.AngularVelocity = own.Velocity, own.AngularVelocity
	}
	sent := r.stateAt(t, r.match.Tick())
	if delta.DefaultPrecision().Agree(rounded, last.State) || r.Tolerance > 0 && distance(own, sent) <= r.Tolerance {
		return false
	}
	r.world.SetState(id, sent)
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

// loadAssignment starts to simulate the charge's bodies, from the server's state.
func (r *Replica) loadAssignment() {
	r.applyChanges()
	r.assignmentLoaded = true
	if len(r.assignment.Exact) > 0 {
		r.needExact = r.world.LoadExact(r.assignment.Exact) != nil
		return
	}
	for i, g := range r.assignment.Grants {
		r.assignment.Grants[i].Push = (worldsync.Push{})
		if !r.fresh[i] {
			r.applyPush(g.Body, g.Push)
			continue
		}
		state := r.extrapolateGrant(g)
		if t := r.tracks[uint64(g.Body)]; t != nil {
			state.Teleports = t.last().Teleports
		}
		r.world.SetMode(uint64(g.Body), worldsync.Simulated)
		r.world.SetState(uint64(g.Body), state)
	}
}

// applyPush does to an owned body what the rules did on the server.
func (r *Replica) applyPush(id physics.BodyID, push worldsync.Push) {
	world := r.match.World()
	if body, ok := world.Body(id); ok {
		// Only a faulty server sends what would be refused.
		_ = world.SetVelocity(id, push.Linear.Apply(body.Velocity).ClampLen(limits.MaxSpeed))
		_ = world.SetAngularVelocity(id, push.Angular.Apply(body.AngularVelocity).ClampLen(limits.MaxAngularSpeed))
	}
}

// extrapolateGrant returns a granted body's state, carried on over the grant's journey:
// falling if nothing is in the way, and otherwise straight on until something is.
func (r *Replica) extrapolateGrant(g wire.Grant) worldsync.State {
	world := r.match.World()
	state := worldsync.State{Pose: g.Pose, Velocity: g.Velocity, AngularVelocity: g.AngularVelocity, Asleep: g.Asleep}
	def, ok := world.Def(g.Body)
	if !ok || g.Asleep {
		return state
	}
	seconds := float32(min(r.match.Tick()-r.assignmentSent, r.rate.Ticks(maxDeadReckoning))) / float32(r.rate)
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
	state.Pose = extrapolatePose(g.Pose, centerOf(world, g.Body), g.Velocity, g.AngularVelocity, gravity, seconds)
	state.Velocity = g.Velocity.AddScaled(gravity, seconds)
	return state
}
