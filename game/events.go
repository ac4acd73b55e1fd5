package game

import (
	"fmt"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/physics"
)

// Event is a type of one-off notification from the rules, such as a hit or a goal. However often its tick is
// resimulated, a client receives each event once as predicted, and once more as confirmed or cancelled.
type Event[T any] struct{ declared }

// NewEvent declares a type of event.
func NewEvent[T any](name string) Event[T] { return Event[T]{declare[T](match.EventType, name)} }

// Emit raises an event about up to two bodies. If a rollback changes its value, or moves it by under 250 ms, those
// bodies identify it as the same event. With a limited area of interest, only clients that see one of them receive it.
func (e Event[T]) Emit(m *Match, value T, about ...physics.BodyID) {
	var bodies [2]physics.BodyID
	if copy(bodies[:], about) < len(about) {
		m.core().Fail(fmt.Errorf("event %q is about %d bodies; the limit is 2", e.part.Name, len(about)))
	} else if data, ok := pack(m, e.part, value); ok {
		m.core().Emit(e.part, bodies, data)
	}
}
