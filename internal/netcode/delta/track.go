package delta

import (
	"cmp"
	"slices"
	"sort"
)

// track is what a sender keeps about a body that the client knows, may know or should know.
type track struct {
	record              // what the client should hold
	since        uint64 // the first message that carried this record; 0 if none has
	acked        bool   // one of those was acknowledged, so the client can hold no other
	everSent     bool   // some message has carried the body
	always, near bool   // as the view has it
	slot         int32  // in the frame; negative once it has left interest
	group        uint64
	urgency      uint32 // what each update of waiting adds to its priority
	priority     uint32
	bits         uint32 // what it took last time, or a guess
}

// Urgencies. A change that is merely unacknowledged has probably arrived.
const (
	repeatUrgency = 1
	changeUrgency = 4
	nearUrgency   = 16 // also of a body that enters or leaves
)

// First guesses at sizes, in bits.
const (
	newBodyBits = 48
	pointBits   = 24
	goneBits    = 12
)

// trackSet is a sender's tracks. An update visits only those that wait, or may have changed.
type trackSet struct {
	tracks, oldTracks []track // by id
	visits            []int32 // the tracks of this update, ascending
	ids               []uint64

	// As of the last update.
	selectionVersion, frameSerial uint64
	detail                        Detail
}

// searchCost is about how many tracks can be scanned in the time of one binary search.
const searchCost = 16

// updateTracks brings the tracks in line with the frame and the interest.
func (s *Sender) updateTracks(f *Frame, view *View) {
	s.keepUnsettled()
	if s.selectionVersion != s.streamed.version || len(s.tracks) != len(s.streamed.ids) {
		s.mergeTracks()
		s.scanTracks(f, view)
	} else if s.detail != view.Detail || s.frameSerial+1 != f.serial || len(f.changed)*searchCost > len(s.tracks) {
		s.scanTracks(f, view)
	} else {
		s.visits = s.appendTracks(s.visits, f.changed)
	}
	s.selectionVersion = s.streamed.version
	s.frameSerial = f.serial
	s.detail = view.Detail
	s.markFavoured(f, view)
	slices.Sort(s.visits)
	s.visits = slices.Compact(s.visits)
	s.stats.Visited += int64(len(s.visits))
	for _, i := range s.visits {
		s.tracks[i].update(f, view.Detail)
	}
}

// settled reports whether a track needs no visit until its item changes. A group is sent whole, so its members always do.
func (t *track) settled() bool { return t.acked && !t.always && !t.near && t.group == 0 && t.slot >= 0 }

// keepUnsettled reduces the last update's visits to those that are needed again.
func (s *trackSet) keepUnsettled() {
	s.visits = slices.DeleteFunc(s.visits, func(i int32) bool { return s.tracks[i].settled() })
}

// scanTracks finds the visits by looking at every track.
func (s *Sender) scanTracks(f *Frame, view *View) {
	s.stats.Visited += int64(len(s.tracks))
	s.visits = s.visits[:0]
	for i := range s.tracks {
		if t := &s.tracks[i]; !t.settled() || t.gone || s.detail != view.Detail || f.places[t.slot].serial > s.frameSerial {
			s.visits = append(s.visits, int32(i))
		}
	}
}

// appendTracks appends the index of each of some bodies that has a track.
func (s *trackSet) appendTracks(dst []int32, ids []uint64) []int32 {
	for _, id := range ids {
		if i, found := s.find(id); found {
			dst = append(dst, int32(i))
		}
	}
	return dst
}

func (s *trackSet) find(id uint64) (int, bool) {
	return sort.Find(len(s.tracks), func(i int) int { return cmp.Compare(id, s.tracks[i].id) })
}

// markFavoured sets the tracks' always and near, and adds those that have either to the visits.
func (s *trackSet) markFavoured(f *Frame, view *View) {
	for _, i := range s.visits {
		s.tracks[i].always = false
		s.tracks[i].near = false
	}
	first := len(s.visits)
	s.visits = s.appendTracks(s.visits, view.Always)
	for _, i := range s.visits[first:] {
		s.tracks[i].always = s.tracks[i].slot >= 0
	}
	s.ids = s.ids[:0]
	for _, region := range view.Near {
		s.ids = f.AppendTouching(s.ids, region)
	}
	first = len(s.visits)
	s.visits = s.appendTracks(s.visits, s.ids)
	for _, i := range s.visits[first:] {
		s.tracks[i].near = true
	}
}

func (t *track) update(f *Frame, detail Detail) {
	if t.slot < 0 {
		t.urgency = nearUrgency
		t.bits = goneBits
		t.want(&record{id: t.id, gone: true})
		return
	}
	at, r := &f.places[t.slot], f.records[t.slot]
	t.group = at.group
	t.urgency = changeUrgency
	detail = max(detail, at.minDetail)
	if t.always || t.near {
		detail = max(detail, Velocities)
		t.urgency = nearUrgency
	}
	if !t.everSent || t.gone {
		t.urgency = nearUrgency
		t.bits = uint32(newBodyBits + pointBits*len(r.points))
	}
	r.quantized = r.limitedTo(detail)
	t.want(&r)
}

func (t *track) want(r *record) {
	if !t.same(r) {
		t.record = *r
		t.since = 0
		t.acked = false
	} else if t.since != 0 {
		t.urgency = repeatUrgency
	}
}

// mergeTracks adds the bodies that entered interest, and drops those outside it that the client cannot hold.
func (s *Sender) mergeTracks() {
	merged, ids, slots := s.oldTracks[:0], s.streamed.ids, s.streamed.slots
	next := 0
	for i := range s.tracks {
		t := &s.tracks[i]
		for ; next < len(ids) && ids[next] < t.id; next++ {
			merged = append(merged, track{record: record{id: ids[next]}, slot: slots[next]})
		}
		if next < len(ids) && ids[next] == t.id {
			t.slot = slots[next]
			merged = append(merged, *t)
			next++
		} else if t.everSent && (!t.gone || !t.acked) {
			t.slot = -1
			merged = append(merged, *t)
		}
	}
	for ; next < len(ids); next++ {
		merged = append(merged, track{record: record{id: ids[next]}, slot: slots[next]})
	}
	clear(s.tracks)
	s.tracks, s.oldTracks = merged, s.tracks
}
