package physics

import (
	"slices"

	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/physics/internal/workers"
	"github.com/entrain/entrain/vec"
)

// Bodies begin to touch when they press on each other or come within beginTouchGap,
// and go on touching until they are endTouchGap apart, in metres.
const (
	beginTouchGap = 0.001
	endTouchGap   = 0.01
	// Both gaps shrink with the inner radius of a body under fullGapRadius, but to no less than this fraction.
	fullGapRadius, minGapScale = 0.05, 0.1
)

// ContactEvent says that two bodies began or ceased to touch. Falling asleep
// and waking are neither.
type ContactEvent struct {
	A, B  BodyID // A < B. When a contact ends, either may have been removed
	Began bool
	// The rest is zero when a contact ends.
	Point  vec.Vec3
	Normal vec.Vec3 // from A toward B
	Speed  float32  // at which they approached, in m/s
}

// SensorEvent says that a body entered or left a sensor.
type SensorEvent struct {
	Sensor, Body BodyID // on leaving, either may have been removed
	Entered      bool
}

// ContactEvents returns the last step's events, in id order. The slice lasts
// until the next step. [World.Restore] and [World.Reset] empty it.
func (w *World) ContactEvents() []ContactEvent { return w.contactEvents }

// SensorEvents is like [World.ContactEvents], for sensors.
func (w *World) SensorEvents() []SensorEvent { return w.sensorEvents }

func compareContactEvents(e, f ContactEvent) int { return pairKey{e.A, e.B}.compare(pairKey{f.A, f.B}) }

func compareSensorEvents(e, f SensorEvent) int {
	return pairKey{e.Sensor, e.Body}.compare(pairKey{f.Sensor, f.Body})
}

// reportEnd reports that a pair touches no more, if it did.
func (w *World) reportEnd(p *pair) {
	switch {
	case p.flags&touching == 0:
	case p.flags&sensing != 0:
		w.reportSensor(p, false)
	default:
		w.contactEvents = append(w.contactEvents, ContactEvent{A: p.a, B: p.b})
		// A body that has just lost its support is still slow enough to sleep.
		for _, id := range [...]BodyID{p.a, p.b} {
			if i, found := searchBodies(w.awake, id); found && w.awake[i].def.Motion == Dynamic {
				w.awake[i].stillTicks = 0
			}
		}
	}
}

func (w *World) reportSensor(p *pair, entered bool) {
	e := SensorEvent{p.a, p.b, entered}
	if p.flags&sensorB != 0 {
		e.Sensor, e.Body = p.b, p.a
	}
	w.sensorEvents = append(w.sensorEvents, e)
}

// finishContacts stores the solver's impulses, and reports the pairs that began or ceased to touch.
func (w *World) finishContacts() {
	w.runStage(w.runs, (*World).storeImpulsesTask)
	for r := range w.runs {
		for results := w.runs[r].results; len(results) > 0; results = results[2:] {
			before := w.geometry.Cost
			w.updateTouching(&w.contacts.pairs[results[0]], w.activePairs[results[0]], w.problem.Contacts[results[1]:])
			w.activePairs[results[0]].cost += w.costSince(before)
		}
	}
	slices.SortStableFunc(w.contactEvents, compareContactEvents)
	slices.SortStableFunc(w.sensorEvents, compareSensorEvents)
}

// storeImpulsesTask stores the impulses of a run of pairs. Its results are two indices, of the pair
// and of its first manifold, for each pair that may have begun or ceased to touch.
func (w *World) storeImpulsesTask(share workers.Part) {
	r := w.runs[share.Index]
	results, next, points := r.results[:0], r.firstManifold, w.contacts.points[r.firstPoint:]
	for i := r.firstPair; i < r.firstPair+len(r.active); i++ {
		p, first := &w.contacts.pairs[i], next
		was := p.flags&touching != 0
		touches := false
		gap := float32(beginTouchGap)
		if was {
			gap = endTouchGap
		}
		for ; next < first+int(p.manifolds); next++ {
			c := &w.problem.Contacts[next]
			separation := storeImpulses(&w.contacts.manifolds[next], points[:c.Count], c)
			touches = touches || c.Impulse > 0 || separation < gap && w.isWithinScaledGap(w.activePairs[i], separation, gap)
			points = points[c.Count:]
		}
		if touches != was || p.flags&cached == 0 {
			results = append(results, int32(i), int32(first))
		}
	}
	r.results = results
}

func (w *World) isWithinScaledGap(active activePair, separation, gap float32) bool {
	if separation < float32(gap*minGapScale) {
		return true
	}
	first, second := &w.slots[active.first], &w.slots[active.second]
	radius := second.def.innerRadius
	if first.motion == Dynamic {
		radius = min(radius, first.def.innerRadius)
	}
	return float32(separation*fullGapRadius) < float32(gap*radius)
}

// updateTouching reports a pair that began or ceased to touch. One with cached manifolds is known to have done so.
func (w *World) updateTouching(p *pair, active activePair, contacts []solver.Contact) {
	was := p.flags&touching != 0
	var begin ContactEvent
	touches := !was
	if p.flags&sensing != 0 {
		touches = w.sensorOverlaps(active, was)
	} else if p.flags&cached == 0 {
		begin, touches = w.touchKinematic(active, was)
	}
	switch {
	case touches == was:
		return
	case was:
		w.reportEnd(p)
	case p.flags&sensing != 0:
		w.reportSensor(p, true)
	case p.manifolds == 0:
		w.contactEvents = append(w.contactEvents, begin)
	default:
		w.reportBegin(active, contacts[:p.manifolds])
	}
	p.flags ^= touching
}

// storeImpulses stores what warm starts the next step, and returns the manifold's least separation.
func storeImpulses(p *manifold, points []manifoldPoint, c *solver.Contact) float32 {
	sum := c.Cache.Friction.Add(c.Cache.Rolling)
	least := c.Points[0].Separation
	total := sum.X + sum.Y + sum.Z + c.Cache.Twist
	for k := range points {
		solved := &c.Points[k]
		points[k].impulse = solved.Impulse
		total += solved.Impulse
		least = vec.Min(least, solved.Separation)
	}
	p.impulses = c.Cache
	if !vec.Finite(total) {
		p.impulses = solver.Cache{}
		for k := range points {
			points[k].impulse = 0
		}
	}
	return least
}

func (w *World) reportBegin(active activePair, contacts []solver.Contact) {
	hardest := &contacts[0]
	for i := range contacts {
		if contacts[i].Impulse > hardest.Impulse {
			hardest = &contacts[i]
		}
	}
	// Average the deepest points, so that a flat landing is reported at its centre.
	least := hardest.Points[0].Separation
	for _, at := range hardest.Points[:hardest.Count] {
		least = vec.Min(least, at.Separation)
	}
	var armA, armB vec.Vec3
	var count float32
	for _, at := range hardest.Points[:hardest.Count] {
		if at.Separation <= least+endTouchGap {
			armA, armB, count = armA.Add(at.AnchorA), armB.Add(at.AnchorB), count+1
		}
	}
	armA, armB = armA.Scale(float32(1/count)), armB.Scale(float32(1/count))
	first, second := &w.slots[active.first], &w.slots[active.second]
	closing := first.travel.Add(first.turn.Cross(armA)).Sub(second.travel.Add(second.turn.Cross(armB)))
	at := first.pose.Position.Add(first.center.Add(armA))
	w.contactEvents = append(w.contactEvents, w.beginEvent(first, second, at, hardest.Normal, closing))
}

// beginEvent takes a normal from first to second, and how far first would have closed on second in the step.
func (w *World) beginEvent(first, second *slot, at, normal, closing vec.Vec3) ContactEvent {
	speed := vec.Max(float32(closing.Dot(normal)/w.settings.timeStep), 0)
	if first.id > second.id {
		first, second, normal = second, first, normal.Neg()
	}
	return ContactEvent{A: first.id, B: second.id, Began: true, Point: at, Normal: normal, Speed: speed}
}
