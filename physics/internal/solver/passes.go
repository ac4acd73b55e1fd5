package solver

// One pass over the contacts barely couples heavy bodies through a light one that bears them all, and
// because it always goes the same way round, it feeds their swaying. More substeps do not help, since
// the contacts stiffen with them. So such an island relaxes its contacts several times in each
// substep, backward and forward in turn.

// passCounts are the counts of relaxing passes that an island chooses from. With the solving pass, each
// goes backward as often as forward, except the first.
var passCounts = [...]int{1, 3, 7, 15, 31}

// passesFor returns the index in passCounts for a body's burden: the mass that rests on it, over its own.
func passesFor(burden float32) (index uint8) {
	for limit := float32(maxBurden); burden > limit && int(index) < len(passCounts)-1; limit = float32(limit * burdenPerDoubling) {
		index++
	}
	return index
}

// firstStaticColour is the first of the colours that mostly hold contacts with static and kinematic bodies.
const firstStaticColour = colours - 4

// The orders of the colours in an island with several passes. Both end with the static colours.
var forwardColours, backwardColours = func() (forward, backward [binsPerRegion]uint8) {
	for i := range uint8(firstStaticColour) {
		forward[i] = i
		backward[firstStaticColour-i] = i
	}
	forward[firstStaticColour] = overflow
	backward[0] = overflow
	for i := uint8(firstStaticColour); i < colours; i++ {
		forward[i+1] = i
		backward[i+1] = i
	}
	return forward, backward
}()

// passOverContacts is eachContact for an island with several passes.
func (w *worker) passOverContacts(backward bool, k1 kernel[contact1], k2 kernel[contact2], k4 kernel[contact4]) {
	order := &forwardColours
	if backward {
		order = &backwardColours
	}
	for _, colour := range order {
		switch {
		case w.contactPlan.used&(1<<colour) == 0:
			continue
		case backward && colour == overflow:
			w.contacts4.runOverflowBackward(w, k4)
			w.contacts2.runOverflowBackward(w, k2)
			w.contacts1.runOverflowBackward(w, k1)
		default:
			w.runContacts(int(colour), k1, k2, k4)
		}
		w.Sync()
	}
}

func (w *worker) solveContacts() {
	k := w.kernels
	if w.passes == 1 {
		w.eachContact(k.solve1, k.solve2, k.solve4)
		return
	}
	w.passOverContacts(false, k.solve1, k.solve2, k.solve4)
}

func (w *worker) relaxContacts() {
	k := w.kernels
	if w.passes == 1 {
		w.eachContact(k.relax1, k.relax2, k.relax4)
		return
	}
	for pass := range w.passes {
		w.passOverContacts(pass%2 == 0, k.relax1, k.relax2, k.relax4)
	}
}

// averageImpulses follows the contacts' finish. Every relaxing pass has added to their total impulses.
func (w *worker) averageImpulses() {
	if w.passes == 1 {
		return
	}
	w.Sync()
	if w.Index != 0 {
		return
	}
	for _, l := range [...]*layout{&w.contacts1.layout, &w.contacts2.layout, &w.contacts4.layout} {
		groups := l.ofRegion(w.region)
		for i := range groups {
			for _, item := range groups[i].Items[:groups[i].Count] {
				c := &w.step.contacts[item.index]
				c.Impulse = float32(c.Impulse / float32(w.passes))
			}
		}
	}
}
