package gltf

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/entrain/entrain/vec"
)

// value is a piece of JSON that knows its place. A nil value is an absent one,
// and reads as a default. The file keeps the first error, so readers return none.
type value struct {
	raw    any
	file   *File
	parent *value
	key    string // in its parent; "" in an array
	index  int
}

// place names a value as in `nodes[3] "Door".translation`.
func (v *value) place() string {
	switch {
	case v.parent == nil:
		return "the file"
	case v.parent.parent == nil:
		return v.key
	case strings.ContainsFunc(v.key, func(r rune) bool { return !unicode.IsGraphic(r) }):
		return fmt.Sprintf("%s.%.60q", v.parent.place(), v.key)
	case v.key != "":
		return v.parent.place() + "." + v.key
	}
	place := fmt.Sprintf("%s[%d]", v.parent.place(), v.index)
	fields, _ := v.raw.(map[string]any)
	if name, _ := fields["name"].(string); name != "" {
		place += fmt.Sprintf(" %.60q", name)
	}
	return place
}

// fail records a fault. The message follows the value's place, so it starts with a verb.
func (v *value) fail(format string, args ...any) {
	if v != nil && v.file.err == nil {
		v.file.err = fmt.Errorf("%s: %s %s", v.file.name, v.place(), fmt.Sprintf(format, args...))
	}
}

func (v *value) check(err error) {
	if err != nil {
		v.fail("cannot be used: %v", err)
	}
}

// as returns a value's content, if it is present and of the type.
func as[T any](v *value, kind string) (content T, ok bool) {
	if v == nil {
		return content, false
	}
	content, ok = v.raw.(T)
	if !ok {
		v.fail("must be %s", kind)
	}
	return content, ok
}

func is[T any](v *value) bool {
	if v == nil {
		return false
	}
	_, ok := v.raw.(T)
	return ok
}

type object = map[string]any

func (v *value) fields() object {
	fields, _ := as[object](v, "an object")
	return fields
}

func (v *value) keys() []string { return slices.Sorted(maps.Keys(v.fields())) }

// get returns the first of some keys that is present. Later ones are older names.
func (v *value) get(keys ...string) *value {
	for _, key := range keys {
		if raw := v.fields()[key]; raw != nil {
			return &value{raw: raw, file: v.file, parent: v, key: key}
		}
	}
	return nil
}

func (v *value) require(key string) *value {
	child := v.get(key)
	if child == nil {
		v.fail("lacks %q", key)
	}
	return child
}

func (v *value) extension(names ...string) *value { return v.get("extensions").get(names...) }

func (v *value) len() int {
	list, _ := as[[]any](v, "an array")
	return len(list)
}

func (v *value) at(i int) *value {
	if i < 0 || i >= v.len() {
		return nil
	}
	return &value{raw: v.raw.([]any)[i], file: v.file, parent: v, index: i}
}

func (v *value) items() []*value {
	items := make([]*value, v.len())
	for i := range items {
		items[i] = v.at(i)
	}
	return items
}

// pick returns the item of a list that v indexes, or nil. The noun names the list's items.
func (v *value) pick(list *value, noun string) *value {
	i := v.integer(-1)
	if i >= list.len() {
		v.fail("is %d, but the file has %d %s", i, list.len(), noun)
	}
	return list.at(i)
}

// unlessNone takes the -1 of the OMI extensions for an absent index.
func (v *value) unlessNone() *value {
	if v != nil && v.raw == any(-1.0) {
		return nil
	}
	return v
}

func (v *value) text() string {
	text, _ := as[string](v, "a string")
	return text
}

func (v *value) flag() bool {
	flag, _ := as[bool](v, "true or false")
	return flag
}

// choice returns the place of a word among the options, in any case, or -1 if it is absent.
func (v *value) choice(options ...string) int {
	i := slices.IndexFunc(options, func(option string) bool { return strings.EqualFold(option, v.text()) })
	if i < 0 {
		v.fail("is %.40q, but must be one of %s", v.text(), strings.Join(options, ", "))
	}
	return i
}

// integer reads an index, a size or a count, within 31 bits.
func (v *value) integer(absent int) int {
	x, ok := as[float64](v, "a number")
	if !ok {
		return absent
	}
	if x != math.Floor(x) || x < 0 || x > math.MaxInt32 {
		v.fail("is %s, but must be a whole number from 0 to %d", strconv.FormatFloat(x, 'g', 12, 64), math.MaxInt32)
		return absent
	}
	return int(x)
}

// number is always finite, and never -0.
func (v *value) number(absent float32) float32 {
	x, ok := as[float64](v, "a number")
	if !ok {
		return absent
	}
	return float32(max(-math.MaxFloat32, min(x, math.MaxFloat32))) + 0
}

func (v *value) size(absent float32) float32 {
	x := v.number(absent)
	if x < 0 {
		v.fail("is %v, but cannot be negative", x)
	}
	return x
}

// numbers reads an array of n numbers, or gives nil.
func (v *value) numbers(n int) []float32 {
	if v.len() != n {
		v.fail("must have %d numbers, but has %d", n, v.len())
		return nil
	}
	list := make([]float32, n)
	for i := range list {
		list[i] = v.at(i).number(0)
	}
	return list
}

func (v *value) vector(absent vec.Vec3) vec.Vec3 {
	if xyz := v.numbers(3); xyz != nil {
		return vec.XYZ(xyz[0], xyz[1], xyz[2])
	}
	return absent
}

func (v *value) rotation() vec.Quat {
	if xyzw := v.numbers(4); xyzw != nil {
		return vec.Quat{X: xyzw[0], Y: xyzw[1], Z: xyzw[2], W: xyzw[3]}.Unit()
	}
	return vec.Identity()
}
