package property

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/entrain/entrain/vec"
)

// Vector is a vec.Vec3 that JSON encodes as [x, y, z].
type Vector vec.Vec3

// Rotation is a vec.Quat that JSON encodes as [x, y, z, w].
type Rotation vec.Quat

// color is 0xRRGGBB, which JSON encodes as "#rrggbb". 0 lets the page choose, and is "auto".
type color uint32

// MarshalJSON implements [json.Marshaler].
func (v Vector) MarshalJSON() ([]byte, error) { return json.Marshal([]float32{v.X, v.Y, v.Z}) }

// UnmarshalJSON implements [json.Unmarshaler].
func (v *Vector) UnmarshalJSON(data []byte) error {
	return readNumbers(data, "[x, y, z]", &v.X, &v.Y, &v.Z)
}

// MarshalJSON implements [json.Marshaler].
func (q Rotation) MarshalJSON() ([]byte, error) { return json.Marshal([]float32{q.X, q.Y, q.Z, q.W}) }

// UnmarshalJSON implements [json.Unmarshaler].
func (q *Rotation) UnmarshalJSON(data []byte) error {
	return readNumbers(data, "[x, y, z, w]", &q.X, &q.Y, &q.Z, &q.W)
}

// readNumbers is stricter than decoding into an array, which would pad, cut short, and take null for 0.
func readNumbers(data []byte, form string, into ...*float32) error {
	var numbers []*float32
	ok := json.Unmarshal(data, &numbers) == nil && len(numbers) == len(into)
	for i := 0; ok && i < len(into); i++ {
		ok = numbers[i] != nil
		if ok {
			*into[i] = *numbers[i]
		}
	}
	if !ok {
		return fmt.Errorf("%.40q is not of the form %s", data, form)
	}
	return nil
}

func (c color) MarshalText() ([]byte, error) {
	if c == 0 {
		return []byte("auto"), nil
	}
	return fmt.Appendf(nil, "#%06x", uint32(c)), nil
}

func (c *color) UnmarshalText(text []byte) error {
	*c = 0
	if string(text) == "auto" {
		return nil
	}
	if len(text) == 4 {
		text = []byte{text[0], text[1], text[1], text[2], text[2], text[3], text[3]}
	}
	if len(text) == 7 && text[0] == '#' {
		if n, err := strconv.ParseUint(string(text[1:]), 16, 24); err == nil {
			*c = max(color(n), 1)
			return nil
		}
	}
	return fmt.Errorf(`%.40q is not a colour such as "#ff8800"`, text)
}

// Decode reads a property's new value, and says in plain words what is wrong with it.
func Decode[T any](value []byte) (T, error) {
	var decoded *T
	err := json.Unmarshal(value, &decoded)
	if err == nil && decoded != nil {
		return *decoded, nil
	}
	var zero T
	form := "a number"
	switch any(zero).(type) {
	case int:
		form = "a whole number"
	case bool:
		form = "true or false"
	case string:
		form = "text in quotes"
	case color:
		form = `a colour such as "#ff8800"`
	case Vector:
		form = "[x, y, z]"
	case Rotation:
		form = "[x, y, z, w]"
	}
	shown := string(value)
	if _, isText := any(zero).(string); !isText {
		_ = json.Unmarshal(value, &shown) // text loses its own quotes, and anything else stays as it is
	}
	return zero, fmt.Errorf("the value is %.40q, but must be %s", shown, form)
}
