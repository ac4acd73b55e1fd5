package delta

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/vec"
)

// Region is a sphere in the world.
type Region struct {
	Center vec.Vec3
	Radius float32
}

// View says what one client is to be sent.
type View struct {
	// Regions hold the bodies of interest. Nil means every body; empty but not nil, none.
	Regions []Region
	// Always names bodies that are in interest wherever they are. They go first, with velocities.
	Always []uint64
	// Near adds velocities and priority to the bodies of interest in these regions.
	Near []Region
	// Detail is the least for every body.
	Detail Detail
	// BytesPerSecond is the budget, overhead included; one under 1,000 is raised to that.
	// Zero means no budget, and no backing off.
	BytesPerSecond int
}

func (r Region) touches(at *place, scale float32) bool {
	reach := float32(r.Radius*scale) + at.radius
	return r.Radius >= 0 && at.center.Sub(r.Center).LenSq() <= float32(reach*reach)
}

func anyTouches(regions []Region, at *place) bool {
	return slices.ContainsFunc(regions, func(r Region) bool { return r.touches(at, 1) })
}

// interest is the set of bodies that one client may know of.
type interest struct {
	ids    []uint64 // ascending
	items  []int32  // the same bodies, as indices into the frame
	always []int32  // ascending
	found  []int32
}

func (in *interest) update(f *Frame, view *View) {
	in.always = in.always[:0]
	for _, id := range view.Always {
		if i, found := slices.BinarySearchFunc(f.records, id, func(r record, id uint64) int { return cmp.Compare(r.id, id) }); found {
			in.always = append(in.always, int32(i))
		}
	}
	slices.Sort(in.always)

	in.items = in.items[:0]
	if view.Regions == nil {
		for i := range f.records {
			in.items = append(in.items, int32(i))
		}
	} else {
		in.items = append(in.items, in.always...)
		for _, region := range view.Regions {
			in.addRegion(f, region)
		}
		in.completeGroups(f)
		slices.Sort(in.items)
		in.items = slices.Compact(in.items)
	}

	in.ids = in.ids[:0]
	for _, i := range in.items {
		in.ids = append(in.ids, f.records[i].id)
	}
}

func (in *interest) addRegion(f *Frame, region Region) {
	const widened = 1 + Hysteresis
	in.found = f.grid.appendNear(in.found[:0], f.places, region.Center, float32(region.Radius*widened))
	for _, i := range in.found {
		if at := &f.places[i]; region.touches(at, 1) {
			in.items = append(in.items, i)
		} else if region.touches(at, widened) {
			if _, known := slices.BinarySearch(in.ids, f.records[i].id); known {
				in.items = append(in.items, i)
			}
		}
	}
}

// completeGroups adds the other members of each group, going round it once.
func (in *interest) completeGroups(f *Frame) {
	in.found = in.found[:0]
	for _, i := range in.items {
		if group := f.places[i].group; group != 0 {
			in.found = append(in.found, f.groups[group])
		}
	}
	slices.Sort(in.found)
	for _, start := range slices.Compact(in.found) {
		in.items = append(in.items, start)
		for i := f.places[start].next; i != start; i = f.places[i].next {
			in.items = append(in.items, i)
		}
	}
}
