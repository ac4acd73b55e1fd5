package physics

import (
	"math"
	"slices"
)

// replayer runs a step again. It simulates the selected things in a world of
// their own, which shares all that rests, and grafts the outcome onto the old one.
type replayer struct {
	selection
	grafter

	// company holds the last step's members. Their state in the landing is no
	// longer what the next recorded step began with, unless they are carriers.
	company []companion
	// props are the resting bodies that they touch. The old trace has no tie for such a contact if it is new.
	props  []thing
	credit int  // the weight that this replay has saved over full steps
	eager  bool // it never prefers a full step; for tests

	entry    revision
	part     state
	workshop *World
	tracer   tracer
	trace    trace // of the workshop's step
	sorted   []thing
}

type companion struct {
	id      thing
	changed bool
}

// prepare indexes what rests in the workshop. That takes time by the size of
// the world, which is better spent at the start than in the first rollback.
func (r *replayer) prepare(w *World) {
	if r.workshop == nil {
		r.workshop, _ = NewWorld(w.Settings())
		r.workshop.restore(&state{settings: w.settings, resting: w.resting})
	}
}

func (r *replayer) reset() { r.company, r.props, r.credit = r.company[:0], r.props[:0], 0 }

// run makes f and the landing after it what stepping w would make them. If it
// is not done, because a full step is cheaper, it has changed neither.
func (r *replayer) run(w *World, f *frame, next *state) (work Work, done bool) {
	r.selection.reset(w, &f.trace)
	for _, c := range r.company {
		r.join(c.id)
		if c.changed {
			r.joinChanged(c.id)
		}
	}
	for _, id := range r.props {
		if r.outside(id) {
			r.join(id)
		}
	}
	r.entry.take(w, &f.landing)
	r.compare(&f.entry, &r.entry, &f.landing)

	// A body costs more in the workshop, and a try that fails must be paid for by what others save.
	limit, weight := len(f.trace.movers)*4/5, w.weight()
	r.credit += weight
	if r.eager {
		limit, r.credit = math.MaxInt, math.MaxInt32/2
	}
	for settled := len(r.members) == 0 && !r.whole; !settled; {
		// The company has most likely spread as far as it will, so its boxes can wait for the try's own sweep.
		r.probeOld()
		if (len(r.members) > len(r.company) || r.whole) && !r.grow(limit) {
			return work, false
		}
		r.extract(w)
		r.credit -= r.part.weight() * 9 / 8
		if r.credit < -weight/2 || !r.eager && r.part.weight() > weight*4/5 {
			return work, false
		}
		settled = r.try()
		work.Simulated += int64(len(r.trace.movers))
	}
	f.entry, r.entry = r.entry, f.entry
	work.Reused = int64(len(f.trace.movers))
	if len(r.members) > 0 {
		r.keepCompany(next)
		r.keepProps()
		r.graftState(&r.selection, r.sorted, next, &r.workshop.state)
		r.graftTrace(&r.selection, r.sorted, &f.trace, &r.trace)
		work.Reused = int64(len(f.trace.movers) - len(r.trace.movers))
	}
	return work, true
}

// weight is about how long a step takes, in rigid bodies.
func (s *state) weight() int {
	weight := len(s.awake)
	for i := range s.features.softs.awake {
		weight += len(s.features.softs.awake[i].points)
	}
	return weight
}

// extract makes r.part the world, less the awake things that are no members.
func (r *replayer) extract(w *World) {
	r.sorted = append(r.sorted[:0], r.members...)
	slices.Sort(r.sorted)
	p := &r.part
	p.settings, p.tick, p.resting, p.restingHash, p.awake = w.settings, w.tick, w.resting, w.restingHash, p.awake[:0]
	for _, id := range r.sorted {
		if b := w.awakeOrNil(id); b != nil {
			p.awake = append(p.awake, *b)
		}
	}
	p.contacts.reset()
	rest, passed := w.contacts, 0
	for _, i := range r.takenPairs(&r.selection, r.sorted, w.contacts.pairs) {
		var single contactSet
		rest.skip(i - passed)
		rest.take(1, &single)
		p.contacts.extend(&single)
		passed = i + 1
	}
	for _, f := range p.features.all() {
		f.extract(&w.features, &r.selection)
	}
}

// try steps r.part, and reports whether that kept to the members. If not, there are now more.
func (r *replayer) try() bool {
	r.workshop.restore(&r.part)
	r.tracer.step(r.workshop, &r.trace)
	before := len(r.members)
	for _, m := range r.trace.movers {
		r.join(m.id) // what woke may have joints, pairs or a roster's record that were left behind
		r.probe(m.id, m.box)
	}
	r.followTies(r.trace.ties)
	r.sweep()
	return len(r.members) == before
}

// keepCompany lists the members that moved in either step, given the old outcome.
func (r *replayer) keepCompany(old *state) {
	r.company = r.company[:0]
	for _, id := range r.sorted {
		_, moved := r.old.search(id)
		if _, moves := r.trace.search(id); moved || moves {
			i, found := searchBodies(old.awake, id)
			now := r.workshop.awakeOrNil(id)
			r.company = append(r.company, companion{id, !found || now == nil || !now.same(&old.awake[i])})
		}
	}
}

func (r *replayer) keepProps() {
	r.props = r.props[:0]
	for i := range r.workshop.contacts.pairs {
		p := &r.workshop.contacts.pairs[i]
		for _, id := range [...]thing{p.a, p.b} {
			if last := len(r.props) - 1; p.flags&touching != 0 && (last < 0 || r.props[last] != id) && r.workshop.awakeOrNil(id) == nil {
				r.props = append(r.props, id)
			}
		}
	}
}
