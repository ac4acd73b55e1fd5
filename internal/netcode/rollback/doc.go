// Package rollback is rollback mode: deterministic lockstep with prediction, in which only entries
// (inputs, joins and requests) are sent. The [Server] orders them into one stream and confirms ticks.
// Each [Client] puts the stream back in order, simulates ahead of it, and rolls back when an entry is late.
//
// Entries are numbered in the order that the server accepted them, which is not
// the order of their ticks. Once the server is a late window past a tick it
// accepts nothing more for it. So a client that holds the whole stream as of
// some time knows, with no further message, which ticks are confirmed.
package rollback
