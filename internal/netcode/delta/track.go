package delta

import "slices"

// track is what a sender keeps about a body that the client knows, may know or should know.
type track struct {
	record          // what the client should hold
	since    uint64 // the first message that carried this record; 0 if none has
	acked    bool   // one of those was acknowledged, so the client can hold no other
	everSent bool   // some message has carried the body
	always   bool
	group    uint64
	urgency  uint32 // what each update of waiting adds to its priority
	priority uint32
	bits     uint32 // what it took last time, or a guess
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

// updateTracks brings the tracks in line with the frame and the interest.
func (s *Sender) updateTracks(f *Frame, view *View) {
	if !slices.EqualFunc(s.tracks, s.interest.ids, func(t track, id uint64) bool { return t.id == id }) {
		s.mergeTracks()
	}
	items, always := s.interest.items, s.interest.always
	for i := range s.tracks {
		t := &s.tracks[i]
		if len(items) == 0 || f.records[items[0]].id != t.id {
			t.always = false
			t.urgency = nearUrgency
			t.bits = goneBits
			t.want(&record{id: t.id, gone: true})
			continue
		}
		item := items[0]
		for items = items[1:]; len(always) > 0 && always[0] < item; {
			always = always[1:]
		}
		at, r := &f.places[item], f.records[item]
		t.group = at.group
		t.always = len(always) > 0 && always[0] == item
		t.urgency = changeUrgency
		detail := max(view.Detail, at.minDetail)
		if t.always || anyTouches(view.Near, at) {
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
	merged, ids := s.oldTracks[:0], s.interest.ids
	for i := range s.tracks {
		t := &s.tracks[i]
		for ; len(ids) > 0 && ids[0] < t.id; ids = ids[1:] {
			merged = append(merged, track{record: record{id: ids[0]}})
		}
		if len(ids) > 0 && ids[0] == t.id {
			merged = append(merged, *t)
			ids = ids[1:]
		} else if t.everSent && (!t.gone || !t.acked) {
			merged = append(merged, *t)
		}
	}
	for _, id := range ids {
		merged = append(merged, track{record: record{id: id}})
	}
	clear(s.tracks)
	s.tracks, s.oldTracks = merged, s.tracks
}
