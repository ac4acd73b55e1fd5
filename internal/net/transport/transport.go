// Package transport holds what the UDP, WebSocket and WebRTC transports below it have in common.
//
// A transport puts incoming datagrams on a channel, and blocks while that is full. Its Send never
// blocks: it queues a copy, or drops the datagram as a congested network would.
package transport

import "github.com/entrain/entrain/internal/net/link"

// Datagram is a received datagram. The receiver may keep Data.
type Datagram struct {
	From link.Addr
	Data []byte
}
