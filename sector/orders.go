package sector

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/property"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const (
	// The sector's properties that can be set.
	gravity    = "gravity"
	updateRate = "update_rate"

	// directPosition is the control scheme that bypasses physics.
	directPosition = "direct-position"
)

// draft turns a request into an order, or refuses it.
func (ses *session) draft(r manager.Request) (*match.Command, error) {
	if err := ses.checkStanding(); err != nil && r.Action != manager.Release {
		return nil, err
	}
	switch r.Action { // those that come in a stream carry nothing else into everyone's
	case manager.Drag:
		r = manager.Request{Action: r.Action, Position: r.Position}
	case manager.Fly, manager.Release:
		r = manager.Request{Action: r.Action, Body: r.Body, Path: r.Path, Vector: r.Vector}
	}
	s, o := ses.sector, ses.newOrder(r)
	if err := ses.resolve(&o.Request); err != nil {
		return nil, err
	}
	switch o.Request.Action {
	case manager.Drag, manager.Release: // which the right to grab has covered
		if ses.player == nil || !ses.player.hasHeld {
			return nil, errors.New("you are not holding a body")
		}
	default:
		if err := ses.judge(o); err != nil {
			return nil, err
		}
	}
	if err := s.checkEngine(o.Request.Action); err != nil {
		return nil, err
	}
	quota := ses.quota()
	switch o.Request.Action {
	case manager.Impulse, manager.Release:
		o.Limit = quota.Impulse
	case manager.Force, manager.AddForce, manager.Grab:
		o.Limit = quota.Force
	case manager.Spawn:
		o.Limit = float32(quota.Spawns)
		return o, s.checkSpawn(&o.Request, quota)
	case manager.Edit:
		return o, s.checkEdit(&o.Request, quota)
	case manager.Grant:
		return o, ses.completeGrant(o)
	}
	return o, nil
}

func (s *Sector) checkSpawn(r *manager.Request, quota manager.Quota) error {
	size := cmp.Or(r.Size, vec.XYZ(1, 1, 1))
	if original, ok := s.Match().World().Body(r.Body); ok {
		low, high := original.Shape.Bounds()
		size = high.Sub(low)
	}
	if max(size.X, size.Y, size.Z) > quota.Size {
		return fmt.Errorf("the size is %v, and the quota is %v m each way", property.Vector(size), quota.Size)
	}
	// Such a name would take over the path of another body.
	if r.Name != "" && (strings.Trim(r.Name, "#0123456789") == "" || strings.Contains(r.Name, "/")) {
		return fmt.Errorf("the name %q is a number, or has a slash", r.Name)
	}
	return checkMass(r.Mass, quota)
}

func (s *Sector) checkEdit(r *manager.Request, quota manager.Quota) error {
	value, err := property.Decode[float32](r.Value)
	if err != nil {
		return nil //nolint:nilerr // the match says what is wrong with a value
	}
	switch r.Path {
	case "mass":
		return checkMass(value, quota)
	case "static_friction":
		// A lower one would be granted, and have no effect.
		sliding, _ := property.Find("friction")
		def, _ := s.Match().World().Def(r.Body)
		if least := sliding.Get(&property.Body{Def: def}).(float32); value < least {
			return fmt.Errorf("static_friction cannot be less than friction, which is %v", least)
		}
	}
	return nil
}

func checkMass(mass float32, quota manager.Quota) error {
	if mass > quota.Mass {
		return fmt.Errorf("the mass is %v kg, and the quota is %v", mass, quota.Mass)
	}
	return nil
}

// checkEngine refuses what the sector's engine would pass over in silence.
func (s *Sector) checkEngine(action manager.Action) error {
	name, info, _ := s.netcode.Match().Stage().Engine() // the sector could not have opened without it
	if (action == manager.Force || action == manager.AddForce || action == manager.Grab) && !info.Features.Has(engine.Forces) {
		return fmt.Errorf("%s needs forces, which the engine %q lacks", action, name)
	}
	return nil
}

// resolve leaves a request with its body's id, a property's bare name, and the action that the property calls for.
func (ses *session) resolve(r *manager.Request) error {
	sets := slices.Contains([]manager.Action{manager.Set, manager.Edit, manager.SetState, manager.Configure}, r.Action)
	if name, ok := strings.CutPrefix(r.Path, "sector/"); ok && sets {
		if name != gravity && name != updateRate {
			return fmt.Errorf("of the sector's properties only %s and %s can be set, not %.40q", gravity, updateRate, name)
		}
		r.Action, r.Body, r.Path = manager.Configure, 0, name
		return nil
	}
	if r.Path != "" || sets {
		var err error
		r.Body, r.Path, err = ses.locate(r.Path)
		if err != nil {
			return err
		}
	}
	if _, exists := (knownBodies{ses}).Pose(r.Body); !exists && (r.Body != 0 || r.Action != manager.Spawn && r.Action != manager.Drag) {
		return fmt.Errorf("%s needs a body, and there is no body %d", r.Action, r.Body)
	}
	if !sets {
		if r.Path != "" {
			return fmt.Errorf("%s acts on a body, not on its property %.40q", r.Action, r.Path)
		}
		return nil
	}
	p, err := property.Find(r.Path)
	switch {
	case err != nil:
		return err
	case p.Class == property.State:
		r.Action = manager.SetState
	case p.Class == property.Parameter:
		r.Action = manager.Edit
	case p.Class == property.Control:
		return errors.New("only the player who controls a body sets its input; its forces change by add-force and remove-force")
	default:
		return fmt.Errorf("%s cannot be set", p.Name)
	}
	return nil
}

func (s *Sector) configureUpdateRate(value []byte) error {
	rate, err := property.Decode[int](value)
	if err != nil {
		return err
	}
	return s.SetUpdateRate(rate)
}

// completeGrant finds the player, and a scheme if the request names none.
func (ses *session) completeGrant(o *match.Command) error {
	s, r := ses.sector, &o.Request
	to, err := s.findPlayer(uint16(r.Player), r.Name)
	if err != nil {
		return err
	}
	r.Player, r.Name = to.ID, ""
	if to.authenticated {
		r.Name = to.Name
	}
	current := s.schemeOf(r.Body)
	if r.Scheme == "" {
		r.Scheme, err = s.suitableScheme(r.Body)
		if err != nil {
			return err
		}
	}
	if o.Scope == manager.Granted && r.Scheme != current {
		return fmt.Errorf("a grant is handed on with the scheme that it has, %q", current)
	}
	if r.Scheme == directPosition && r.Scheme != current && !s.desk.access.Unenforced {
		if err := ses.judge(ses.newOrder(manager.Request{Action: manager.SetState, Body: r.Body, Path: "position"})); err != nil {
			return fmt.Errorf("the scheme %s bypasses physics, and %w", directPosition, err)
		}
	}
	return nil
}

// findPlayer goes by id, or by name. A name in a token counts before any guest's, which anyone can take.
func (s *Sector) findPlayer(id uint16, name string) (*player, error) {
	var found []*player
	for _, p := range s.players {
		if uint16(p.ID) == id || id == 0 && p.Name == name {
			found = append(found, p)
		}
	}
	if i := slices.IndexFunc(found, func(p *player) bool { return p.authenticated }); i >= 0 {
		return found[i], nil
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, fmt.Errorf("%d players are named %q; give an id", len(found), name)
	case id != 0:
		return nil, fmt.Errorf("there is no player %d", id)
	}
	return nil, fmt.Errorf("no player is named %q", name)
}

func (s *Sector) schemeOf(body physics.BodyID) string {
	if seat, ok := s.netcode.Match().Controller(body); ok {
		return s.rules().Parts()[seat.Scheme].Name
	}
	return ""
}

// suitableScheme returns the body's present scheme, or that of package control for its sort, or the game's first.
func (s *Sector) suitableScheme(body physics.BodyID) (string, error) {
	usual := "forces"
	switch def, _ := s.Match().World().Def(body); {
	case def.Vehicle != nil:
		usual = "driving"
	case def.Avatar != nil:
		usual = "intended-velocity"
	}
	schemes := s.schemes()
	for _, name := range []string{s.schemeOf(body), usual} {
		if slices.ContainsFunc(schemes, func(scheme manager.Scheme) bool { return scheme.Name == name }) {
			return name, nil
		}
	}
	if len(schemes) == 0 {
		return "", errors.New("the sector's game has no control schemes")
	}
	return schemes[0].Name, nil
}
