// Package delta carries the state of bodies from a server to one client over
// packets that may be lost, repeated or reordered. It does no I/O, reads no clock
// and knows no world.
//
// For each update the server fills one [Frame], and passes it to the [Sender] of
// every client with that client's [View]. The client gives each part that arrives
// to its [Receiver], and returns the receiver's acknowledgement with its packets.
// Nothing here is safe for concurrent use, not even a Frame shared by senders.
//
// docs/replication.md describes the method, and docs/spec/deltas.md the format.
package delta
