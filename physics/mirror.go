package physics

import (
	"fmt"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

// A feature takes part in replication by having any of the four interfaces below.
// Their methods take its own ids, without the kind. Those that do not change the
// world must not write to it, scratch included, since a base is shared. Those
// that read may change the world as they go: it is restored if they fail in.

// thingSource is a feature whose items are things in their own right.
type thingSource interface {
	kind() worldsync.Kind
	// appendThings appends its things in id order, with all but InBase filled in.
	// Attached may be carved from w.attached, which is the one write allowed.
	appendThings(dst []worldsync.Thing, w *World) []worldsync.Thing
	// thingHash returns a thing's Hash, or 0 if it is missing.
	thingHash(id uint64) uint64
	writeThing(out *bitpack.Writer, id uint64)
	// readThing adds or replaces a thing. It must fail in on anything that the API would refuse.
	readThing(in *bitpack.Reader, w *World, id uint64)
	// dropThing removes a thing that exists.
	dropThing(w *World, id uint64)
}

// pointSource is a thingSource whose things have points in place of a pose. They exist, when it is called.
type pointSource interface {
	followThing(w *World, id uint64, mode worldsync.Mode)
	appendPoints(dst []vec.Vec3, id uint64) []vec.Vec3
	placePoints(w *World, id uint64, points []vec.Vec3) error
}

// fitting is a feature that adds to the definitions of bodies. It must not act
// on a follower, whose def.Motion is Kinematic; def.actual() has the real one.
type fitting interface {
	// fittingHash covers what it adds to a body, but not what changes every tick. It is 0 for nothing.
	fittingHash(id BodyID) uint64
	// writeFitting is called only if the hash is not 0.
	writeFitting(out *bitpack.Writer, id BodyID)
	// readFitting adds to, or replaces on, a body that exists.
	readFitting(in *bitpack.Reader, w *World, id BodyID)
	// dropFitting is called only if the hash is not 0.
	dropFitting(w *World, id BodyID)
}

// exactState is a feature in which steps leave state that belongs to bodies.
type exactState interface {
	// writeExact writes that state, bit for bit, for bodies sorted by id. See [writeFloats].
	writeExact(out *bitpack.Writer, bodies []body)
	// readExact undoes it, while the bodies are awake. It must not reset their stillTicks.
	readExact(in *bitpack.Reader, w *World, bodies []body)
}

// mirrored implements [worldsync.World].
type mirrored struct{ *World }

func init() {
	worldsync.Of = func(w worldsync.Physics) worldsync.World { return mirrored{w.(*World)} }
}

var noWorld World

// baseWorld gives an empty world for nil.
func baseWorld(base worldsync.Physics) *World {
	if w, _ := base.(*World); w != nil {
		return w
	}
	return &noWorld
}

func (w mirrored) SetTick(tick int64) {
	if t := Tick(max(tick, 0)); t != w.tick {
		w.tick, w.spawns = t, w.spawns[:0]
	}
}

// source returns the feature that holds a thing which is no body, or nil, and the thing's id there.
func (w *World) source(id uint64) (thingSource, uint64) {
	kind, own := worldsync.Split(id)
	for _, f := range w.features.all() {
		if s, is := f.(thingSource); is && s.kind() == kind {
			return s, own
		}
	}
	return nil, own
}

func (w mirrored) pointSource(id uint64) (pointSource, uint64) {
	s, own := w.source(id)
	if points, is := s.(pointSource); is && s.thingHash(own) != 0 {
		return points, own
	}
	return nil, own
}

func (w mirrored) AppendPoints(dst []vec.Vec3, id uint64) []vec.Vec3 {
	if s, own := w.pointSource(id); s != nil {
		return s.appendPoints(dst, own)
	}
	return dst
}

func (w mirrored) PlacePoints(id uint64, points []vec.Vec3) error {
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
