package statesync

import (
	"slices"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// worldIndex is the world at one update, indexed once for all clients' queries. An update
// visits only the entities that are awake or have changed.
type worldIndex struct {
	world    worldsync.World
	tracker  worldsync.Tracker
	entities map[uint64]*entity
	frame    *delta.Frame // of all that moves
	visited  int64        // entities that updates have examined so far
	groupIndex
	digests itemDigests

	controlled map[uint16][]physics.BodyID
	owned      map[uint16][]physics.BodyID

	sceneStatics []uint64    // the scene's static bodies, ascending
	removed      []uint64    // those that are no longer as the scene has them, ascending
	statics      staticIndex // the static bodies that have items

	restarts, framedRestarts uint16        // added to every body's teleports; as the frame has it
	velocities               [2]velocities // at the two ticks before an update, by parity
	stale                    []*entity     // whose items this update must set
	points                   []vec.Vec3
}

// entity is an entity as the index holds it.
type entity struct {
	worldsync.Entity
	group    *group // nil unless joints or pins hold it
	digest   uint64 // its share of the item digests
	sentWith uint64 // the entity whose digest has that share: itself or, for a joint, the first moving body that it holds
}

type velocities struct {
	tick   physics.Tick
	bodies map[physics.BodyID]vec.Vec3
}

func (e *entity) isStatic() bool { return e.Kind == worldsync.Body && e.Static }

func (e *entity) moves() bool { return e.Kind != worldsync.Joint && !e.isStatic() }

// radius returns that of a sphere about a body's position which holds its bounds.
func (e *entity) radius() float32 {
	return e.Max.Sub(e.Pose.Position).Max(e.Pose.Position.Sub(e.Min)).Len()
}

// padding returns how far the corners of a soft body's bounds are past those of its points.
func (e *entity) padding(points []vec.Vec3) float32 {
	high := e.Min
	for _, point := range points {
		high = high.Max(point)
	}
	return e.Max.Sub(high).Len()
}

func newWorldIndex(m *match.Match) *worldIndex {
	world, base := m.World(), m.Stage().Base()
	bodies, _ := world.Count()
	index := &worldIndex{
		world: worldsync.Of(world), tracker: worldsync.Of(world).Track(base), entities: make(map[uint64]*entity, bodies),
		frame:      delta.NewFrame(delta.DefaultPrecision(), world.Settings().TickRate),
		groupIndex: groupIndex{links: map[uint64][]*entity{}}, digests: itemDigests{byEntity: map[uint64]uint64{}},
		controlled: map[uint16][]physics.BodyID{}, owned: map[uint16][]physics.BodyID{},
		statics: staticIndex{slots: map[uint64]int32{}},
	}
	for body := range base.Bodies() {
		if body.Motion != physics.Static {
			continue
		}
		index.sceneStatics = append(index.sceneStatics, uint64(body.ID))
		if !index.world.Has(uint64(body.ID)) {
			index.setRemoved(uint64(body.ID), true)
		}
	}
	index.update(m)
	return index
}

// update brings the index and its frame to the match's tick.
func (index *worldIndex) update(m *match.Match) {
	world := m.World()
	index.frame.Begin(int64(world.Tick()))
	changed, removed := index.tracker.Changes()
	for _, id := range removed {
		index.remove(index.entities[id])
	}
	for i := range changed {
		index.set(&changed[i])
	}
	index.regroup()
	if index.framedRestarts != index.restarts {
		index.framedRestarts = index.restarts
		for _, e := range index.entities {
			index.stale = append(index.stale, e)
		}
	}
	for _, e := range index.stale {
		index.setItem(e, world)
	}
	index.visited += int64(len(removed) + len(index.stale))
	clear(index.stale)
	index.stale = index.stale[:0]

	clear(index.controlled)
	clear(index.owned)
	for _, controller := range m.Controllers() {
		index.controlled[controller.Player] = append(index.controlled[controller.Player], controller.Body)
	}
	for _, o := range m.Owners() {
		index.owned[o.Player] = append(index.owned[o.Player], o.Body)
	}
}

func (index *worldIndex) remove(e *entity) {
	delete(index.entities, e.ID)
	index.unlink(e)
	index.frame.Remove(e.ID)
	index.statics.remove(e.ID)
	index.setDigest(e, e.ID, 0)
	index.setRemoved(e.ID, true)
}

func (index *worldIndex) set(next *worldsync.Entity) {
	e := index.entities[next.ID]
	if e == nil {
		e = new(entity)
		index.entities[next.ID] = e
	}
	index.stale = append(index.stale, e)
	if e.Hash == next.Hash {
		e.Min = next.Min
		e.Max = next.Max
		e.State = next.State
		return
	}
	index.unlink(e)
	e.Entity = *next
	e.Attached = slices.Clone(next.Attached)
	index.link(e)
	index.setRemoved(e.ID, !e.InBase)
	if e.moves() && !e.InBase {
		index.setDigest(e, e.ID, digest(wire.Definition, e.ID, e.Hash))
	} else {
		index.setDigest(e, e.ID, 0)
	}
	index.updateStatic(e)
}

// setDigest replaces an entity's share of the digests, which counts towards a body that it is sent with.
func (index *worldIndex) setDigest(e *entity, sentWith, value uint64) {
	index.digests.add(e.sentWith, -e.digest)
	e.sentWith = sentWith
	e.digest = value
	index.digests.add(sentWith, value)
}

// setRemoved records whether a body is no longer as the scene has it, if it is one of the scene's static bodies.
func (index *worldIndex) setRemoved(id uint64, removed bool) {
	if _, inScene := slices.BinarySearch(index.sceneStatics, id); !inScene {
		return
	}
	switch i, listed := slices.BinarySearch(index.removed, id); {
	case removed && !listed:
		index.removed = slices.Insert(index.removed, i, id)
		index.digests.removed += digest(wire.Removed, id, 0)
	case !removed && listed:
		index.removed = slices.Delete(index.removed, i, i+1)
		index.digests.removed -= digest(wire.Removed, id, 0)
	}
}

// updateStatic lists a body among the static ones that have items, or takes it out.
func (index *worldIndex) updateStatic(e *entity) {
	index.statics.remove(e.ID)
	if e.isStatic() && (!e.InBase || index.digests.byEntity[e.ID] != 0) {
		index.statics.add(e)
	}
}

// setItem puts an entity in the frame if it moves, and otherwise takes it out.
func (index *worldIndex) setItem(e *entity, world *physics.World) {
	if !e.moves() {
		index.frame.Remove(e.ID)
		return
	}
	item := delta.Item{ID: e.ID, State: e.State}
	item.Teleports += index.restarts
	if e.group != nil {
		item.Group = e.group.members[0].ID
	}
	if e.Kind == worldsync.SoftBody {
		index.points = index.world.AppendPoints(index.points[:0], e.ID)
		item.Points = index.points
		item.Radius = e.padding(index.points)
	} else {
		item.Radius = e.radius()
		item.Acceleration = index.acceleration(e, world)
	}
	_ = index.frame.Set(item) // a frame has room for any world
}

func (index *worldIndex) recordVelocities(tick physics.Tick) {
	v := &index.velocities[tick&1]
	v.tick = tick
	if v.bodies == nil {
		v.bodies = map[physics.BodyID]vec.Vec3{}
	}
	clear(v.bodies)
	index.world.EachAwake(func(id uint64, state worldsync.State) { v.bodies[physics.BodyID(id)] = state.Velocity })
}

// acceleration is the lesser of a body's changes of velocity in the last two
// ticks. An impulse shows in only one of them, and so is left out.
func (index *worldIndex) acceleration(e *entity, world *physics.World) vec.Vec3 {
	tick := world.Tick()
	last, earlier := &index.velocities[(tick-1)&1], &index.velocities[tick&1]
	if e.Asleep || last.tick != tick-1 || earlier.tick != tick-2 {
		return vec.Vec3{}
	}
	id := physics.BodyID(e.ID)
	change, other := e.Velocity.Sub(last.bodies[id]), last.bodies[id].Sub(earlier.bodies[id])
	if other.LenSq() < change.LenSq() {
		change = other
	}
	return change.Scale(1 / world.TimeStep())
}

// boxDistance returns the distance between the bounds of an entity and a box.
func boxDistance(e *worldsync.Entity, low, high vec.Vec3) float32 {
	return e.Min.Sub(high).Max(low.Sub(e.Max)).Max(vec.Vec3{}).Len()
}
