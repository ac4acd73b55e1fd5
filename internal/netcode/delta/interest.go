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

// interest is the set of bodies that one client may know of.
type interest struct {
	ids     []uint64 // ascending
	slots   []int32  // the same bodies, in the frame
	version uint64   // counts the changes of either
	visited int64    // items examined so far

	// membership is the frame's as of the last update, if that took every item; otherwise 0.
	membership uint64

	// During an update, a place's mark says that it was in interest before, that it is now, or that its whole group is.
	known, taken, completed uint64
	entered, grouped        []int32
}

func (in *interest) update(f *Frame, view *View) {
	if view.Regions == nil && in.membership == f.membership && in.membership != 0 {
		return
	}
	in.membership = 0
	in.markKnown(f)
	if view.Regions == nil {
		in.membership = f.membership
		in.visited += int64(len(f.places))
		for slot := range f.places {
			if f.places[slot].serial != 0 {
				in.take(f, int32(slot))
			}
		}
	} else {
		for _, id := range view.Always {
			if slot, found := f.slots[id]; found {
				in.take(f, slot)
			}
		}
		for _, region := range view.Regions {
			in.takeRegion(f, region)
		}
		in.completeGroups(f)
	}
	in.dropLeft(f)
	in.mergeEntered(f)
}

// markKnown starts an update. It gives the slot -1 to a body that has left the frame.
func (in *interest) markKnown(f *Frame) {
	in.known = f.mark + 1
	in.taken = f.mark + 2
	in.completed = f.mark + 3
	f.mark = in.completed
	in.entered = in.entered[:0]
	in.grouped = in.grouped[:0]
	for i, slot := range in.slots {
		if f.places[slot].id != in.ids[i] || f.places[slot].serial == 0 {
			in.version++
			var found bool
			slot, found = f.slots[in.ids[i]]
			if !found {
				in.slots[i] = -1
				continue
			}
			in.slots[i] = slot
		}
		f.places[slot].mark = in.known
	}
}

func (in *interest) take(f *Frame, slot int32) {
	at := &f.places[slot]
	if at.mark >= in.taken {
		return
	}
	if at.mark != in.known {
		in.entered = append(in.entered, slot)
	}
	if at.group != 0 {
		in.grouped = append(in.grouped, slot)
	}
	at.mark = in.taken
}

func (in *interest) takeRegion(f *Frame, region Region) {
	const widened = 1 + Hysteresis
	f.near = f.grid.AppendNear(f.near[:0], region.Center, float32(region.Radius*widened))
	in.visited += int64(len(f.near))
	for _, slot := range f.near {
		at, scale := &f.places[slot], float32(1)
		if at.mark == in.known {
			scale = widened
		}
		if region.touches(at, scale) {
			in.take(f, slot)
		}
	}
}

// completeGroups takes the other members of each group, going round it once.
func (in *interest) completeGroups(f *Frame) {
	for _, slot := range in.grouped {
		for ; f.places[slot].mark != in.completed; slot = f.places[slot].next {
			in.take(f, slot)
			f.places[slot].mark = in.completed
		}
	}
}

func (in *interest) dropLeft(f *Frame) {
	kept := 0
	for i, slot := range in.slots {
		if slot >= 0 && f.places[slot].mark >= in.taken {
			in.ids[kept] = in.ids[i]
			in.slots[kept] = slot
			kept++
		}
	}
	if kept < len(in.ids) {
		in.version++
	}
	in.ids = in.ids[:kept]
	in.slots = in.slots[:kept]
}

// mergeEntered works from the back.
func (in *interest) mergeEntered(f *Frame) {
	if len(in.entered) == 0 {
		return
	}
	in.version++
	slices.SortFunc(in.entered, func(a, b int32) int { return cmp.Compare(f.places[a].id, f.places[b].id) })
	old := len(in.ids)
	in.slots = append(in.slots, in.entered...)
	in.ids = slices.Grow(in.ids, len(in.entered))[:len(in.slots)]
	for i, slot := range slices.Backward(in.entered) {
		id := f.places[slot].id
		for ; old > 0 && in.ids[old-1] > id; old-- {
			in.ids[old+i] = in.ids[old-1]
			in.slots[old+i] = in.slots[old-1]
		}
		in.ids[old+i] = id
		in.slots[old+i] = slot
	}
}

// selection is the part of an interest that is sent.
type selection struct {
	ids     []uint64 // ascending
	slots   []int32
	version uint64 // counts the changes of either
	// copied is the version of the interest that it equals, plus 1; or 0.
	copied uint64
}

func (s *selection) selectAll(in *interest) {
	if s.copied != in.version+1 {
		s.ids = append(s.ids[:0], in.ids...)
		s.slots = append(s.slots[:0], in.slots...)
		s.copied = in.version + 1
		s.version++
	}
}

func (s *selection) selectOnly(ids []uint64, f *Frame) {
	s.copied = 0
	same := slices.Equal(s.ids, ids)
	for i := 0; same && i < len(ids); i++ {
		at := &f.places[s.slots[i]]
		same = at.id == ids[i] && at.serial != 0
	}
	if same {
		return
	}
	s.ids = s.ids[:0]
	s.slots = s.slots[:0]
	for _, id := range ids {
		if slot, found := f.slots[id]; found {
			s.ids = append(s.ids, id)
			s.slots = append(s.slots, slot)
		}
	}
	s.version++
}
