// Package ws carries datagrams over WebSockets, one binary message each. A text
// message is a [Signal], with which a page negotiates WebRTC.
package ws

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/net/transport"
)

// After Close, peers have this long to take their last datagrams. The closing handshake is left
// out, because the library waits 5 s for a peer that does not answer it.
const lingerTime = 250 * time.Millisecond

// Config sets up a [Hub].
type Config struct {
	Gate
	// MaxPeers and MaxPerAddress are the limits of a transport.ConnLimiter.
	MaxPeers, MaxPerAddress int
	// Answer, if set, answers an offer. What it sets up must end with ctx, which a newer offer ends too.
	Answer func(ctx context.Context, from Remote, offer string) Signal
	// OnRefusal, if set, is called for each rejected request.
	OnRefusal func(Remote, error)
	// OnLeave, if set, is called when a WebSocket has ended, after its last datagram has gone into the inbox.
	OnLeave func(link.Addr)
}

// Hub accepts WebSockets. It is safe for concurrent use.
type Hub struct {
	transport.Outboxes

	config   Config
	inbox    chan<- transport.Datagram
	limiter  transport.ConnLimiter
	closing  chan struct{}
	alive    context.Context // ends every connection
	cancel   context.CancelFunc
	handlers sync.WaitGroup

	mu         sync.Mutex
	lastStream uint64
	isClosed   bool
}

// NewHub returns a hub that puts what arrives in inbox.
func NewHub(inbox chan<- transport.Datagram, config Config) *Hub {
	h := &Hub{config: config, inbox: inbox, closing: make(chan struct{})}
	h.limiter.Max = config.MaxPeers
	h.limiter.PerAddress = config.MaxPerAddress
	h.alive, h.cancel = context.WithCancel(context.Background())
	return h
}

// Peers is how many WebSockets are open.
func (h *Hub) Peers() int { return h.limiter.Total() }

// Close gives the peers a moment to take what is queued, and then ends their connections.
func (h *Hub) Close() {
	h.mu.Lock()
	if !h.isClosed {
		h.isClosed = true
		close(h.closing)
	}
	h.mu.Unlock()
	timer := time.AfterFunc(lingerTime, h.cancel)
	h.handlers.Wait()
	timer.Stop()
	h.cancel()
}

// ServeHTTP runs one WebSocket until it ends.
func (h *Hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	stream, outbox := h.open()
	if outbox == nil {
		http.Error(w, "the server is stopping", http.StatusServiceUnavailable)
		return
	}
	defer h.release(stream)
	remote, err := h.config.Admit(r)
	if err != nil {
		h.refused(remote, err)
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // the gate has checked the origin
	if err != nil {
		return // Accept has answered with the reason
	}
	defer conn.CloseNow()
	p := peer{hub: h, conn: conn, remote: remote, addr: link.Addr{IP: remote.Addr, Stream: stream}}
	release, err := h.limiter.Acquire(remote.Addr.Addr())
	if err != nil {
		h.refused(remote, err)
		p.reject(err) // in a message, since a page cannot see an HTTP status
		return
	}
	defer release()
	p.run(outbox)
	if h.config.OnLeave != nil {
		h.config.OnLeave(p.addr)
	}
}

func (h *Hub) refused(remote Remote, err error) {
	if h.config.OnRefusal != nil {
		h.config.OnRefusal(remote, err)
	}
}

func (h *Hub) open() (stream uint64, outbox <-chan []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.isClosed {
		return 0, nil
	}
	h.handlers.Add(1)
	h.lastStream++
	return h.lastStream, h.Add(h.lastStream)
}

func (h *Hub) release(stream uint64) {
	h.Remove(stream)
	h.handlers.Done()
}
