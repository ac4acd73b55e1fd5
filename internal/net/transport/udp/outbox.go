package udp

import (
	"sync"

	"github.com/entrain/entrain/internal/net/link"
)

type outgoing struct {
	to   link.Addr
	data []byte
}

// batch is a run of datagrams, whose bytes share a buffer.
type batch struct {
	datagrams []outgoing
	buffer    []byte
}

// outbox fills one batch while the writer sends another, so a steady stream allocates nothing.
type outbox struct {
	limit int // datagrams

	mu sync.Mutex
	batch
}

func (o *outbox) add(to link.Addr, datagram []byte) (hadRoom bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.datagrams) >= o.limit {
		return false
	}
	start := len(o.buffer)
	o.buffer = append(o.buffer, datagram...)
	o.datagrams = append(o.datagrams, outgoing{to, o.buffer[start:]})
	return true
}

func (o *outbox) isEmpty() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.datagrams) == 0
}

// swap returns the queued batch, and reuses the memory of one that has been sent.
func (o *outbox) swap(sent batch) batch {
	o.mu.Lock()
	defer o.mu.Unlock()
	waiting := o.batch
	o.batch = batch{sent.datagrams[:0], sent.buffer[:0]}
	return waiting
}
