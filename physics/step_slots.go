package physics

import (
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/physics/internal/lane"
	"github.com/entrain/entrain/physics/internal/workers"
	"github.com/entrain/entrain/vec"
)

// Before collision, each awake body's slot is filled in, and its proxy gets the bounds that it may sweep in the step.

// slotParams is what updating a slot needs of a definition, copied to where a kernel can read it.
type slotParams struct {
	center                    vec.Vec3
	turnRadius, outerRadius   float32
	gravityScale, inverseMass float32
	// If isBox, the bounds are those of this box, grown by radius.
	radius                 float32
	boxCenter, halfExtents vec.Vec3
	isBox                  bool
	def                    *definition
}

func (f *slotParams) set(d *definition) {
	*f = slotParams{def: d, center: d.center, turnRadius: d.turnRadius, outerRadius: d.outerRadius, gravityScale: d.gravityScale, inverseMass: d.inverseMass}
	f.boxCenter, f.halfExtents, f.radius, f.isBox = d.geometry.RoundedBox()
	f.isBox = f.isBox && d.avatar == nil && d.vehicle == nil
}

type slotUpdater struct {
	args  slotKernelArgs
	queue lane.Queue[slotKernelItem]
	swept [lane.QueueSize]sweptBox
}

type slotKernelArgs struct {
	timeStep float32
	gravity  vec.Vec3
	bodies   []body
	params   []slotParams // by body
	slots    []slot
	swept    []sweptBox
}

type slotKernelItem struct {
	body, swept int32
	slot        broadphase.Proxy
}

type sweptBox struct {
	broadphase.Box
	_, _ float32
}

// updateBoxSlot fills in the slot and the swept bounds of a body whose shape fits a rounded box.
//
//kernel:lanes
func updateBoxSlot(p *slotKernelArgs, at *slotKernelItem) {
	b, f, s := &p.bodies[at.body], &p.params[at.body], &p.slots[at.slot]
	s.setMotion(b, f, p.timeStep)
	m := &s.basis
	middle := s.pose.Position.Add(m.Apply(f.boxCenter))
	half := m.X.Abs().Scale(f.halfExtents.X).AddScaled(m.Y.Abs(), f.halfExtents.Y).AddScaled(m.Z.Abs(), f.halfExtents.Z)
	box := broadphase.Box{Min: middle.Sub(half), Max: middle.Add(half)}
	box.Grow(f.radius)
	box.Grow(boundsMargin + s.turnTravel)
	s.extendBounds(&box, b, f, p.gravity, p.timeStep)
	p.swept[at.swept].Box = box
}

// setMotion fills in a slot's pose and motion, except for forceTravel.
func (s *slot) setMotion(b *body, f *slotParams, dt float32) {
	s.pose, s.basis = b.pose, b.pose.Rotation.Mat3()
	c := s.basis.Apply(f.center)
	offCenter := vec.Abs(f.center.X)+vec.Abs(f.center.Y)+vec.Abs(f.center.Z) > 0
	s.center = vec.XYZ(lane.Pick(offCenter, c.X, 0), lane.Pick(offCenter, c.Y, 0), lane.Pick(offCenter, c.Z, 0)).Add(b.remainder)
	s.remainder = b.remainder
	s.travel, s.turn = b.velocity.Scale(dt), b.angularVelocity.Scale(dt)
	s.turnTravel = float32(f.turnRadius * vec.Min(s.turn.Len(), 2))
	s.boundingRadius = f.outerRadius + boundsMargin
}

// extendBounds extends an awake body's box and bounding radius over its likely path.
func (s *slot) extendBounds(box *broadphase.Box, b *body, f *slotParams, gravity vec.Vec3, dt float32) {
	gain := gravity.Scale(f.gravityScale).AddScaled(b.force, f.inverseMass).Scale(dt)
	s.forceTravel = clampComponents(gain, limits.MaxSpeed).Scale(dt)
	box.Sweep(s.travel)
	box.Sweep(s.forceTravel)
	s.boundingRadius += s.travel.Len() + s.forceTravel.Len()
}

// computeSlot is [updateBoxSlot] for any body, one at a time.
func (w *World) computeSlot(s *slot, b *body, f *slotParams) broadphase.Box {
	s.setMotion(b, f, w.settings.timeStep)
	box := broadphase.Box(b.def.geometry.Bounds(b.pose))
	box.Grow(boundsMargin + s.turnTravel)
	if b.def.avatar != nil || b.def.vehicle != nil {
		s.includeProbes(&box)
	}
	s.forceTravel = (vec.Vec3{})
	if s.island == nil {
		s.extendBounds(&box, b, f, w.settings.gravity, w.settings.timeStep)
	}
	return box
}

func (w *World) updateSlot(p broadphase.Proxy, b *body) {
	var f slotParams
	f.set(b.def)
	box := w.computeSlot(&w.slots[p], b, &f)
	w.broadPhase.Move(p, &box, w.slots[p].travel)
}

// updateAllSlots updates the slot and the box of every awake body.
func (w *World) updateAllSlots() {
	w.slotParams = slices.Grow(w.slotParams[:0], len(w.awake))[:len(w.awake)]
	states := w.runOnAwake((*World).updateSlotsTask)
	for i := range states {
		for _, p := range states[i].results {
			w.broadPhase.Enlarge(broadphase.Proxy(p), w.slots[p].travel)
		}
	}
}

// updateSlotsTask's results are the proxies that have left their fat boxes.
func (w *World) updateSlotsTask(share workers.Part) {
	k, escaped := &w.workerStates[share.Index].slotUpdater, w.workerStates[share.Index].results[:0]
	k.args = slotKernelArgs{w.settings.timeStep, w.settings.gravity, w.awake, w.slotParams, w.slots, k.swept[:]}
	for i, end := share.Span(len(w.awake)); i < end; {
		for ; i < end && k.queue.Len() < lane.QueueSize; i++ {
			b, f, p := &w.awake[i], &w.slotParams[i], w.awakeProxies[i]
			if f.def != b.def {
				f.set(b.def)
			}
			if f.isBox {
				next := int32(k.queue.Len())
				*k.queue.Add() = slotKernelItem{int32(i), next, p}
			} else if box := w.computeSlot(&w.slots[p], b, f); w.broadPhase.Set(p, &box) {
				escaped = append(escaped, int32(p))
			}
		}
		count := k.queue.Len()
		fastestKernels.updateBoxSlot(&k.args, k.queue.Take())
		for n := range count {
			if p := k.queue.At(n).slot; w.broadPhase.Set(p, &k.swept[n].Box) {
				escaped = append(escaped, int32(p))
			}
		}
	}
	w.workerStates[share.Index].results = escaped
}

// includeProbes widens a slot's bounds to cover an avatar's probes or a vehicle's wheels. Whatever they
// find is then in its island, and wakes it by moving.
func (s *slot) includeProbes(box *broadphase.Box) {
	if g := s.def.avatar; g != nil {
		box.Grow(g.probeDistance())
		s.boundingRadius += g.probeDistance()
		return
	}
	s.includeWheels(box)
}
