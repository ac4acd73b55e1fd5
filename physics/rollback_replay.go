package physics

import (
	"math"
	"slices"
)

// Selective rollback runs a recorded step again, but simulates only the entities (rigid and soft
// bodies) whose result may have changed. Those are dirty; the others are clean.
//
//  1. Compare the state before the step with the recorded one. What differs is dirty
//     (rollback_compare.go).
//  2. Whatever a dirty entity could have acted on in the recorded step is dirty too. The step's
//     trace tells which (rollback_trace.go, rollback_dirty.go).
//  3. Step the dirty entities alone, in a scratch world that shares the resting bodies.
//  4. If that step woke anything or reached a clean entity, mark it and go back to 2.
//  5. Merge the new results into the recorded ones, in place (rollback_merge.go).
//
// If too much is dirty, the history falls back to a full step.

// replayer runs recorded steps again, one after another.
type replayer struct {
	dirty  dirtySet
	merger merger
	sorted []entityID // dirty.members, by id

	// The merge has overwritten the recorded results of the last step's dirty entities, so no
	// comparison can find them. They are carried over to the next step instead.
	prevDirty []dirtyEntity
	// prevTouched holds the resting bodies that those touch. If the contact is new, the recorded trace has no edge for it.
	prevTouched []entityID

	savings       int  // the stepCost saved over full steps since the rewind
	neverFallBack bool // for tests

	preStep      stateDiff // the state before the new step
	subset       state     // its dirty entities, and all that rests
	scratchWorld *World
	tracer       tracer
	trace        stepTrace // of the scratch world's step
}

type dirtyEntity struct {
	id      entityID
	changed bool // its new result differs from the recorded one
}

// prepare makes the scratch world, and indexes the resting bodies in it. That costs in proportion to
// their count, so it is done in the step after they come and not in the first rollback.
func (r *replayer) prepare(w *World) {
	const maxUnindexed = 1024 // bodies
	isNew := r.scratchWorld == nil
	if isNew {
		r.scratchWorld, _ = NewWorld(w.Settings())
	}
	if isNew || len(w.ids)-len(w.awake) > len(r.scratchWorld.ids)+maxUnindexed {
		r.scratchWorld.restore(&state{settings: w.settings, resting: w.resting})
	}
}

// reset starts a new rollback.
func (r *replayer) reset() {
	r.prevDirty = r.prevDirty[:0]
	r.prevTouched = r.prevTouched[:0]
	r.savings = 0
}

// run updates f and next, the recorded result of f's step, to what stepping w would give.
// If a full step is cheaper, it changes neither, and reports false.
func (r *replayer) run(w *World, f *frame, next *state) (work Work, done bool) {
	r.dirty.reset(w, &f.trace)
	r.markCarriedOver()
	r.preStep.capture(w, &f.postStep)
	r.dirty.markDifferences(&f.preStep, &r.preStep, &f.postStep)

	work.Simulated, done = r.simulateDirty(w)
	if !done {
		return work, false
	}

	f.preStep, r.preStep = r.preStep, f.preStep
	work.Reused = int64(len(f.trace.entities))
	if len(r.dirty.members) > 0 {
		r.rememberDirty(next)
		r.rememberTouched()
		r.merger.mergeState(&r.dirty, r.sorted, next, &r.scratchWorld.state)
		r.merger.mergeTrace(&r.dirty, r.sorted, &f.trace, &r.trace)
		work.Reused = int64(len(f.trace.entities) - len(r.trace.entities))
	}
	return work, true
}

// markCarriedOver marks what the last step left dirty.
func (r *replayer) markCarriedOver() {
	for _, e := range r.prevDirty {
		r.dirty.mark(e.id)
		if e.changed {
			r.dirty.markChanged(e.id)
		}
	}
	for _, id := range r.prevTouched {
		if r.dirty.isClean(id) {
			r.dirty.mark(id)
		}
	}
}

// simulateDirty steps the dirty entities in the scratch world, and repeats that until the step
// reaches no other. It counts the entities stepped, and reports false if a full step is cheaper.
func (r *replayer) simulateDirty(w *World) (simulated int64, done bool) {
	// A body costs an eighth more in the scratch world, and a repeat must be paid for by earlier savings.
	fullCost := w.stepCost()
	maxMembers := len(r.dirty.oldTrace.entities) * 4 / 5
	maxCost := fullCost * 4 / 5
	r.savings += fullCost
	if r.neverFallBack {
		maxMembers, maxCost = math.MaxInt, math.MaxInt
		r.savings = math.MaxInt32 / 2
	}
	if len(r.dirty.members) == 0 && !r.dirty.all {
		return 0, true
	}
	for {
		// A set no larger than the last step's has most likely stopped growing. Its queries
		// are then left to stepSubset, which saves a pass over the trace.
		r.dirty.queueOldBoxes()
		grew := len(r.dirty.members) > len(r.prevDirty) || r.dirty.all
		if grew && !r.dirty.propagate(maxMembers) {
			return simulated, false
		}

		r.extractSubset(w)
		cost := r.subset.stepCost()
		r.savings -= cost * 9 / 8
		if r.savings < -fullCost/2 || cost > maxCost {
			return simulated, false
		}

		complete := r.stepSubset()
		simulated += int64(len(r.trace.entities))
		if complete {
			return simulated, true
		}
	}
}

// stepCost estimates the time of a step, in rigid bodies. Each point of a soft body counts as one.
func (s *state) stepCost() int {
	cost := len(s.awake)
	for i := range s.features.softs.awake {
		cost += len(s.features.softs.awake[i].points)
	}
	return cost
}

// extractSubset fills r.subset with the world, less the awake entities that are not dirty.
func (r *replayer) extractSubset(w *World) {
	r.sorted = append(r.sorted[:0], r.dirty.members...)
	slices.Sort(r.sorted)
	p := &r.subset
	p.settings, p.tick = w.settings, w.tick
	p.resting, p.restingHash = w.resting, w.restingHash
	p.awake = p.awake[:0]
	for _, id := range r.sorted {
		if b := w.awakeOrNil(id); b != nil {
			p.awake = append(p.awake, *b)
		}
	}
	p.contacts.reset()
	rest, passed := w.contacts, 0
	for _, i := range r.merger.dirtyPairs(&r.dirty, r.sorted, w.contacts.pairs) {
		var single contactSet
		rest.skip(i - passed)
		rest.take(1, &single)
		p.contacts.extend(&single)
		passed = i + 1
	}
	for _, f := range p.features.all() {
		f.extract(&w.features, &r.dirty)
	}
}

// stepSubset steps r.subset, and marks whatever that woke or reached. It reports whether nothing new was marked.
func (r *replayer) stepSubset() bool {
	r.scratchWorld.restore(&r.subset)
	r.tracer.step(r.scratchWorld, &r.trace)
	before := len(r.dirty.members)
	for _, m := range r.trace.entities {
		r.dirty.mark(m.id) // a body that woke may have joints, pairs or feature state that the subset lacked
		r.dirty.queueQuery(m.id, m.box)
	}
	r.dirty.followEdges(r.trace.edges)
	r.dirty.runQueries()
	return len(r.dirty.members) == before
}

// rememberDirty sets prevDirty to the dirty entities that were awake in either step. old is the recorded result.
func (r *replayer) rememberDirty(old *state) {
	r.prevDirty = r.prevDirty[:0]
	for _, id := range r.sorted {
		_, inOldStep := r.dirty.oldTrace.search(id)
		_, inNewStep := r.trace.search(id)
		if !inOldStep && !inNewStep {
			continue
		}
		i, wasAwake := searchBodies(old.awake, id)
		now := r.scratchWorld.awakeOrNil(id)
		same := wasAwake && now != nil && now.same(&old.awake[i])
		r.prevDirty = append(r.prevDirty, dirtyEntity{id: id, changed: !same})
	}
}

// rememberTouched sets prevTouched to the resting bodies that a dirty one touches.
func (r *replayer) rememberTouched() {
	r.prevTouched = r.prevTouched[:0]
	for i := range r.scratchWorld.contacts.pairs {
		p := &r.scratchWorld.contacts.pairs[i]
		if p.flags&touching == 0 {
			continue
		}
		for _, id := range [...]entityID{p.a, p.b} {
			repeated := len(r.prevTouched) > 0 && r.prevTouched[len(r.prevTouched)-1] == id
			if !repeated && r.scratchWorld.awakeOrNil(id) == nil {
				r.prevTouched = append(r.prevTouched, id)
			}
		}
	}
}
