// Package ws carries datagrams over WebSockets, one binary message each.
package ws

import (
	"bytes"
	"context"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/entrain/entrain/internal/link"
	"github.com/entrain/entrain/internal/transport"
)

const (
	peerQueue = 640             // datagrams: a download's whole window, and the game's packets beside it
	idleTime  = 2 * time.Minute // of silence from a peer
	writeTime = 90 * time.Second
	// After Close, peers have this long to take their last datagrams. The closing handshake is left
	// out, because the library waits 5 s for a peer that does not answer it.
	lingerTime = 250 * time.Millisecond
)

// Hub accepts WebSockets from pages of its own origin, and from programs, which name no origin.
// It is safe for concurrent use.
type Hub struct {
	inbox    chan<- transport.Datagram
	maxPeers int
	unsent   atomic.Uint64
	closing  chan struct{}
	alive    context.Context // ends every connection
	cutOff   context.CancelFunc
	handlers sync.WaitGroup

	mu         sync.Mutex
	outboxes   map[uint64]chan []byte
	lastStream uint64
	isClosed   bool
}

// NewHub returns a hub that puts what arrives in inbox.
func NewHub(inbox chan<- transport.Datagram, maxPeers int) *Hub {
	h := &Hub{inbox: inbox, maxPeers: maxPeers, closing: make(chan struct{}), outboxes: map[uint64]chan []byte{}}
	h.alive, h.cutOff = context.WithCancel(context.Background())
	return h
}

// Unsent counts the datagrams whose peer was gone or too far behind.
func (h *Hub) Unsent() uint64 { return h.unsent.Load() }

// Send queues a copy of a datagram for the WebSocket that to.Stream numbers.
func (h *Hub) Send(to link.Addr, datagram []byte) {
	h.mu.Lock()
	outbox := h.outboxes[to.Stream]
	h.mu.Unlock()
	select {
	case outbox <- bytes.Clone(datagram):
	default:
		h.unsent.Add(1)
	}
}

// Close gives the peers a moment to take what is queued, and then ends their connections.
func (h *Hub) Close() {
	h.mu.Lock()
	if !h.isClosed {
		h.isClosed = true
		close(h.closing)
	}
	h.mu.Unlock()
	timer := time.AfterFunc(lingerTime, h.cutOff)
	h.handlers.Wait()
	timer.Stop()
	h.cutOff()
}

// ServeHTTP runs one WebSocket until it ends.
func (h *Hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	stream, outbox := h.admit()
	if outbox == nil {
		http.Error(w, "the server is full or stopping", http.StatusServiceUnavailable)
		return
	}
	defer h.release(stream)
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered with the reason
	}
	defer conn.CloseNow()
	conn.SetReadLimit(link.MaxDatagram)

	ctx, stop := context.WithCancel(h.alive)
	var writer sync.WaitGroup
	writer.Go(func() {
		defer stop()
		write(ctx, conn, outbox)
	})
	remote, _ := netip.ParseAddrPort(r.RemoteAddr)
	h.read(ctx, conn, link.Addr{IP: remote, Stream: stream})
	stop()
	writer.Wait()
}

func (h *Hub) admit() (stream uint64, outbox chan []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.isClosed || len(h.outboxes) >= h.maxPeers {
		return 0, nil
	}
	h.handlers.Add(1)
	h.lastStream++
	outbox = make(chan []byte, peerQueue)
	h.outboxes[h.lastStream] = outbox
	return h.lastStream, outbox
}

func (h *Hub) release(stream uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.outboxes, stream)
	h.handlers.Done()
}

// read passes on text messages too: the link counts them as it does any garbage.
func (h *Hub) read(ctx context.Context, conn *websocket.Conn, from link.Addr) {
	for {
		limited, cancel := context.WithTimeout(ctx, idleTime)
		_, data, err := conn.Read(limited)
		cancel()
		if err != nil {
			return
		}
		select {
		case h.inbox <- transport.Datagram{From: from, Data: data}:
		case <-h.closing: // read on, since closing with unread bytes resets the connection, and may lose the goodbye
		}
	}
}

func write(ctx context.Context, conn *websocket.Conn, outbox <-chan []byte) {
	for {
		select {
		case <-ctx.Done():
			return
		case datagram := <-outbox:
			limited, cancel := context.WithTimeout(ctx, writeTime)
			err := conn.Write(limited, websocket.MessageBinary, datagram)
			cancel()
			if err != nil {
				return
			}
		}
	}
}
