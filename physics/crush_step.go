package physics

import (
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// When a body is pressed against something that cannot give way, its contacts have no solution. Their
// impulses would grow without limit, and the presser's normal would turn round once it was halfway in.
// So once the two overlap deeply, the pair's contacts are replaced for as long as the press lasts:
//
//   - The body gets a hold contact, through its centre of mass and along the normal that the two met
//     with. While the body is blocked, that contact stands still and pushes only gently.
//   - A kinematic presser keeps to its path, and goes into the body.
//   - A dynamic presser meets the body as if that were static, and is stopped by it.

const (
	// crushAcceleration is the load, per unit of a body's mass, past which it is crushed, in m/s².
	crushAcceleration = 1500
	// yieldAcceleration is the load past which its contacts are replaced at a slight overlap, in m/s².
	// The error in so large a warm start could throw it.
	yieldAcceleration = 30000
	// minOpposingCosine is the least by which a contact's normal must face a press to oppose it.
	minOpposingCosine = 0.2
	// A body that moves by followingShare of its presser's push is giving way.
	followingShare = 0.8
	// heavyRatio is the ratio of masses from which a dynamic presser crushes as readily as a kinematic one.
	heavyRatio = 10
)

// crushDepth is how far a presser must go into a body to crush it, in metres.
func (d *definition) crushDepth() float32 { return float32(2 * d.maxStaticDepth()) }

// holdDepth is the overlap of a blocked body's hold contact, in metres.
func (d *definition) holdDepth() float32 { return float32(0.1 * d.maxStaticDepth()) }

// hold is a press during a step.
type hold struct {
	body, presser *slot
	first, end    int32   // the range of the pair's own contacts
	contact       int32   // the hold contact
	overlap       float32 // of the pair as the step began
}

// pressDepth returns how far behind a press's plane a body begins the step.
func pressDepth(p *press, body, presser *slot) float32 {
	return p.offset - presser.basis.Apply(p.normal).Dot(presser.offsetTo(body))
}

// setPlane takes a press's plane from a contact of the body with its presser.
func (p *press) setPlane(c contactSide, body, presser *slot) {
	p.normal = presser.basis.ApplyTransposed(c.normal()).Unit()
	offset := c.normal().Dot(presser.offsetTo(body)) - leastSeparation(c.Contact)
	p.offset = vec.Clamp(offset, -maxPressLength, maxPressLength)
}

// indexContacts fills cs.firstContacts, once in a step.
func (cs *crushSet) indexContacts(w *World) {
	if len(cs.firstContacts) > 0 {
		return
	}
	var next int32
	for i := range w.contacts.pairs {
		cs.firstContacts = append(cs.firstContacts, next)
		next += int32(w.contacts.pairs[i].manifolds)
	}
	cs.firstContacts = append(cs.firstContacts, next)
}

// beforeSolve replaces the contacts of each press that yields. It drops those that are over, and those
// that do not yield, which the step finds again.
func (cs *crushSet) beforeSolve(w *World) {
	cs.holds, cs.firstContacts = cs.holds[:0], cs.firstContacts[:0]
	for i := 0; i < len(cs.table.ids); {
		id, state := cs.table.ids[i], &cs.table.records[i]
		s := &w.slots[w.proxies[id]]
		if s.island != nil && s.motion == Dynamic {
			i++
			continue
		}
		for k := 0; k < len(state.all()); {
			if state.presses[k].yields && s.motion == Dynamic && w.engine == nil && cs.replaceContacts(w, s, &state.presses[k]) {
				k++
			} else {
				state.remove(k)
			}
		}
		if len(state.all()) == 0 {
			cs.table.remove(id)
		} else {
			i++
		}
	}
}

// replaceContacts reports false, and changes no contact, if a press is over.
func (cs *crushSet) replaceContacts(w *World, body *slot, p *press) bool {
	i, found := slices.BinarySearchFunc(w.contacts.pairs, pairKey{min(body.id, p.by), max(body.id, p.by)}, pair.compare)
	if !found || w.contacts.pairs[i].manifolds == 0 {
		return false
	}
	cs.indexContacts(w)
	h := hold{body: body, presser: &w.slots[w.proxies[p.by]], first: cs.firstContacts[i], end: cs.firstContacts[i+1]}
	contacts := w.problem.Contacts[h.first:h.end]
	deepest := &contacts[0]
	for k := range contacts {
		if deepest.A != body.index && deepest.B != body.index {
			return false // each of the two presses the other
		}
		if leastSeparation(&contacts[k]) < leastSeparation(deepest) {
			deepest = &contacts[k]
		}
	}
	h.overlap = -leastSeparation(deepest)
	normal := h.presser.basis.Apply(p.normal)
	if side := sideOf(deepest, body.index); h.overlap < body.def.maxPenetration() && side.normal().Dot(normal) > 0.5 {
		p.setPlane(side, body, h.presser) // so shallow a contact can be trusted
		normal = side.normal()
	}
	if h.presser.motion == Static || h.presser.motion == Kinematic && (h.overlap < body.def.holdDepth() || pressDepth(p, body, h.presser) <= 0) {
		return false
	}

	added := solver.Contact{A: solver.Static, B: body.index, Count: 1, Normal: normal}
	added.Points[0] = solver.Point{Separation: -body.def.holdDepth(), Impulse: p.impulse}
	if !p.blocked {
		added.A = h.presser.solverIndex()
		added.Points[0].AnchorA = h.presser.offsetTo(body)
		added.Points[0].Separation = -vec.Min(h.overlap, body.def.maxStaticDepth())
	}
	for k := range contacts {
		c := sideOf(&contacts[k], body.index)
		switch {
		case h.presser.motion != Dynamic || c.normal().Dot(normal) < 0.5:
			disableContact(c.Contact)
		case c.isB:
			c.B = solver.Static
		default:
			c.A = solver.Static
		}
	}
	h.contact = int32(len(w.problem.Contacts))
	w.problem.Contacts = append(w.problem.Contacts, added)
	cs.holds = append(cs.holds, h)
	return true
}

func disableContact(c *solver.Contact) {
	clearWarmStart(c)
	for i := range c.Points {
		c.Points[i].Separation = idleSeparation
	}
}

func clearWarmStart(c *solver.Contact) {
	c.Cache = solver.Cache{}
	for i := range c.Points {
		c.Points[i].Impulse = 0
	}
}

// update follows solving. It updates the presses that there were, and adds new ones.
func (cs *crushSet) update(w *World) {
	for i := range cs.holds {
		if h := &cs.holds[i]; h.presser.motion == Dynamic {
			w.projectOutOfStatic(h.presser.index)
			w.pressed = append(w.pressed, h.presser.index)
		}
	}
	w.limitSqueezedSpeeds()
	cs.loaded = append(cs.loaded[:0], w.contactGraph.queue...)
	for _, index := range cs.loaded {
		cs.findPresses(w, index)
	}
	for i := range cs.holds {
		cs.updatePress(w, &cs.holds[i])
	}
	for i := range cs.holds {
		if h := &cs.holds[i]; w.problem.Contacts[h.first].Points[0].Separation == idleSeparation {
			w.problem.Contacts[h.first].Points[0].Separation = -h.overlap // so that the pair goes on touching
		}
	}
	w.problem.Contacts = w.problem.Contacts[:len(w.contacts.manifolds)]
}

// findPresses adds a press for each body that has begun to crush the awake body at an index.
func (cs *crushSet) findPresses(w *World, index int32) {
	body := w.awakeSlot(index)
	if body.def.inverseMass == 0 {
		return
	}
	for _, i := range w.contactGraph.of(index) {
		c := sideOf(&w.problem.Contacts[i], index)
		if c.other() == solver.Static || int(i) >= len(w.contacts.manifolds) {
			continue
		}
		presser, overlap := w.awakeSlot(c.other()), -w.endSeparation(c.Contact)
		// An overlap that is shrinking is being pushed out.
		mayYield := overlap > vec.Max(body.def.holdDepth(), -leastSeparation(c.Contact)-body.def.holdDepth())
		yields := mayYield && overlap > w.yieldDepth(c.Contact, body, presser)
		overloads := presser.motion == Dynamic && w.isCrushing(c.Contact, index)
		worthSearching := yields || overloads || mayYield && presser.motion == Kinematic
		if !worthSearching || cs.yieldsTo(body.id, presser.id) || cs.yieldsTo(presser.id, body.id) || !w.isOpposed(body, presser, c.normal()) {
			continue
		}
		if presser.motion == Kinematic {
			// In a row of bodies, any contact may be the one that gives way.
			yields = yields || w.searchedOverlapDeeply(c.normal())
		}
		if !yields && !overloads {
			continue
		}
		p := press{by: presser.id, depth: vec.Clamp(overlap, 0, maxPressLength), yields: yields, blocked: true}
		p.setPlane(c, body, presser)
		cs.table.findOrAdd(body.id).set(p)
		if yields {
			w.unloadSearched()
			w.limitEscape(body, presser)
		}
	}
}

// yieldDepth returns the overlap past which a contact between a body and its presser is replaced.
func (w *World) yieldDepth(c *solver.Contact, body, presser *slot) float32 {
	d := body.def
	switch {
	case presser.motion == Dynamic && float32(heavyRatio*presser.def.inverseMass) > d.inverseMass:
		return d.maxPenetration()
	case float32(c.Impulse*d.inverseMass) > float32(yieldAcceleration*w.settings.timeStep):
		return d.holdDepth()
	default:
		return d.crushDepth()
	}
}

// updatePress takes the results of a step with a hold contact.
func (cs *crushSet) updatePress(w *World, h *hold) {
	state := cs.table.find(h.body.id)
	i, _ := state.search(h.presser.id)
	p, held := &state.presses[i], &w.problem.Contacts[h.contact]
	pushed := w.pushDistance(h.body, h.presser, held.Normal)
	advance := w.stepMotion(h.body.index).move.Dot(held.Normal)
	p.depth = vec.Clamp(pressDepth(p, h.body, h.presser)+pushed-advance, 0, maxPressLength)

	wasBlocked, least := p.blocked, float32(0.25*h.body.def.holdDepth())
	if !wasBlocked {
		least += float32(followingShare * vec.Max(pushed, 0))
	}
	rowAdvance, opposed := w.findOpposition(h.body, h.presser, held.Normal)
	if wasBlocked {
		// The contacts of a row give a little as it settles, which does not show that it is free.
		advance = vec.Min(advance, rowAdvance)
	}
	// Between two hold contacts, the body's small moves do not show that it is free.
	p.blocked = opposed && (advance < least || len(state.all()) > 1)
	p.impulse = 0
	switch {
	case p.blocked == wasBlocked:
		p.impulse = vec.Clamp(held.Points[0].Impulse, 0, limits.MaxForce)
	case p.blocked:
		w.unloadSearched()
	}
	if opposed {
		w.limitEscape(h.body, h.presser)
	}
	if h.presser.motion == Dynamic && (!p.blocked || !w.overloads(h)) {
		for k := h.first; k < h.end; k++ {
			clearWarmStart(&w.problem.Contacts[k])
		}
		state.remove(i)
		if len(state.all()) == 0 {
			cs.table.remove(h.body.id)
		}
	}
}

// pushDistance returns how far a presser has moved along a direction in this step, where the body is.
func (w *World) pushDistance(body, presser *slot, direction vec.Vec3) float32 {
	motion := w.stepMotion(presser.solverIndex())
	return motion.at(presser.offsetTo(body)).Dot(direction)
}

// overloads reports whether a dynamic presser is still too deep or too heavy for ordinary contacts.
func (w *World) overloads(h *hold) bool {
	var impulse float32
	for k := h.first; k < h.end; k++ {
		impulse += w.problem.Contacts[k].Impulse
	}
	d := h.body.def
	return h.overlap > d.maxStaticDepth() || float32(impulse*d.inverseMass) > float32(crushAcceleration*w.settings.timeStep)
}
