package physics

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func (w syncWorld) AppendEntities(dst []worldsync.Entity, base worldsync.Physics) []worldsync.Entity {
	start := len(dst)
	for _, id := range w.ids {
		b, resting := w.lookup(id)
		box := b.def.geometry.Bounds(b.pose)
		dst = append(dst, worldsync.Entity{
			ID: uint64(id), Hash: w.bodyHash(b), Static: b.def.Motion == Static,
			Min: box.Min, Max: box.Max, State: b.syncState(resting),
		})
	}
	bodies := len(dst)
	w.attached = w.attached[:0]
	for _, f := range w.features.all() {
		if s, is := f.(entitySource); is {
			first := len(dst)
			dst = s.appendEntities(dst, w.World)
			for i := first; i < len(dst); i++ {
				dst[i].Kind, dst[i].ID = s.kind(), s.kind().ID(dst[i].ID)
			}
		}
	}
	slices.SortFunc(dst[bodies:], func(a, b worldsync.Entity) int { return cmp.Compare(a.ID, b.ID) })
	from := syncWorld{baseWorld(base)}
	for i := start; i < len(dst); i++ {
		dst[i].InBase = dst[i].Hash == from.DefinitionHash(dst[i].ID)
	}
	return dst
}

func (w *World) bodyHash(b *body) uint64 {
	hash := b.def.actual().hash + b.label.hash
	if b.def.Motion == Static {
		hash += hashMemory(&b.pose)
	}
	return hash | 1
}

func (w syncWorld) DefinitionHash(id uint64) uint64 {
	if b, _ := w.lookup(BodyID(id)); b != nil {
		return w.bodyHash(b)
	}
	if s, own := w.source(id); s != nil {
		return s.entityHash(own)
	}
	return 0
}

func (w syncWorld) Has(id uint64) bool { return w.DefinitionHash(id) != 0 }

func (w syncWorld) RemoveEntity(id uint64) {
	if s, own := w.source(id); s != nil && s.entityHash(own) != 0 {
		s.removeEntity(w.World, own)
	} else if b, _ := w.lookup(BodyID(id)); b != nil {
		w.remove(b.id)
	}
}

func (w syncWorld) AppendDefinition(dst []byte, id uint64, base worldsync.Physics) []byte {
	from := baseWorld(base)
	if hash := w.DefinitionHash(id); hash == 0 || hash == (syncWorld{from}).DefinitionHash(id) {
		return dst
	}
	return w.appendEntity(dst, id, from)
}

func (w *World) appendEntity(dst []byte, id uint64, base *World) []byte {
	out := bitpack.NewWriter(dst)
	out.Bool(true) // so that the data is never empty
	if s, own := w.source(id); s != nil {
		s.writeEntity(out, own)
		return out.Data()
	}
	b, _ := w.lookup(BodyID(id))
	d := b.def.actual()
	b.label.write(out, &label{})
	if source := base.findShape(d.givenGeometry(), b.id); out.Bool(source != 0) {
		out.Uint(uint64(source), 4)
	} else {
		d.givenGeometry().Encode(out)
	}
	writeParameters(out, &d.BodyDef)
	quantize.WriteVector(out, b.pose.Position)
	quantize.WriteQuat(out, b.pose.Rotation)
	return out.Data()
}

// findShape returns a body that has a shape: the likely one if it does, or else the lowest id, or else 0.
func (w *World) findShape(g *geom.Shape, likely BodyID) BodyID {
	if b, _ := w.lookup(likely); b != nil && b.def.givenGeometry().Hash() == g.Hash() {
		return likely
	}
	var first BodyID
	consider := func(bodies []body) {
		for i := range bodies {
			if b := &bodies[i]; (first == 0 || b.id < first) && b.def.givenGeometry().Hash() == g.Hash() {
				first = b.id
			}
		}
	}
	consider(w.awake)
	for resting := range w.resting.Values() {
		consider(resting.bodies)
	}
	return first
}

func (w syncWorld) LoadDefinition(id uint64, data []byte, base worldsync.Physics) error {
	kind, own := worldsync.Split(id)
	what, from := fmt.Sprintf("definition of entity %#x", id), baseWorld(base)
	s, _ := w.source(id)
	if own == 0 || s == nil && kind != worldsync.Body {
		return fmt.Errorf("%s: no entity can have that id", what)
	}
	if len(data) == 0 {
		if !(syncWorld{from}).Has(id) {
			return fmt.Errorf("%s: the base lacks it", what)
		}
		data = from.appendEntity(nil, id, from)
	}
	return w.readAtomically(what, data, func(in *bitpack.Reader) {
		in.Bool()
		if s != nil {
			s.readEntity(in, w.World, own)
		} else if err := w.loadBody(in, BodyID(id), from); err != nil {
			in.Fail("%w", err)
		}
	})
}

func readBodyDef(in *bitpack.Reader, base *World) (def BodyDef) {
	def.setLabel(readLabel(in, &label{}))
	if !in.Bool() {
		def.Shape = (*shape.Shape)(geom.Decode(in))
	} else if source, _ := base.lookup(BodyID(in.Uint(4))); source != nil {
		def.Shape = source.def.Shape
	}
	readParameters(in, &def, formats.WorldKeyframe)
	def.Position, def.Rotation = quantize.ReadVector(in), quantize.ReadQuat(in)
	return def
}

// readSharedBodyDef is readBodyDef, with the shape of a body that the world has if that is the same mesh.
func (w *World) readSharedBodyDef(in *bitpack.Reader, id BodyID, base *World) BodyDef {
	def := readBodyDef(in, base)
	if g := (*geom.Shape)(def.Shape); g != nil && g.HasMesh() && def.Motion == Dynamic {
		if twin, _ := w.lookup(w.findShape(g, id)); twin != nil {
			def.Shape = twin.def.Shape // so that a mesh is decomposed once, however many bodies have it
		}
	}
	return def
}

func (w *World) loadBody(in *bitpack.Reader, id BodyID, base *World) error {
	def := w.readSharedBodyDef(in, id, base)
	var b body
	current, _ := w.lookup(id)
	if current != nil {
		b = *current
	} else if len(w.ids) >= limits.MaxBodies {
		return errTooManyBodies
	}
	if err := cmp.Or(in.Err(), b.define(&def)); err != nil {
		return err
	}
	b.id = id
	if current == nil {
		b.def = w.internDefinition(b.def)
		w.insert(b)
	} else {
		if b.def.Motion != Static {
			b.pose, b.velocity, b.angularVelocity = current.pose, current.velocity, current.angularVelocity
			b.remainder = current.remainder
		} else {
			b.force, b.torque = vec.Vec3{}, vec.Vec3{}
		}
		w.redefine(b, current)
	}
	return nil
}
