// Package internalapi lets a public type offer this module's packages a value that is no part of the public API.
//
// The public struct embeds a [Handle] through an unexported alias. Only this package can call the
// handle's method, and no other module can import this package. [Of] infers the value's type, so
// calls on the value are checked by the compiler even if its type is unexported.
package internalapi

// Handle holds the value. It must have no exported field or method, which embedding would make public.
type Handle[T any] struct{ value T }

// New returns a handle that holds a value.
func New[T any](value T) Handle[T] { return Handle[T]{value} }

func (h Handle[T]) internalAPI() T { return h.value }

// Holder is a type that embeds a [Handle].
type Holder[T any] interface{ internalAPI() T }

// Of returns the value in a holder's handle.
func Of[T any](holder Holder[T]) T { return holder.internalAPI() }
