package match

import (
	"fmt"
	"math"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/fields"
	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics"
)

// readFormat reads the first byte of a keyframe or a stage.
func readFormat(r *bitpack.Reader, newest int) {
	if err := formats.Check(int(r.Bits(8)), newest); err != nil {
		r.Fail("%w", err)
	}
}

// Keyframe rebases the match, and returns it as a difference from its stage.
func (m *Match) Keyframe() []byte {
	m.world.Rebase()
	return m.Portrait()
}

// Portrait returns what Keyframe does, without the rebase. A match loaded from it
// has these very poses and game state, but lacks the solver's caches.
func (m *Match) Portrait() []byte {
	var w bitpack.Writer
	w.Bits(formats.MatchKeyframe, 8)
	w.Bytes(m.world.AppendKeyframe(nil, m.stage.base))
	m.encode(&w, m.stage.rules)
	return w.Data()
}

// Load returns the match that a keyframe holds. It is safe on any bytes.
func Load(stage *Stage, keyframe []byte) (*Match, error) {
	r := bitpack.NewReader(keyframe)
	readFormat(r, formats.MatchKeyframe)
	worldData := r.Bytes("the world's size", math.MaxInt32)
	m := newMatch(stage)
	m.decode(r, stage.rules)
	err := r.Finish()
	if err == nil {
		m.world, err = physics.LoadKeyframe(worldData, stage.base)
	}
	if err != nil {
		return nil, fmt.Errorf("bad keyframe: %w", err)
	}
	return m.equip(m.world), nil
}

// Ids ascend, so each is written as the step from the one before.
func (s *state) encode(w *bitpack.Writer, rules *Rules) {
	w.Uint(s.draws, 0)
	w.Bool(s.restartDue)
	w.Count(len(s.players))
	var last uint64
	for _, p := range s.players {
		last = writeStep(w, last, uint64(p.ID))
		w.Text(p.Name)
		w.Bool(p.Away)
		w.Count(int(p.nextSeat))
	}
	w.Count(len(s.seats))
	last = 0
	for _, seat := range s.seats {
		last = writeStep(w, last, uint64(seat.Body))
		w.Count(int(seat.Player))
		w.Count(int(seat.Number))
		w.Count(int(seat.Scheme))
		w.Text(seat.Input)
		if w.Bool(seat.Previous != seat.Input) {
			w.Text(seat.Previous)
		}
	}
	w.Count(len(s.owners))
	last = 0
	for _, o := range s.owners {
		last = writeStep(w, last, uint64(o.Body))
		w.Count(int(o.Player))
	}
	for i, p := range rules.parts {
		if !p.Role.isState() {
			continue
		}
		t, size := s.tables[i], p.Layout.Size()
		w.Count(len(t.keys))
		last = 0
		for row, key := range t.keys {
			last = writeStep(w, last, key+1)
			w.Bytes(fields.Trim(t.rows[row*size:][:size]))
		}
	}
	s.managed.encode(w)
}

// maxTableSize limits one piece of state in a keyframe, in unpacked bytes.
const maxTableSize = 64 << 20

func (s *state) decode(r *bitpack.Reader, rules *Rules) {
	s.draws, s.restartDue = r.Uint(0), r.Bool()
	var last uint64
	for range r.Count("the player count", MaxPlayers, 8) {
		last = readStep(r, last, MaxPlayers)
		s.players = append(s.players, Player{
			ID: uint16(last), Name: r.Text("a name's size", MaxNameSize), Away: r.Bool(),
			nextSeat: uint8(r.Limited("a seat", SeatNumbers-1)),
		})
	}
	last = 0
	for range r.Count("the seat count", MaxPlayers*MaxSeats, 8) {
		last = readStep(r, last, math.MaxUint64)
		seat := Seat{
			Body: physics.BodyID(last), Player: uint16(r.Limited("a player", MaxPlayers)),
			Number: uint8(r.Limited("a seat", SeatNumbers-1)), Scheme: uint8(r.Limited("a scheme", MaxParts)),
			Input: r.Text("an input's size", MaxInputSize),
		}
		seat.Previous = seat.Input
		if r.Bool() {
			seat.Previous = r.Text("an input's size", MaxInputSize)
		}
		if _, ok := rules.Part(int(seat.Scheme), Scheme); !ok {
			r.Fail("part %d is not a control scheme", seat.Scheme)
		}
		s.seats = append(s.seats, seat)
	}
	last = 0
	for range r.Count("the count of owned bodies", limits.MaxBodies, 7) {
		last = readStep(r, last, math.MaxUint64)
		s.owners = append(s.owners, Ownership{physics.BodyID(last), uint16(r.Limited("a player", MaxPlayers))})
	}
	for i, p := range rules.parts {
		if !p.Role.isState() {
			continue
		}
		t, size := &s.tables[i], p.Layout.Size()
		last = 0
		for range r.Count("the row count of "+p.Name, maxTableSize/max(size, 1), 8) {
			last = readStep(r, last, math.MaxUint64)
			row := r.Bytes("a row's size", size)
			t.keys = append(t.keys, last-1)
			t.rows = append(append(t.rows, row...), make([]byte, size-len(row))...)
		}
	}
	s.managed.decode(r)
}

// writeStep writes an id, which is greater than the last, and returns it.
// Spawned bodies' ids end in many zeros, so those are counted, not written.
func writeStep(w *bitpack.Writer, last, id uint64) uint64 {
	step, shift := id-last, 0
	for ; step&15 == 0 && step != 0; step >>= 4 {
		shift++
	}
	w.Uint(uint64(shift), 0)
	w.Uint(step-1, 2)
	return id
}

func readStep(r *bitpack.Reader, last, limit uint64) uint64 {
	shift := min(r.Uint(0), 16)
	id := last + (r.Uint(2)+1)<<(4*shift)
	if id <= last || id > limit {
		r.Fail("id %d is out of order or range", id)
	}
	return id
}
