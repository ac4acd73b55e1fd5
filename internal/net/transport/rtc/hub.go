// Package rtc carries datagrams over WebRTC data channels that are unordered and never resend, one
// message each. The server is an ICE-lite agent on the game's own UDP port, and uses no STUN server.
package rtc

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"net/netip"
	"sync"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/net/transport"
	"github.com/entrain/entrain/internal/net/transport/icemux"
	"github.com/entrain/entrain/internal/netcode/clock"
)

// streamBit sets this package's streams apart from those of WebSockets.
const streamBit = 1 << 63

// answerLimit bounds the cryptography that unauthenticated peers can cause. A declined page stays on its WebSocket.
var answerLimit = clock.Limit{Interval: time.Second / 20, Burst: 100}

// IsDataChannel reports whether an address is that of a data channel.
func IsDataChannel(addr link.Addr) bool { return addr.Stream&streamBit != 0 }

// Hub answers offers. It is safe for concurrent use.
type Hub struct {
	transport.Outboxes // of open channels

	inbox   chan<- transport.Datagram
	mux     *icemux.Mux
	key     *ecdsa.PrivateKey
	began   time.Time
	running sync.WaitGroup

	mu         sync.Mutex
	answers    clock.Bucket
	lastStream uint64
}

// NewHub returns a hub that puts what arrives in inbox.
func NewHub(inbox chan<- transport.Datagram, mux *icemux.Mux) (*Hub, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	return &Hub{inbox: inbox, mux: mux, key: key, began: time.Now(), lastStream: streamBit}, err
}

// Answer starts a connection, which ends no later than ctx. Its datagrams get remote as their source.
func (h *Hub) Answer(ctx context.Context, remote netip.AddrPort, offer string, candidates []Candidate) (string, error) {
	offer, err := cleanOffer(offer)
	if err != nil {
		return "", err
	}
	h.mu.Lock()
	isAllowed := h.answers.Take(time.Since(h.began), answerLimit)
	h.lastStream++
	p := &peer{hub: h, addr: link.Addr{IP: remote, Stream: h.lastStream}}
	h.mu.Unlock()
	if !isAllowed {
		return "", errors.New("offers are coming too fast")
	}
	// Each peer has a certificate of its own, since pion's expire after a month.
	certificate, err := webrtc.GenerateCertificate(h.key)
	if err != nil {
		return "", err
	}
	ctx, p.stop = context.WithCancel(ctx)
	answer, err := p.negotiate(ctx, *certificate, offer)
	if err != nil {
		p.close()
		return "", err
	}
	h.running.Go(func() { p.run(ctx) })
	return withCandidates(answer, candidates), nil
}

// Peers is how many data channels are open.
func (h *Hub) Peers() int { return h.Len() }

// Wait returns once every connection is gone. Their contexts must have ended.
func (h *Hub) Wait() { h.running.Wait() }
