package sector

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
)

// Quotas bound what one client asks. These limits bound the work that all together can cause. Superusers are exempt.
const (
	maxOrdersPerTick = 128
	maxCopiedParts   = 32
	maxSmallSpawns   = 200

	readShare = 10                     // reads and watches take one part in this of a sector's time
	readBurst = 500 * time.Millisecond // over which that is averaged
)

var errBusy = errors.New("the sector is busy with other requests; ask again shortly")

// limitWorkload refuses an order that the sector cannot afford, and has the match check the rest.
func (ses *session) limitWorkload(o *match.Command) error {
	s, r := ses.sector, &o.Request
	o.CheckSpace = match.MayPlace(r.Action)
	if ses.superuser() || r.Action == manager.Drag || r.Action == manager.Fly || r.Action == manager.Release {
		return nil
	}
	if s.desk.ordersOn(s.nextEntryTick()) >= maxOrdersPerTick {
		return errBusy
	}
	if r.Action != manager.Spawn {
		return nil
	}
	o.SmallLimit = maxSmallSpawns
	if s.pacing.overloaded {
		return errors.New("the sector is overloaded, and takes no spawns until it has recovered")
	}
	if original, ok := s.Match().World().Body(r.Body); ok {
		if parts := len((*geom.Shape)(original.Shape).Parts()); parts > maxCopiedParts {
			return fmt.Errorf("the body has %d parts, and a copy may have %d", parts, maxCopiedParts)
		}
	}
	return nil
}

// pendingThrough returns how many of the pending orders are for ticks up to one.
func (d *desk) pendingThrough(tick physics.Tick) int {
	n, _ := slices.BinarySearchFunc(d.pending, tick+1, func(t *ticket, next physics.Tick) int { return cmp.Compare(t.answer.Tick, next) })
	return n
}

func (d *desk) ordersOn(tick physics.Tick) int {
	return d.pendingThrough(tick) - d.pendingThrough(tick-1)
}

// stopCostlySpawns makes the spawned bodies that slow the sector static, or removes them if they are temporary.
// It follows each new tick. Its orders act on the very next, though clients must roll back for them.
func (s *Sector) stopCostlySpawns() {
	excess := s.effort.Measure(s.netcode.Match())
	if len(excess) == 0 {
		return
	}
	d, tick := &s.desk, s.netcode.Tick()
	for _, body := range excess {
		order := match.Command{Request: manager.Request{Action: manager.SetState, Body: body, Path: "motion", Value: []byte(`"static"`)}}
		if s.netcode.Match().IsTemporary(body) {
			order.Request = manager.Request{Action: manager.Remove, Body: body}
		}
		entry, _ := order.Entry() // it is far within the limit
		entry.Tick = tick
		s.netcode.Accept(entry)
		t := &ticket{caller: &caller{}, action: order.Request.Action, index: d.ordersOn(tick), answer: manager.Answer{Tick: tick}}
		t.event = Event{Kind: Requested, Name: caption(order.Request)}
		d.pending = slices.Insert(d.pending, d.pendingThrough(tick), t)
	}
	s.server.stats.CostlySpawns += len(excess)
	s.emit(Event{Kind: Trouble, Tick: tick, Reason: fmt.Sprintf("%d spawned bodies were so crushed or crowded that they slowed the sector; the kept ones are now static, and the temporary ones removed", len(excess))})
}

// mayRead reports whether there is time for a client's reads and watches. Once the sector's
// share is spent, only those who have used less than an equal part of it go on.
func (ses *session) mayRead(now time.Duration) bool {
	return ses.sector.readsPaidAt-now < readBurst || now >= ses.readsPaidAt || ses.superuser()
}

// chargeRead counts a read that began at a reading of the stopwatch.
func (ses *session) chargeRead(now, began time.Duration) {
	s := ses.sector
	cost := readShare * (ses.server.stopwatch() - began)
	s.readsPaidAt = max(s.readsPaidAt, now) + cost
	ses.readsPaidAt = max(ses.readsPaidAt, now) + cost*time.Duration(s.connections)
}
