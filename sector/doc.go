// Package sector is the server's end of the protocol, as a state machine: time
// and datagrams in, datagrams and events out. It has no I/O, goroutines or
// clock. Package host drives it on real sockets, and package lab on simulated ones.
//
// A [Server] holds the connections and any number of [Sector]s, each one
// simulated world with its players. Times are durations from any origin, and
// never go back. Nothing here is safe for concurrent use.
package sector
