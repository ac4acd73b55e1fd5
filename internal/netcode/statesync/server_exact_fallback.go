package statesync

import (
	"maps"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const (
	reviewInterval = 500 * time.Millisecond
	// shedTime is how long an island stays streamed after the last review that found it too costly.
	shedTime = 2 * time.Second
	// allowedExcess is how many more bytes a second a client's causes may take than state would.
	// The packets that carry deltas take as many, so streaming would save nothing below it.
	allowedExcess = 2000
	// urgentBytes of frames since the last review, in seconds of the link's rate, bring the next one forward.
	urgentBytes = 0.4
)

// fallback chooses the islands that a client could hold, but is streamed because of what they cost: more bytes
// than their state, more than half of the link, or more steps than the client can run. The nearest are kept.
type fallback struct {
	shed       map[uint64]physics.Tick // until when
	reviewAt   physics.Tick
	causeBytes int // sent for modifications since the last review
	capacity   int // the awake entities that the client can simulate; 0 is no limit
	awake      int // those held at the last review, and those admitted since
}

// reviewIfDue follows a tick.
func (n *neighbourhood) reviewIfDue() {
	tick, interval := n.exact.tick, n.server.rate.Ticks(reviewInterval)
	switch {
	case tick >= n.reviewAt:
		n.reviewAt = tick + interval
		n.measureLink()
		n.review(interval)
	case float64(n.causeBytes) > max(n.linkRate*urgentBytes, minBurst):
		n.review(1)
	}
}

// review sheds islands, and lets those return that fit again. It averages their costs over at least some ticks.
func (n *neighbourhood) review(span physics.Tick) {
	e := n.exact
	maps.DeleteFunc(n.shed, func(_ uint64, until physics.Tick) bool { return until <= e.tick })
	n.capacity = n.reportedCapacity
	quiet := float64(n.causeBytes) <= min(allowedExcess, n.linkRate/2)*reviewInterval.Seconds()
	n.causeBytes = 0
	if quiet && len(n.shed) == 0 && n.capacity == 0 {
		return
	}
	seeds, sum := n.costlyEntities(span)
	if len(n.shed) == 0 && n.capacity == 0 && sum.excess() <= allowedExcess && float64(sum.causes) <= n.linkRate/2 {
		return
	}
	until := e.tick + n.server.rate.Ticks(shedTime)
	var kept islandSelection
	var released []uint64
	seen := map[uint64]bool{}
	for _, seed := range n.nearestFirst(seeds) {
		members, total := n.islandOf(seed.id, span, seen)
		if len(members) == 0 || n.keep(&kept, total, seed.distance, n.holds(seed.id)) {
			continue
		}
		for _, id := range members {
			n.shed[id] = until
			if n.holds(id) {
				released = append(released, id)
			}
		}
	}
	if len(released) > 0 {
		n.release(released)
		n.streamUntil = until
	}
	n.awake = 0
	for _, id := range n.held {
		n.awake += e.costs.of(id, e.tick, span).awake
	}
}

// costlyEntities returns the entities in interest that a review must consider, and a cost whose excess is at least that of their islands.
func (n *neighbourhood) costlyEntities(span physics.Tick) (ids []uint64, sum cost) {
	e := n.exact
	for _, id := range n.sender.Interest() {
		if n.capacity == 0 && e.costs.modified[id] == nil && !slices.Contains(n.ownBodyIDs(), physics.BodyID(id)) {
			continue
		}
		c := e.costs.of(id, e.tick, span)
		if c.causes > 0 || c.awake > 0 {
			ids = append(ids, id)
			c.state = min(c.state, c.causes)
			sum = sum.plus(c)
		}
	}
	return ids, sum
}

// islandOf returns the moving entities that are stepped with one, less those seen already, and their cost.
func (n *neighbourhood) islandOf(seed uint64, span physics.Tick, seen map[uint64]bool) (members []uint64, total cost) {
	if seen[seed] {
		return nil, total
	}
	e := n.exact
	linked := func(id uint64) []uint64 { return slices.Concat(e.graph.neededBy(id), e.graph.dependents(id)) }
	members, _ = e.component([]uint64{seed}, linked, func(id uint64) verdict {
		if indexed := n.server.index.entities[id]; seen[id] || indexed != nil && !indexed.moves() {
			return skip
		}
		return include
	})
	for _, id := range members {
		seen[id] = true
		total = total.plus(e.costs.of(id, e.tick, span))
	}
	return members, total
}

// islandSelection sums the islands that a review has kept so far.
type islandSelection struct {
	causes, excess, awake int
	// tooCostly says that a nearer island was shed for its bytes. A farther one does not take its place.
	tooCostly bool
}

// keep adds an island to a selection, if it fits. One that is not held must fit with room to spare, so that it
// does not come and go. The player's own may cost more than its state, and take the whole link.
func (n *neighbourhood) keep(s *islandSelection, island cost, distance float32, held bool) bool {
	own := distance < 0
	share := 1.0
	if !held {
		share = 0.75
	}
	maxCauses := n.linkRate * share
	if !own {
		maxCauses /= 2
	}
	fitsLink := island.causes == 0 || float64(s.causes+island.causes) <= maxCauses
	fitsExcess := own || island.excess() == 0 || float64(s.excess+island.excess()) <= allowedExcess*share && (!s.tooCostly || held && distance < nearRadius)
	fitsClient := n.capacity == 0 || float64(s.awake+island.awake) <= float64(n.capacity)*share
	if !fitsExcess {
		s.tooCostly = true
	}
	if !fitsLink || !fitsExcess || !fitsClient {
		return false
	}
	s.causes += island.causes
	s.awake += island.awake
	if !own {
		s.excess += island.excess()
	}
	return true
}

// afford reports whether some entities, which must enter together, may do so. If so it counts their cost.
// What the player's own bodies touch enters with them, even if it was shed.
func (n *neighbourhood) afford(members []uint64) bool {
	e := n.exact
	own := false
	for _, body := range n.ownBodyIDs() {
		if slices.Contains(members, uint64(body)) {
			if n.shed[uint64(body)] > e.tick || float64(n.room()) < -n.maxLoadSize() {
				return false
			}
			own = true
		}
	}
	awake := 0
	for _, id := range members {
		if !own && (n.shed[id] > e.tick || e.costs.isBrief(id, e.tick) && n.distanceTo(id) > nearRadius) {
			return false
		}
		if n.capacity > 0 {
			awake += e.costs.of(id, e.tick, 1).awake
		}
	}
	if !own && awake > 0 && n.awake+awake > n.capacity {
		return false
	}
	size := e.costs.loadSize(members)
	if len(n.ownBodyIDs()) > 0 && float64(size) > n.maxLoadSize() {
		return false
	}
	n.awake += awake
	n.reserved += size
	return true
}

// takesSpawn reports whether a new entity enters at once, and if so counts its cost. Any other is streamed at first.
func (n *neighbourhood) takesSpawn(id uint64, low, high vec.Vec3) bool {
	e := n.exact
	near := slices.ContainsFunc(n.view.Near, func(r delta.Region) bool {
		return boxDistance(&worldsync.Entity{Min: low, Max: high}, r.Center, r.Center) <= r.Radius
	})
	fits := n.room() > 0 && (near || !e.costs.spawnsAreBrief) && (n.capacity == 0 || n.awake < n.capacity)
	if !fits && !n.controls(id) {
		n.shed[id] = e.tick + n.server.rate.Ticks(briefLife)
		return false
	}
	n.awake++
	n.reserved += spawnLoadBytes + awakeLoadBytes
	return true
}
