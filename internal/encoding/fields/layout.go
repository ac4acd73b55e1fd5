// Package fields packs a pointer-free Go value field by field, so that its
// bytes depend on neither padding nor the target.
package fields

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// MaxFields limits the numbers and booleans in one value, array elements included.
const MaxFields = 16384

// axisTypes lists the types that hold -1 to 1 and are packed in 7 bits.
var axisTypes = []reflect.Type{reflect.TypeFor[axis]()}

// RegisterAxis makes T pack as a joystick axis: -1 to 1 in 7 bits. Call it from init.
func RegisterAxis[T ~float32]() { axisTypes = append(axisTypes, reflect.TypeFor[T]()) }

const (
	axisBits  = 7
	axisSteps = 63 // on each side of zero
)

type kind uint8

const (
	kindBool kind = iota
	kindInteger
	kindFloat
	kindAxis
)

type field struct {
	path   string
	kind   kind
	signed bool
	offset uintptr
	size   uintptr // bytes in memory
	bits   int     // on the wire
}

// Layout is the list of a type's fields. The zero value of the type packs to zeros.
type Layout struct {
	typ    reflect.Type
	fields []field
	bits   int
}

// Of lists the fields of t, or says why it cannot be packed.
func Of(t reflect.Type) (*Layout, error) {
	l := &Layout{typ: t}
	if err := l.add(t, "", 0); err != nil {
		return nil, err
	}
	return l, nil
}

func (l *Layout) add(t reflect.Type, path string, offset uintptr) error {
	f := field{path: path, offset: offset, size: t.Size(), bits: 8 * int(t.Size())}
	switch t.Kind() {
	case reflect.Struct:
		for member := range t.Fields() {
			if err := l.add(member.Type, path+"."+member.Name, offset+member.Offset); err != nil {
				return err
			}
		}
		return nil
	case reflect.Array:
		for i := range t.Len() {
			if err := l.add(t.Elem(), fmt.Sprintf("%s[%d]", path, i), offset+uintptr(i)*t.Elem().Size()); err != nil {
				return err
			}
		}
		return nil
	case reflect.Bool:
		f.kind, f.bits = kindBool, 1
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		f.kind = kindInteger
		f.signed = t.Kind() <= reflect.Int64
	case reflect.Float32, reflect.Float64:
		f.kind = kindFloat
		if slices.Contains(axisTypes, t) {
			f.kind, f.bits = kindAxis, axisBits
		}
	default:
		return fmt.Errorf("%v%s is a %v; use only numbers, booleans, and arrays and structs of them", l.typ, path, t.Kind())
	}
	if len(l.fields) == MaxFields {
		return fmt.Errorf("%v has more than %d fields", l.typ, MaxFields)
	}
	l.fields = append(l.fields, f)
	l.bits += f.bits
	return nil
}

// Type returns the type that l describes.
func (l *Layout) Type() reflect.Type { return l.typ }

// Size returns the packed length in bytes.
func (l *Layout) Size() int { return (l.bits + 7) / 8 }

// String names every field and its form. Layouts with equal strings pack alike.
func (l *Layout) String() string {
	var s strings.Builder
	for _, f := range l.fields {
		fmt.Fprintf(&s, "%s:%d/%d ", f.path, f.kind, f.bits)
	}
	return s.String()
}

// Names returns the path of each field, such as "Aim.X" or "Wheels[2]".
func (l *Layout) Names() []string {
	names := make([]string, len(l.fields))
	for i, f := range l.fields {
		names[i] = strings.TrimPrefix(f.path, ".")
	}
	return names
}
