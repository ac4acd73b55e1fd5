package delta

import (
	"fmt"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

// Item is one body of a frame.
type Item struct {
	ID uint64
	worldsync.State
	// Acceleration is linear, in m/s².
	Acceleration vec.Vec3
	// Radius bounds the body about its position. It is in interest if that sphere touches a region.
	Radius float32
	// Group, unless zero, joins items that enter and leave interest together, and
	// arrive all at one tick or not at all.
	Group uint64
	// MinDetail is the lowest detail at which it is sent.
	MinDetail Detail
	// Points are a soft body's, in the world. They replace the pose, which arrives as
	// the identity, and Radius then pads their bounds.
	Points []vec.Vec3
}

// Frame holds the bodies of the latest update, rounded and indexed once for all clients.
// An item stays as it was last set, so one that rests costs nothing.
type Frame struct {
	kinematics kinematics
	tick       int64
	slots      map[uint64]int32 // by id
	records    []record         // by slot
	places     []place          // by slot
	weight     int
	groups     map[uint64]int32 // a member of each
	grid       Grid
	near       []int32 // scratch for the grid's results

	serial     uint64   // counts the calls of Begin
	changed    []uint64 // the ids set since the last
	membership uint64   // counts the items added and removed
	mark       uint64   // the highest in any place
}

// place is what decides an item's interest and detail.
type place struct {
	id             uint64
	center         vec.Vec3
	radius         float32
	serial         uint64 // the frame's when the item was last set; 0 in a free slot
	mark           uint64 // scratch for an interest's update
	group          uint64
	next, previous int32 // the members of a group form a ring
	minDetail      Detail
}

// NewFrame returns an empty frame for a world of tickRate ticks a second.
func NewFrame(precision Precision, tickRate int) *Frame {
	return &Frame{kinematics: newKinematics(precision, tickRate), slots: map[uint64]int32{}, groups: map[uint64]int32{}, serial: 1}
}

// Begin starts the changes that bring the frame to another tick.
func (f *Frame) Begin(tick int64) {
	f.tick = tick
	f.serial++
	f.changed = f.changed[:0]
}

// Set adds a copy of an item, or replaces the one with its ID.
// A number that is out of range is clamped, and NaN is taken as zero.
func (f *Frame) Set(item Item) error {
	slot, found := f.slots[item.ID]
	weight := f.weight + 1 + len(item.Points)/pointsPerRecord
	if found {
		weight -= f.records[slot].weight()
	}
	switch {
	case len(item.Points) > MaxPoints:
		return fmt.Errorf("delta: item %d has %d points, and the limit is %d", item.ID, len(item.Points), MaxPoints)
	case weight > MaxFrameItems:
		return fmt.Errorf("delta: item %d is past the limit of %d items in a frame", item.ID, MaxFrameItems)
	}
	r := record{id: item.ID, quantized: f.kinematics.quantize(item.State, item.Acceleration)}
	center, radius := r.position.times(f.kinematics.Position), float32(0)
	if len(item.Points) > 0 {
		r.position = intVec{}
		r.rotation = intVec{}
		r.axis = 3
		r.points, center, radius = roundPoints(item.Points, f.kinematics.Position)
	}
	if item.Radius > 0 {
		radius += item.Radius
	}
	if found {
		f.grid.Move(slot, center, radius)
	} else {
		slot = f.addSlot(item.ID, center, radius)
	}
	f.records[slot] = r
	f.weight = weight
	f.changed = append(f.changed, item.ID)
	at := &f.places[slot]
	at.center = center
	at.radius = radius
	at.serial = f.serial
	at.minDetail = item.MinDetail
	f.setGroup(slot, item.Group)
	return nil
}

func (f *Frame) addSlot(id uint64, center vec.Vec3, radius float32) int32 {
	slot := f.grid.Add(center, radius)
	if int(slot) == len(f.places) {
		f.records = append(f.records, record{})
		f.places = append(f.places, place{})
	}
	f.places[slot] = place{id: id, next: slot, previous: slot}
	f.slots[id] = slot
	f.membership++
	return slot
}

// Remove removes an item, if the frame has it.
func (f *Frame) Remove(id uint64) {
	slot, found := f.slots[id]
	if !found {
		return
	}
	f.setGroup(slot, 0)
	f.grid.Remove(slot)
	f.weight -= f.records[slot].weight()
	f.records[slot] = record{}
	f.places[slot] = place{}
	delete(f.slots, id)
	f.membership++
}

func (f *Frame) setGroup(slot int32, group uint64) {
	at := &f.places[slot]
	if at.group == group {
		return
	}
	if at.next == slot {
		delete(f.groups, at.group)
	} else {
		f.groups[at.group] = at.next
	}
	f.places[at.previous].next = at.next
	f.places[at.next].previous = at.previous
	at.next = slot
	at.previous = slot
	at.group = group
	if member, found := f.groups[group]; found {
		at.previous = member
		at.next = f.places[member].next
		f.places[at.next].previous = slot
		f.places[member].next = slot
	} else if group != 0 {
		f.groups[group] = slot
	}
}

// AppendTouching appends the ids of the items that touch a region, in no fixed order.
func (f *Frame) AppendTouching(dst []uint64, region Region) []uint64 {
	f.near = f.grid.AppendNear(f.near[:0], region.Center, region.Radius)
	for _, slot := range f.near {
		if at := &f.places[slot]; region.touches(at, 1) {
			dst = append(dst, at.id)
		}
	}
	return dst
}

// roundPoints also returns a sphere around them.
func roundPoints(points []vec.Vec3, step float32) (steps []intVec, center vec.Vec3, radius float32) {
	steps = make([]intVec, len(points))
	low := toIntVec(points[0], step).times(step)
	high := low
	for i, point := range points {
		steps[i] = toIntVec(point, step)
		point = steps[i].times(step)
		low, high = low.Min(point), high.Max(point)
	}
	return steps, low.Lerp(high, 0.5), high.Sub(low).Scale(0.5).Len()
}
