package delta

import (
	"encoding/binary"
	"errors"
	"slices"
	"time"
)

// Stats counts a sender's work since it was made.
type Stats struct {
	Updates, Parts int64
	Bytes          int64 // overhead included
	Bodies         int64 // records sent, repeats included
	Visited        int64 // items and tracks examined, a measure of the work
	Lost           int64 // messages that the receiver missed; a split group is one

	Waiting        int           // bodies and groups whose change was held back from the last update
	BytesPerSecond int           // the budget after backing off; 0 without one
	RoundTrip      time.Duration // the latest, with the wait for the client's next packet
}

// Sender is the server's end, for one client.
type Sender struct {
	kinematics kinematics
	baseline   baseline
	codec      codec
	interest   interest
	streamed   selection // the part of it that is sent
	schedule   schedule
	budget     budget
	stats      Stats

	trackSet

	inFlight []sentMessage // the messages past the baseline, with consecutive serials
	weight   int           // theirs
	stalled  bool          // the last of them is the empty one that is repeated while the window is full
	pool     messagePool

	payloads       [][]byte // of the update being written
	members, fresh []int32
	part           []byte
}

type sentMessage struct {
	*message
	sent  time.Duration
	bytes int
}

// NewSender returns a sender whose client knows nothing yet. It must always be given
// the same frame, whose ticks must not go back.
func NewSender() *Sender { return &Sender{baseline: baseline{model: newModel()}} }

// Interest returns the ids in interest at the last Write or UpdateInterest, ascending. They last until the next.
func (s *Sender) Interest() []uint64 { return s.interest.ids }

// InterestVersion changes whenever Interest does.
func (s *Sender) InterestVersion() uint64 { return s.interest.version }

// Stats returns the counts so far.
func (s *Sender) Stats() Stats {
	stats := s.stats
	stats.Visited += s.interest.visited
	stats.BytesPerSecond = int(s.budget.rate)
	stats.RoundTrip = s.budget.roundTrip
	return stats
}

// Write sends one update, as one or more parts of at most room bytes. Each is to go in a
// datagram of its own, which costs the budget overhead bytes more. emit must not keep a part.
func (s *Sender) Write(now time.Duration, f *Frame, view View, room, overhead int, emit func(part []byte)) {
	s.UpdateInterest(f, view)
	s.streamed.selectAll(&s.interest)
	s.write(now, f, view, room, overhead, emit)
}

// UpdateInterest finds the bodies that a view holds.
func (s *Sender) UpdateInterest(f *Frame, view View) { s.interest.update(f, &view) }

// WriteOnly is Write for some of the bodies in interest, by ascending id. It must follow UpdateInterest for the frame.
func (s *Sender) WriteOnly(ids []uint64, now time.Duration, f *Frame, view View, room, overhead int, emit func(part []byte)) {
	s.streamed.selectOnly(ids, f)
	s.write(now, f, view, room, overhead, emit)
}

// Idle reports whether the client is known to hold no body.
func (s *Sender) Idle() bool { return len(s.tracks) == 0 }

func (s *Sender) write(now time.Duration, f *Frame, view View, room, overhead int, emit func(part []byte)) {
	s.kinematics = f.kinematics
	room = min(max(room, MinRoom), maxRoom)
	overhead = min(max(overhead, 0), maxRoom)
	s.updateTracks(f, &view)
	s.schedule.gather(s.tracks, s.visits)
	s.budget.fill(now, view.BytesPerSecond)
	s.stats.Waiting = len(s.schedule.units)
	s.payloads = s.payloads[:0]

	bodies, bytes := s.stats.Bodies, s.stats.Bytes
	full := len(s.inFlight) >= window-1 || s.weight >= MaxItems || len(s.inFlight) > 0 && now-s.inFlight[0].sent > maxAckWait
	if !full {
		s.pack(now, f.tick, s.choose(room, overhead), room-maxHeaderSize)
	}
	switch {
	case full && s.stalled:
		s.payloads = append(s.payloads, nil)
	case len(s.payloads) == 0:
		s.commit(now, s.encode(f.tick, nil))
	}
	s.stalled = full
	s.emit(room, overhead, emit)
	s.budget.spend(int(s.stats.Bytes-bytes), s.stats.Bodies == bodies)
	s.stats.Updates++
}

// choose picks the units that the budget and the window have room for.
func (s *Sender) choose(room, overhead int) []unit {
	bytes, perPart := (window-1-len(s.inFlight))*(room-maxHeaderSize)/2, overhead+shortHeaderSize
	if s.budget.limit > 0 {
		if s.budget.bytes <= 0 {
			return s.schedule.chooseAlways(8 * (s.budget.whileInDebt() - perPart))
		}
		saved := int(min(s.budget.bytes, window*maxRoom))
		bytes = min(bytes, saved-perPart*(1+saved/(room+overhead)))
	}
	return s.schedule.choose(8 * bytes)
}

// pack makes messages of units, each within room bytes unless it holds a single unit.
func (s *Sender) pack(now time.Duration, tick int64, units []unit, room int) {
	for len(units) > 0 && len(s.inFlight) < window-1 {
		count, bits := 1, units[0].bits
		for ; count < len(units) && (bits+units[count].bits)/8 <= room-room/32; count++ {
			bits += units[count].bits
		}
		m := s.encode(tick, units[:count])
		for size := len(s.payload()); size > room && count > 1; size = len(s.payload()) {
			s.pool.put(m)
			s.payloads = s.payloads[:len(s.payloads)-1]
			count = max(int(int64(count)*int64(room-room/16)/int64(size)), 1)
			m = s.encode(tick, units[:count])
		}
		s.commit(now, m)
		units = units[count:]
		s.stats.Waiting -= count
	}
}

func (s *Sender) payload() []byte { return s.payloads[len(s.payloads)-1] }

// encode adds a payload, and leaves in s.members the track of each record.
func (s *Sender) encode(tick int64, units []unit) *message {
	s.members = s.members[:0]
	s.fresh = s.fresh[:0]
	for _, u := range units {
		s.members = append(s.members, s.schedule.members[u.start:u.end]...)
	}
	slices.Sort(s.members)
	known, at := s.members[:0], 0
	for _, i := range s.members {
		var found bool
		at, found = s.baseline.search(at, s.tracks[i].id)
		if found {
			known = append(known, i)
			at++
		} else {
			s.fresh = append(s.fresh, i)
		}
	}
	copy(s.members[len(known):], s.fresh)

	m := s.pool.get()
	m.serial = s.baseline.serial + uint64(len(s.inFlight)) + 1
	m.tick = tick
	for _, i := range s.members {
		m.records = append(m.records, s.tracks[i].record)
	}
	last := len(s.payloads)
	s.payloads = slices.Grow(s.payloads, 1)[:last+1]
	s.payloads[last] = s.codec.write(&s.baseline, &s.kinematics, m, len(known), s.payloads[last])
	return m
}

// commit records as sent the message last encoded.
func (s *Sender) commit(now time.Duration, m *message) {
	for i, member := range s.members {
		t := &s.tracks[member]
		t.everSent = true
		t.priority = 0
		t.bits = s.codec.costs[i]
		if t.since == 0 {
			t.since = m.serial
		}
	}
	s.inFlight = append(s.inFlight, sentMessage{message: m, sent: now})
	s.weight += m.weight
	s.stats.Bodies += int64(len(m.records))
}

func (s *Sender) emit(room, overhead int, emit func(part []byte)) {
	flights := s.inFlight[len(s.inFlight)-len(s.payloads):]
	h := header{base: uint16(s.baseline.serial), offset: int(flights[0].serial - s.baseline.serial), complete: s.stats.Waiting == 0, messages: len(flights)}
	room -= maxHeaderSize
	for i, payload := range s.payloads {
		h.message = i
		h.fragments = max(len(payload)-1, 0)/room + 1
		flights[i].bytes = 0
		for h.fragment = 0; h.fragment < h.fragments; h.fragment++ {
			size := min(len(payload), room)
			s.part = append(h.append(s.part[:0]), payload[:size]...)
			payload = payload[size:]
			flights[i].bytes += len(s.part) + overhead
			s.stats.Parts++
			emit(s.part)
		}
		s.stats.Bytes += int64(flights[i].bytes)
	}
}

// Ack takes what the receiver's AppendAck gave. Old ones and repeats do nothing.
// A false one can spoil only this client's state.
func (s *Sender) Ack(now time.Duration, data []byte) error {
	if len(data) < 2 || len(data) > MaxAckSize {
		return errors.New("delta: an acknowledgement has the wrong length")
	}
	count, missed := int(int16(binary.LittleEndian.Uint16(data)-uint16(s.baseline.serial))), data[2:]
	if count > len(s.inFlight) {
		return errors.New("delta: an acknowledgement names a message that was not sent")
	}
	if count <= 0 {
		return nil
	}
	for i, f := range s.inFlight[:count] {
		// What happened before a stall says nothing about the link as it is now.
		if age := count - 1 - i; age/8 < len(missed) && missed[age/8]>>(age%8)&1 != 0 {
			s.stats.Lost++
			if !s.stalled {
				s.budget.recordLoss()
			}
		} else {
			s.acknowledge(f.message)
			if !s.stalled {
				s.budget.recordArrival(now-f.sent, f.bytes)
			}
		}
		s.weight -= f.weight
		s.pool.put(f.message)
	}
	s.inFlight = slices.Delete(s.inFlight, 0, count)
	s.baseline.serial += uint64(count)
	s.stalled = false
	s.budget.adjustRate(now)
	return nil
}

func (s *Sender) acknowledge(m *message) {
	s.baseline.apply(m, &s.kinematics)
	at := 0
	for i := range m.records {
		id := m.records[i].id
		found := at < len(s.tracks) && s.tracks[at].id == id
		if !found {
			at, found = s.find(id)
		}
		if !found {
			continue
		}
		if t := &s.tracks[at]; t.since != 0 && t.since <= m.serial {
			t.acked = true
		}
		at++
	}
}
