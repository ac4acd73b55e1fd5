package wire

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/entrain/entrain/internal/exactjson"
	"github.com/entrain/entrain/internal/sim"
)

// NewCustom packs a value whose type a game declared as a message.
func NewCustom(rules *sim.Rules, value any) (*Custom, *sim.Part, error) {
	index, part, err := rules.Typed(sim.MessageType, reflect.TypeOf(value))
	if err != nil {
		return nil, nil, err
	}
	return packCustom(index, part, value)
}

// NamedCustom packs the message that a game declared by a name, from its JSON.
func NamedCustom(rules *sim.Rules, name string, text []byte) (*Custom, *sim.Part, error) {
	part, ok := rules.Named(name)
	if !ok || part.Role != sim.MessageType {
		return nil, nil, fmt.Errorf("game %q has no message %q", rules.Name(), name)
	}
	value, err := part.FromJSON(text)
	if err != nil {
		return nil, nil, err
	}
	return packCustom(slices.Index(rules.Parts(), part), part, value)
}

func packCustom(index int, part *sim.Part, value any) (*Custom, *sim.Part, error) {
	data, err := exactjson.MarshalForGo(value)
	if err != nil {
		return nil, nil, fmt.Errorf("message %q: %w", part.Name, err)
	}
	if len(data) > MaxMessageSize {
		return nil, nil, fmt.Errorf("message %q is %d bytes of JSON, over the limit of %d", part.Name, len(data), MaxMessageSize)
	}
	return &Custom{Part: uint8(index), JSON: data}, part, nil
}

// Value unpacks the message.
func (m *Custom) Value(rules *sim.Rules) (any, *sim.Part, error) {
	part, ok := rules.Part(int(m.Part), sim.MessageType)
	if !ok {
		return nil, nil, fmt.Errorf("part %d of game %q is not a message", m.Part, rules.Name())
	}
	value, err := part.FromJSON(m.JSON)
	return value, part, err
}
