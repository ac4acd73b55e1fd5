package record

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/scene"
)

// Header is all that is needed to read the records of a sector.
type Header struct {
	Format     int        `json:"format"`
	Simulation int        `json:"simulation"` // the writer's physics.SimulationVersion
	Sector     string     `json:"sector"`
	Mode       scene.Mode `json:"mode"`
	Engine     string     `json:"engine"`
	TickRate   int        `json:"tick_rate"`

	Game        string `json:"game"`
	GameVersion int    `json:"game_version"`
	Schema      []byte `json:"outline"` // names the game's parts and their fields

	SceneHash uint64 `json:"scene_hash,string"`
	Scene     []byte `json:"-"` // an encoded match.Stage
}

// Record returns the header as a record: a line of JSON, then the scene.
func (h Header) Record() Record {
	line, _ := json.Marshal(h) // every field has a JSON form
	return Record{Kind: HeaderKind, Data: append(append(line, '\n'), h.Scene...)}
}

// ReadHeader undoes [Header.Record], and refuses a newer format.
func ReadHeader(r Record) (h Header, err error) {
	line, scene, _ := bytes.Cut(r.Data, []byte("\n"))
	err = json.Unmarshal(line, &h)
	switch {
	case r.Kind != HeaderKind:
		return h, fmt.Errorf("it starts with a record of kind %d, not with a header", r.Kind)
	case err != nil && h.Format <= formats.Records:
		return h, fmt.Errorf("bad header: %w", err)
	}
	h.Scene = scene
	return h, formats.Check(h.Format, formats.Records)
}

// Loader makes matches of a header's keyframes and states, for the build of the game that this program has.
type Loader struct {
	// Stored has the game's parts as they were written, and no functions. Stage
	// has this program's: the same version, or else the newest. If the program
	// lacks the game, Missing says so, and Stage is Stored.
	Stored, Stage *match.Stage
	Missing       error

	sameTypes bool
}

// NewLoader builds the header's scene, and finds its game.
func NewLoader(h Header) (*Loader, error) {
	storedRules, err := match.FromSchema(h.Game, h.GameVersion, h.Schema)
	if err != nil {
		return nil, err
	}
	stored, err := match.DecodeStage(h.Scene, h.SceneHash, storedRules)
	if err != nil {
		return nil, err
	}
	rules, err := match.Lookup(h.Game, h.GameVersion)
	if err != nil {
		rules, err = match.Lookup(h.Game, match.Newest)
	}
	if err != nil {
		return &Loader{Stored: stored, Stage: stored, Missing: err, sameTypes: true}, nil
	}
	return &Loader{Stored: stored, Stage: stored.With(rules), sameTypes: rules.Fingerprint() == storedRules.Fingerprint()}, nil
}

// SameGame reports whether this program has the version of the game that was written, with the same types.
func (l *Loader) SameGame() bool {
	return l.Missing == nil && l.sameTypes && l.Stage.Rules().Version() == l.Stored.Rules().Version()
}

// Load returns the match in the Data of a Keyframe or a State. The game's state is matched by field name.
func (l *Loader) Load(data []byte) (*match.Match, error) {
	if l.sameTypes {
		return match.Load(l.Stage, data)
	}
	stored, err := match.Load(l.Stored, data)
	if err != nil {
		return nil, err
	}
	return stored.ConvertTo(l.Stage)
}

// Entry converts a stored entry of the match's current tick to this build of the game. It reports false if the entry no
// longer applies.
func (l *Loader) Entry(m *match.Match, e match.Entry) (match.Entry, bool) {
	if e.Kind >= match.Kinds || e.Player > match.MaxPlayers {
		return e, false
	}
	if l.sameTypes {
		return e, true
	}
	return m.ConvertEntry(e, l.Stored.Rules())
}
