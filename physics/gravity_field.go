package physics

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// Field makes a static or kinematic body a volume with a gravity of its own, which
// acts on each dynamic body that overlaps it. It is a sensor, so its filter says
// which. Directions and shapes are in the body's frame.
//
// It pulls along Direction if that is set. Otherwise it pulls toward the nearest
// point of Toward, of the Ring, or with neither toward the body's origin.
type Field struct {
	Strength  float32 // m/s²; a negative one pushes
	Direction vec.Vec3
	Toward    *shape.Shape
	Ring      float32 // the radius of a circle about Y
	// UnitDistance is where a pull toward a point has its Strength, and it goes by
	// the inverse square. 0: it is the same at any distance.
	UnitDistance float32

	// Where fields overlap they add up, the highest priority first and the world's gravity last.
	Priority int16
	Replace  bool // discards what came before it
	Stop     bool // nothing after it counts
}

// fieldEffect is a field acting on a body, for one step.
type fieldEffect struct {
	body  int32 // in the solver's problem
	field *body
}

// applyFields gives the bodies that are in fields their gravity, as a force.
func (w *World) applyFields() {
	w.fieldEffects = w.fieldEffects[:0]
	for p := range w.sensorPairs {
		if volume, index := w.splitSensorPair(p); index != solver.Static && volume.def.Field != nil && w.intersect(volume, &w.awake[index]) {
			w.fieldEffects = append(w.fieldEffects, fieldEffect{index, volume})
		}
	}
	slices.SortFunc(w.fieldEffects, func(p, q fieldEffect) int {
		return cmp.Or(cmp.Compare(p.body, q.body), cmp.Compare(q.field.def.Field.Priority, p.field.def.Field.Priority), cmp.Compare(p.field.id, q.field.id))
	})
	for rest := w.fieldEffects; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].body == rest[0].body {
			count++
		}
		b, s := &w.awake[rest[0].body], &w.problem.Bodies[rest[0].body]
		s.Force = s.Force.AddScaled(w.gravityAt(b.center(), rest[:count]), float32(s.GravityScale*b.def.mass))
		s.GravityScale, rest = 0, rest[count:]
		limitAcceleration(s)
	}
}

// splitSensorPair returns the sensor of a pair, and the other's index in the solver's problem if it is awake and dynamic.
func (w *World) splitSensorPair(p *pair) (sensor *body, index int32) {
	sensorID, id := p.a, p.b
	if p.flags&sensorB != 0 {
		sensorID, id = id, sensorID
	}
	sensor, _ = w.lookup(sensorID)
	index = w.solverIndex(id)
	if index == solver.Static || w.problem.Bodies[index].Kinematic {
		return sensor, solver.Static
	}
	return sensor, index
}

func (w *World) intersect(a, b *body) bool {
	return geom.Overlap(a.def.geometry, b.def.geometry, a.pose.Relative(b.pose), nil, &w.geometry)
}

func (w *World) gravityAt(point vec.Vec3, pulls []fieldEffect) (sum vec.Vec3) {
	for _, p := range pulls {
		f, pose := p.field.def.Field, p.field.pose
		if f.Replace {
			sum = vec.Vec3{}
		}
		sum = sum.Add(pose.Rotation.Rotate(f.at(pose.Unapply(point), &w.geometry)))
		if f.Stop {
			return sum
		}
	}
	return sum.Add(w.settings.gravity)
}

// at returns the acceleration at a point, both in the field's frame.
func (f *Field) at(point vec.Vec3, scratch *geom.Scratch) vec.Vec3 {
	if !isZero(f.Direction) {
		return f.Direction.Unit().Scale(f.Strength)
	}
	way := vec.XYZ(point.X, 0, point.Z).Unit().Scale(f.Ring).Sub(point)
	if f.Toward != nil {
		nearest, _ := geom.Nearest((*geom.Shape)(f.Toward), point, 4*limits.MaxCoordinate, scratch)
		way = nearest.Normal.Scale(-vec.Max(nearest.Distance, 0))
	}
	strength := f.Strength
	if f.UnitDistance > 0 {
		ratio := float32(f.UnitDistance / vec.Max(way.Len(), geom.MinSize))
		strength = vec.Clamp(float32(strength*float32(ratio*ratio)), -limits.MaxGravity, limits.MaxGravity)
	}
	return way.Unit().Scale(strength)
}

func (d *BodyDef) checkField() error {
	f := d.Field
	switch {
	case f == nil:
		return nil
	case d.Motion == Dynamic:
		return errors.New("a gravity field cannot be dynamic; make it static or kinematic")
	case f.Toward != nil && f.Toward.Err() != nil:
		return fmt.Errorf("what the field pulls toward: %w", f.Toward.Err())
	}
	return cmp.Or(
		checkRange("the field's strength", f.Strength, -limits.MaxGravity, limits.MaxGravity),
		checkVector("the field's direction", f.Direction, limits.MaxCoordinate),
		checkRange("the field's ring", f.Ring, 0, geom.MaxSize),
		checkRange("the field's unit distance", f.UnitDistance, 0, limits.MaxCoordinate),
	)
}

func writeField(w *bitpack.Writer, f *Field) {
	if !w.Bool(f != nil) {
		return
	}
	quantize.WriteVector(w, vec.XYZ(f.Strength, f.Ring, f.UnitDistance))
	quantize.WriteVector(w, f.Direction)
	w.Bits(uint64(uint16(f.Priority)), 16)
	w.Bool(f.Replace)
	w.Bool(f.Stop)
	if w.Bool(f.Toward != nil) {
		(*geom.Shape)(f.Toward).Encode(w)
	}
}

func readField(r *bitpack.Reader) *Field {
	if !r.Bool() {
		return nil
	}
	v := quantize.ReadVector(r)
	f := &Field{
		Strength: v.X, Ring: v.Y, UnitDistance: v.Z, Direction: quantize.ReadVector(r),
		Priority: int16(r.Bits(16)), Replace: r.Bool(), Stop: r.Bool(),
	}
	if r.Bool() {
		f.Toward = (*shape.Shape)(geom.Decode(r))
	}
	return f
}
