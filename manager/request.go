package manager

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/match/property"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Request asks the manager for one read or one change. Its [Action] says which fields count. In JSON,
// vectors and rotations are arrays, and a body's id is a string.
type Request struct {
	Action Action         `json:"action"`
	Body   physics.BodyID `json:"body,omitzero,string"`
	// Path names a property, as in "bodies/crate/mass". It may stand in for Body, as in "bodies/crate".
	Path  string          `json:"path,omitzero"`
	Value json.RawMessage `json:"value,omitzero"`

	Position vec.Vec3  `json:"-"`
	Rotation vec.Quat  `json:"-"`
	Vector   vec.Vec3  `json:"-"`              // in the world's axes
	At       *vec.Vec3 `json:"-"`              // a point in the body's frame; nil: its centre of mass
	Local    bool      `json:"local,omitzero"` // Vector is in the body's axes, and turns with it
	Seconds  float32   `json:"seconds,omitzero"`
	// OrAbove has a spawn or a teleport whose place is occupied take a free one above it.
	OrAbove bool `json:"or_above,omitzero"`

	Name  string   `json:"name,omitzero"`  // of a force, a new body or a player
	Shape string   `json:"shape,omitzero"` // "box" (also ""), "sphere", "capsule" or "cylinder"
	Size  vec.Vec3 `json:"-"`              // of the box round the shape; zero: 1 m each way
	Mass  float32  `json:"mass,omitzero"`  // 0: from the density

	Player physics.PlayerID `json:"player,omitzero"`
	Scheme string           `json:"scheme,omitzero"`
}

// Answer is the manager's one reply to a request.
type Answer struct {
	Request uint64 `json:"request"` // the number that asking returned
	Granted bool   `json:"granted"`
	Reason  string `json:"reason,omitzero"` // why not
	// Unknown says that the sector has forgotten the client, so the request may have been granted after all.
	Unknown bool `json:"unknown,omitzero"`
	// Saved says that the change is in the sector's store.
	Saved bool `json:"saved,omitzero"`
	// Temporary says that Body goes when whoever spawned it leaves. Such an answer is never Saved.
	Temporary bool `json:"temporary,omitzero"`

	Tick  physics.Tick    `json:"tick"`                 // on which it took effect, or was read
	Body  physics.BodyID  `json:"body,omitzero,string"` // that it concerned, or made
	Value json.RawMessage `json:"value,omitzero"`       // that was read
}

// Reading is the new value of a watched property.
type Reading struct {
	Path   string          `json:"path"`
	Tick   physics.Tick    `json:"tick"`
	Value  json.RawMessage `json:"value,omitzero"`
	Reason string          `json:"reason,omitzero"` // why there is no value
}

// Check says what is wrong with a request, whatever the sector.
func (r Request) Check() error {
	switch {
	case !r.Action.known():
		return fmt.Errorf("there is no action %.40q", r.Action)
	case len(r.Path) > limits.MaxPathSize:
		return fmt.Errorf("a path has at most %d bytes", limits.MaxPathSize)
	case max(len(r.Name), len(r.Shape), len(r.Scheme)) > limits.MaxNameSize:
		return fmt.Errorf("a name has at most %d bytes", limits.MaxNameSize)
	case len(r.Value) > limits.MaxValueSize || r.Value != nil && !json.Valid(r.Value):
		return fmt.Errorf("a value is JSON of at most %d bytes", limits.MaxValueSize)
	case !r.Vector.Finite() || !r.Size.Finite() || !r.Rotation.Finite() || r.At != nil && !r.At.Finite():
		return fmt.Errorf("the numbers of %s must be finite", r.Action)
	case !(r.Position.Len() <= limits.MaxCoordinate):
		return fmt.Errorf("the position %v is outside the world", property.Vector(r.Position))
	case !(r.Seconds >= 0 && r.Seconds <= maxSeconds):
		return fmt.Errorf("the time is %v s; it can be from 0 to %v", r.Seconds, maxSeconds)
	case !(r.Mass >= 0 && r.Mass <= limits.MaxMass):
		return fmt.Errorf("the mass is %v kg; it can be from 0 to %v", r.Mass, limits.MaxMass)
	}
	return nil
}

const maxSeconds = 86400

// requestJSON is a request in the form that is written: with arrays for its vectors.
type requestJSON struct {
	fields
	Position property.Vector   `json:"position,omitzero"`
	Rotation property.Rotation `json:"rotation,omitzero"`
	Vector   property.Vector   `json:"vector,omitzero"`
	At       *property.Vector  `json:"at,omitzero"`
	Size     property.Vector   `json:"size,omitzero"`
}

// fields lacks Request's methods, which would otherwise call themselves.
type fields Request

// MarshalJSON implements [json.Marshaler].
func (r Request) MarshalJSON() ([]byte, error) {
	return json.Marshal(requestJSON{
		fields(r), property.Vector(r.Position), property.Rotation(r.Rotation),
		property.Vector(r.Vector), (*property.Vector)(r.At), property.Vector(r.Size),
	})
}

// parsedJSON is the form that is read. It tells a key that is left out from one that is zero.
type parsedJSON struct {
	requestJSON
	Seconds  *float32                    `json:"seconds"`
	Mass     *float32                    `json:"mass"`
	Size     optional[property.Vector]   `json:"size"`
	Rotation optional[property.Rotation] `json:"rotation"`
}

// optional is nil for a key that is left out. Unlike a bare pointer, it lets T refuse null.
type optional[T any] struct{ value *T }

func (o *optional[T]) UnmarshalJSON(data []byte) error {
	o.value = new(T)
	return json.Unmarshal(data, o.value)
}

// UnmarshalJSON implements [json.Unmarshaler]. It refuses a key that it does not know, and a zero that would mean the default.
func (r *Request) UnmarshalJSON(data []byte) error {
	var p parsedJSON
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&p); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return fmt.Errorf("a request's %s cannot be that %.40s", strings.TrimPrefix(wrong.Field, "requestJSON.fields."), wrong.Value)
		}
		return err
	}
	*r = Request(p.fields)
	r.Position = vec.Vec3(p.Position)
	r.Rotation = vec.Quat(orZero(p.Rotation.value))
	r.Vector = vec.Vec3(p.Vector)
	r.At = (*vec.Vec3)(p.At)
	r.Size = vec.Vec3(orZero(p.Size.value))
	r.Seconds = orZero(p.Seconds)
	r.Mass = orZero(p.Mass)
	switch { // MarshalJSON writes none of these zeros
	case isZero(p.Seconds):
		return errors.New("seconds must be above 0; leave it out for a force that never ends")
	case isZero(p.Mass):
		return errors.New("the mass must be above 0; leave it out for the usual density")
	case isZero(p.Size.value):
		return errors.New("the size must be above 0; leave it out for 1 m each way")
	case isZero(p.Rotation.value):
		return errors.New("a rotation must have length 1, as [0, 0, 0, 1] has")
	}
	return nil
}

func isZero[T comparable](given *T) bool { return given != nil && *given == *new(T) }

func orZero[T any](given *T) T {
	if given == nil {
		return *new(T)
	}
	return *given
}
