package bridge

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/entrain/entrain/physics"
)

var bodyIDType = reflect.TypeFor[physics.BodyID]()

// spellIDs returns a pointer-free value of a game's with each body id as text, which is how the page knows bodies.
func spellIDs(value any) any {
	if value == nil {
		return nil
	}
	return spell(reflect.ValueOf(value))
}

func spell(v reflect.Value) any {
	switch t := v.Type(); {
	case t == bodyIDType:
		return idText(v.Uint())
	case !holdsID(t):
		return v.Interface()
	case t.Kind() == reflect.Array:
		list := make([]any, v.Len())
		for i := range list {
			list[i] = spell(v.Index(i))
		}
		return list
	}
	object := map[string]any{}
	for _, field := range reflect.VisibleFields(v.Type()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if flattened := field.Anonymous && field.Type.Kind() == reflect.Struct; field.IsExported() && !flattened && name != "-" {
			object[cmp.Or(name, field.Name)] = spell(v.FieldByIndex(field.Index))
		}
	}
	return object
}

func holdsID(t reflect.Type) bool {
	if t.Kind() == reflect.Array {
		return holdsID(t.Elem())
	}
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if holdsID(t.Field(i).Type) {
			return true
		}
	}
	return t == bodyIDType
}
