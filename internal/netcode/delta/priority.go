package delta

import (
	"cmp"
	"slices"
)

// unit is a lone body or a group, with a change that the client has not acknowledged.
type unit struct {
	start, end     int32 // in schedule.members
	bits           int
	priority       uint32
	always, chosen bool
}

const maxPriority = 1 << 30

// schedule chooses what goes into an update.
type schedule struct {
	units   []unit
	members []int32 // tracks
	grouped []int32
	ranking []uint64 // a sort key above each unit's index
	bits    int
}

// gather finds the units that wait among the visited tracks, and raises their priorities.
func (s *schedule) gather(tracks []track, visits []int32) {
	s.units = s.units[:0]
	s.members = s.members[:0]
	s.grouped = s.grouped[:0]
	s.bits = 0
	for _, i := range visits {
		if t := &tracks[i]; t.group != 0 {
			s.grouped = append(s.grouped, i)
		} else if !t.acked {
			s.add(tracks, i)
		}
	}
	slices.SortStableFunc(s.grouped, func(a, b int32) int { return cmp.Compare(tracks[a].group, tracks[b].group) })
	for rest := s.grouped; len(rest) > 0; {
		size, waits := 0, false
		for ; size < len(rest) && tracks[rest[size]].group == tracks[rest[0]].group; size++ {
			waits = waits || !tracks[rest[size]].acked
		}
		if waits {
			s.add(tracks, rest[:size]...)
		}
		rest = rest[size:]
	}
}

func (s *schedule) add(tracks []track, members ...int32) {
	u := unit{start: int32(len(s.members)), end: int32(len(s.members) + len(members))}
	for _, i := range members {
		t := &tracks[i]
		t.priority = min(t.priority+t.urgency, maxPriority)
		u.bits = u.bits + int(t.bits) + 1
		u.priority = max(u.priority, t.priority)
		u.always = u.always || t.always
	}
	s.units = append(s.units, u)
	s.members = append(s.members, members...)
	s.bits += u.bits
}

// chooseAlways returns the units marked always, if they all fit in so many bits.
func (s *schedule) chooseAlways(bits int) []unit {
	s.units = slices.DeleteFunc(s.units, func(u unit) bool { return !u.always })
	for _, u := range s.units {
		bits -= u.bits
	}
	if bits < 0 {
		return nil
	}
	return s.units
}

// choose returns the units of highest priority that fit in so many bits, in the order of gathering.
// The units marked always are taken whatever their size, and so is the best of the others:
// none is too large for its turn to come. The budget carries the debt.
func (s *schedule) choose(bits int) []unit {
	if s.bits <= bits {
		return s.units
	}
	s.ranking = s.ranking[:0]
	for i, u := range s.units {
		s.ranking = append(s.ranking, uint64(oneIf(!u.always))<<63|uint64(maxPriority-u.priority)<<32|uint64(i))
	}
	slices.Sort(s.ranking)
	mustSend := true
	for _, rank := range s.ranking {
		u := &s.units[uint32(rank)]
		bits -= u.bits
		if bits < 0 && !mustSend {
			break
		}
		u.chosen = true
		mustSend = u.always
	}
	return slices.DeleteFunc(s.units, func(u unit) bool { return !u.chosen })
}
