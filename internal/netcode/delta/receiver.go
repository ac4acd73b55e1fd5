package delta

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

// Change is a body's state at the tick of an update.
type Change struct {
	ID uint64
	worldsync.State
	Acceleration vec.Vec3
	Detail       Detail
	Points       []vec.Vec3 // nil unless it was sent with points
}

// Update is what one part carries. Its slices, points included, last until the next Read.
type Update struct {
	// Changed lists bodies by ascending id, with every member of their groups. A body is
	// listed until its change is acknowledged, so the state may be one already reported.
	Changed []Change
	// Gone lists, once and by ascending id, the reported bodies that left interest or were removed.
	Gone []uint64
	// Complete says that all parts of this tick have now come, and that every body
	// that none of them listed is where it was last said to be.
	Complete bool
}

// Receiver is the client's end.
type Receiver struct {
	kinematics kinematics
	baseline   baseline
	codec      codec

	accepted []*message // past the baseline, by serial
	pool     messagePool
	known    map[uint64]int // the weight of each body reported and not gone
	held     int            // their sum

	// The newest update. Its messages may come in any order, until the next begins.
	first     uint64
	header    header
	tick      int64
	missing   int
	fragments fragments

	update Update
	points []vec.Vec3
}

// NewReceiver returns a receiver for frames made with the same precision and tick rate.
// It pairs with one [Sender], from that sender's first part on.
func NewReceiver(precision Precision, tickRate int) *Receiver {
	return &Receiver{kinematics: newKinematics(precision, tickRate), baseline: baseline{model: newModel()}, known: map[uint64]int{}}
}

// Read takes a part, which it does not keep, and the tick of its frame. The update is empty
// if the part is a repeat, is older than another already read, or is a piece of a group whose
// rest has not come. So ticks never go back. A part that gives an error counts as lost.
func (r *Receiver) Read(tick int64, part []byte) (Update, error) {
	h, payload, err := parseHeader(part)
	if err != nil {
		return Update{}, err
	}
	if current, err := r.follow(tick, h); !current {
		return Update{}, err
	}
	serial := r.first + uint64(h.message)
	at, repeat := slices.BinarySearchFunc(r.accepted, serial, func(m *message, s uint64) int { return cmp.Compare(m.serial, s) })
	if repeat {
		return Update{}, nil
	}
	if h.fragments > 1 {
		payload, err = r.fragments.add(h, payload)
		if payload == nil {
			return Update{}, err
		}
	}
	room := maxHeld
	for _, m := range r.accepted {
		room -= m.weight
	}
	m := r.pool.get()
	m.serial = serial
	m.tick = tick
	err = r.codec.read(&r.baseline, &r.kinematics, m, payload, room)
	if err == nil && r.held+r.growth(m) > maxHeld {
		err = errTooMuch
	}
	if err != nil {
		r.pool.put(m)
		return Update{}, err
	}
	r.accepted = slices.Insert(r.accepted, at, m)
	r.missing--
	r.report(m)
	return r.update, nil
}

// follow moves on to a part's update if that is newer, and reports whether it is now the current one.
func (r *Receiver) follow(tick int64, h header) (current bool, err error) {
	advance := (uint64(h.base) - r.baseline.serial) % baseRange
	base := r.baseline.serial + advance
	first := base + uint64(h.offset)
	switch {
	case r.first > 0 && tick < r.tick || advance > window || first < r.first:
		return false, nil
	case first == r.first && advance == 0 && h.messages == r.header.messages:
		return true, nil
	case first < r.first+uint64(r.header.messages) || base > r.settled():
		return false, errMalformed
	}
	entered := 0
	for ; entered < len(r.accepted) && r.accepted[entered].serial <= base; entered++ {
		r.baseline.apply(r.accepted[entered], &r.kinematics)
		r.pool.put(r.accepted[entered])
	}
	r.accepted = slices.Delete(r.accepted, 0, entered)
	r.baseline.serial = base
	r.first = first
	r.header = h
	r.tick = tick
	r.missing = h.messages
	r.fragments = fragments{}
	return true, nil
}

// settled is the serial up to which every message is either accepted or missed for good.
func (r *Receiver) settled() uint64 {
	if r.first > 0 && r.missing == 0 {
		return r.first + uint64(r.header.messages) - 1
	}
	return max(r.first, 1) - 1
}

// growth is how much weight a message adds to the bodies known.
func (r *Receiver) growth(m *message) (weight int) {
	if r.held+m.weight <= maxHeld {
		return m.weight // a bound that is close enough
	}
	for i := range m.records {
		weight -= r.known[m.records[i].id]
		if !m.records[i].gone {
			weight += m.records[i].weight()
		}
	}
	return weight
}

func (r *Receiver) report(m *message) {
	u := &r.update
	u.Changed = u.Changed[:0]
	u.Gone = u.Gone[:0]
	u.Complete = r.missing == 0 && r.header.complete
	r.points = r.points[:0]
	for i := range m.records {
		body := &m.records[i]
		weight := r.known[body.id]
		r.held -= weight
		if body.gone {
			delete(r.known, body.id)
			if weight > 0 {
				u.Gone = append(u.Gone, body.id)
			}
			continue
		}
		r.held += body.weight()
		if weight != body.weight() {
			r.known[body.id] = body.weight()
		}
		change := Change{ID: body.id, Detail: body.detail}
		change.State, change.Acceleration = r.kinematics.dequantize(&body.quantized)
		if start := len(r.points); len(body.points) > 0 {
			for _, point := range body.points {
				r.points = append(r.points, point.times(r.kinematics.Position))
			}
			change.Points = slices.Clip(r.points[start:])
		}
		u.Changed = append(u.Changed, change)
	}
	slices.SortFunc(u.Changed, func(a, b Change) int { return cmp.Compare(a.ID, b.ID) })
	slices.Sort(u.Gone)
}

// AppendAck appends an acknowledgement of 2 to [MaxAckSize] bytes, which does not
// give its own length. Each one covers all before it, so any may be lost.
func (r *Receiver) AppendAck(dst []byte) []byte {
	newest := r.settled()
	var missed [window / 8]byte // a bit for each serial, from the newest back
	size, next := 0, len(r.accepted)-1
	for serial := newest; serial > r.baseline.serial; serial-- {
		for next >= 0 && r.accepted[next].serial > serial {
			next--
		}
		if age := int(newest - serial); next < 0 || r.accepted[next].serial != serial {
			missed[age/8] |= 1 << (age % 8)
			size = age/8 + 1
		}
	}
	return append(binary.LittleEndian.AppendUint16(dst, uint16(newest)), missed[:size]...)
}
