package save

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/physics"
)

// Saved is a sector's parsed log.
type Saved struct {
	record.Header // without its scene
	Through       physics.Tick
	Roster        *handoff.Roster
	History       History

	full    record.Record // the last keyframe or state; no data means the scene's initial state
	entries []match.Entry
}

// Parse reads a log's pages, or returns nil if they hold nothing. It is safe on any bytes.
func Parse(pages [][]byte) (*Saved, error) {
	var s *Saved
	next := 0
	for _, page := range pages {
		if len(page) == 0 {
			continue // it only names an owner
		}
		records, end, err := parsePage(page)
		switch {
		case err != nil:
			return nil, err
		case end.Index == 0:
			s = &Saved{Roster: &handoff.Roster{}, History: end.History}
			next = 0
			s.Header, err = record.ReadHeader(records[0])
			if err != nil {
				return nil, err
			}
		case end.Index == next-1:
			continue
		case end.Index != next:
			return nil, fmt.Errorf("it is damaged: page %d is missing", next)
		}
		next++
		if end.Roster != nil {
			s.Roster = end.Roster
		}
		for _, r := range records {
			s.take(r)
		}
	}
	return s, nil
}

func parsePage(data []byte) (records []record.Record, end trailer, err error) {
	var r record.Record
	for len(data) > 0 {
		r, data, err = record.Cut(data)
		if err != nil {
			return nil, end, fmt.Errorf("it is damaged: %w", err)
		}
		records = append(records, r)
	}
	err = json.Unmarshal(r.Data, &end)
	switch {
	case r.Kind == trailerKind && end.Format > formats.SavePage:
		return nil, end, formats.Check(end.Format, formats.SavePage)
	case r.Kind != trailerKind || err != nil || end.Index < 0:
		return nil, end, errors.New("it is damaged: a page has no trailer")
	}
	return records, end, nil
}

func (s *Saved) take(r record.Record) {
	switch r.Kind {
	case record.Keyframe, record.State:
		s.full = r
		s.entries = nil
	case record.Entry:
		s.entries = append(s.entries, r.Entry)
	case trailerKind:
		s.Through = r.Tick
	}
}

// Version returns that of the saved scene.
func (s *Saved) Version() Version { return VersionOf(s.SceneHash, s.Game) }

// Encode returns one fresh page that holds it all.
func (s *Saved) Encode() []byte {
	w := NewWriter(s.Header)
	w.History = s.History
	if s.full.Data != nil {
		w.Add(s.full)
	}
	for _, e := range s.entries {
		w.Add(record.Record{Kind: record.Entry, Tick: e.Tick, Entry: e})
	}
	return w.Cut(s.Through, s.Roster).Encode()
}

// Rules returns the newest version of the saved game, which must not be older than the one that saved it.
func (s *Saved) Rules() (*match.Rules, error) {
	rules, err := match.Lookup(s.Game, match.Newest)
	if err == nil && rules.Version() < s.GameVersion {
		err = fmt.Errorf("version %d of the game %q saved it, and this program has version %d: it needs a newer one", s.GameVersion, s.Game, rules.Version())
	}
	return rules, err
}

// SameGame reports whether a build of the game has the version and the types of the one that saved it.
func (s *Saved) SameGame(rules *match.Rules) bool {
	former, err := match.FromSchema(s.Game, s.GameVersion, s.Schema)
	return err == nil && rules.Version() == former.Version() && rules.Fingerprint() == former.Fingerprint()
}

// Match loads the last keyframe, migrates it if the game has changed, and replays the entries since. The same release
// gets the same bits; any other applies the same entries on the same ticks.
func (s *Saved) Match(scene []byte) (*match.Match, error) { return s.MatchFor(scene, nil) }

// MatchFor is Match for a match that is about to move to another stage, if that is not nil.
// This program may then lack the game or the engine that it leaves behind.
func (s *Saved) MatchFor(scene []byte, next *match.Stage) (*match.Match, error) {
	former, err := match.FromSchema(s.Game, s.GameVersion, s.Schema)
	if err != nil {
		return nil, err
	}
	rules, err := s.Rules()
	if next != nil && next.Rules().Name() != s.Game && (err != nil || !s.SameGame(rules)) {
		rules = former
		err = nil
	}
	if err != nil {
		return nil, err
	}
	same := s.SameGame(rules)
	if same {
		former = rules
	}
	stage, err := match.DecodeStage(scene, s.SceneHash, former)
	if err != nil {
		return nil, err
	}
	if _, _, err := stage.Engine(); err != nil {
		if next == nil {
			return nil, err
		}
		stage = stage.WithEngine(engine.Native)
	}
	m, err := s.load(stage)
	if err == nil && !same {
		m, err = m.Migrate(rules)
	}
	if err != nil {
		return nil, err
	}
	return m, s.replay(m, former)
}

func (s *Saved) load(stage *match.Stage) (*match.Match, error) {
	if s.full.Data == nil {
		return match.Start(stage)
	}
	return match.Load(stage, s.full.Data)
}

// maxReplay is far above the ticks between two keyframes.
const maxReplay = 600 * limits.MaxTickRate

func (s *Saved) replay(m *match.Match, former *match.Rules) error {
	if span := s.Through - m.Tick(); span < 0 || span > maxReplay {
		return fmt.Errorf("it is damaged: its keyframe is at tick %d, and it ends at %d", m.Tick(), s.Through)
	}
	var due []match.Entry
	for rest := s.entries; m.Tick() < s.Through; {
		for due = due[:0]; len(rest) > 0 && rest[0].Tick <= m.Tick(); rest = rest[1:] {
			e, ok := rest[0], rest[0].Kind < match.Kinds && rest[0].Player <= match.MaxPlayers
			if ok && former != m.Rules() {
				e, ok = m.ConvertEntry(e, former)
			}
			if ok {
				due = append(due, e)
			}
		}
		_ = m.Step(due) // the sector reported the rules' errors when they arose
	}
	return nil
}

// Reopen prepares a loaded match for play. It runs one tick in which the roster's residents become away, and all other
// players and all consoles leave.
func Reopen(m *match.Match, roster *handoff.Roster) {
	entries := []match.Entry{{Tick: m.Tick(), Kind: match.Disconnect}}
	var residents []handoff.Resident
	for _, p := range m.Players() {
		e := match.Entry{Tick: m.Tick(), Kind: match.Leave, Player: p.ID}
		if i := slices.IndexFunc(roster.Residents, func(resident handoff.Resident) bool { return resident.Player == p.ID }); i >= 0 {
			e.Kind = match.Away
			residents = append(residents, roster.Residents[i])
		}
		entries = append(entries, e)
	}
	roster.Residents = residents
	_ = m.Step(entries) // if the rules fail now, they will again where that is reported
}
