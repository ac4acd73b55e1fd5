package bridge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/cli/gamesource"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

// matchInterval is how often players and game state are compared with what the page has.
// A game's own script may animate by them.
const matchInterval, scriptedMatchInterval = 100 * time.Millisecond, time.Second / 30

// news is what has changed. Its JSON is News in page/src/client/core.ts.
type news struct {
	Status   *status              `json:"status,omitzero"`
	Match    json.RawMessage      `json:"match,omitzero"`
	Bodies   []any                `json:"bodies,omitzero"`
	Shapes   map[string]shapeView `json:"shapes,omitzero"`
	Softs    []soft               `json:"softs,omitzero"`
	Events   []event              `json:"events,omitzero"`
	Messages []message            `json:"messages,omitzero"`
	Answers  []manager.Answer     `json:"answers,omitzero"`
	Readings []manager.Reading    `json:"readings,omitzero"`
	Pick     *pick                `json:"pick,omitzero"`
	Check    *check               `json:"check,omitzero"`
	Stats    *stats               `json:"stats,omitzero"`
	Playing  *position            `json:"playing,omitzero"`
	Refusal  string               `json:"refusal,omitzero"`
}

const (
	phaseConnecting   = "connecting"
	phasePlaying      = "playing"
	phaseReconnecting = "reconnecting"
	phaseTravelling   = "travelling"
	phaseClosed       = "closed"
)

type status struct {
	Phase    string     `json:"phase"`
	Sector   string     `json:"sector"`
	Mode     scene.Mode `json:"mode"`
	Error    string     `json:"error"`
	Art      string     `json:"art"`
	Download int        `json:"download"` // percent of the scene; 0 unless it is on its way
	Server   string     `json:"server,omitzero"`
}

type event struct {
	ID    uint64 `json:"id"`
	Name  string `json:"name"`
	Stage string `json:"stage"`
	Value any    `json:"value"`
}

type message struct {
	Name   string        `json:"name"`
	From   game.PlayerID `json:"from"`
	Sender string        `json:"sender"`
	Value  any           `json:"value"`
}

type check struct {
	Tick physics.Tick `json:"tick"`
	Hash string       `json:"hash"`
}

// told is what the page already knows.
type told struct {
	status   status
	played   bool
	bound    string // the sector that a portal is taking the player to
	checks   int
	match    []byte
	matchDue time.Duration
	scripted bool     // the game has a script
	position position // of a replay
}

// matchIsDue reports whether it is time to compare the match, and if so sets the next.
func (t *told) matchIsDue(now time.Duration) bool {
	if now < t.matchDue {
		return false
	}
	t.matchDue = now + matchInterval
	if t.scripted {
		t.matchDue = now + scriptedMatchInterval
	}
	return true
}

func (b *Bridge) report() {
	if reflect.ValueOf(&b.news).Elem().IsZero() {
		return
	}
	b.page.Report(b.encode())
	b.news = news{}
}

// encode gives up the game's own values, rather than all the news, if JSON cannot carry one.
func (b *Bridge) encode() []byte {
	text, err := json.Marshal(&b.news)
	if err != nil {
		b.news.Events, b.news.Messages, b.news.Refusal = nil, nil, "the page cannot be given a value: "+err.Error()
		text, _ = json.Marshal(&b.news) // the rest is this package's plain data
	}
	return text
}

func (b *Bridge) gather(now time.Duration) {
	if b.told.matchIsDue(now) {
		b.gatherMatch()
	}
	for _, e := range b.client.Events() {
		switch e.Kind {
		case client.Predicted, client.Confirmed, client.Cancelled:
			b.news.Events = append(b.news.Events, event{e.ID, e.Name, e.Kind.String(), gameValue{e.Value}})
		case client.Travelled:
			b.told.bound = e.Name
		case client.Barred:
			b.news.Refusal = fmt.Sprint("The portal is shut: ", e.Value)
		case client.Message:
			b.news.Messages = append(b.news.Messages, message{e.Name, e.From.ID, e.From.Name, gameValue{e.Value}})
		case client.Answered:
			b.answered(e.Value.(manager.Answer))
		case client.Changed:
			b.news.Readings = append(b.news.Readings, e.Value.(manager.Reading))
		}
	}
	if b.told.scripted && len(b.news.Events) > 0 {
		b.gatherMatch() // so that a script finds the score that a goal has made
	}
	if s := b.status(); s != b.told.status {
		b.told.status, b.news.Status = s, new(s)
	}
	counts := b.client.Stats()
	if counts.HashChecks != b.told.checks {
		b.told.checks = counts.HashChecks
		b.news.Check = &check{counts.CheckedTick, fmt.Sprintf("%016x", counts.CheckedHash)}
	}
	b.news.Stats = b.meter.read(now, counts)
	if b.news.Stats != nil && b.client.Match() != nil {
		b.news.Stats.TickRate = b.client.Match().World().Settings().TickRate
	}
}

func (b *Bridge) status() status {
	s := status{Phase: phaseConnecting, Sector: b.client.Sector(), Mode: b.client.Mode(), Art: b.client.Art(), Server: b.client.Server()}
	if received, size := b.client.Download(); size > 0 && b.client.Err() == nil {
		s.Download = max(1, 100*received/size)
	}
	switch err := b.client.Err(); {
	case errors.Is(err, client.ErrClosed):
		s.Phase = phaseClosed
	case err != nil:
		s.Phase, s.Error = phaseClosed, err.Error()
	case b.client.Status() == client.Playing:
		s.Phase, b.told.played, b.told.bound = phasePlaying, true, ""
	case b.told.bound != "":
		s.Phase, s.Sector = phaseTravelling, b.told.bound
	case b.told.played:
		s.Phase = phaseReconnecting
	}
	return s
}

func (b *Bridge) gatherMatch() {
	if m := b.client.Match(); m != nil {
		b.tellMatch((*match.Match)(m), uint16(b.client.Player()))
	}
}

func (b *Bridge) tellMatch(match *match.Match, own uint16) {
	b.told.scripted = gamesource.HasScript(match.Rules().Name())
	text, err := json.Marshal(describeMatch(match, own))
	if err != nil {
		b.news.Refusal = "the page cannot be given the game's state: " + err.Error()
	} else if !bytes.Equal(text, b.told.match) {
		b.told.match, b.news.Match = text, text
	}
}
