// Package transport holds what the carriers of datagrams, in the packages below it, have in common.
//
// A carrier puts what arrives on a channel, and waits while that is full. Its Send never waits:
// it queues a copy, or drops the datagram as a congested network would.
package transport

import "github.com/entrain/entrain/internal/net/link"

// Datagram is one arrival. The receiver may keep Data.
type Datagram struct {
	From link.Addr
	Data []byte
}
