package sector

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/property"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/statesync"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Where a sector limits interest, no answer tells a client of a body outside its own.

// viewpointLimit is how often a spectator's right to watch any place is checked, since a token may expire.
var viewpointLimit = clock.Limit{Interval: time.Second, Burst: 1}

var errPlaceHidden = errors.New("the place is out of your sight")

func (s *Sector) limitsInterest() bool { return s.source != nil && s.source.InterestRadius > 0 }

// interest is for a sector that limits it. A console learns no more than a spectator could.
func (ses *session) interest() statesync.Interest {
	s := ses.sector
	switch {
	case ses.downlink != nil:
		return s.source.InterestOf(ses.downlink)
	case s.maxSpectators == 0:
		return s.source.NoInterest()
	}
	return s.source.ConsoleInterest()
}

// hidden reports a body outside the client's interest.
func (ses *session) hidden(id physics.BodyID) bool {
	return id != 0 && ses.sector.limitsInterest() && !ses.interest().HasBody(id)
}

// readsEverything reports whether the scene's own rules let the client read every body.
func (ses *session) readsEverything() bool {
	if ses.superuser() {
		return true
	}
	allowed := false
	for _, rule := range ses.sector.desk.access.Rules[baseReadRule+1:] {
		if !ses.bindsMe(rule) {
			continue
		}
		if slices.Contains(rule.Deny, manager.Read) {
			return false
		}
		everyBody := rule.Bodies == "" && rule.Kinds == nil && rule.Names == nil
		allowed = allowed || everyBody && slices.Contains(rule.Allow, manager.Read)
	}
	return allowed
}

// reviewViewpoint lets a spectator who may read everything watch any place.
func (ses *session) reviewViewpoint(now time.Duration) {
	s := ses.sector
	if ses.player == nil && s.limitsInterest() && ses.viewpointChecks.Take(now, viewpointLimit) {
		s.source.AllowAnyViewpoint(ses.downlink, ses.readsEverything() && ses.checkStanding() == nil)
	}
}

// knownBodies is the world as a client's requests can name it: a body that is kept from the client does not exist.
type knownBodies struct{ ses *session }

// has adds to the client's interest the bodies that it may read, and those that it has spawned, holds or was granted.
func (k knownBodies) has(id physics.BodyID) bool {
	if !k.ses.hidden(id) {
		return true
	}
	match := k.ses.sector.netcode.Match()
	o := k.ses.newOrder(manager.Request{Action: manager.Read, Body: id})
	holds := o.Player != 0 && match.Holder(id) == o.Player
	return holds || match.InScope(o, id, manager.Own) || match.InScope(o, id, manager.Granted) || k.ses.judge(o) == nil
}

func (k knownBodies) Pose(id physics.BodyID) (vec.Pose, bool) {
	pose, exists := k.ses.sector.Match().World().Pose(id)
	if !exists || !k.has(id) {
		return vec.Pose{}, false
	}
	return pose, true
}

func (k knownBodies) Find(name string) (physics.BodyID, bool) {
	match := k.ses.sector.netcode.Match()
	id, found := match.World().Find(name)
	if !found || k.has(id) {
		return id, found
	}
	return match.FindSpawned(name, k.has) // a spawn may share its name with a hidden body
}

// locate finds the body and the property of a path. A hidden body gives the same error as a missing one.
func (ses *session) locate(path string) (physics.BodyID, string, error) {
	body, name, err := property.Locate(knownBodies{ses}, path)
	if errors.Is(err, property.ErrNoBody) && ses.sector.limitsInterest() && !ses.readsEverything() {
		err = fmt.Errorf("%w in your sight", err)
	}
	return body, name, err
}

// onlyHiddenHave reports a name that is taken, but by no body that the client knows of.
func (ses *session) onlyHiddenHave(name string) bool {
	_, taken := ses.sector.Match().World().Find(name)
	_, known := knownBodies{ses}.Find(name)
	return taken && !known
}

// checkPlace refuses to put a body where the client cannot see, since the answer would
// say whether the place is occupied. A body that it controls takes its interest along.
func (ses *session) checkPlace(o *match.Command) error {
	r, match := &o.Request, ses.sector.netcode.Match()
	position := r.Position
	switch {
	case !ses.sector.limitsInterest():
		return nil
	case r.Action == manager.Spawn:
	case r.Action == manager.Teleport && !match.InScope(o, r.Body, manager.Controlled):
	case r.Action == manager.SetState && r.Path == "position" && !match.InScope(o, r.Body, manager.Controlled):
		value, err := property.Decode[property.Vector](r.Value)
		if err != nil {
			return nil // the match refuses it, and says why
		}
		position = vec.Vec3(value)
	default:
		return nil
	}
	if ses.interest().HasSphere(position, placedRadius(match.World(), r)) || ses.readsEverything() {
		return nil
	}
	return errPlaceHidden
}

// placedRadius bounds what a request puts somewhere, however it is turned.
func placedRadius(w *physics.World, r *manager.Request) float32 {
	body, exists := w.Body(r.Body)
	if exists {
		low, high := body.Shape.Bounds()
		return high.Max(low.Neg()).Len()
	}
	size := cmp.Or(r.Size, vec.XYZ(1, 1, 1))
	if r.Shape != "" && r.Shape != "box" { // a round shape is as deep as it is wide, and a sphere as high
		size = size.Max(vec.XYZ(size.X, size.X, size.X))
	}
	return size.Len() / 2
}
