package client

import (
	"time"

	"github.com/entrain/entrain/internal/netcode/drawtime"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// airborneLimit is how long a body that has left a platform is still drawn relative to it.
const airborneLimit = time.Second

// platformContact is a simulated body's contact with one that may be drawn at another time. The
// rider is drawn relative to it, so that it does not slide on a moving platform.
type platformContact struct {
	support physics.BodyID // 0 if none
	touched time.Duration
	// The support's pose in the client's world at the rider's time, and its pose as drawn, in the last frame.
	actual, drawn vec.Pose
}

func (r *renderState) placeRider(w *physics.World, d *drawnBody) {
	last, next := d.platformContact, d.platformContact
	if ground := drawtime.Platform(w, d.id); ground != 0 {
		next = platformContact{support: ground, touched: r.at}
	}
	if r.at-next.touched > airborneLimit || r.trails[next.support] == nil && r.styleOf(next.support) == 0 {
		next = platformContact{}
	}
	next.actual, next.drawn = r.platformPoses(w, next.support, d)
	d.pose = drawtime.Carry(d.sampled, next.actual, next.drawn)
	d.platformContact = next
	if r.blend <= 0 {
		return
	}
	if next.support != last.support {
		actual, drawn := r.platformPoses(w, last.support, d)
		d.absorb(drawtime.Carry(d.sampled, actual, drawn), d.pose)
	}
	if s, t := r.bodies[last.support], r.trails[last.support]; r.corrected && t != nil && s != nil && s.source == fromTrail {
		actual, drawn := t.sample(r.lastSpan.at(d.lastLead)).pose, t.sample(r.lastSpan.at(s.lastLead)).pose
		d.absorb(drawtime.Carry(d.sampled, last.actual, last.drawn), drawtime.Carry(d.sampled, actual, drawn))
	}
}

// platformPoses returns where the client's world has a support at a rider's time, and where it is drawn. They are equal if there is none.
func (r *renderState) platformPoses(w *physics.World, support physics.BodyID, rider *drawnBody) (actual, drawn vec.Pose) {
	s := r.track(w, support)
	if s == nil {
		return actual, drawn
	}
	actual = s.from.Lerp(s.to, r.fraction)
	if t := r.trails[support]; t != nil {
		actual = t.sample(r.span.at(rider.lead)).pose
	}
	if s.source == fromTrail || s.source == atRest {
		return actual, s.sampled // a rider is corrected with such a support, and fades its own error
	}
	return actual, s.shown()
}
