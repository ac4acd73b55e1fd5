package client

import (
	"time"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// airborneLimit is how long a body that has left a platform is still drawn relative to it.
const airborneLimit = time.Second

// platformContact is a predicted body's contact with one that is drawn at another time. The
// rider is drawn relative to it, so that it does not slide on a moving platform.
type platformContact struct {
	support physics.BodyID // 0 if none
	touched time.Duration
}

func (r *renderState) placeRider(w *physics.World, d *drawnBody) {
	next := d.platformContact
	if ground := groundUnder(w, d.id); ground != 0 {
		next = platformContact{ground, r.at}
	}
	if r.at-next.touched > airborneLimit || r.styleOf(next.support) == 0 {
		next = platformContact{}
	}
	pose := r.relativeTo(w, next.support, d.pose)
	if next.support != d.support && r.blend > 0 {
		d.absorb(r.relativeTo(w, d.support, d.pose), pose)
	}
	d.pose = pose
	d.platformContact = next
}

// relativeTo takes a pose from where the client's world has a support to where that is drawn.
func (r *renderState) relativeTo(w *physics.World, support physics.BodyID, pose vec.Pose) vec.Pose {
	s := r.track(w, support)
	if s == nil {
		return pose
	}
	return s.shown().Mul(s.from.Lerp(s.to, r.fraction).Relative(pose))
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
