package physics

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/physics/internal/idmap"
)

// entityID is the id of a rigid body, or that of a soft one with its kind. Those sort last.
type entityID = BodyID

func softEntity(id SoftID) entityID { return entityID(worldsync.SoftBody.ID(uint64(id))) }

// stepTrace records which entities could have acted on each other in a step, and the step's events.
//
// Selective rollback rests on one rule, which every part of a step must keep:
// an entity acts on another only if their boxes overlap or an edge joins them.
// An edge is a coupling at a distance: a joint, a pin, a contact that ended, or having slept in one island.
// An entity that rests throughout the step is not in the trace, and its box is its bounds.
type stepTrace struct {
	entities []entityBox      // sorted by id: all that was awake, or woke
	edges    []pairKey        // in no order, and either end may be the lower
	blocks   []broadphase.Box // see blockBoxes; empty until asked for

	contactEvents []ContactEvent
	sensorEvents  []SensorEvent
	broken        []Joint
}

// entityBox is an entity, with a box about all the space that it occupied or queried in a step.
type entityBox struct {
	id  entityID
	box broadphase.Box
}

func (t *stepTrace) addEdge(a, b entityID) {
	if a != 0 && b != 0 {
		t.edges = append(t.edges, pairKey{a, b})
	}
}

// search returns where an entity is, or would be, in t.entities.
func (t *stepTrace) search(id entityID) (int, bool) {
	return slices.BinarySearchFunc(t.entities, id, func(e entityBox, id entityID) int { return cmp.Compare(e.id, id) })
}

// Bodies with neighbouring ids are mostly near each other, so a search can skip most blocks of them.
const entitiesPerBlock = 32

// blockBoxes returns a box about each block of entities.
func (t *stepTrace) blockBoxes() []broadphase.Box {
	for at := len(t.blocks) * entitiesPerBlock; at < len(t.entities); at += entitiesPerBlock {
		box := t.entities[at].box
		for i := at + 1; i < min(at+entitiesPerBlock, len(t.entities)); i++ {
			box = unionBox(box, &t.entities[i].box)
		}
		t.blocks = append(t.blocks, box)
	}
	return t.blocks
}

// copyEventsTo gives a world the step's events.
func (t *stepTrace) copyEventsTo(w *World) {
	w.contactEvents = append(w.contactEvents[:0], t.contactEvents...)
	w.sensorEvents = append(w.sensorEvents[:0], t.sensorEvents...)
	w.features.joints.broken = append(w.features.joints.broken[:0], t.broken...)
}

// tracer records the trace of a step.
type tracer struct {
	*stepTrace
	resting    idmap.Map[island] // as the step began
	extraBoxes []entityBox
	atEnd      *journal // if set, it finds the step's dependencies once the trace is finished
}

// step steps a world, and fills in a trace.
func (t *tracer) step(w *World, into *stepTrace) {
	t.stepTrace = into
	t.resting = w.resting
	t.extraBoxes = t.extraBoxes[:0]
	w.tracer = t
	w.Step()
	w.tracer = nil
}

// traceBox records that a body queried or occupied a box other than its final one in the broad phase.
func (w *World) traceBox(id BodyID, box broadphase.Box) {
	if w.tracer != nil {
		w.tracer.extraBoxes = append(w.tracer.extraBoxes, entityBox{id, box})
	}
}

// finishTrace fills in the trace. It comes at the end of a step, before any rigid body falls asleep.
func (w *World) finishTrace() {
	t := w.tracer
	if t == nil {
		return
	}
	t.entities = slices.Grow(t.entities[:0], len(w.awake))[:len(w.awake)]
	t.edges = t.edges[:0]
	t.blocks = t.blocks[:0]
	for i, p := range w.awakeProxies {
		t.entities[i] = entityBox{w.awake[i].id, w.broadPhase.Box(p)}
	}
	for _, extra := range t.extraBoxes {
		i, _ := w.findAwake(extra.id)
		t.entities[i].box = unionBox(t.entities[i].box, &extra.box)
	}
	for _, f := range w.features.all() {
		f.addToTrace(t.stepTrace)
	}
	t.resting.EachMissing(w.resting, func(woken *island) {
		for i := range woken.bodies[1:] {
			t.addEdge(woken.bodies[0].id, woken.bodies[i+1].id)
		}
	})
	// The bodies of a contact that ended may be far apart by now.
	for i := range w.contactEvents {
		if e := &w.contactEvents[i]; !e.Began {
			t.addEdge(e.A, e.B)
		}
	}
	for _, e := range w.sensorEvents {
		if !e.Entered {
			t.addEdge(e.Sensor, e.Body)
		}
	}
	t.contactEvents = append(t.contactEvents[:0], w.contactEvents...)
	t.sensorEvents = append(t.sensorEvents[:0], w.sensorEvents...)
	t.broken = append(t.broken[:0], w.features.joints.broken...)
	if t.atEnd != nil {
		t.atEnd.findDependencies()
	}
}

func unionBox(a broadphase.Box, b *broadphase.Box) broadphase.Box {
	return broadphase.Box{Min: a.Min.Min(b.Min), Max: a.Max.Max(b.Max)}
}

// restingBox returns a box that contains a resting body's box in the broad phase.
func restingBox(b *body) broadphase.Box {
	box := broadphase.Box(b.def.geometry.Bounds(b.pose))
	box.Grow(boundsMargin)
	if b.def.avatar != nil || b.def.vehicle != nil {
		(&slot{def: b.def, pose: b.pose, basis: b.pose.Rotation.Mat3()}).includeProbes(&box)
	}
	box.Grow(boundsMargin)
	return box
}
