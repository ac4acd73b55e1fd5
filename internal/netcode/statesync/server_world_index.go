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

// worldIndex is the world at one update, arranged for the questions asked of it for each client.
type worldIndex struct {
	world    worldsync.World
	entities []worldsync.Entity // by id
	ids      []uint64           // theirs, which are quicker to search
	groups   []int32            // for each thing, the first of those that joints or pins tie it to; -1 if none do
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

func isStatic(t *worldsync.Entity) bool { return t.Kind == worldsync.Body && t.Static }

func moves(t *worldsync.Entity) bool { return t.Kind != worldsync.Joint && !isStatic(t) }

func (c *worldIndex) init(base *physics.World) {
	c.joints, c.controlled, c.owned = map[uint64][]int32{}, map[uint16][]physics.BodyID{}, map[uint16][]physics.BodyID{}
	for _, t := range worldsync.Of(base).AppendEntities(nil, nil) {
		if isStatic(&t) {
			c.sceneStatics = append(c.sceneStatics, t.ID)
		}
	}
}

func (c *worldIndex) find(id uint64) (int32, bool) {
	i, ok := slices.BinarySearch(c.ids, id)
	return int32(i), ok
}

func (c *worldIndex) rebuild(match *match.Match, world worldsync.World) {
	c.world, c.entities = world, world.AppendEntities(c.entities[:0], match.Stage().Base())
	c.ids, c.groups, c.newStatics, c.removed = c.ids[:0], c.groups[:0], c.newStatics[:0], c.removed[:0]
	for i := range c.entities {
		c.ids = append(c.ids, c.entities[i].ID)
		c.groups = append(c.groups, -1)
		if isStatic(&c.entities[i]) && !c.entities[i].InBase {
			c.newStatics = append(c.newStatics, int32(i))
		}
	}
	for _, id := range c.sceneStatics {
		if i, ok := c.find(id); !ok || !c.entities[i].InBase {
			c.removed = append(c.removed, id)
		}
	}
	c.findGroups()

	clear(c.controlled)
	clear(c.owned)
	for _, controller := range match.Controllers() {
		c.controlled[controller.Player] = append(c.controlled[controller.Player], controller.Body)
	}
	for _, o := range match.Owners() {
		c.owned[o.Player] = append(c.owned[o.Player], o.Body)
	}
}

// findGroups finds the islands that joints and pins make.
func (c *worldIndex) findGroups() {
	clear(c.joints)
	c.forest.Reset(len(c.entities))
	for i := range c.entities {
		t, first := &c.entities[i], int32(-1)
		if t.Kind == worldsync.SoftBody {
			first = int32(i)
			c.groups[i] = first
		}
		for _, id := range t.Attached {
			body, ok := c.find(id)
			if !ok || !moves(&c.entities[body]) {
				continue
			}
			if first < 0 && t.Kind == worldsync.Joint {
				c.joints[id] = append(c.joints[id], int32(i))
			}
			if first < 0 {
				first = body
			}
			c.groups[body] = body
			c.forest.Union(first, body)
		}
	}
	for i, member := range c.groups {
		if member >= 0 {
			c.groups[i] = c.forest.Find(member)
		}
	}
}

// fillFrame puts everything that moves into a frame.
func (c *worldIndex) fillFrame(frame *delta.Frame, world *physics.World) {
	frame.Reset(int64(world.Tick()))
	for i := range c.entities {
		t := &c.entities[i]
		if !moves(t) {
			continue
		}
		item := delta.Item{ID: t.ID, State: t.State}
		item.Teleports += c.restarts
		if c.groups[i] >= 0 {
			item.Group = c.entities[c.groups[i]].ID
		}
		if t.Kind == worldsync.SoftBody {
			c.points = c.world.AppendPoints(c.points[:0], t.ID)
			item.Points = c.points
		} else {
			item.Radius = t.Max.Sub(t.Pose.Position).Max(t.Pose.Position.Sub(t.Min)).Len()
			item.Acceleration = c.acceleration(t, world)
		}
		_ = frame.Add(item) // ids ascend, and a frame has room for any world
	}
}

func (c *worldIndex) recordVelocities(world *physics.World) {
	v := &c.velocities[world.Tick()&1]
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
func (c *worldIndex) acceleration(t *worldsync.Entity, world *physics.World) vec.Vec3 {
	tick := world.Tick()
	last, earlier := &c.velocities[(tick-1)&1], &c.velocities[tick&1]
	if t.Asleep || last.tick != tick-1 || earlier.tick != tick-2 {
		return vec.Vec3{}
	}
	id := physics.BodyID(t.ID)
	change, other := t.Velocity.Sub(last.bodies[id]), last.bodies[id].Sub(earlier.bodies[id])
	if other.LenSq() < change.LenSq() {
		change = other
	}
	return change.Scale(1 / world.TimeStep())
}

// boxDistance returns the distance between the bounds of a thing and a box.
func boxDistance(t *worldsync.Entity, low, high vec.Vec3) float32 {
	return t.Min.Sub(high).Max(low.Sub(t.Max)).Max(vec.Vec3{}).Len()
}
