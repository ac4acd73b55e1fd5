package physics

import (
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics/internal/soft"
	"github.com/entrain/entrain/vec"
)

var _ interface {
	entitySource
	pointSource
} = (*softSet)(nil)

func (ss *softSet) kind() worldsync.Kind { return worldsync.SoftBody }

func (ss *softSet) appendEntities(dst []worldsync.Entity, w *World) []worldsync.Entity {
	for id := range ss.ids.Values() {
		b, start := ss.get(*id), len(w.attached)
		for _, pin := range b.pins {
			if pin.body != 0 {
				w.attached = append(w.attached, uint64(pin.body))
			}
		}
		slices.Sort(w.attached[start:])
		w.attached = w.attached[:start+len(slices.Compact(w.attached[start:]))]
		box := b.box
		if !b.resting {
			box = b.sweptBounds(0)
		}
		dst = append(dst, worldsync.Entity{
			ID: uint64(b.id), Hash: b.defHash | 1, Attached: w.attached[start:],
			Min: box.Min, Max: box.Max, State: worldsync.State{Pose: vec.At(vec.Vec3{}), Asleep: b.asleep()},
		})
	}
	return dst
}

func (ss *softSet) entityHash(id uint64) uint64 {
	if b := ss.get(SoftID(id)); b != nil {
		return b.defHash | 1
	}
	return 0
}

func (ss *softSet) writeEntity(out *bitpack.Writer, id uint64) {
	ss.get(SoftID(id)).writeDefinition(out)
}

// readEntity keeps the mode of the soft body that it replaces, and its points if they are as many.
func (ss *softSet) readEntity(in *bitpack.Reader, w *World, id uint64) {
	var old softBody
	if b := ss.get(SoftID(id)); b != nil {
		w.wakeAroundSoft(b)
		old = ss.delete(b.id)
	}
	b := ss.readDefinition(in, SoftID(id))
	b.checkPinnedBodies(in, w)
	if in.Err() != nil {
		return
	}
	b.points, b.stepped, b.follows = old.points, old.stepped, old.follows
	if len(b.points) != b.pointCount() {
		b.points = b.startingPoints()
	}
	ss.insert(b, b.follows)
}

func (ss *softSet) removeEntity(w *World, id uint64) {
	w.wakeAroundSoft(ss.get(SoftID(id)))
	ss.delete(SoftID(id))
}

// setFollowMode makes a soft body a follower: one that rests, that nothing wakes, and that pushes nothing.
func (ss *softSet) setFollowMode(w *World, id uint64, mode worldsync.Mode) {
	follows := mode != worldsync.Simulated
	if current := ss.get(SoftID(id)); current.follows != follows {
		w.wakeAroundSoft(current)
		ss.setFollows(current.id, follows)
	}
}

func (ss *softSet) setFollows(id SoftID, follows bool) {
	b := ss.take(id)
	b.zeroVelocity()
	b.follows = follows
	b.resting = follows
	ss.put(b)
}

func (ss *softSet) appendPoints(dst []vec.Vec3, id uint64) []vec.Vec3 {
	if b := ss.get(SoftID(id)); b != nil {
		for i := range b.points {
			dst = append(dst, b.points[i].Position.Narrow())
		}
	}
	return dst
}

func (ss *softSet) placePoints(_ *World, id uint64, points []vec.Vec3) error {
	b := ss.get(SoftID(id))
	if len(points) != len(b.points) {
		return softError(b.id, fmt.Errorf("it has %d points, not %d", len(b.points), len(points)))
	}
	if slices.EqualFunc(b.points, points, func(p soft.Point, at vec.Vec3) bool { return p.Position.Narrow() == at }) {
		return nil
	}
	ss.change(b.id, func(b *softBody) {
		for i, at := range points {
			b.points[i].Position = soft.Widen(clampComponents(at, limits.MaxCoordinate))
		}
	})
	return nil
}
