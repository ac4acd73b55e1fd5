package bodyprop

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/vec"
)

// Table is a list of properties bound to the fields of D. That is physics.BodyDef, which this package cannot import.
type Table[D any] []Bound[D]

// Bound is a property whose field has been found in D.
type Bound[D any] struct {
	Property
	index int
}

// Bind finds each property's field. It panics if a declaration is wrong.
func Bind[D any](properties []Property) Table[D] {
	var table Table[D]
	lastID := 0
	for _, p := range properties {
		field, _ := reflect.TypeFor[D]().FieldByName(p.Field)
		switch field.Type {
		case reflect.TypeFor[bool](), reflect.TypeFor[float32](), reflect.TypeFor[vec.Vec3]():
		default:
			panic(fmt.Sprintf("bodyprop: %q is not a field of type bool, float32 or vec.Vec3", p.Field))
		}
		if p.ID <= lastID || p.Format < 1 || !p.inRange(0) {
			panic(fmt.Sprintf("bodyprop: %q needs an id above %d, a format, and a range that includes 0", p.Field, lastID))
		}
		table = append(table, Bound[D]{p, field.Index[0]})
		lastID = p.ID
	}
	return table
}

func (p Property) inRange(x float32) bool { return x >= p.Min && x <= p.Max }

// Pointer returns the address of the property in a definition: a *bool, a *float32 or a *vec.Vec3.
func (p Bound[D]) Pointer(def *D) any {
	return reflect.ValueOf(def).Elem().Field(p.index).Addr().Interface()
}

// isSet compares bits, so that -0 is stored and every node computes with the same value.
func (p Bound[D]) isSet(def *D) bool {
	switch value := p.Pointer(def).(type) {
	case *bool:
		return *value
	case *float32:
		return math.Float32bits(*value) != 0
	case *vec.Vec3:
		return !quantize.Identical(*value, vec.Vec3{})
	}
	return false
}

// Check names the first property that is out of range.
func (t Table[D]) Check(def *D) error {
	for _, p := range t {
		switch value := p.Pointer(def).(type) {
		case *float32:
			if !p.inRange(*value) {
				return fmt.Errorf("%s is %v; it must be from %v to %v", p.Name, *value, p.Min, p.Max)
			}
		case *vec.Vec3:
			if !p.inRange(value.X) || !p.inRange(value.Y) || !p.inRange(value.Z) {
				return fmt.Errorf("%s is %v; each component must be from %v to %v", p.Name, *value, p.Min, p.Max)
			}
		}
	}
	return nil
}

// Format returns the oldest format that has every property that is set, or 0 if none is set.
func (t Table[D]) Format(def *D) int {
	format := 0
	for _, p := range t {
		if p.isSet(def) {
			format = max(format, p.Format)
		}
	}
	return format
}

// Write writes the id and the value of each property that is set, and then the id 0. A bool needs only its id.
func (t Table[D]) Write(w *bitpack.Writer, def *D) {
	for _, p := range t {
		if !p.isSet(def) {
			continue
		}
		w.Count(p.ID)
		switch value := p.Pointer(def).(type) {
		case *float32:
			w.Float32(*value)
		case *vec.Vec3:
			quantize.WriteVector(w, *value)
		}
	}
	w.Count(0)
}

// Read sets the properties that Write wrote, in data of a given format. It does not check their ranges.
func (t Table[D]) Read(r *bitpack.Reader, def *D, format int) {
	for rest := t; ; {
		id := r.Limited("a body property's id", math.MaxUint16)
		if id == 0 || r.Err() != nil {
			return
		}
		i := slices.IndexFunc(rest, func(p Bound[D]) bool { return p.ID == id })
		if i < 0 || rest[i].Format > format {
			r.Fail("body property %d is out of order, or is not in format %d", id, format)
			return
		}
		switch value := rest[i].Pointer(def).(type) {
		case *bool:
			*value = true
		case *float32:
			*value = r.Float32()
		case *vec.Vec3:
			*value = quantize.ReadVector(r)
		}
		rest = rest[i+1:]
	}
}
