package sector

import (
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

// portalOverlap is a player's body in a portal.
type portalOverlap struct {
	player uint16
	body   physics.BodyID
	portal *scene.Portal
}

func (s *Sector) portals() []scene.Portal { return s.netcode.Match().Stage().Play().Portals }

// watchPortals sends on those who have just entered one. Someone who arrives within a portal must step out first.
func (s *Sector) watchPortals() {
	if len(s.portals()) == 0 || len(s.players) == 0 || s.confirmedRoster == nil || s.closing {
		return
	}
	m, contacts := s.netcode.Match(), s.findPortalOverlaps()
	for _, p := range slices.Backward(s.players) {
		i := slices.IndexFunc(contacts, func(c portalOverlap) bool { return c.player == uint16(p.ID) })
		switch {
		case p.session == nil || p.stays || s.netcode.Tick() <= p.enteredAt:
		case i < 0:
			p.outside = p.outside || slices.ContainsFunc(m.Controllers(), func(seat match.Controller) bool { return seat.Player == uint16(p.ID) })
		case p.outside:
			p.outside = false
			s.depart(p, contacts[i])
		}
	}
}

// findPortalOverlaps asks by geometry, which every mode and engine answers alike.
func (s *Sector) findPortalOverlaps() (contacts []portalOverlap) {
	match, portals := s.netcode.Match(), s.portals()
	for i := range portals {
		def, exists := match.World().Def(portals[i].Body)
		if !exists {
			continue
		}
		query := physics.Query{Filter: def.Filter, Accept: func(body physics.BodyID) bool {
			_, seated := match.Controller(body)
			return seated
		}}
		// It fails only if an edit has left the portal with no volume.
		bodies, _ := match.World().AppendOverlaps(nil, def.Shape, vec.Pose{Position: def.Position, Rotation: def.Rotation}, query)
		for _, body := range bodies {
			seat, _ := match.Controller(body)
			contacts = append(contacts, portalOverlap{seat.Player, body, &portals[i]})
		}
	}
	return contacts
}

func (s *Sector) depart(p *player, c portalOverlap) {
	ses, to := p.session, c.portal.To
	if reason := s.barExit(ses, to); reason != "" {
		ses.Queue(&wire.PortalRefusal{Reason: reason})
		return
	}
	def, _ := s.netcode.Match().World().Def(c.body)
	s.roster.Depart(handoff.Traveller{Key: p.key, Name: p.Name, Vouched: p.authenticated, Arrival: match.ArrivalOf(&def, c.portal.Arrival)}, to)
	ses.leave(fmt.Sprintf("they took a portal to %q", to))
	ses.follow(p.key)
}

// barExit says what the source itself knows against a crossing, or "".
func (s *Sector) barExit(ses *session, to string) string {
	switch allowed := ses.identity.Sectors; {
	case !slices.Contains(s.server.catered, to):
		return fmt.Sprintf("the sector %q is not served here", to)
	case slices.Contains(s.server.stopped, to):
		return stoppedError(to).Error()
	case ses.token != "" && !slices.Contains(allowed, to) && !slices.Contains(allowed, manager.AnySector):
		return fmt.Sprintf("your token is not for the sector %q", to)
	}
	return reasonOf(ses.checkStanding()) // the target would refuse a token that has expired
}

// receive lets a convoy's travellers wait for their clients, or sends them back.
func (s *Sector) receive(convoy handoff.Batch) {
	changed := s.roster.Receive(convoy, s.netcode.Tick(), func(t handoff.Traveller) string {
		switch {
		case !t.Vouched && s.desk.access.NoGuests:
			return fmt.Sprintf("sector %q admits no guests", s.Name())
		case s.full() && !s.evict():
			return fmt.Sprintf("sector %q is full", s.Name())
		}
		return ""
	})
	if changed {
		s.rosterChanged()
	}
}

// follow has a client wait to be told where its player has gone.
func (ses *session) follow(key handoff.Key) {
	ses.displaced, ses.follows, ses.began = true, key, ses.server.now
	ses.sector.changes++
}

// tellWhereabouts ends that wait, once the player has been delivered, or sent back.
func (ses *session) tellWhereabouts() {
	if ses.follows == "" || ses.refused {
		return
	}
	switch to, delivered := ses.sector.roster.Locate(ses.follows); {
	case delivered:
		ses.toldAt = ses.sector.netcode.Tick()
		ses.redirect(&wire.Redirect{Sector: to, Portal: true})
	case to == "":
		ses.redirect(&wire.Redirect{Sector: ses.sector.Name()})
	}
}

// noteGoodbye drops the forwarding address of a client that has heard it.
func (ses *session) noteGoodbye() {
	if ses.follows != "" && ses.redirected && ses.sector.roster.Forget(ses.follows, ses.toldAt) {
		ses.sector.rosterChanged()
	}
}
