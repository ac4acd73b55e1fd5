package transport

import (
	"bytes"
	"sync"
	"sync/atomic"

	"github.com/entrain/entrain/internal/net/link"
)

// streamQueue is how many datagrams may wait for one stream: a download's whole window, and the game's packets beside it.
const streamQueue = 640

// Outboxes holds a send queue for each stream of a transport. The zero value is ready, and safe for concurrent use.
type Outboxes struct {
	unsent atomic.Uint64

	mu       sync.Mutex
	byStream map[uint64]chan []byte
}

// Add creates a stream's queue, which lasts until Remove.
func (o *Outboxes) Add(stream uint64) <-chan []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byStream == nil {
		o.byStream = map[uint64]chan []byte{}
	}
	o.byStream[stream] = make(chan []byte, streamQueue)
	return o.byStream[stream]
}

// Remove deletes a stream's queue.
func (o *Outboxes) Remove(stream uint64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.byStream, stream)
}

// Len is how many streams there are.
func (o *Outboxes) Len() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.byStream)
}

// Send queues a copy of a datagram for the stream that to.Stream numbers.
func (o *Outboxes) Send(to link.Addr, datagram []byte) {
	o.mu.Lock()
	outbox := o.byStream[to.Stream]
	o.mu.Unlock()
	select {
	case outbox <- bytes.Clone(datagram):
	default:
		o.CountUnsent()
	}
}

// CountUnsent notes a datagram that was dropped.
func (o *Outboxes) CountUnsent() { o.unsent.Add(1) }

// Unsent counts the datagrams whose stream was gone or too far behind.
func (o *Outboxes) Unsent() uint64 { return o.unsent.Load() }
