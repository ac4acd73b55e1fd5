package game

import (
	"fmt"
	"reflect"

	"github.com/entrain/entrain/internal/encoding/fields"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/physics"
)

// Saved is a match's state as an earlier build of its game stored it, for [Rules.Migrate].
//
// Each method decodes the named state into the pointer into, matching fields by name, so a migration declares just the
// old fields that it needs. It fails if there was no such state.
type Saved struct{ match *match.Match }

// Version returns the version of the game that stored the state.
func (s Saved) Version() int { return s.match.Rules().Version() }

// Shared reads shared or server-only state.
func (s Saved) Shared(name string, into any) error { return s.read(name, match.Shared, 0, into) }

// PerPlayer reads a player's state.
func (s Saved) PerPlayer(name string, player PlayerID, into any) error {
	return s.read(name, match.PerPlayer, uint64(player), into)
}

// PerBody reads a body's state.
func (s Saved) PerBody(name string, body physics.BodyID, into any) error {
	return s.read(name, match.PerBody, uint64(body), into)
}

func (s Saved) read(name string, role match.Role, key uint64, into any) error {
	part, ok := s.match.Rules().Named(name)
	if !ok || part.Role != role && (role != match.Shared || part.Role != match.ServerOnly) {
		return fmt.Errorf("the saved game has no state %q of that sort", name)
	}
	target := reflect.ValueOf(into)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return fmt.Errorf("state %q must be read into a pointer, not a %T", name, into)
	}
	layout, err := fields.Of(target.Type().Elem())
	if err != nil {
		return fmt.Errorf("state %q: %w", name, err)
	}
	packed := layout.Convert(part.Layout, string(s.match.Get(part, key)))
	target.Elem().Set(reflect.ValueOf(layout.UnpackAny(string(packed))))
	return nil
}
