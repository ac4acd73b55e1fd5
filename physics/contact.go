package physics

import (
	"cmp"
	"iter"
	"slices"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/vec"
)

// Contact is a place where a body touches another.
type Contact struct {
	Other  BodyID
	Point  vec.Vec3
	Normal vec.Vec3 // from Other toward the body
}

// Contacts yields what a body touches, awake or asleep, in id order. A mesh or a compound appears once
// for each contact manifold. The loop may change the world.
func (w *World) Contacts(id BodyID) iter.Seq[Contact] {
	return func(yield func(Contact) bool) { w.eachContact(id, false, yield) }
}

// Sensed yields the bodies in a sensor, or the sensors that a body is in, as of
// the last step and in id order. The loop may change the world.
func (w *World) Sensed(id BodyID) iter.Seq[BodyID] {
	return func(yield func(BodyID) bool) {
		w.eachContact(id, true, func(c Contact) bool { return yield(c.Other) })
	}
}

// eachContact uses w.foundContacts as a stack, so that loops may nest.
func (w *World) eachContact(id BodyID, sensors bool, yield func(Contact) bool) {
	start := len(w.foundContacts)
	w.listContacts(id, sensors)
	end := len(w.foundContacts)
	slices.SortStableFunc(w.foundContacts[start:], func(c, d Contact) int { return cmp.Compare(c.Other, d.Other) })
	for i := start; i < end; i++ {
		if !yield(w.foundContacts[i]) {
			break
		}
	}
	w.foundContacts = w.foundContacts[:start]
}

func (w *World) listContacts(id BodyID, sensors bool) {
	b, resting := w.lookup(id)
	if b == nil {
		return
	}
	visit := func(p *pair) {
		if p.flags&touching == 0 || (p.flags&sensing != 0) != sensors {
			return
		}
		switch other, _ := w.lookup(p.other(id)); {
		case other == nil:
		case sensors:
			w.foundContacts = append(w.foundContacts, Contact{Other: other.id})
		case !w.appendContacts(b, other, contactMargin): // they may have bounced within the step
			speed := b.velocity.Sub(other.velocity).Len() + float32(b.angularVelocity.Len()*b.def.turnRadius) + float32(other.angularVelocity.Len()*other.def.turnRadius)
			w.appendContacts(b, other, 2*contactMargin+float32(speed*w.settings.timeStep))
		}
	}
	w.contacts.each(id, visit)
	if b.def.Motion == Dynamic {
		if resting != nil {
			resting.contacts.each(id, visit)
		}
		return
	}
	islands := w.islands[:0]
	for _, p := range w.queryNear(b) {
		if near := w.slots[p].island; near != nil {
			islands = append(islands, near)
		}
	}
	slices.SortFunc(islands, func(i, k *island) int { return cmp.Compare(i.key(), k.key()) })
	w.islands = slices.Compact(islands)
	for _, near := range w.islands {
		near.contacts.each(id, visit)
	}
}

// appendContacts adds to w.foundContacts the manifolds within a margin, and reports whether there are
// any. It uses poses alone, so its answer is the same after a keyframe is loaded.
func (w *World) appendContacts(b, other *body, margin float32) bool {
	first, second, toward := other, b, float32(1)
	if !isReference(other.def, b.def) {
		first, second, toward = b, other, -1
	}
	start := len(w.foundContacts)
	pose := first.pose.Relative(second.pose)
	oneWay := oneWayPair{a: first.def, b: second.def, rotation: pose.Rotation}
	manifolds := geom.Collide(first.def.geometry, second.def.geometry, pose, margin, &w.geometry)
	for i := range manifolds {
		m := &manifolds[i]
		if !partsCollide(first.def, second.def, m) || !oneWay.stopsAlong(m.Normal) {
			continue
		}
		w.foundContacts = append(w.foundContacts, Contact{
			Other:  other.id,
			Point:  first.pose.Apply(manifoldCenter(m)),
			Normal: first.pose.Rotation.Rotate(m.Normal.Scale(toward)),
		})
	}
	return len(w.foundContacts) > start
}

func manifoldCenter(m *geom.Manifold) (sum vec.Vec3) {
	for _, at := range m.Points[:m.Count] {
		sum = sum.Add(at.Position)
	}
	return sum.Scale(float32(1 / float32(m.Count)))
}
