package physics

import (
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/physics/internal/lane"
	"github.com/entrain/entrain/physics/internal/workers"
	"github.com/entrain/entrain/vec"
)

// Placing a body fills in its slot, and gives its proxy the bounds that it may sweep in a step.

// form is what placing needs of a definition, where a kernel can read it.
type form struct {
	center                    vec.Vec3
	swing, reach              float32
	gravityScale, inverseMass float32
	// If boxed, the bounds are those of this box, grown by radius.
	radius       float32
	middle, half vec.Vec3
	boxed        bool
	of           *definition
}

func (f *form) set(d *definition) {
	*f = form{of: d, center: d.center, swing: d.swing, reach: d.reach, gravityScale: d.gravityScale, inverseMass: d.inverseMass}
	f.middle, f.half, f.radius, f.boxed = d.geometry.RoundedBox()
	f.boxed = f.boxed && d.gait == nil && d.chassis == nil
}

type placer struct {
	placing placing
	queue   lane.Queue[placeLink]
	swept   [lane.QueueSize]sweptBox
}

type placing struct {
	timeStep float32
	gravity  vec.Vec3
	bodies   []body
	forms    []form // by body
	slots    []slot
	swept    []sweptBox
}

type placeLink struct {
	body, swept int32
	slot        broadphase.Proxy
}

type sweptBox struct {
	broadphase.Box
	_, _ float32
}

//kernel:lanes
func placeBoxed(p *placing, at *placeLink) {
	b, f, s := &p.bodies[at.body], &p.forms[at.body], &p.slots[at.slot]
	s.stand(b, f, p.timeStep)
	m := &s.basis
	middle := s.pose.Position.Add(m.Apply(f.middle))
	half := m.X.Abs().Scale(f.half.X).AddScaled(m.Y.Abs(), f.half.Y).AddScaled(m.Z.Abs(), f.half.Z)
	box := broadphase.Box{Min: middle.Sub(half), Max: middle.Add(half)}
	box.Grow(f.radius)
	box.Grow(boundsMargin + s.swing)
	s.sweep(&box, b, f, p.gravity, p.timeStep)
	p.swept[at.swept].Box = box
}

// stand fills in all of a slot but its fall.
func (s *slot) stand(b *body, f *form, dt float32) {
	s.pose, s.basis = b.pose, b.pose.Rotation.Mat3()
	c, offCenter := s.basis.Apply(f.center), vec.Abs(f.center.X)+vec.Abs(f.center.Y)+vec.Abs(f.center.Z) > 0
	s.center = vec.XYZ(lane.Pick(offCenter, c.X, 0), lane.Pick(offCenter, c.Y, 0), lane.Pick(offCenter, c.Z, 0))
	s.travel, s.turn = b.velocity.Scale(dt), b.spin.Scale(dt)
	s.swing, s.bubble = float32(f.swing*vec.Min(s.turn.Len(), 2)), f.reach+boundsMargin
}

// sweep extends an awake body's box and bubble over its likely path.
func (s *slot) sweep(box *broadphase.Box, b *body, f *form, gravity vec.Vec3, dt float32) {
	gain := gravity.Scale(f.gravityScale).AddScaled(b.force, f.inverseMass).Scale(dt)
	s.fall = confine(gain, limits.MaxSpeed).Scale(dt)
	box.Sweep(s.travel)
	box.Sweep(s.fall)
	s.bubble += s.travel.Len() + s.fall.Len()
}

// measure is [placeBoxed] for any body, one at a time.
func (w *World) measure(s *slot, b *body, f *form) broadphase.Box {
	s.stand(b, f, w.settings.timeStep)
	box := broadphase.Box(b.def.geometry.Bounds(b.pose))
	box.Grow(boundsMargin + s.swing)
	if b.def.gait != nil || b.def.chassis != nil {
		s.coverProbes(&box)
	}
	s.fall = (vec.Vec3{})
	if s.island == nil {
		s.sweep(&box, b, f, w.settings.gravity, w.settings.timeStep)
	}
	return box
}

func (w *World) place(p broadphase.Proxy, b *body) {
	var f form
	f.set(b.def)
	box := w.measure(&w.slots[p], b, &f)
	w.index.Move(p, &box, w.slots[p].travel)
}

// placeAll places every awake body.
func (w *World) placeAll() {
	w.forms = slices.Grow(w.forms[:0], len(w.awake))[:len(w.awake)]
	parts := w.runOnAwake((*World).placeSome)
	for i := range parts {
		for _, p := range parts[i].notes {
			w.index.Loosen(broadphase.Proxy(p), w.slots[p].travel)
		}
	}
}

// placeSome notes the proxies that have left their loose boxes.
func (w *World) placeSome(share workers.Part) {
	k, escaped := &w.parts[share.Index].placer, w.parts[share.Index].notes[:0]
	k.placing = placing{w.settings.timeStep, w.settings.gravity, w.awake, w.forms, w.slots, k.swept[:]}
	for i, end := share.Span(len(w.awake)); i < end; {
		for ; i < end && k.queue.Len() < lane.QueueSize; i++ {
			b, f, p := &w.awake[i], &w.forms[i], w.seats[i]
			if f.of != b.def {
				f.set(b.def)
			}
			if f.boxed {
				next := int32(k.queue.Len())
				*k.queue.Add() = placeLink{int32(i), next, p}
			} else if box := w.measure(&w.slots[p], b, f); w.index.Set(p, &box) {
				escaped = append(escaped, int32(p))
			}
		}
		count := k.queue.Len()
		fastestKernels.placeBoxed(&k.placing, k.queue.Take())
		for n := range count {
			if p := k.queue.At(n).slot; w.index.Set(p, &k.swept[n].Box) {
				escaped = append(escaped, int32(p))
			}
		}
	}
	w.parts[share.Index].notes = escaped
}
