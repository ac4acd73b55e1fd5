// Package physics simulates rigid bodies, with the same bits on every target.
//
// A [World] holds bodies and advances them by a fixed time step. A [Snapshot]
// takes it back to an earlier tick, a keyframe carries it to another machine,
// and [World.Hash] tells whether two worlds agree.
//
// Units are metres, kilograms, seconds and radians. A method that returns an
// error has changed nothing. A World is not safe for concurrent use, not even
// for reading; separate worlds are independent.
package physics
