package statesync

import (
	"maps"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const (
	// retryInterval is the time between attempts to admit what is streamed.
	retryInterval = 250 * time.Millisecond
	// barTime is how long an entity stays streamed once it has reached something that its client may not hold.
	barTime = time.Second
	// maxEntering is the count of entities past which the others wait for the next update. It bounds a tick's work.
	maxEntering = 16_384
	// maxUnrounded is the largest island with a player's body that enters as it is. That costs about 200 bytes
	// a body more than a rebase, but does not disturb what its other holders predict.
	maxUnrounded = 8
	// minMeasured is the count of ticks that shows which entities are modified in each.
	minMeasured = 3
)

// admission decides which entities of a client's interest it holds. The rest are streamed.
type admission struct {
	streamed        []uint64 // ascending
	streamedVersion uint64
	barred          map[uint64]physics.Tick // until when
	retryAt         physics.Tick
	begun           bool // the first entities have been considered; nothing is sent until then
	deferred        bool // some entities have not been considered yet

	// As of the last update.
	interestVersion, heldVersion uint64

	scratch []uint64
	statics []*entity
}

// update brings the held and the streamed entities in line with the client's interest.
func (n *neighbourhood) update() {
	if !n.begun && !n.begin() {
		return
	}
	e, interest := n.exact, n.sender.Interest()
	n.statics = e.server.index.statics.find(n.statics, n.view.Regions)
	n.statics = slices.DeleteFunc(n.statics, func(static *entity) bool { return static.InBase })
	retry := e.tick >= n.retryAt && len(n.streamed) > 0
	resume := n.deferred && float64(n.room()) >= n.burst()/2
	if n.interestVersion == n.sender.InterestVersion() && n.heldVersion == n.version && len(n.statics) == 0 && !retry && !resume {
		return
	}
	n.removeUnseen(appendMissing(n.scratch[:0], n.held, interest))
	if retry {
		n.retryAt = e.tick + e.server.rate.Ticks(retryInterval)
		maps.DeleteFunc(n.barred, func(_ uint64, until physics.Tick) bool { return until <= e.tick })
	}
	n.deferred = false
	for _, static := range n.statics {
		if !n.holds(static.ID) && n.covers(static.Min, static.Max, 1) {
			n.entering = append(n.entering, static.ID)
		}
	}
	n.scratch = appendMissing(n.scratch[:0], interest, n.held)
	streamed := n.admit(n.scratch, retry)
	if !slices.Equal(streamed, n.streamed) {
		n.streamed = streamed
		n.streamedVersion++
	}
	n.interestVersion = n.sender.InterestVersion()
	n.heldVersion = n.version
}

// begin sheds what would cost too much before any of it is loaded, and reports whether it could.
// A sector's first neighbourhood waits a few ticks for the costs to be measured, unless updates are far apart.
func (n *neighbourhood) begin() bool {
	s, measured := n.server, n.exact.costs.measured
	span := s.rate.Ticks(urgentSpan)
	if measured < minMeasured && measured+s.nextUpdate(s.updated)-s.updated <= span {
		return false
	}
	n.begun = true
	n.shedCostly(min(max(measured, 1), span))
	return true
}

// removeUnseen takes the held entities that are outside the interest. Static bodies always are, so they are tested by place.
func (n *neighbourhood) removeUnseen(outside []uint64) {
	outside = slices.DeleteFunc(outside, func(id uint64) bool {
		e := n.server.index.entities[id]
		if e == nil {
			return !n.server.world.Has(id) // it was removed after the step, as the journal will report
		}
		return e.isStatic() && n.covers(e.Min, e.Max, 1+delta.Hysteresis)
	})
	if len(outside) == 0 {
		return
	}
	affected, _ := n.exact.component(outside, n.exact.graph.dependents, func(id uint64) verdict {
		if n.holds(id) && !containsID(outside, id) {
			return include
		}
		return skip
	})
	slices.Sort(affected)
	n.drop(wire.OpRemove, outside)
	n.drop(wire.OpRelease, affected)
	n.bar(affected)
}

// bar keeps released entities streamed for a while. The client keeps them until a delta says whether they are.
func (n *neighbourhood) bar(ids []uint64) {
	if len(ids) > 0 {
		n.streamUntil = n.exact.tick + n.server.rate.Ticks(barTime)
	}
	for _, id := range ids {
		n.barred[id] = n.exact.tick + n.server.rate.Ticks(barTime)
	}
}

// admit has as many of some entities enter as can, nearest first, and returns those that must be streamed.
// Unless it is to retry, it does not consider those that are streamed already.
func (n *neighbourhood) admit(candidates []uint64, retry bool) (streamed []uint64) {
	admitted := make(map[uint64]bool, len(n.entering)) // false for one that was refused
	for _, id := range n.entering {
		admitted[id] = true
	}
	considered := candidates
	if !retry {
		considered = appendMissing(nil, candidates, n.streamed)
	}
	for _, candidate := range n.nearestFirst(considered) {
		id := candidate.id
		if _, decided := admitted[id]; decided {
			continue
		}
		switch {
		case n.shed[id] > n.exact.tick:
			admitted[id] = false
		case (len(n.entering) >= maxEntering || n.room() <= 0) && !n.controls(id):
			if containsID(n.streamed, id) || n.barred[id] > n.exact.tick || containsID(n.broken, id) {
				admitted[id] = false
			} else {
				n.deferred = true
			}
		default:
			n.admitComponent(id, admitted)
		}
	}
	for _, id := range candidates {
		if entered, decided := admitted[id]; !entered && (decided || containsID(n.streamed, id)) {
			streamed = append(streamed, id)
		}
	}
	return streamed
}

// readmit has entities that were just released enter again, or else bars them.
func (n *neighbourhood) readmit(ids []uint64) {
	n.bar(n.admit(ids, true))
}

// admitComponent has an entity enter with all that it depends on, unless the client may not hold some of that.
func (n *neighbourhood) admitComponent(id uint64, admitted map[uint64]bool) {
	e := n.exact
	members, allowed := e.component([]uint64{id}, e.graph.neededBy, func(id uint64) verdict {
		entered, decided := admitted[id]
		switch {
		case entered || n.holds(id):
			return skip
		case decided || !n.mayHold(id):
			return refuse
		}
		return include
	})
	if !allowed || !n.afford(members) {
		admitted[id] = false
		for _, member := range members {
			// What a refused body rides on may still enter by itself.
			if body, rigid := n.server.Match().World().Body(physics.BodyID(member)); !rigid || body.Motion == physics.Dynamic {
				admitted[member] = false
			}
		}
		return
	}
	for _, member := range members {
		admitted[member] = true
	}
	n.entering = append(n.entering, members...)
	if slices.ContainsFunc(members, e.journal.NeedsRebase) && !n.entersUnrounded(members) {
		e.rebase = append(e.rebase, members...)
	}
}

func (n *neighbourhood) entersUnrounded(members []uint64) bool {
	return len(members) <= maxUnrounded && slices.Max(members) < worldsync.IDLimit && slices.ContainsFunc(members, func(id uint64) bool {
		_, controlled := n.server.Match().Controller(physics.BodyID(id))
		return controlled
	})
}

func (n *neighbourhood) mayHold(id uint64) bool {
	if n.barred[id] > n.exact.tick {
		return false
	}
	if n.inInterest(physics.BodyID(id)) {
		return n.sees(id)
	}
	low, high, exists := n.exact.journal.Bounds(id)
	return exists && n.covers(low, high, 1)
}

// covers reports whether a box reaches into one of the client's regions, with their radii scaled.
func (n *neighbourhood) covers(low, high vec.Vec3, scale float32) bool {
	box := worldsync.Entity{Min: low, Max: high}
	return n.view.Regions == nil || slices.ContainsFunc(n.view.Regions, func(r delta.Region) bool {
		return boxDistance(&box, r.Center, r.Center) <= r.Radius*scale
	})
}

// sees reports whether an entity exists, and the client may know where it is at this moment.
func (n *neighbourhood) sees(id uint64) bool {
	low, high, exists := n.exact.journal.Bounds(id)
	if !exists || n.covers(low, high, 1+delta.Hysteresis) || n.controls(id) {
		return exists
	}
	e := n.server.index.entities[id]
	return e != nil && e.group != nil && slices.ContainsFunc(e.group.members, func(member *entity) bool {
		low, high, exists := n.exact.journal.Bounds(member.ID)
		return exists && n.covers(low, high, 1+delta.Hysteresis)
	})
}

func (n *neighbourhood) seesAll(ids []uint64) bool {
	return !slices.ContainsFunc(ids, func(id uint64) bool { return !n.sees(id) })
}

// verdict is what a search does with an entity that it reaches.
type verdict uint8

const (
	include verdict = iota
	skip
	refuse // the search fails
)

// component searches from some entities through resting islands, jointed groups and other edges. It returns
// what it included, and whether it refused none. It goes on from a seed that is skipped, but from no other.
func (e *exactServer) component(seeds []uint64, edges func(uint64) []uint64, judge func(uint64) verdict) (members []uint64, allowed bool) {
	reached := map[uint64]bool{}
	listed := map[uint64]bool{} // its island has been
	groups := map[*group]bool{nil: true}
	var queue, next []uint64
	allowed = true
	visit := func(id uint64, isSeed bool) {
		if reached[id] {
			return
		}
		reached[id] = true
		v := judge(id)
		allowed = allowed && v != refuse
		if v == include {
			members = append(members, id)
		}
		if v == include || v == skip && isSeed {
			queue = append(queue, id)
		}
	}
	for _, id := range seeds {
		visit(id, true)
	}
	for ; len(queue) > 0 && allowed; queue = queue[1:] {
		id := queue[0]
		next = next[:0]
		if !listed[id] {
			next = e.journal.AppendIsland(next, id)
			for _, mate := range next {
				listed[mate] = true
			}
		}
		if indexed := e.server.index.entities[id]; indexed != nil && !groups[indexed.group] {
			groups[indexed.group] = true
			for _, member := range indexed.group.members {
				if e.server.world.Has(member.ID) {
					next = append(next, member.ID)
				}
			}
		}
		next = append(next, edges(id)...)
		for _, other := range next {
			visit(other, false)
		}
	}
	return members, allowed
}
