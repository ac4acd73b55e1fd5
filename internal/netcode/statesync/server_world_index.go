package statesync

import (
	"slices"

	"github.com/entrain/entrain/internal/geom/unionfind"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// worldIndex is the world at one update, indexed once for all clients' queries.
type worldIndex struct {
	world    worldsync.World
	entities []worldsync.Entity // by id
	ids      []uint64           // theirs, which are quicker to search
	groups   []int32            // for each entity, the first of those that joints or pins connect it to; -1 if none do
	forest   unionfind.Forest   // scratch for findGroups

	joints     map[uint64][]int32 // by the first moving body that each holds
	controlled map[uint16][]physics.BodyID
	owned      map[uint16][]physics.BodyID

	sceneStatics []uint64 // the scene's static bodies
	removed      []uint64 // those that are no longer as the scene has them
	newStatics   []int32  // static bodies that are not as the scene has them

	restarts   uint16        // added to every body's teleports
	velocities [2]velocities // at the two ticks before an update, by parity
	points     []vec.Vec3
}

type velocities struct {
	tick   physics.Tick
	bodies map[physics.BodyID]vec.Vec3
}

func isStatic(e *worldsync.Entity) bool { return e.Kind == worldsync.Body && e.Static }

func moves(e *worldsync.Entity) bool { return e.Kind != worldsync.Joint && !isStatic(e) }

func (index *worldIndex) init(base *physics.World) {
	index.joints = map[uint64][]int32{}
	index.controlled = map[uint16][]physics.BodyID{}
	index.owned = map[uint16][]physics.BodyID{}
	for _, e := range worldsync.Of(base).AppendEntities(nil, nil) {
		if isStatic(&e) {
			index.sceneStatics = append(index.sceneStatics, e.ID)
		}
	}
}

func (index *worldIndex) find(id uint64) (int32, bool) {
	i, ok := slices.BinarySearch(index.ids, id)
	return int32(i), ok
}

func (index *worldIndex) rebuild(match *match.Match, world worldsync.World) {
	index.world = world
	index.entities = world.AppendEntities(index.entities[:0], match.Stage().Base())
	index.ids = index.ids[:0]
	index.groups = index.groups[:0]
	index.newStatics = index.newStatics[:0]
	index.removed = index.removed[:0]
	for i := range index.entities {
		index.ids = append(index.ids, index.entities[i].ID)
		index.groups = append(index.groups, -1)
		if isStatic(&index.entities[i]) && !index.entities[i].InBase {
			index.newStatics = append(index.newStatics, int32(i))
		}
	}
	for _, id := range index.sceneStatics {
		if i, ok := index.find(id); !ok || !index.entities[i].InBase {
			index.removed = append(index.removed, id)
		}
	}
	index.findGroups()

	clear(index.controlled)
	clear(index.owned)
	for _, controller := range match.Controllers() {
		index.controlled[controller.Player] = append(index.controlled[controller.Player], controller.Body)
	}
	for _, o := range match.Owners() {
		index.owned[o.Player] = append(index.owned[o.Player], o.Body)
	}
}

// findGroups finds the islands that joints and pins make.
func (index *worldIndex) findGroups() {
	clear(index.joints)
	index.forest.Reset(len(index.entities))
	for i := range index.entities {
		e, first := &index.entities[i], int32(-1)
		if e.Kind == worldsync.SoftBody {
			first = int32(i)
			index.groups[i] = first
		}
		for _, id := range e.Attached {
			body, ok := index.find(id)
			if !ok || !moves(&index.entities[body]) {
				continue
			}
			if first < 0 && e.Kind == worldsync.Joint {
				index.joints[id] = append(index.joints[id], int32(i))
			}
			if first < 0 {
				first = body
			}
			index.groups[body] = body
			index.forest.Union(first, body)
		}
	}
	for i, member := range index.groups {
		if member >= 0 {
			index.groups[i] = index.forest.Find(member)
		}
	}
}

// fillFrame puts everything that moves into a frame.
func (index *worldIndex) fillFrame(frame *delta.Frame, world *physics.World) {
	frame.Reset(int64(world.Tick()))
	for i := range index.entities {
		e := &index.entities[i]
		if !moves(e) {
			continue
		}
		item := delta.Item{ID: e.ID, State: e.State}
		item.Teleports += index.restarts
		if index.groups[i] >= 0 {
			item.Group = index.entities[index.groups[i]].ID
		}
		if e.Kind == worldsync.SoftBody {
			index.points = index.world.AppendPoints(index.points[:0], e.ID)
			item.Points = index.points
		} else {
			item.Radius = e.Max.Sub(e.Pose.Position).Max(e.Pose.Position.Sub(e.Min)).Len()
			item.Acceleration = index.acceleration(e, world)
		}
		_ = frame.Add(item) // ids ascend, and a frame has room for any world
	}
}

func (index *worldIndex) recordVelocities(world *physics.World) {
	v := &index.velocities[world.Tick()&1]
	v.tick = world.Tick()
	if v.bodies == nil {
		v.bodies = map[physics.BodyID]vec.Vec3{}
	}
	clear(v.bodies)
	for body := range world.Bodies() {
		if body.Velocity != (vec.Vec3{}) {
			v.bodies[body.ID] = body.Velocity
		}
	}
}

// acceleration is the lesser of a body's changes of velocity in the last two
// ticks. An impulse shows in only one of them, and so is left out.
func (index *worldIndex) acceleration(e *worldsync.Entity, world *physics.World) vec.Vec3 {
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
