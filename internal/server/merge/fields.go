package merge

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// Definitions are compared and merged by reflection, so that a property which is added later is merged too.

// digest hashes plain values by their content.
func digest(values ...any) uint64 {
	data := make([]byte, 0, 512)
	for _, value := range values {
		data = appendValue(data, reflect.ValueOf(value))
	}
	return xxh3.Hash(data)
}

func same(a, b any) bool { return digest(a) == digest(b) }

var shapeType = reflect.TypeFor[*shape.Shape]()

func appendValue(data []byte, v reflect.Value) []byte {
	number := func(n uint64) []byte { return binary.AppendUvarint(data, n) }
	switch {
	case v.CanFloat():
		return number(math.Float64bits(v.Float() + 0)) // adding 0 makes -0 into 0
	case v.IsZero():
		if v.Kind() != reflect.Struct && v.Kind() != reflect.Array {
			return number(0)
		}
	case v.Type() == shapeType:
		return number(v.Interface().(*shape.Shape).Hash())
	case v.CanInt():
		return number(uint64(v.Int()))
	case v.CanUint():
		return number(v.Uint())
	}
	switch v.Kind() {
	case reflect.String:
		return append(number(uint64(v.Len())), v.String()...)
	case reflect.Pointer:
		return appendValue(number(1), v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			data = appendValue(data, v.Field(i))
		}
		return data
	case reflect.Slice, reflect.Array:
		data = number(uint64(v.Len()))
		for i := range v.Len() {
			data = appendValue(data, v.Index(i))
		}
		return data
	}
	return number(1) // true
}

// changes names the properties that an author changed, and those among them that play had changed otherwise.
type changes struct{ edited, overridden []string }

func (c *changes) add(property string, overrides bool) {
	if !slices.Contains(c.edited, property) {
		c.edited = append(c.edited, property)
	}
	if overrides && !slices.Contains(c.overridden, property) {
		c.overridden = append(c.overridden, property)
	}
}

// mergeFields gives a saved struct each field that differs between its old and new definitions.
func mergeFields[T any](old, edited T, saved *T) (c changes) {
	c.merge("", reflect.ValueOf(old), reflect.ValueOf(edited), reflect.ValueOf(saved).Elem())
	return c
}

// atomicTypes lists the structs that are one property each.
var atomicTypes = []reflect.Type{reflect.TypeFor[vec.Vec3](), reflect.TypeFor[vec.Quat](), reflect.TypeFor[vec.Pose](), shapeType.Elem()}

func isComposite(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !slices.Contains(atomicTypes, t)
}

func (c *changes) merge(property string, old, edited, saved reflect.Value) {
	t := old.Type()
	switch {
	case same(old.Interface(), edited.Interface()):
	case isComposite(t):
		for i := range t.NumField() {
			if field := t.Field(i); field.IsExported() {
				c.merge(words(field.Name), old.Field(i), edited.Field(i), saved.Field(i))
			}
		}
	case t.Kind() == reflect.Pointer && isComposite(t.Elem()) && !old.IsNil() && !edited.IsNil() && !saved.IsNil():
		own := reflect.New(t.Elem())
		own.Elem().Set(saved.Elem())
		c.merge(property, old.Elem(), edited.Elem(), own.Elem())
		saved.Set(own)
	default:
		c.add(property, overrides(old.Interface(), edited.Interface(), saved.Interface()))
		saved.Set(edited)
	}
}

// overrides reports whether an edit replaces what was changed in play.
func overrides(old, edited, saved any) bool { return !same(saved, old) && !same(saved, edited) }

// mergeList merges lists whose items have keys. Each item is one property.
func mergeList[T any, K comparable](c *changes, property string, old, edited, saved []T, key func(T) K) []T {
	index := func(list []T) map[K]*T {
		items := map[K]*T{}
		for i := range list {
			items[key(list[i])] = &list[i]
		}
		return items
	}
	was, is, has := index(old), index(edited), index(saved)
	changed := map[K]bool{}
	for _, item := range slices.Concat(old, edited) {
		k := key(item)
		if !same(was[k], is[k]) {
			changed[k] = true
			c.add(property, overrides(was[k], is[k], has[k]))
		}
	}
	merged := slices.DeleteFunc(slices.Clone(saved), func(item T) bool { return changed[key(item)] })
	for _, item := range edited {
		if changed[key(item)] {
			merged = append(merged, item)
		}
	}
	return merged
}

// words turns "LinearDamping" into "linear damping".
func words(name string) string {
	var text strings.Builder
	for i, letter := range name {
		if i > 0 && unicode.IsUpper(letter) {
			text.WriteByte(' ')
		}
		text.WriteRune(unicode.ToLower(letter))
	}
	return text.String()
}
