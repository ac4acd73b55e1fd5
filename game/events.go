package game

import (
	"fmt"
	"iter"

	"github.com/entrain/entrain/internal/encoding/fields"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/physics"
)

// Event is a type of thing that the rules announce, such as a hit or a goal.
// However often its tick is re-run, a client hears of each event once as
// predicted, and once more as confirmed or cancelled.
type Event[T any] struct{ declared }

// NewEvent declares a type of event.
func NewEvent[T any](name string) Event[T] { return Event[T]{declare[T](match.EventType, name)} }

// Emit announces an event about up to two bodies. If a rollback changes its
// value, or moves it by under 250 ms, those bodies mark it as the same event.
// Where interest is limited, only clients that see one of them hear of it.
func (e Event[T]) Emit(m *Match, value T, about ...physics.BodyID) {
	var bodies [2]physics.BodyID
	if copy(bodies[:], about) < len(about) {
		m.core().Fail(fmt.Errorf("event %q is about %d bodies; the limit is 2", e.part.Name, len(about)))
	} else if data, ok := pack(m, e.part, value); ok {
		m.core().Emit(e.part, bodies, data)
	}
}

// Feed is a type of outside data, such as the weather. The server puts a value
// in with its sector's Feed method, and every node sees it on the same tick.
type Feed[T any] struct{ declared }

// NewFeed declares a type of outside data, of at most 512 bytes.
func NewFeed[T any](name string) Feed[T] { return Feed[T]{declare[T](match.FeedType, name)} }

// Arrived yields the values that this tick brought, in the order given.
func (f Feed[T]) Arrived(m *Match) iter.Seq[T] {
	return func(yield func(T) bool) {
		for data := range m.core().FeedValues(f.part) {
			if !yield(fields.Unpack[T](f.part.Layout, data)) {
				return
			}
		}
	}
}

// Route says where a player's messages of one type go. A server may send any type.
type Route uint8

// The routes.
const (
	ToEveryone Route = iota // to the server and all players, the sender too
	ToServer                // to the server alone
	FromServer              // players may not send it
)

// NewMessage declares a type of message, such as chat. Messages arrive reliably
// and in order, outside the simulation: the rules never see them. T is any type
// that encoding/json can carry, in at most 4,096 bytes.
func NewMessage[T any](name string, route Route) Part {
	d := declare[T](match.MessageType, name)
	d.part.FromPlayers, d.part.Relayed = route != FromServer, route == ToEveryone
	return d
}
