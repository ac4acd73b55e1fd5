package physics

import (
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

// A follower is a body that replication moves, and the local solver does not. Its definition is a
// kinematic copy of its real one, so a step needs to know little of followers, and snapshots nothing.

// actual returns the definition that the body was given.
func (d *definition) actual() *definition {
	if d.original != nil {
		return d.original
	}
	return d
}

func (d *definition) isInert() bool { return d.mode == worldsync.Inert }

// inMode returns the definition that makes a body of definition d act in a mode.
func (w *World) inMode(d *definition, mode worldsync.Mode) *definition {
	d = d.actual()
	if mode == worldsync.Simulated || d.Motion == Static {
		return d
	}
	hash := d.hash + uint64(mode)
	if recent := *w.definitionCacheEntry(hash); recent != nil && recent.hash == hash {
		return recent
	}
	standIn := *d
	standIn.original, standIn.mode, standIn.hash = d, mode, hash
	standIn.Motion = Kinematic
	standIn.gravityScale = 0
	standIn.massProperties = massProperties{center: d.center}
	return w.internDefinition(&standIn)
}

func (w syncWorld) Mode(id uint64) worldsync.Mode {
	if b, _ := w.lookup(BodyID(id)); b != nil {
		return b.def.mode
	}
	return worldsync.Simulated
}

func (w syncWorld) OnPush(note func(id uint64, p worldsync.Push)) { w.onPush = note }

func (w syncWorld) SetMode(id uint64, mode worldsync.Mode) {
	mode = min(mode, worldsync.Inert)
	current, _ := w.lookup(BodyID(id))
	if current == nil {
		if s, own := w.pointSource(id); s != nil {
			s.setFollowMode(w.World, own, mode)
		}
		return
	}
	if current.def.mode == mode || current.def.Motion == Static {
		return
	}
	b := *current
	b.def = w.inMode(b.def, mode)
	b.velocity = b.def.applyLocks(b.velocity, LinearX)
	b.angularVelocity = b.def.applyLocks(b.angularVelocity, AngularX)
	b.force = vec.Vec3{}
	b.torque = vec.Vec3{}
	b.stepped = false
	w.replace(b)
	w.invalidateContacts(b.id)
}

func (b *body) syncState(resting *island) worldsync.State {
	return worldsync.State{Pose: b.pose, Velocity: b.velocity, AngularVelocity: b.angularVelocity, Asleep: resting != nil, Teleports: b.teleports}
}

func (w syncWorld) State(id uint64) (worldsync.State, bool) {
	b, resting := w.lookup(BodyID(id))
	if b == nil {
		return worldsync.State{}, false
	}
	return b.syncState(resting), true
}

func (w syncWorld) SetState(id uint64, s worldsync.State) {
	current, resting := w.lookup(BodyID(id))
	if current == nil {
		return
	}
	b, d := current.inState(s), current.def
	sleeps := s.Asleep && d.Motion == Dynamic && !d.NoSleep && !w.settings.noSleep
	if b.bodyState == current.bodyState && (d.Motion != Dynamic || sleeps == (resting != nil)) {
		return
	}
	switch {
	case sleeps:
		w.setAsleep(b, resting)
	case d.Motion == Kinematic && resting == nil: // the usual case, so it keeps its index in w.awake
		before := *current
		for _, f := range w.features.all() {
			f.beforeChange(w.World, b.id)
		}
		*w.wake(b.id) = b
		w.wakeNear(&before)
		w.wakeNear(&b)
	default:
		w.replace(b)
	}
}

// inState returns a copy of a body with a state, clamped to the world's limits.
func (b body) inState(s worldsync.State) body {
	d := b.def
	b.setPose(vec.Pose{Position: clampComponents(s.Pose.Position, limits.MaxCoordinate), Rotation: b.pose.Rotation})
	b.teleports = s.Teleports
	if checkRotation("", s.Pose.Rotation) == nil {
		b.pose.Rotation = normalized(s.Pose.Rotation)
	}
	b.velocity, b.angularVelocity = (vec.Vec3{}), (vec.Vec3{})
	if !s.Asleep && d.Motion != Static {
		b.velocity = d.applyLocks(limitVector(s.Velocity, limits.MaxSpeed), LinearX)
		b.angularVelocity = d.applyLocks(limitVector(s.AngularVelocity, limits.MaxAngularSpeed), AngularX)
	}
	return b
}

// setAsleep makes a body an island of its own. The others in its old island become so too, so that
// setting the state of each in turn wakes none.
func (w *World) setAsleep(b body, resting *island) {
	b.force, b.torque, b.stillTicks = vec.Vec3{}, vec.Vec3{}, 0
	b.steady = steadyAcceleration{}
	if resting == nil {
		w.putToSleep(&island{bodies: []body{b}})
		return
	}
	w.removeIsland(resting)
	for _, member := range resting.bodies {
		if member.id == b.id {
			member = b
		}
		w.addIsland(w.newIsland([]body{member}, contactSet{}))
	}
}

// putToSleep replaces awake bodies with an island of their copies, which is not hashed yet.
func (w *World) putToSleep(gathered *island) {
	for _, b := range gathered.bodies {
		i, _ := searchBodies(w.awake, b.id)
		w.awake = slices.Delete(w.awake, i, i+1)
		w.awakeProxiesValid = false
	}
	w.addSleepingIsland(gathered)
}
