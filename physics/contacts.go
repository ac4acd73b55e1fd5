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

// Contacts yields what a body touches, awake or asleep, in id order. A mesh or a
// compound appears once for each patch. The loop may change the world.
func (w *World) Contacts(id BodyID) iter.Seq[Contact] {
	return func(yield func(Contact) bool) { w.eachTouch(id, false, yield) }
}

// Sensed yields the bodies in a sensor, or the sensors that a body is in, as of
// the last step and in id order. The loop may change the world.
func (w *World) Sensed(id BodyID) iter.Seq[BodyID] {
	return func(yield func(BodyID) bool) {
		w.eachTouch(id, true, func(c Contact) bool { return yield(c.Other) })
	}
}

// eachTouch uses w.touches as a stack, so that loops may nest.
func (w *World) eachTouch(id BodyID, sensors bool, yield func(Contact) bool) {
	start := len(w.touches)
	w.listTouches(id, sensors)
	end := len(w.touches)
	slices.SortStableFunc(w.touches[start:], func(c, d Contact) int { return cmp.Compare(c.Other, d.Other) })
	for i := start; i < end; i++ {
		if !yield(w.touches[i]) {
			break
		}
	}
	w.touches = w.touches[:start]
}

func (w *World) listTouches(id BodyID, sensors bool) {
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
			w.touches = append(w.touches, Contact{Other: other.id})
		case !w.measureTouch(b, other, contactMargin): // they may have bounced within the step
			speed := b.velocity.Sub(other.velocity).Len() + float32(b.spin.Len()*b.def.swing) + float32(other.spin.Len()*other.def.swing)
			w.measureTouch(b, other, 2*contactMargin+float32(speed*w.settings.timeStep))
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
	for _, p := range w.around(b) {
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

// measureTouch lists the patches within a margin, and reports whether there are
// any. It uses poses alone, so its answer survives a keyframe.
func (w *World) measureTouch(b, other *body, margin float32) bool {
	first, second, toward := other, b, float32(1)
	if !leads(other.def, b.def) {
		first, second, toward = b, other, -1
	}
	start := len(w.touches)
	manifolds := geom.Collide(first.def.geometry, second.def.geometry, first.pose.Relative(second.pose), margin, &w.geometry)
	for i := range manifolds {
		m := &manifolds[i]
		if !partsCollide(first.def, second.def, m) {
			continue
		}
		w.touches = append(w.touches, Contact{
			Other:  other.id,
			Point:  first.pose.Apply(middle(m)),
			Normal: first.pose.Rotation.Rotate(m.Normal.Scale(toward)),
		})
	}
	return len(w.touches) > start
}

func middle(m *geom.Manifold) (sum vec.Vec3) {
	for _, at := range m.Points[:m.Count] {
		sum = sum.Add(at.Position)
	}
	return sum.Scale(float32(1 / float32(m.Count)))
}
