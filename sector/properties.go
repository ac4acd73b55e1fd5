package sector

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/entrain/entrain/internal/encoding/exactjson"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/property"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
)

// maxReadBacklog is the unacknowledged data, in bytes, past which nothing more is read to a client.
const maxReadBacklog = 256 << 10

// input is the property of a body that only its own player reads.
const input = "input"

var watchLimit = clock.Limit{Interval: 100 * time.Millisecond, Burst: 1}

// watch is a path, and what the client was last told of it.
type watch struct {
	manager.Reading
	told bool
}

// look answers a request that changes nothing.
func (ses *session) look(r manager.Request) (body physics.BodyID, text json.RawMessage, err error) {
	var value any
	if ses.Backlog() > maxReadBacklog {
		err = errors.New("the client has yet to receive what it asked for before")
	} else if r.Action == manager.Describe {
		value = ses.describe()
	} else if err = ses.checkStanding(); err == nil {
		body, value, err = ses.read(r)
	}
	if err == nil {
		text, err = json.Marshal(value)
	}
	return body, text, err
}

func (ses *session) read(r manager.Request) (physics.BodyID, any, error) {
	s := ses.sector
	root, name, _ := strings.Cut(r.Path, "/")
	if root == "sector" || name == "" && (root == "players" || root == "bodies") {
		if err := ses.judge(ses.newOrder(manager.Request{Action: manager.Read, Path: r.Path})); err != nil {
			return 0, nil, err
		}
		switch root {
		case "players":
			return 0, s.listPlayers(), nil
		case "bodies":
			return 0, ses.listBodies(r.Body), nil
		}
		value, err := s.readSector(name)
		return 0, value, err
	}
	id, name, err := ses.locate(r.Path)
	if err == nil {
		err = ses.judge(ses.newOrder(manager.Request{Action: manager.Read, Body: id, Path: name}))
	}
	if err != nil {
		return 0, nil, err
	}
	value, err := ses.readBody(id, name)
	return id, value, err
}

func (s *Sector) readSector(name string) (any, error) {
	info := s.Info()
	all := map[string]any{
		"name": info.Name, "mode": info.Mode, "engine": s.offer.Engine, "tick_rate": info.TickRate,
		gravity: property.Vector(*s.Match().World().Settings().Gravity), updateRate: info.UpdateRate,
	}
	if value, ok := all[name]; ok {
		return value, nil
	}
	if name != "" {
		return nil, fmt.Errorf("a sector has no property %.40q; it has %v", name, slices.Sorted(maps.Keys(all)))
	}
	return all, nil
}

// isPlayer reports whether the client is a player, or has a token with the same name as theirs.
func (ses *session) isPlayer(id uint16) bool {
	return id == ses.playerID() || slices.ContainsFunc(ses.sector.players, func(p *player) bool {
		return uint16(p.ID) == id && p.authenticated && p.Name == ses.identity.Name
	})
}

func (ses *session) readBody(id physics.BodyID, name string) (any, error) {
	s := ses.sector
	match := s.netcode.Match()
	body := property.Body{Holder: match.Holder(id)}
	body.Body, _ = match.World().Body(id)
	body.Def, _ = match.World().Def(id)
	if seat, ok := match.Controller(id); ok {
		scheme := s.rules().Parts()[seat.Scheme]
		text, err := exactjson.Marshal(scheme.Layout.UnpackAny(seat.Input))
		if err != nil {
			return nil, err
		}
		body.Controller, body.Scheme, body.Input = seat.Player, scheme.Name, json.RawMessage(text)
	}
	othersInput := body.Controller != 0 && !ses.isPlayer(body.Controller)
	if name == input && othersInput {
		return nil, errors.New("only the player who controls a body reads its input")
	}
	if name != "" {
		p, err := property.Find(name)
		if err != nil {
			return nil, err
		}
		return p.Get(&body), nil
	}
	all := map[string]any{}
	for _, p := range property.All {
		all[p.Name] = p.Get(&body)
	}
	if othersInput {
		delete(all, input)
	}
	return all, nil
}

func (s *Sector) listPlayers() any {
	type listed struct {
		ID    uint16 `json:"id"`
		Name  string `json:"name"`
		Guest bool   `json:"guest"`
		Away  bool   `json:"away"`
	}
	list := []listed{}
	for _, p := range s.players {
		list = append(list, listed{uint16(p.ID), p.Name, !p.authenticated, p.Away})
	}
	return list
}

// listBodies returns a page of the bodies that the client may read.
func (ses *session) listBodies(after physics.BodyID) any {
	type listed struct {
		ID   string `json:"id"`
		Name string `json:"name"`
		Kind string `json:"kind"`
	}
	list := []listed{}
	for b := range ses.sector.Match().World().Bodies() {
		if b.ID <= after || ses.judge(ses.newOrder(manager.Request{Action: manager.Read, Body: b.ID})) != nil {
			continue
		}
		list = append(list, listed{strconv.FormatUint(uint64(b.ID), 10), b.Name, b.Kind})
		if len(list) == limits.BodiesPerPage {
			break
		}
	}
	return list
}

func (s *Sector) schemes() []manager.Scheme {
	schemes := []manager.Scheme{}
	for _, p := range s.rules().Parts() {
		if p.Role == match.Scheme {
			schemes = append(schemes, manager.Scheme{Name: p.Name, Fields: p.Layout.Names()})
		}
	}
	return schemes
}

func (ses *session) describe() manager.Description {
	s := ses.sector
	info, access := s.Info(), s.desk.access
	d := manager.Description{
		Sector: info.Name, Game: info.Game, GameVersion: s.offer.GameVersion, Mode: string(info.Mode),
		Engine: s.offer.Engine, EngineVersion: s.offer.EngineVersion,
		TickRate: info.TickRate, UpdateRate: info.UpdateRate, Tick: info.Tick, Players: info.Players, Schemes: s.schemes(),
		Guests: !access.NoGuests, Enforced: !access.Unenforced, Policy: s.server.config.Policy != nil,
		You: ses.who(), Rights: []manager.Rule{}, Quota: ses.quota(),
	}
	switch {
	case ses.checkStanding() != nil:
	case ses.superuser():
		d.Superuser, d.Rights = true, []manager.Rule{{Allow: manager.Rights()}}
	default:
		for _, rule := range access.Rules {
			if ses.bindsMe(rule) {
				rule.Roles = nil
				d.Rights = append(d.Rights, rule)
			}
		}
	}
	return d
}

// watch replaces the watched paths.
func (ses *session) watch(paths []string) {
	watches := make([]watch, len(paths))
	for i, path := range paths {
		watches[i].Path = path
		if old := slices.IndexFunc(ses.watches, func(w watch) bool { return w.Path == path }); old >= 0 {
			watches[i] = ses.watches[old]
		}
	}
	ses.watches = watches
}

// tellWatched sends the watched values that have changed.
func (ses *session) tellWatched(now time.Duration) {
	if len(ses.watches) == 0 || ses.refused || ses.Backlog() > maxReadBacklog/8 || !ses.polls.Take(now, watchLimit) {
		return
	}
	for i := range ses.watches {
		w := &ses.watches[i]
		value, err := json.RawMessage(nil), errors.New("the list of bodies can be read, but not watched")
		if strings.TrimSuffix(w.Path, "/") != "bodies" {
			_, value, err = ses.look(manager.Request{Action: manager.Read, Path: w.Path})
		}
		if reason := reasonOf(err); !w.told || reason != w.Reason || !bytes.Equal(value, w.Value) {
			w.told, w.Tick, w.Value, w.Reason = true, ses.sector.netcode.Tick(), value, reason
			ses.Queue((*wire.Reading)(&w.Reading))
		}
	}
}
