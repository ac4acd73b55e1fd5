package game

import (
	"iter"

	"github.com/entrain/entrain/internal/encoding/fields"
	"github.com/entrain/entrain/internal/match"
)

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
