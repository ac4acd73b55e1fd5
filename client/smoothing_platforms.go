package client

import (
	"time"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// airborneLimit is how long a body that has left a platform is still drawn relative to it.
const airborneLimit = time.Second

// platformContact is a predicted body's footing on one that is drawn at another time. The
// rider is drawn relative to it, so that it does not slide on a moving platform.
type platformContact struct {
	support physics.BodyID // 0 if none
	touched time.Duration
}

func (p *renderState) placeRider(w *physics.World, d *drawnBody) {
	next := d.platformContact
	if ground := groundUnder(w, d.id); ground != 0 {
		next = platformContact{ground, p.at}
	}
	if p.at-next.touched > airborneLimit || p.styleOf(next.support) == 0 {
		next = platformContact{}
	}
	pose := p.relativeTo(w, next.support, d.pose)
	if next.support != d.support && p.blend > 0 {
		d.absorb(p.relativeTo(w, d.support, d.pose), pose)
	}
	d.pose, d.platformContact = pose, next
}

// relativeTo takes a pose from where the client's world has a support to where that is drawn.
func (p *renderState) relativeTo(w *physics.World, support physics.BodyID, pose vec.Pose) vec.Pose {
	s := p.track(w, support)
	if s == nil {
		return pose
	}
	return s.shown().Mul(s.from.Lerp(s.to, p.fraction).Relative(pose))
}

func groundUnder(w *physics.World, id physics.BodyID) physics.BodyID {
	if avatar, ok := w.Avatar(id); ok {
		return avatar.Ground
	}
	for contact := range w.Contacts(id) {
		if contact.Normal.Y > 0.5 {
			return contact.Other
		}
	}
	return 0
}
