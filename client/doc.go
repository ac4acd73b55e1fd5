// Package client is a player's end of the protocol, as a state machine: time
// and datagrams in, datagrams and events out. It has no I/O, goroutines or
// clock, so the same code runs over UDP, in a browser and in the lab.
//
// Give each datagram from the server to [Client.Receive]. Call [Client.Advance]
// before each frame, after each change of input, and by [Client.Deadline].
// Times are durations from any origin, and never go back. Nothing here is safe
// for concurrent use.
package client
