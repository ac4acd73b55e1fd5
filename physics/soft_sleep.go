package physics

import (
	"slices"

	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/physics/internal/idmap"
	"github.com/entrain/entrain/physics/internal/soft"
	"github.com/entrain/entrain/vec"
)

// softRestingIndex finds resting soft bodies by position and by pin. It is derived from the state, and
// is brought up to date before each use.
type softRestingIndex struct {
	indexed idmap.Map[softBody]
	index   broadphase.Index
	bodies  []*softBody // by proxy
	proxies map[SoftID]broadphase.Proxy
	pinned  map[BodyID][]SoftID

	changed []*softBody
	reached []broadphase.Proxy
}

func (s *softRestingIndex) update(resting idmap.Map[softBody]) {
	if s.proxies == nil {
		s.proxies, s.pinned = map[SoftID]broadphase.Proxy{}, map[BodyID][]SoftID{}
	}
	s.changed = s.indexed.AppendMissing(s.changed[:0], resting)
	for _, b := range s.changed {
		s.index.Remove(s.proxies[b.id])
		s.bodies[s.proxies[b.id]] = nil
		delete(s.proxies, b.id)
		for _, pin := range b.pins {
			s.pinned[pin.body] = slices.DeleteFunc(s.pinned[pin.body], func(id SoftID) bool { return id == b.id })
			if len(s.pinned[pin.body]) == 0 {
				delete(s.pinned, pin.body)
			}
		}
	}
	s.changed = resting.AppendMissing(s.changed[:0], s.indexed)
	for _, b := range s.changed {
		p := s.index.Add(uint64(b.id), b.box, broadphase.NonMoving)
		if int(p) == len(s.bodies) {
			s.bodies = append(s.bodies, nil)
		}
		s.bodies[p], s.proxies[b.id] = b, p
		for _, pin := range b.pins {
			if list := s.pinned[pin.body]; pin.body != 0 && !slices.Contains(list, b.id) {
				s.pinned[pin.body] = append(list, b.id)
			}
		}
	}
	s.indexed = resting
}

// sweptBounds returns a box about all that a soft body may touch within some time.
func (b *softBody) sweptBounds(seconds float32) broadphase.Box {
	return broadphase.Box(soft.Bounds(b.points, seconds).Grow(b.radius + soft.Margin))
}

// interactsWith reports whether a soft body collides with a rigid one, or floats in it.
func (b *softBody) interactsWith(d *definition) bool {
	return (!d.Sensor || d.Liquid != nil) && !d.isInert() && d.accepts(b.Filter)
}

// wakeNear wakes the soft bodies that are pinned to a body, or may touch it.
func (ss *softSet) wakeNear(b *body) {
	if ss.count > len(ss.awake) {
		ss.restingIndex.update(ss.resting)
		ss.wakeReached(b, broadphase.Box(b.def.geometry.Bounds(b.pose)))
	}
}

// wakeDisturbed wakes the soft bodies that an awake rigid one may disturb in this step.
func (ss *softSet) wakeDisturbed(w *World) {
	if ss.count == len(ss.awake) || len(w.awake) == 0 {
		return
	}
	ss.restingIndex.update(ss.resting)
	for i := range w.awake {
		if b := &w.awake[i]; b.def.Motion == Dynamic || b.moving() {
			ss.wakeReached(b, w.broadPhase.Box(w.awakeProxies[i]))
		}
	}
}

func (ss *softSet) wakeReached(by *body, box broadphase.Box) {
	if by.def.isInert() {
		return
	}
	s := &ss.restingIndex
	s.reached = s.index.AppendNonMoving(s.reached[:0], box)
	for _, p := range s.reached {
		if b := s.bodies[p]; b.interactsWith(by.def) {
			ss.wake(b.id)
		}
	}
	for _, id := range s.pinned[by.id] {
		ss.wake(id)
	}
}

// wakeAroundSoft wakes the dynamic bodies that are pinned to a soft one, or may rest on it.
func (w *World) wakeAroundSoft(b *softBody) {
	queue := func(s *slot) {
		if s.island != nil && s.motion == Dynamic {
			w.wakeQueue = append(w.wakeQueue, s.island)
		}
	}
	w.nearby = w.broadPhase.AppendSwept(w.nearby[:0], b.sweptBounds(0), vec.Vec3{})
	for _, p := range w.nearby {
		if b.interactsWith(w.slots[p].def) {
			queue(&w.slots[p])
		}
	}
	for _, pin := range b.pins {
		if pin.body != 0 {
			queue(&w.slots[w.proxies[pin.body]])
		}
	}
	w.wakeQueued()
}

// updateSleepTimers advances each soft body's sleep timer. One that is not ready keeps its island
// awake; one that is ready sleeps with its island, or at once if it has none.
func (ss *softSet) updateSleepTimers(w *World) {
	limit := w.settings.sleepTicks()
	ss.readyToSleep = ss.readyToSleep[:0]
	for i := range ss.awake {
		b, neighbourhood := &ss.awake[i], &ss.neighbourhoods[i]
		speed := float32(ss.problem.Bodies[i].Travel * float32(w.settings.tickRate))
		b.stillTicks = min(b.stillTicks+1, limit)
		if speed >= sleepSpeed || neighbourhood.nearMovingSurface || b.NoSleep || w.settings.noSleep {
			b.stillTicks = 0
		}
		if b.stillTicks == limit {
			ss.readyToSleep = append(ss.readyToSleep, softSleepCandidate{b.id, neighbourhood.islandBody})
		} else if neighbourhood.islandBody != 0 {
			rigid := &w.awake[w.solverIndex(neighbourhood.islandBody)]
			rigid.stillTicks = min(rigid.stillTicks, limit-1)
		}
	}
	for _, d := range ss.readyToSleep {
		if d.islandBody == 0 {
			ss.fallAsleep(d.id)
		}
	}
}

// softSleepCandidate is a soft body that is ready to sleep when a dynamic one does.
type softSleepCandidate struct {
	id         SoftID
	islandBody BodyID
}

func (ss *softSet) afterSleep(_ *World, bodies []body) {
	for _, d := range ss.readyToSleep {
		if _, found := searchBodies(bodies, d.islandBody); found {
			ss.fallAsleep(d.id)
		}
	}
}
