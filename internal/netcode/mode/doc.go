// Package mode is what the three modes share: the [Server] and [Client] interfaces, and the path of
// an input from a client's [Outbox], through the server's [Inbox], into the match.
//
// A mode decides what the server sends, and who has authority over a body. Package rollback
// implements rollback mode, and package statesync the authoritative and relay modes.
package mode
