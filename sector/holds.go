package sector

import (
	"slices"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
)

// heldBody is a grab or a flight whose right lasts only while its body stays in a scope.
type heldBody struct {
	order *match.Command
	tick  physics.Tick // of the order
}

func (p *player) noteHold(o *match.Command, tick physics.Tick) {
	p.holds = slices.DeleteFunc(p.holds, func(h heldBody) bool { return h.order.Request.Body == o.Request.Body })
	if o.Scope != "" {
		p.holds = append(p.holds, heldBody{o, tick})
	}
}

// lapsed reports whether the body has left the scope.
func (h heldBody) lapsed(match *match.Match) bool {
	body := h.order.Request.Body
	if h.order.Scope == manager.Loose { // a flight itself makes a body kinematic, so only control counts
		_, controlled := match.Controller(body)
		return controlled
	}
	return !match.InScope(h.order, body, h.order.Scope)
}

// endLapsedHolds releases the bodies that the player may no longer hold, such as a car that someone has boarded.
func (ses *session) endLapsedHolds() {
	s, p := ses.sector, ses.player
	p.holds = slices.DeleteFunc(p.holds, func(h heldBody) bool {
		match := s.netcode.Match()
		if match.Holder(h.order.Request.Body) != h.order.Player {
			return h.tick < s.netcode.FirstOpenTick() // until then the order may yet take hold
		}
		return h.lapsed(match) && ses.release(h.order.Request.Body) == nil
	})
}

// release puts in the stream a release that the player has not asked for, and of which they get no answer.
func (ses *session) release(body physics.BodyID) error {
	s := ses.sector
	order := ses.newOrder(manager.Request{Action: manager.Release, Body: body})
	entry, _ := order.Entry() // it is far within the limit
	if err := s.tryAddEntry(entry); err != nil {
		return err
	}
	t := &ticket{caller: &caller{}, action: manager.Release, index: s.desk.ordersOn(s.lastEntryTick), answer: manager.Answer{Tick: s.lastEntryTick}}
	t.event = Event{Kind: Requested, Player: ses.player.Player, Name: caption(order.Request)}
	s.desk.pending = append(s.desk.pending, t)
	return nil
}
