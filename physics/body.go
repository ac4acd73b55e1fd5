package physics

import (
	"iter"
	"slices"

	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// Body is a copy of a body's present state, for reading.
type Body struct {
	ID         BodyID
	Name, Kind string
	Look       Look
	Owner      PlayerID
	Motion     Motion
	Shape      *shape.Shape // of a crouching avatar, the lower one
	Sensor     bool
	Liquid     bool    // see [Liquid]; it is a sensor too
	Mass       float32 // 0 unless it is dynamic and its mass is finite

	Position        vec.Vec3 // of the shape's origin
	Rotation        vec.Quat
	Center          vec.Vec3 // the centre of mass, in the world
	Velocity        vec.Vec3 // of the centre of mass
	AngularVelocity vec.Vec3

	Asleep bool // never true of a static or kinematic body
	// Teleports counts how often the body was teleported, and wraps around. Do not interpolate between two
	// states in which it differs.
	Teleports uint16
}

// Pose returns the body's position and rotation.
func (b Body) Pose() vec.Pose { return vec.Pose{Position: b.Position, Rotation: b.Rotation} }

// body is a rigid body as a world stores it, awake or resting.
type body struct {
	def   *definition
	label *label
	bodyState
}

// bodyState is the part of a body that steps change. It has no padding, since it is hashed as memory.
type bodyState struct {
	id                        BodyID
	pose                      vec.Pose
	remainder                 vec.Vec3 // what rounding took off the position; see body_position.go
	velocity, angularVelocity vec.Vec3
	force, torque             vec.Vec3 // for the next step
	teleports                 uint16
	stillTicks                uint8              // the sleep timer: how long it has been slow enough to sleep
	stepped                   bool               // a step has moved it since the last rebase, so it needs rounding
	steady                    steadyAcceleration // while it is slow enough to sleep
	_                         uint16
}

// center returns the centre of mass, in the world.
func (b *body) center() vec.Vec3 { return b.pose.Apply(b.def.center) }

func (b *body) moving() bool { return !isZero(b.velocity) || !isZero(b.angularVelocity) }

// searchBodies returns where id is, or would be, among bodies sorted by id.
func searchBodies(bodies []body, id BodyID) (int, bool) {
	lo, hi := 0, len(bodies)
	for lo < hi {
		if mid := (lo + hi) >> 1; bodies[mid].id < id {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo, lo < len(bodies) && bodies[lo].id == id
}

// lookup returns a body, or nil, and the island in which it rests, or nil. A
// resting body must not be changed. The pointer lasts until a body is added,
// removed, woken or put to sleep.
func (w *World) lookup(id BodyID) (*body, *island) {
	if i, found := w.findAwake(id); found {
		return &w.awake[i], nil
	}
	if p, found := w.proxies[id]; found {
		s := &w.slots[p]
		return &s.island.bodies[s.index], s.island
	}
	return nil, nil
}

// Body returns a body, if it exists.
func (w *World) Body(id BodyID) (Body, bool) {
	b, resting := w.lookup(id)
	if b == nil {
		return Body{}, false
	}
	d, l := b.def.actual(), b.label
	return Body{
		ID: id, Name: l.name, Kind: l.kind, Look: l.look, Owner: l.owner,
		Motion: d.Motion, Shape: d.presentShape(), Sensor: d.Sensor, Liquid: d.Liquid != nil, Mass: d.mass,
		Position: b.pose.Position, Rotation: b.pose.Rotation, Center: b.center(),
		Velocity: b.velocity, AngularVelocity: b.angularVelocity,
		Asleep: resting != nil && d.Motion == Dynamic, Teleports: b.teleports,
	}, true
}

// Pose returns a body's pose, if it exists.
func (w *World) Pose(id BodyID) (vec.Pose, bool) {
	b, _ := w.lookup(id)
	if b == nil {
		return vec.Pose{}, false
	}
	return b.pose, true
}

// Def returns a definition that would make a body like this one, as it is now.
func (w *World) Def(id BodyID) (BodyDef, bool) {
	b, resting := w.lookup(id)
	if b == nil {
		return BodyDef{}, false
	}
	d := b.def.actual().deepCopy()
	d.setLabel(b.label)
	d.Position = b.pose.Position
	d.Rotation = b.pose.Rotation
	d.Velocity = b.velocity
	d.AngularVelocity = b.angularVelocity
	d.Asleep = resting != nil && d.Motion == Dynamic
	return d, true
}

// AvatarDef returns an avatar's definition. It is much quicker than [World.Avatar], which looks for the ground.
func (w *World) AvatarDef(id BodyID) (AvatarDef, bool) {
	b, _ := w.lookup(id)
	if b == nil || b.def.avatar == nil {
		return AvatarDef{}, false
	}
	return b.def.avatar.AvatarDef, true
}

// Bodies yields every body in id order. The loop may change the world: it skips
// bodies that have been removed, and may skip those added.
func (w *World) Bodies() iter.Seq[Body] {
	return func(yield func(Body) bool) { w.eachBody(yield) }
}

func (w *World) eachBody(yield func(Body) bool) {
	if len(w.ids) == 0 {
		return
	}
	last := w.ids[len(w.ids)-1]
	for i := 0; i < len(w.ids) && w.ids[i] <= last; {
		b, _ := w.Body(w.ids[i])
		if !yield(b) {
			return
		}
		if i < len(w.ids) && w.ids[i] == b.ID {
			i++
		} else {
			i, _ = slices.BinarySearch(w.ids, b.ID+1)
		}
	}
}

// Find returns the body with a name; of several, the one with the lowest id.
func (w *World) Find(name string) (BodyID, bool) {
	if !w.namesValid {
		clear(w.names)
		for _, id := range slices.Backward(w.ids) {
			if name := w.slots[w.proxies[id]].label.name; name != "" {
				w.names[name] = id
			}
		}
		w.namesValid = true
	}
	id, found := w.names[name]
	return id, found
}
