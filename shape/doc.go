// Package shape describes the geometry of bodies.
//
// A [Shape] is immutable, so any number of bodies, worlds and goroutines may
// share one. Constructors copy their arguments and return no error: a bad shape
// carries it in [Shape.Err], and adding a body with that shape reports it.
//
// Lengths are in metres, from 0.0001 to 100,000. Round shapes have their
// axis along Y and its middle at the origin.
package shape
