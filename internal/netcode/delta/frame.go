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

// Frame holds the bodies of one tick, rounded and indexed once for all clients.
type Frame struct {
	kinematics kinematics
	tick       int64
	records    []record
	places     []place // parallel to records
	weight     int
	groups     map[uint64]int32 // the latest member of each
	grid       grid
}

// place is what decides an item's interest and detail.
type place struct {
	center    vec.Vec3
	radius    float32
	group     uint64
	next      int32 // the members of a group form a ring
	minDetail Detail
}

// NewFrame returns an empty frame for a world of tickRate ticks a second.
func NewFrame(precision Precision, tickRate int) *Frame {
	return &Frame{kinematics: newKinematics(precision, tickRate), groups: map[uint64]int32{}}
}

// Reset empties the frame for another tick.
func (f *Frame) Reset(tick int64) {
	clear(f.records)
	clear(f.groups)
	f.tick = tick
	f.records = f.records[:0]
	f.places = f.places[:0]
	f.weight = 0
	f.grid.built = false
}

// Add adds a copy of an item, whose ID must be above those before it.
// A number that is out of range is clamped, and NaN is taken as zero.
func (f *Frame) Add(item Item) error {
	index := int32(len(f.records))
	switch {
	case index > 0 && item.ID <= f.records[index-1].id:
		return fmt.Errorf("delta: item %d follows item %d, but ids must ascend", item.ID, f.records[index-1].id)
	case len(item.Points) > MaxPoints:
		return fmt.Errorf("delta: item %d has %d points, and the limit is %d", item.ID, len(item.Points), MaxPoints)
	case f.weight+1+len(item.Points)/pointsPerRecord > MaxFrameItems:
		return fmt.Errorf("delta: item %d is past the limit of %d items in a frame", item.ID, MaxFrameItems)
	}
	r := record{id: item.ID, quantized: f.kinematics.quantize(item.State, item.Acceleration)}
	at := place{center: r.position.times(f.kinematics.Position), group: item.Group, next: index, minDetail: item.MinDetail}
	if len(item.Points) > 0 {
		r.position = intVec{}
		r.rotation = intVec{}
		r.axis = 3
		r.points, at.center, at.radius = roundPoints(item.Points, f.kinematics.Position)
	}
	if item.Radius > 0 {
		at.radius += item.Radius
	}
	if item.Group != 0 {
		if latest, found := f.groups[item.Group]; found {
			at.next = f.places[latest].next
			f.places[latest].next = index
		}
		f.groups[item.Group] = index
	}
	f.records = append(f.records, r)
	f.places = append(f.places, at)
	f.weight += r.weight()
	f.grid.built = false
	return nil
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
