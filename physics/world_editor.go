package physics

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/limits"
)

// editor changes what is fixed in a running world: its ids and its settings. It is for a rebased world
// that has no engine and no history, and that no other node holds.
type editor struct{ w *World }

// Renumbered returns a copy of the world in which everything has another id. Each function must keep
// 0, give no two entities one id, and keep the order of the ids that are above those of a scene.
func (e editor) Renumbered(bodyID, jointID, softID func(uint64) uint64) *World {
	old := e.w
	w, _ := NewWorld(old.Settings()) // they have been checked
	w.tick = old.tick
	w.spawns = slices.Clone(old.spawns)
	newBody := func(id BodyID) BodyID { return BodyID(bodyID(uint64(id))) }

	w.awake = renumberedBodies(old.awake, newBody)
	w.contacts = renumberedPairs(old.contacts, newBody)
	for i := range w.awake {
		w.addProxy(&w.awake[i])
	}
	for resting := range old.resting.Values() {
		w.addIsland(w.newIsland(renumberedBodies(resting.bodies, newBody), renumberedPairs(resting.contacts, newBody)))
	}
	from, to := &old.features, &w.features
	for i, id := range from.avatars.ids {
		*to.avatars.findOrAdd(newBody(id)) = from.avatars.records[i]
	}
	for i, id := range from.vehicles.ids {
		*to.vehicles.findOrAdd(newBody(id)) = from.vehicles.records[i]
	}
	to.joints.addRenumbered(&from.joints, jointID, newBody)
	to.softs.addRenumbered(&from.softs, softID, newBody)
	return w
}

func renumberedBodies(old []body, newBody func(BodyID) BodyID) []body {
	bodies := slices.Clone(old)
	for i := range bodies {
		bodies[i].id = newBody(bodies[i].id)
	}
	slices.SortFunc(bodies, func(a, b body) int { return cmp.Compare(a.id, b.id) })
	return bodies
}

// renumberedPairs keeps what touches what, so that no contact or sensor is reported to begin again.
func renumberedPairs(old contactSet, newBody func(BodyID) BodyID) contactSet {
	pairs := slices.Clone(old.pairs)
	for i := range pairs {
		p := &pairs[i]
		p.a, p.b = newBody(p.a), newBody(p.b)
		if p.a < p.b {
			continue
		}
		p.a, p.b = p.b, p.a
		if sensors := p.flags & sensing; sensors == sensorA || sensors == sensorB {
			p.flags ^= sensing
		}
	}
	slices.SortFunc(pairs, func(p, q pair) int { return p.compare(q.pairKey) })
	return contactSet{pairs: pairs}
}

func (js *jointSet) addRenumbered(from *jointSet, jointID func(uint64) uint64, newBody func(BodyID) BodyID) {
	js.initialIDs = uint32(jointID(uint64(from.initialIDs)+1) - 1)
	for old := range from.byID.Values() {
		j := *old
		j.id, j.A, j.B = JointID(jointID(uint64(j.id))), newBody(j.A), newBody(j.B)
		js.insert(&j)
		active := js.activate(&j)
		active.jointState, active.stepped = from.stateOf(old.id)
	}
}

func (ss *softSet) addRenumbered(from *softSet, softID func(uint64) uint64, newBody func(BodyID) BodyID) {
	ss.initialIDs = uint32(softID(uint64(from.initialIDs)+1) - 1)
	for id := range from.ids.Values() {
		b := *from.get(*id)
		b.id = SoftID(softID(uint64(*id)))
		b.points = slices.Clone(b.points)
		pins := slices.Clone(b.pins)
		for i := range pins {
			pins[i].body = newBody(pins[i].body)
		}
		b.setPins(pins)
		ss.insert(b, b.resting)
	}
}

// SetSettings wakes everything if it changes anything.
func (e editor) SetSettings(s Settings) error {
	w := e.w
	resolved, err := s.resolve()
	if err != nil || resolved == w.settings {
		return err
	}
	w.settings = resolved
	w.slotsValid = false
	for b := range w.Bodies() {
		if b.Motion != Static {
			w.wake(b.ID)
		}
	}
	for s := range w.Softs() {
		w.features.softs.change(s.ID, func(*softBody) {})
	}
	return nil
}

// AddBody adds a body under an id that is free.
func (e editor) AddBody(id BodyID, def BodyDef) error {
	if len(e.w.ids) >= limits.MaxBodies {
		return errTooManyBodies
	}
	var b body
	if err := b.define(&def); err != nil {
		return err
	}
	b.id, b.def = id, e.w.internDefinition(b.def)
	if b.def.Motion == Dynamic && def.Asleep {
		e.w.addIsland(e.w.newIsland([]body{b}, contactSet{}))
		return nil
	}
	e.w.insert(b)
	return nil
}

// AddJoint adds a joint under an id that is free.
func (e editor) AddJoint(id JointID, def JointDef) error {
	j, err := e.w.newJoint(&def, nil)
	if err != nil {
		return err
	}
	j.id = id
	e.w.features.joints.insert(j)
	e.w.jointChanged(j)
	return nil
}

// SoftDef returns a soft body's definition. Each pin's At is in the frame of its body.
func (e editor) SoftDef(id SoftID) (SoftDef, bool) {
	b := e.w.features.softs.get(id)
	if b == nil {
		return SoftDef{}, false
	}
	def := b.SoftDef
	def.Asleep = b.asleep()
	for _, pin := range b.pins {
		def.Pins = append(def.Pins, SoftPin{Point: pin.point, Body: pin.body, At: new(pin.anchor)})
	}
	return def, true
}

// SetSoft adds or replaces a soft body, whose pins are as SoftDef gives them. With keepPoints,
// one that exists stays where it is, and must have the same lattice.
func (e editor) SetSoft(id SoftID, def SoftDef, keepPoints bool) error {
	w, softs := e.w, &e.w.features.softs
	if err := def.Check(); err != nil {
		return err
	}
	b := softBody{softParams: newSoftParams(def), id: id}
	b.points = b.startingPoints()
	if old := softs.get(id); old != nil {
		w.wakeAroundSoft(old)
		removed := softs.delete(id)
		if keepPoints {
			b.points = removed.points
		}
	}
	if err := softs.checkLimits(&def); err != nil {
		return err
	}
	var pins []softPin
	for _, pin := range def.Pins {
		if pinned, _ := w.lookup(pin.Body); pinned == nil && pin.Body != 0 {
			return fmt.Errorf("point %d: %w", pin.Point, errNoBody(pin.Body))
		}
		pins = append(pins, softPin{pin.Point, pin.Body, *pin.At})
	}
	slices.SortFunc(pins, func(a, b softPin) int { return cmp.Compare(a.point, b.point) })
	b.setPins(pins)
	softs.insert(b, def.Asleep)
	return nil
}
