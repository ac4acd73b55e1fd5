package physics

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/physics/internal/idmap"
)

// thing is the id of a rigid body, or that of a soft one with its kind. Those sort last.
type thing = BodyID

func softThing(id SoftID) thing { return thing(worldsync.SoftBody.ID(uint64(id))) }

// trace says what could have acted on what in a step, and holds the step's events.
//
// Selective rollback rests on one rule, which every part of a step must keep:
// a thing acts on another only if their boxes overlap or a tie names both.
// A thing that rests throughout is in no trace, and its box is its bounds.
type trace struct {
	movers []mover          // sorted by id: all that was awake, or woke
	ties   []pairKey        // in no order, and either end may be the lower
	blocks []broadphase.Box // see blockBoxes; empty until asked for

	contactEvents []ContactEvent
	sensorEvents  []SensorEvent
	broken        []Joint
}

// mover is a thing, with a box about all the space that it filled or looked into.
type mover struct {
	id  thing
	box broadphase.Box
}

func (t *trace) tie(a, b thing) {
	if a != 0 && b != 0 {
		t.ties = append(t.ties, pairKey{a, b})
	}
}

// search returns where a thing is, or would be, among the movers.
func (t *trace) search(id thing) (int, bool) {
	return slices.BinarySearchFunc(t.movers, id, func(m mover, id thing) int { return cmp.Compare(m.id, id) })
}

// Bodies with neighbouring ids are mostly near each other, so a search can skip most blocks of them.
const moversPerBlock = 32

// blockBoxes returns a box about each block of movers.
func (t *trace) blockBoxes() []broadphase.Box {
	for at := len(t.blocks) * moversPerBlock; at < len(t.movers); at += moversPerBlock {
		box := t.movers[at].box
		for i := at + 1; i < min(at+moversPerBlock, len(t.movers)); i++ {
			box = enclose(box, &t.movers[i].box)
		}
		t.blocks = append(t.blocks, box)
	}
	return t.blocks
}

// report gives a world the step's events.
func (t *trace) report(w *World) {
	w.contactEvents, w.sensorEvents = append(w.contactEvents[:0], t.contactEvents...), append(w.sensorEvents[:0], t.sensorEvents...)
	w.features.joints.broken = append(w.features.joints.broken[:0], t.broken...)
}

// tracer watches a step.
type tracer struct {
	*trace
	resting idmap.Map[island] // as the step began
	reaches []mover
}

// step steps a world, and fills in a trace.
func (t *tracer) step(w *World, into *trace) {
	t.trace, t.resting, t.reaches = into, w.resting, t.reaches[:0]
	w.tracer = t
	w.Step()
	w.tracer = nil
}

// noteReach notes that a body looks into, or has been in, a box other than the one with which it is solved.
func (w *World) noteReach(id BodyID, box broadphase.Box) {
	if w.tracer != nil {
		w.tracer.reaches = append(w.tracer.reaches, mover{id, box})
	}
}

// noteTrace comes at the end of a step, before anything rigid falls asleep.
func (w *World) noteTrace() {
	t := w.tracer
	if t == nil {
		return
	}
	t.movers, t.ties = slices.Grow(t.movers[:0], len(w.awake))[:len(w.awake)], t.ties[:0]
	t.blocks = t.blocks[:0]
	for i, p := range w.seats {
		t.movers[i] = mover{w.awake[i].id, w.index.Box(p)}
	}
	for _, reach := range t.reaches {
		i, _ := t.search(reach.id)
		t.movers[i].box = enclose(t.movers[i].box, &reach.box)
	}
	for _, f := range w.features.all() {
		f.addToTrace(t.trace)
	}
	t.resting.EachMissing(w.resting, func(woken *island) {
		for i := range woken.bodies[1:] {
			t.tie(woken.bodies[0].id, woken.bodies[i+1].id)
		}
	})
	// A pair that ends may have been torn far apart.
	for i := range w.contactEvents {
		if e := &w.contactEvents[i]; !e.Began {
			t.tie(e.A, e.B)
		}
	}
	for _, e := range w.sensorEvents {
		if !e.Entered {
			t.tie(e.Sensor, e.Body)
		}
	}
	t.contactEvents, t.sensorEvents = append(t.contactEvents[:0], w.contactEvents...), append(t.sensorEvents[:0], w.sensorEvents...)
	t.broken = append(t.broken[:0], w.features.joints.broken...)
}

func enclose(a broadphase.Box, b *broadphase.Box) broadphase.Box {
	return broadphase.Box{Min: a.Min.Min(b.Min), Max: a.Max.Max(b.Max)}
}

// restingBox returns a box that holds the one that the broad phase has for a resting body.
func restingBox(b *body) broadphase.Box {
	box := broadphase.Box(b.def.geometry.Bounds(b.pose))
	box.Grow(boundsMargin)
	if b.def.gait != nil || b.def.chassis != nil {
		(&slot{def: b.def, pose: b.pose, basis: b.pose.Rotation.Mat3()}).coverProbes(&box)
	}
	box.Grow(boundsMargin)
	return box
}
