package sector

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/friend"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

// motionLimit is the rate for drags and flight, which come in a stream and count against no quota.
var motionLimit = clock.Limit{Interval: time.Second / 30, Burst: 60}

// maxUnsaved limits the answers that wait for a store which does not save.
const maxUnsaved = 4096

var errForgotten = errors.New("the sector no longer knows what became of the request")

// desk is where the manager takes requests, and keeps those that it has yet to answer.
type desk struct {
	access     manager.Access // with the defaults filled in, and the base rules first
	callers    map[wire.Token]*caller
	absent     []*caller     // by when they left
	lastCaller uint64        // the number of the newest
	exits      []consoleExit // by time

	pending []*ticket // whose ticks are not confirmed, in stream order
	unsaved []*ticket // likewise, for those that wait for the store
	saving  bool
}

// ticket follows an order from its entry to its answer.
type ticket struct {
	caller   *caller
	action   manager.Action
	event    Event
	index    int // among its tick's orders
	answer   manager.Answer
	answered bool
}

// openDesk readies the manager, once the sector has its keeper.
func (s *Sector) openDesk(sc *scene.Scene) {
	a := sc.Access
	a.Unenforced = a.Unenforced || sc.Play.Control == directPosition
	a.Rules = slices.Concat(baseRules(a), a.Rules)
	if a.Superusers == nil {
		a.Superusers = []string{manager.Admin}
	}
	a.Quota = manager.Quota{
		Requests: cmp.Or(a.Quota.Requests, 10), Spawns: cmp.Or(a.Quota.Spawns, 16), Size: cmp.Or(a.Quota.Size, 4),
		Mass: cmp.Or(a.Quota.Mass, 5000), Force: cmp.Or(a.Quota.Force, 5000), Impulse: cmp.Or(a.Quota.Impulse, 1000),
	}
	a.Quota.GuestSpawns = cmp.Or(sc.Access.Quota.GuestSpawns, max(defaultGuestSpawns, a.Quota.Spawns))
	s.desk = desk{access: a, callers: map[wire.Token]*caller{}}
	s.netcode.Match().SetOnResult(s.note)
}

// consult acts on a message for the manager. An error refuses the client.
func (ses *session) consult(now time.Duration, message wire.Message) error {
	switch m := message.(type) {
	case *wire.Identify:
		if ses.sector != nil && ses.caller == nil {
			return ses.identify(m)
		}
	case *wire.Request:
		if ses.caller != nil {
			return ses.ask(now, m)
		}
	case *wire.Watch:
		if ses.caller != nil {
			ses.watch(m.Paths)
			return nil
		}
	}
	return fmt.Errorf("the client sent a %T out of turn", message)
}

// ask answers a request, or puts it in the stream to be answered once its tick is final.
// Only one in the stream is remembered: to judge any other again does no harm.
func (ses *session) ask(now time.Duration, m *wire.Request) error {
	c, s := ses.caller, ses.sector
	c.tickets = slices.DeleteFunc(c.tickets, func(t *ticket) bool { return t.answer.Request+m.Behind < m.Number })
	if i := slices.IndexFunc(c.tickets, func(t *ticket) bool { return t.answer.Request == m.Number }); i >= 0 {
		if c.tickets[i].answered {
			ses.Queue((*wire.Answer)(&c.tickets[i].answer))
		}
		return nil
	}
	if len(c.tickets) > wire.MaxUnanswered {
		return errors.New("the client sent requests out of order")
	}
	t := &ticket{caller: c, answer: manager.Answer{Request: m.Number, Tick: s.netcode.Tick()}}
	t.event = Event{Kind: Requested, Player: game.Player{Name: ses.identity.Name}}
	if ses.player != nil {
		t.event.Player = ses.player.Player
	}
	var r manager.Request
	err := cmp.Or(json.Unmarshal(m.JSON, &r), r.Check())
	if err == nil {
		t.action, t.event.Name = r.Action, caption(r)
	}
	switch reads := r.Action == manager.Read || r.Action == manager.Describe; {
	case m.Number < c.first && !reads:
		t.answer.Unknown, err = true, errForgotten
	case !ses.withinRate(now, r.Action):
		err = fmt.Errorf("too many requests: the quota is %d a second", ses.quota().Requests)
	case err != nil:
	case reads && !ses.mayRead(now):
		err = errBusy
	case reads:
		began := ses.server.stopwatch()
		t.answer.Body, t.answer.Value, err = ses.look(r)
		ses.chargeRead(now, began)
	default:
		var waits bool
		waits, err = ses.change(r, t)
		if waits {
			return nil
		}
	}
	t.conclude(err)
	s.reply(t)
	return nil
}

// caption words a request for a log, as in "set sector/gravity [0,-2,0]".
func caption(r manager.Request) string {
	if r.Path == "" && r.Body != 0 {
		r.Path = fmt.Sprint("bodies/", r.Body)
	}
	return strings.Join(slices.DeleteFunc([]string{string(r.Action), r.Path, string(r.Value), r.Name}, func(word string) bool { return word == "" }), " ")
}

func (ses *session) withinRate(now time.Duration, action manager.Action) bool {
	c, rate := ses.caller, ses.quota().Requests
	switch {
	case action == manager.Drag || action == manager.Fly:
		return c.motions.Take(now, motionLimit)
	case action == manager.Release && c.releases > 0:
		c.releases--
		return true
	}
	return c.requests.Take(now, clock.Limit{Interval: time.Second / time.Duration(rate), Burst: 2 * rate})
}

// change judges a request for a change, and reports whether it now waits in the stream.
func (ses *session) change(r manager.Request, t *ticket) (waits bool, err error) {
	s, c := ses.sector, ses.caller
	order, err := ses.draft(r)
	if err != nil {
		return false, err
	}
	if s.desk.isBacklogged() && !t.fleeting() && r.Action != manager.Release {
		return false, fmt.Errorf("the server cannot save just now, and %d changes are waiting; try again later", maxUnsaved)
	}
	if err := ses.limitWorkload(order); err != nil {
		return false, err
	}
	if order.Request.Path == updateRate {
		return false, s.configureUpdateRate(r.Value)
	}
	if r.Action == manager.Spawn {
		ses.completeSpawn(order)
	}
	entry, err := order.Entry()
	if err == nil {
		err = s.tryAddEntry(entry)
	}
	if err != nil {
		return false, err
	}
	if (r.Action == manager.Grab || r.Action == manager.Fly) && ses.player != nil {
		c.releases, ses.player.hasHeld = min(c.releases+1, 2), true
		ses.player.noteHold(order, s.lastEntryTick)
	}
	t.answer.Tick = s.lastEntryTick
	t.index = s.desk.ordersOn(t.answer.Tick)
	s.desk.pending, c.tickets = append(s.desk.pending, t), append(c.tickets, t)
	return true, nil
}

// note takes an order's outcome. A rollback may yet bring another.
func (s *Sector) note(o match.CommandResult) {
	d := &s.desk
	i, found := slices.BinarySearchFunc(d.pending, o, func(t *ticket, o match.CommandResult) int {
		return cmp.Or(cmp.Compare(t.answer.Tick, o.Tick), cmp.Compare(t.index, o.Index))
	})
	if found {
		d.pending[i].answer.Body = o.Body
		d.pending[i].answer.Temporary = o.Err == nil && s.netcode.Match().IsTemporary(o.Body)
		d.pending[i].conclude(d.pending[i].caller.nameObstacle(o.Err))
	}
}

func (t *ticket) conclude(err error) { t.answer.Granted, t.answer.Reason = err == nil, reasonOf(err) }

func reasonOf(err error) string {
	if err == nil {
		return ""
	}
	text := err.Error()
	return strings.ToValidUTF8(text[:min(len(text), wire.MaxReasonSize)], "")
}

// settle answers the orders of a tick that has become final.
func (s *Sector) settle(tick physics.Tick) {
	d := &s.desk
	for ; len(d.pending) > 0 && d.pending[0].answer.Tick <= tick; d.pending = d.pending[1:] {
		if t := d.pending[0]; d.saving && t.answer.Granted && !t.answer.Temporary && !t.fleeting() {
			d.unsaved = append(d.unsaved, t)
		} else {
			s.reply(t)
		}
	}
}

func (d *desk) isBacklogged() bool { return d.saving && len(d.pending)+len(d.unsaved) >= maxUnsaved }

// fleeting reports a request that is neither logged nor worth waiting for a store.
func (t *ticket) fleeting() bool {
	return slices.Contains([]manager.Action{manager.Describe, manager.Read, manager.Drag, manager.Fly}, t.action)
}

func init() {
	friend.MarkSaved = func(sector any, before int64) { sector.(*Sector).markSaved(physics.Tick(before)) }
}

// markSaved is for whoever stores the sector. From its first call on, a granted
// change is answered only once a call has said that its tick is among those before the one given.
func (s *Sector) markSaved(before physics.Tick) {
	d := &s.desk
	for d.saving = true; len(d.unsaved) > 0 && d.unsaved[0].answer.Tick < before; d.unsaved = d.unsaved[1:] {
		d.unsaved[0].answer.Saved = true
		s.reply(d.unsaved[0])
	}
}

func (s *Sector) reply(t *ticket) {
	t.answered = true
	if t.caller.session != nil {
		t.caller.session.Queue((*wire.Answer)(&t.answer))
	}
	if !t.fleeting() {
		t.event.Tick, t.event.Reason, t.event.Value = t.answer.Tick, t.answer.Reason, t.answer
		s.emit(t.event)
	}
}
