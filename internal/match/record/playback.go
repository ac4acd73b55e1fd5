package record

import (
	"errors"
	"fmt"
	"sort"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/physics"
)

// Playback replays a recording. It simulates the entries and loads each keyframe that it reaches, so a solver that
// gives different bits never drifts far.
type Playback struct {
	*Loader
	First, Last physics.Tick

	rec         *Recording
	fullRecords []int // the indices of the keyframes and states
	match       *match.Match
	next        int  // the first record not yet acted on
	states      bool // the match cannot be simulated from here, and so waits for the next state

	engineErr error // why it never can be

	entries []match.Entry
	events  []match.Event
	loaded  match.Snapshot
}

// Play returns a playback at the recording's first moment.
func Play(rec *Recording) (*Playback, error) {
	loader, err := NewLoader(rec.Header)
	if err != nil {
		return nil, err
	}
	p := &Playback{Loader: loader, rec: rec}
	p.First, p.Last = rec.Span()
	for i := range rec.Records {
		if rec.Records[i].isFull() {
			p.fullRecords = append(p.fullRecords, i)
		}
	}
	if len(p.fullRecords) == 0 {
		return nil, errors.Join(errors.New("it ends before its first keyframe"), rec.Damage)
	}
	_, _, p.engineErr = loader.Stage.Engine()
	if p.engineErr != nil {
		p.Last = rec.Records[p.fullRecords[len(p.fullRecords)-1]].Tick
	}
	p.match, err = match.Start(loader.Stage)
	if err != nil {
		return nil, err
	}
	return p, p.load(p.fullRecords[0])
}

// Match returns the match, which is the same one throughout.
func (p *Playback) Match() *match.Match { return p.match }

// Rate returns the ticks in a second.
func (p *Playback) Rate() clock.Rate { return clock.Rate(p.match.World().Settings().TickRate) }

// Events returns what the rules emitted during the last Next. It is valid until the next.
func (p *Playback) Events() []match.Event { return p.events }

// Caveat says why this program cannot give the recorded bits again, or is "".
func (p *Playback) Caveat() string {
	switch h := p.rec.Header; {
	case p.rec.Records[p.fullRecords[0]].Kind == State:
		return "" // it needs no simulating
	case p.engineErr != nil:
		return p.engineErr.Error()
	case p.Missing != nil:
		return p.Missing.Error()
	case h.Simulation != physics.SimulationVersion:
		return fmt.Sprintf("it was made by simulation version %d, and this is version %d", h.Simulation, physics.SimulationVersion)
	case !p.SameGame():
		return fmt.Sprintf("it was made by another build of the game %q (version %d)", h.Game, h.GameVersion)
	}
	return ""
}

// Seek goes to the last moment at or before a tick, within the recording.
func (p *Playback) Seek(tick physics.Tick) error {
	tick = min(max(tick, p.First), p.Last)
	from := p.fullRecords[sort.Search(len(p.fullRecords), func(i int) bool { return p.rec.Records[p.fullRecords[i]].Tick > tick })-1]
	if from >= p.next || p.match.Tick() > tick {
		if err := p.load(from); err != nil {
			return err
		}
	}
	for !p.states && p.match.Tick() < tick {
		if err := p.Next(); err != nil {
			return err
		}
	}
	p.events = p.events[:0]
	return nil
}

// Next goes on by a tick or, among states, to the next one. At the Last it does nothing.
func (p *Playback) Next() error {
	return p.advance(func(at int) error {
		if p.rec.Records[at].isFull() {
			return p.load(at)
		}
		return nil
	})
}

// advance moves to the next tick or state, and calls visit with the index of each record there that precedes its
// entries.
func (p *Playback) advance(visit func(at int) error) error {
	records, tick := p.rec.Records, p.match.Tick()
	p.entries = p.entries[:0]
	p.events = p.events[:0]
	if tick >= p.Last {
		return nil
	}
	for ; p.next < len(records); p.next++ {
		r := &records[p.next]
		if r.Tick > tick && (!p.states || r.isFull()) {
			break
		}
		if r.Kind == Event && p.states {
			p.addEvent(r)
		} else if r.Kind == Entry && !p.states {
			if e, ok := p.Entry(p.match, r.Entry); ok {
				p.entries = append(p.entries, e)
			}
		}
	}
	if p.states {
		return visit(p.next)
	}
	_ = p.match.Step(p.entries) // the sector reported the rules' errors when they arose
	p.events = append(p.events, p.match.Events()...)
	for at := p.next; at < len(records) && records[at].Tick == tick+1 && records[at].Kind != Entry; at++ {
		if err := visit(at); err != nil {
			return err
		}
	}
	return nil
}

func (p *Playback) addEvent(r *Record) {
	if len(r.Data) == 0 {
		return
	}
	if part, ok := p.Stored.Rules().Part(int(r.Data[0]), match.EventType); ok {
		// The stored type cannot tell an id from another integer.
		stored := match.Event{Tick: r.Tick, Part: part, Data: string(r.Data[1:])}
		p.events = append(p.events, p.Stage.Rules().ConvertEvent(stored))
	}
}

// read returns the match in a keyframe or a state.
func (p *Playback) read(r *Record) (*match.Match, error) {
	m, err := p.Load(r.Data)
	if err == nil && m.Tick() != r.Tick {
		err = fmt.Errorf("the keyframe holds tick %d", m.Tick())
	}
	if err != nil {
		return nil, fmt.Errorf("at tick %d: %w", r.Tick, err)
	}
	return m, nil
}

func (p *Playback) load(at int) error {
	r := &p.rec.Records[at]
	m, err := p.read(r)
	if err != nil {
		return err
	}
	m.Save(&p.loaded)
	p.match.Restore(&p.loaded)
	p.next = at + 1
	p.states = r.Kind == State || p.engineErr != nil
	return nil
}
