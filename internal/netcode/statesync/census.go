package statesync

import (
	"slices"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// census is the world at one update, arranged for the questions asked of it for each client.
type census struct {
	mirror worldsync.World
	things []worldsync.Thing // by id
	ids    []uint64          // theirs, which are quicker to search
	groups []int32           // for each thing, the first of those that joints or pins tie it to; -1 if none do

	joints     map[uint64][]int32 // by the first moving body that each holds
	controlled map[uint16][]physics.BodyID
	owned      map[uint16][]physics.BodyID

	sceneFixtures []uint64 // the scene's static bodies
	removed       []uint64 // those that are no longer as the scene has them
	newFixtures   []int32  // static bodies that are not as the scene has them

	restarts   uint16        // added to every body's teleports
	velocities [2]velocities // at the two ticks before an update, by parity
	points     []vec.Vec3
}

type velocities struct {
	tick   physics.Tick
	bodies map[physics.BodyID]vec.Vec3
}

func isFixture(t *worldsync.Thing) bool { return t.Kind == worldsync.Body && t.Static }

func moves(t *worldsync.Thing) bool { return t.Kind != worldsync.Joint && !isFixture(t) }

func (c *census) start(base *physics.World) {
	c.joints, c.controlled, c.owned = map[uint64][]int32{}, map[uint16][]physics.BodyID{}, map[uint16][]physics.BodyID{}
	for _, t := range worldsync.Of(base).AppendThings(nil, nil) {
		if isFixture(&t) {
			c.sceneFixtures = append(c.sceneFixtures, t.ID)
		}
	}
}

func (c *census) find(id uint64) (int32, bool) {
	i, ok := slices.BinarySearch(c.ids, id)
	return int32(i), ok
}

func (c *census) take(match *match.Match, world worldsync.World) {
	c.mirror, c.things = world, world.AppendThings(c.things[:0], match.Stage().Base())
	c.ids, c.groups, c.newFixtures, c.removed = c.ids[:0], c.groups[:0], c.newFixtures[:0], c.removed[:0]
	for i := range c.things {
		c.ids = append(c.ids, c.things[i].ID)
		c.groups = append(c.groups, -1)
		if isFixture(&c.things[i]) && !c.things[i].InBase {
			c.newFixtures = append(c.newFixtures, int32(i))
		}
	}
	for _, id := range c.sceneFixtures {
		if i, ok := c.find(id); !ok || !c.things[i].InBase {
			c.removed = append(c.removed, id)
		}
	}
	c.group()

	clear(c.controlled)
	clear(c.owned)
	for _, seat := range match.Seats() {
		c.controlled[seat.Player] = append(c.controlled[seat.Player], seat.Body)
	}
	for _, o := range match.Owners() {
		c.owned[o.Player] = append(c.owned[o.Player], o.Body)
	}
}

// group finds the islands that joints and pins make, by union-find.
func (c *census) group() {
	clear(c.joints)
	for i := range c.things {
		t, first := &c.things[i], int32(-1)
		if t.Kind == worldsync.SoftBody {
			first = c.root(int32(i))
		}
		for _, id := range t.Attached {
			body, ok := c.find(id)
			if !ok || !moves(&c.things[body]) {
				continue
			}
			if first < 0 && t.Kind == worldsync.Joint {
				c.joints[id] = append(c.joints[id], int32(i))
			}
			other := c.root(body)
			if first >= 0 {
				first, other = min(first, other), max(first, other)
				c.groups[other] = first
			} else {
				first = other
			}
		}
	}
	for i, parent := range c.groups {
		if parent >= 0 {
			c.groups[i] = c.groups[parent] // a parent comes first, so it is final
		}
	}
}

// root returns the first of a thing's group, starting one if it has none.
func (c *census) root(i int32) int32 {
	if c.groups[i] < 0 {
		c.groups[i] = i
	}
	for c.groups[i] != i {
		c.groups[i] = c.groups[c.groups[i]]
		i = c.groups[i]
	}
	return i
}

// fill puts everything that moves into a frame.
func (c *census) fill(frame *delta.Frame, world *physics.World) {
	frame.Reset(int64(world.Tick()))
	for i := range c.things {
		t := &c.things[i]
		if !moves(t) {
			continue
		}
		item := delta.Item{ID: t.ID, State: delta.State{
			Pose: t.Pose, Velocity: t.Velocity, Spin: t.Spin, Asleep: t.Asleep, Teleports: t.Teleports + c.restarts,
		}}
		if c.groups[i] >= 0 {
			item.Group = c.things[c.groups[i]].ID
		}
		if t.Kind == worldsync.SoftBody {
			c.points = c.mirror.AppendPoints(c.points[:0], t.ID)
			item.Points = c.points
		} else {
			item.Radius = t.Max.Sub(t.Pose.Position).Max(t.Pose.Position.Sub(t.Min)).Len()
			item.Acceleration = c.acceleration(t, world)
		}
		_ = frame.Add(item) // ids ascend, and a frame has room for any world
	}
}

func (c *census) noteVelocities(world *physics.World) {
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
func (c *census) acceleration(t *worldsync.Thing, world *physics.World) vec.Vec3 {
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

// gap returns the distance between the bounds of a thing and a box.
func gap(t *worldsync.Thing, low, high vec.Vec3) float32 {
	return t.Min.Sub(high).Max(low.Sub(t.Max)).Max(vec.Vec3{}).Len()
}
