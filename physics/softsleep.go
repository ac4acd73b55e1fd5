package physics

import (
	"slices"

	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/physics/internal/idmap"
	"github.com/entrain/entrain/physics/internal/soft"
	"github.com/entrain/entrain/vec"
)

// softSleepers finds resting soft bodies by place and by pin. It follows from
// the state, and is brought up to date before each use.
type softSleepers struct {
	indexed idmap.Map[softBody]
	index   broadphase.Index
	bodies  []*softBody // by proxy
	proxies map[SoftID]broadphase.Proxy
	pinned  map[BodyID][]SoftID

	changed []*softBody
	reached []broadphase.Proxy
}

func (s *softSleepers) update(resting idmap.Map[softBody]) {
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
		p := s.index.Add(uint64(b.id), b.box, broadphase.Scenery)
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

// reach returns a box about all that a soft body may touch within some time.
func (b *softBody) reach(seconds float32) broadphase.Box {
	return broadphase.Box(soft.Bounds(b.points, seconds).Grow(b.radius + soft.Margin))
}

// meets reports whether a soft body collides with a rigid one, or floats in it.
func (b *softBody) meets(d *definition) bool {
	return (!d.Sensor || d.Liquid != nil) && d.accepts(b.Filter)
}

// wakeNear wakes the soft bodies that are pinned to a body, or may touch it.
func (ss *softSet) wakeNear(b *body) {
	if ss.count > len(ss.awake) {
		ss.sleepers.update(ss.resting)
		ss.wakeReached(b, broadphase.Box(b.def.geometry.Bounds(b.pose)))
	}
}

// wakeDisturbed wakes the soft bodies that an awake rigid one may disturb in this step.
func (ss *softSet) wakeDisturbed(w *World) {
	if ss.count == len(ss.awake) || len(w.awake) == 0 {
		return
	}
	ss.sleepers.update(ss.resting)
	for i := range w.awake {
		if b := &w.awake[i]; b.def.Motion == Dynamic || b.moving() {
			ss.wakeReached(b, w.index.Box(w.seats[i]))
		}
	}
}

func (ss *softSet) wakeReached(by *body, box broadphase.Box) {
	s := &ss.sleepers
	s.reached = s.index.AppendScenery(s.reached[:0], box)
	for _, p := range s.reached {
		if b := s.bodies[p]; b.meets(by.def) {
			ss.wake(b.id)
		}
	}
	for _, id := range s.pinned[by.id] {
		ss.wake(id)
	}
}

// wakeAroundSoft wakes the dynamic bodies that a soft one may hold or bear.
func (w *World) wakeAroundSoft(b *softBody) {
	queue := func(s *slot) {
		if s.island != nil && s.motion == Dynamic {
			w.waking = append(w.waking, s.island)
		}
	}
	w.nearby = w.index.AppendReached(w.nearby[:0], b.reach(0), vec.Vec3{})
	for _, p := range w.nearby {
		if b.meets(w.slots[p].def) {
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

// noteStillness advances each soft body's wait for sleep. One that is not ready
// keeps its island awake; one that is ready sleeps with its island, or at once
// if it has none.
func (ss *softSet) noteStillness(w *World) {
	limit := w.settings.sleepTicks()
	ss.drowsy = ss.drowsy[:0]
	for i := range ss.awake {
		b, company := &ss.awake[i], &ss.companies[i]
		speed := float32(ss.problem.Bodies[i].Travel * float32(w.settings.tickRate))
		b.stillTicks = min(b.stillTicks+1, limit)
		if speed >= sleepSpeed || company.stirred || b.NoSleep || w.settings.noSleep {
			b.stillTicks = 0
		}
		if b.stillTicks == limit {
			ss.drowsy = append(ss.drowsy, drowsySoft{b.id, company.leader})
		} else if company.leader != 0 {
			leader := &w.awake[w.solverIndex(company.leader)]
			leader.stillTicks = min(leader.stillTicks, limit-1)
		}
	}
	for _, d := range ss.drowsy {
		if d.leader == 0 {
			ss.fallAsleep(d.id)
		}
	}
}

// drowsySoft is a soft body that is ready to sleep when a dynamic one does.
type drowsySoft struct {
	id     SoftID
	leader BodyID
}

func (ss *softSet) slept(_ *World, bodies []body) {
	for _, d := range ss.drowsy {
		if _, found := searchBodies(bodies, d.leader); found {
			ss.fallAsleep(d.id)
		}
	}
}
