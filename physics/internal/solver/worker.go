package solver

import (
	"math/bits"

	"github.com/entrain/entrain/physics/internal/workers"
)

// worker does one part of every pass of a step. Workers wait for each other after
// each colour, so every body meets its constraints in the same order.
type worker struct {
	*Solver
	workers.Part
	region int
}

func (v *Solver) work(p workers.Part) {
	for region := range v.regions.count {
		(&worker{v, p, region}).advanceRegion()
	}
}

func (w *worker) advanceRegion() {
	w.prepare()
	for substep := range Substeps {
		w.warm(substep)
		w.solve()
		w.eachBody(w.kernels.advance, w.kernels.tumble)
		w.relax()
	}
	w.finish()
}

func (w *worker) prepare() {
	k := w.kernels
	w.tumblers.run(w, 0, k.prepareTumbler, w.Part)
	w.eachBody(k.prepareBody, k.prepareBody)
	w.eachPin(k.preparePin)
	w.eachLinkage((*linkage).prepare)
	w.eachRoller(k.prepareRoller)
	w.eachContact(k.prepare1, k.prepare2, k.prepare4)
}

// warm applies forces, and the impulses that the constraints ended the last substep with.
func (w *worker) warm(substep int) {
	k := w.kernels
	if substep == 0 {
		w.eachBody(k.launch, k.launch)
		return
	}
	w.eachBody(k.accelerate, k.accelerate)
	w.eachPin(k.rewarmPin)
	w.eachLinkage((*linkage).rewarm)
}

func (w *worker) solve() {
	k := w.kernels
	w.eachPin(k.solvePin)
	w.eachLinkage(func(l *linkage, s *step) { l.solve(s, true) })
	w.eachContact(k.solve1, k.solve2, k.solve4)
}

func (w *worker) relax() {
	k := w.kernels
	w.eachPin(k.relaxPin)
	w.eachLinkage((*linkage).relax)
	w.eachRoller(k.relaxRoller)
	w.eachContact(k.relax1, k.relax2, k.relax4)
}

func (w *worker) finish() {
	s, k := &w.step, w.kernels
	for colour := range each(w.jointPlan.used) {
		w.pins.run(w, colour, k.finishPin, w.Part)
	}
	w.eachLinkage((*linkage).finish)
	w.eachRoller(k.finishRoller)
	for colour := range each(w.contactPlan.used) {
		w.runContacts(colour, k.finish1, k.finish2, k.finish4)
	}
	if bouncy := w.bouncy[w.region]; len(bouncy) > 0 {
		w.Sync()
		for _, i := range bouncy {
			if c := &s.contacts[i]; w.Index == 0 && c.Impulse > 0 {
				s.bounce(c)
			}
		}
		w.Sync()
	}
	w.eachBody(k.finishBody, k.finishBody)
}

// each yields the colours of a set.
func each(colours uint32) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for colours != 0 && yield(bits.TrailingZeros32(colours)) {
			colours &= colours - 1
		}
	}
}

func (w *worker) eachBody(steady, tumbling kernel[mover]) {
	w.steady.run(w, 0, steady, w.Part)
	w.tumblers.run(w, 0, tumbling, w.Part)
	w.Sync()
}

func (w *worker) eachPin(k kernel[pin]) { byColour(w, &w.pins, w.jointPlan.used, k) }

func (w *worker) eachRoller(k kernel[roller]) { byColour(w, &w.rollers, w.contactPlan.used, k) }

func byColour[Row any](w *worker, b *batch[Row], used uint32, k kernel[Row]) {
	if len(b.groups) == 0 {
		return
	}
	for colour := range each(used) {
		if b.run(w, colour, k, w.Part) {
			w.Sync()
		}
	}
}

func (w *worker) eachLinkage(do func(*linkage, *step)) {
	linkages := w.linkages[w.region]
	if len(linkages) == 0 {
		return
	}
	for i := 0; w.Index == 0 && i < len(linkages); i++ {
		do(&linkages[i], &w.step)
	}
	w.Sync()
}

func (w *worker) eachContact(k1 kernel[contact1], k2 kernel[contact2], k4 kernel[contact4]) {
	for colour := range each(w.contactPlan.used) {
		w.runContacts(colour, k1, k2, k4)
		w.Sync()
	}
}

func (w *worker) runContacts(colour int, k1 kernel[contact1], k2 kernel[contact2], k4 kernel[contact4]) {
	// A group of four points takes about as long as one of each other size.
	small := w.Part
	small.RoundUp = true
	w.contacts1.run(w, colour, k1, small)
	w.contacts2.run(w, colour, k2, small)
	w.contacts4.run(w, colour, k4, w.Part)
}
