package physics

import (
	"math"
	"slices"
)

// replayer runs a step again. It simulates the selected things in a world of
// their own, which shares all that rests, and grafts the outcome onto the old one.
type replayer struct {
	dirtySet
	merger

	// prevDirty holds the last step's members. Their state in the landing is no
	// longer what the next recorded step began with, unless they are carriers.
	prevDirty []dirtyEntity
	// prevTouched are the resting bodies that they touch. The old trace has no tie for such a contact if it is new.
	prevTouched   []entityID
	credit        int  // the weight that this replay has saved over full steps
	neverFallBack bool // it never prefers a full step; for tests

	preStep      stateDiff
	subset       state
	scratchWorld *World
	tracer       tracer
	trace        stepTrace // of the workshop's step
	sorted       []entityID
}

type dirtyEntity struct {
	id      entityID
	changed bool
}

// prepare indexes what rests in the workshop. That takes time by the size of
// the world, which is better spent at the start than in the first rollback.
func (r *replayer) prepare(w *World) {
	if r.scratchWorld == nil {
		r.scratchWorld, _ = NewWorld(w.Settings())
		r.scratchWorld.restore(&state{settings: w.settings, resting: w.resting})
	}
}

func (r *replayer) reset() {
	r.prevDirty, r.prevTouched, r.credit = r.prevDirty[:0], r.prevTouched[:0], 0
}

// run makes f and the landing after it what stepping w would make them. If it
// is not done, because a full step is cheaper, it has changed neither.
func (r *replayer) run(w *World, f *frame, next *state) (work Work, done bool) {
	r.dirtySet.reset(w, &f.trace)
	for _, c := range r.prevDirty {
		r.mark(c.id)
		if c.changed {
			r.markChanged(c.id)
		}
	}
	for _, id := range r.prevTouched {
		if r.isClean(id) {
			r.mark(id)
		}
	}
	r.preStep.capture(w, &f.postStep)
	r.markDifferences(&f.preStep, &r.preStep, &f.postStep)

	// A body costs more in the workshop, and a try that fails must be paid for by what others save.
	limit, weight := len(f.trace.entities)*4/5, w.stepCost()
	r.credit += weight
	if r.neverFallBack {
		limit, r.credit = math.MaxInt, math.MaxInt32/2
	}
	for settled := len(r.members) == 0 && !r.all; !settled; {
		// The company has most likely spread as far as it will, so its boxes can wait for the try's own sweep.
		r.queueOldBoxes()
		if (len(r.members) > len(r.prevDirty) || r.all) && !r.propagate(limit) {
			return work, false
		}
		r.extractSubset(w)
		r.credit -= r.subset.stepCost() * 9 / 8
		if r.credit < -weight/2 || !r.neverFallBack && r.subset.stepCost() > weight*4/5 {
			return work, false
		}
		settled = r.stepSubset()
		work.Simulated += int64(len(r.trace.entities))
	}
	f.preStep, r.preStep = r.preStep, f.preStep
	work.Reused = int64(len(f.trace.entities))
	if len(r.members) > 0 {
		r.rememberDirty(next)
		r.rememberTouched()
		r.mergeState(&r.dirtySet, r.sorted, next, &r.scratchWorld.state)
		r.mergeTrace(&r.dirtySet, r.sorted, &f.trace, &r.trace)
		work.Reused = int64(len(f.trace.entities) - len(r.trace.entities))
	}
	return work, true
}

// stepCost is about how long a step takes, in rigid bodies.
func (s *state) stepCost() int {
	weight := len(s.awake)
	for i := range s.features.softs.awake {
		weight += len(s.features.softs.awake[i].points)
	}
	return weight
}

// extractSubset makes r.part the world, less the awake things that are no members.
func (r *replayer) extractSubset(w *World) {
	r.sorted = append(r.sorted[:0], r.members...)
	slices.Sort(r.sorted)
	p := &r.subset
	p.settings, p.tick, p.resting, p.restingHash, p.awake = w.settings, w.tick, w.resting, w.restingHash, p.awake[:0]
	for _, id := range r.sorted {
		if b := w.awakeOrNil(id); b != nil {
			p.awake = append(p.awake, *b)
		}
	}
	p.contacts.reset()
	rest, passed := w.contacts, 0
	for _, i := range r.dirtyPairs(&r.dirtySet, r.sorted, w.contacts.pairs) {
		var single contactSet
		rest.skip(i - passed)
		rest.take(1, &single)
		p.contacts.extend(&single)
		passed = i + 1
	}
	for _, f := range p.features.all() {
		f.extract(&w.features, &r.dirtySet)
	}
}

// stepSubset steps r.part, and reports whether that kept to the members. If not, there are now more.
func (r *replayer) stepSubset() bool {
	r.scratchWorld.restore(&r.subset)
	r.tracer.step(r.scratchWorld, &r.trace)
	before := len(r.members)
	for _, m := range r.trace.entities {
		r.mark(m.id) // what woke may have joints, pairs or a roster's record that were left behind
		r.queueQuery(m.id, m.box)
	}
	r.followEdges(r.trace.edges)
	r.runQueries()
	return len(r.members) == before
}

// rememberDirty lists the members that moved in either step, given the old outcome.
func (r *replayer) rememberDirty(old *state) {
	r.prevDirty = r.prevDirty[:0]
	for _, id := range r.sorted {
		_, moved := r.oldTrace.search(id)
		if _, moves := r.trace.search(id); moved || moves {
			i, found := searchBodies(old.awake, id)
			now := r.scratchWorld.awakeOrNil(id)
			r.prevDirty = append(r.prevDirty, dirtyEntity{id, !found || now == nil || !now.same(&old.awake[i])})
		}
	}
}

func (r *replayer) rememberTouched() {
	r.prevTouched = r.prevTouched[:0]
	for i := range r.scratchWorld.contacts.pairs {
		p := &r.scratchWorld.contacts.pairs[i]
		for _, id := range [...]entityID{p.a, p.b} {
			if last := len(r.prevTouched) - 1; p.flags&touching != 0 && (last < 0 || r.prevTouched[last] != id) && r.scratchWorld.awakeOrNil(id) == nil {
				r.prevTouched = append(r.prevTouched, id)
			}
		}
	}
}
