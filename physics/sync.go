package physics

import (
	"fmt"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

// A feature takes part in replication by having any of the three interfaces below.
// Their methods take its own ids, without the kind. Those that do not change the
// world must not write to it, scratch included, since a base is shared. Those
// that read may change the world as they go: it is restored if they report an error to the reader.

// entitySource is a feature whose items are entities.
type entitySource interface {
	kind() worldsync.Kind
	// appendEntities appends its entities in id order, with all but InBase filled in.
	// Attached may be a slice of w.attached, which is the one write allowed.
	appendEntities(dst []worldsync.Entity, w *World) []worldsync.Entity
	// entityHash returns an entity's Hash, or 0 if it is missing.
	entityHash(id uint64) uint64
	writeEntity(out *bitpack.Writer, id uint64)
	// readEntity adds or replaces an entity. It must call in.Fail for anything that the API would refuse.
	readEntity(in *bitpack.Reader, w *World, id uint64)
	// removeEntity removes an entity that exists.
	removeEntity(w *World, id uint64)
}

// pointSource is an entitySource whose entities have points in place of a pose. It is called only for entities that exist.
type pointSource interface {
	setFollowMode(w *World, id uint64, mode worldsync.Mode)
	appendPoints(dst []vec.Vec3, id uint64) []vec.Vec3
	placePoints(w *World, id uint64, points []vec.Vec3) error
}

// syncWorld implements [worldsync.World].
type syncWorld struct{ *World }

var emptyWorld World

// baseWorld gives an empty world for nil.
func baseWorld(base worldsync.Physics) *World {
	if w, _ := base.(*World); w != nil {
		return w
	}
	return &emptyWorld
}

func (w syncWorld) SetTick(tick int64) {
	if t := Tick(max(tick, 0)); t != w.tick {
		w.tick, w.spawns = t, w.spawns[:0]
	}
}

// source returns the feature that holds an entity that is not a body, or nil, and the entity's id there.
func (w *World) source(id uint64) (entitySource, uint64) {
	kind, own := worldsync.Split(id)
	for _, f := range w.features.all() {
		if s, is := f.(entitySource); is && s.kind() == kind {
			return s, own
		}
	}
	return nil, own
}

func (w syncWorld) pointSource(id uint64) (pointSource, uint64) {
	s, own := w.source(id)
	if points, is := s.(pointSource); is && s.entityHash(own) != 0 {
		return points, own
	}
	return nil, own
}

func (w syncWorld) AppendPoints(dst []vec.Vec3, id uint64) []vec.Vec3 {
	if s, own := w.pointSource(id); s != nil {
		return s.appendPoints(dst, own)
	}
	return dst
}

func (w syncWorld) SetPoints(id uint64, points []vec.Vec3) error {
	if s, own := w.pointSource(id); s != nil {
		return s.placePoints(w.World, own, points)
	}
	return nil
}

// readAtomically runs a reader that changes the world, and undoes that if the data is bad.
func (w *World) readAtomically(what string, data []byte, read func(*bitpack.Reader)) error {
	in, contactEvents, sensorEvents := bitpack.NewReader(data), w.contactEvents, w.sensorEvents
	w.Save(&w.undo)
	read(in)
	if err := in.Finish(); err != nil {
		w.Restore(&w.undo)
		w.contactEvents, w.sensorEvents = contactEvents, sensorEvents
		return fmt.Errorf("%s: %w", what, err)
	}
	return nil
}
