package lab

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const (
	// stillSpeed, in m/s, is that below which a body does not count towards the mean error.
	stillSpeed = 0.05
	// teleportGrace is how much earlier or later than the server a client may show a teleport.
	teleportGrace = time.Second
	// minTeleport, in metres, is the shortest teleport that the meter allows for. Shorter ones count as ordinary motion.
	minTeleport = 1
)

// errorMeter measures how far from the server's bodies a client draws them.
//
// A client shows a respawn a little before or after the server makes it. The distance between the two places
// is no error, so within teleportGrace a body is measured from where it would be on either side of the
// teleport, whichever is nearer. A large error is therefore counted only once that time has passed.
type errorMeter struct {
	// count is given each error, in metres, with the time of its sample.
	count func(at time.Duration, metres float64, moving bool)

	last      map[physics.BodyID]lastSeen
	teleports map[physics.BodyID][]teleport // recent ones, in order
	pending   []drawnOffset                 // in order
}

type lastSeen struct {
	position  vec.Vec3
	teleports uint16
}

type teleport struct {
	at time.Duration
	by vec.Vec3
}

type drawnOffset struct {
	at     time.Duration
	body   physics.BodyID
	offset vec.Vec3 // from the server's position to the drawn one
	moving bool
}

// watch notes the teleports among the server's changes since the last tick.
func (m *errorMeter) watch(now time.Duration, changed []worldsync.Entity, removed []uint64) {
	if m.last == nil {
		m.last = map[physics.BodyID]lastSeen{}
		m.teleports = map[physics.BodyID][]teleport{}
	}
	for _, id := range removed {
		delete(m.last, physics.BodyID(id))
	}
	for i := range changed {
		e, id := &changed[i], physics.BodyID(changed[i].ID)
		if e.Kind != worldsync.Body || e.Static {
			delete(m.last, id)
			continue
		}
		last, known := m.last[id]
		m.last[id] = lastSeen{e.Pose.Position, e.Teleports}
		if by := e.Pose.Position.Sub(last.position); known && last.teleports != e.Teleports && by.Len() > minTeleport {
			m.teleports[id] = append(m.teleports[id], teleport{now, by})
		}
	}
}

func (m *errorMeter) add(now time.Duration, s *Sample) {
	d := drawnOffset{now, s.Body.ID, s.Drawn.Position.Sub(s.Body.Position), s.Body.Velocity.Len() > stillSpeed}
	if metres := d.offset.Len(); metres <= minTeleport/2.0 {
		m.count(now, float64(metres), d.moving)
	} else {
		m.pending = append(m.pending, d)
	}
}

// countUpTo counts the pending errors up to a time. Teleports must be known for teleportGrace after it.
func (m *errorMeter) countUpTo(end time.Duration) {
	for len(m.pending) > 0 && m.pending[0].at <= end {
		d := m.pending[0]
		m.count(d.at, float64(m.minError(d)), d.moving)
		m.pending = m.pending[1:]
	}
	for body, teleports := range m.teleports {
		m.teleports[body] = slices.DeleteFunc(teleports, func(t teleport) bool { return t.at < end-teleportGrace })
		if len(m.teleports[body]) == 0 {
			delete(m.teleports, body)
		}
	}
}

func (m *errorMeter) minError(d drawnOffset) float32 {
	least := d.offset.Len()
	behind := d.offset
	ahead := d.offset
	for _, t := range slices.Backward(m.teleports[d.body]) {
		if t.at <= d.at && d.at-t.at <= teleportGrace {
			behind = behind.Add(t.by)
			least = min(least, behind.Len())
		}
	}
	for _, t := range m.teleports[d.body] {
		if t.at > d.at && t.at-d.at <= teleportGrace {
			ahead = ahead.Sub(t.by)
			least = min(least, ahead.Len())
		}
	}
	return least
}
