package ws

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/net/transport"
	"github.com/entrain/entrain/internal/netcode/clock"
)

const (
	maxSignal    = 16 << 10         // bytes
	pingInterval = 20 * time.Second // within what proxies and NATs allow a silent connection
	stallTime    = 90 * time.Second // for a write, or for the answer to a ping
)

var errOversize = errors.New("a datagram is over 1,200 bytes")

var offerLimit = clock.Limit{Interval: 2 * time.Second, Burst: 3}

// Signal is a text message, in JSON. A page sends offers, and the server answers each.
type Signal struct {
	Offer  string `json:"offer,omitempty"`  // SDP
	Answer string `json:"answer,omitempty"` // SDP; an offer that gets none is declined
	Via    string `json:"via,omitempty"`    // how datagrams travel beyond this end, if it is only a gateway
	// Refusal says why the server is about to close the WebSocket.
	Refusal string `json:"refusal,omitempty"`
}

// peer is one open WebSocket.
type peer struct {
	hub    *Hub
	conn   *websocket.Conn
	remote Remote
	addr   link.Addr

	offers     clock.Bucket
	dropAnswer context.CancelFunc
}

func (p *peer) run(outbox <-chan []byte) {
	ctx, stop := context.WithCancel(p.hub.alive)
	var helpers sync.WaitGroup
	helpers.Go(func() { defer stop(); p.write(ctx, outbox) })
	helpers.Go(func() { defer stop(); KeepAlive(ctx, p.conn) })
	p.read(ctx)
	stop()
	helpers.Wait()
}

func (p *peer) read(ctx context.Context) {
	p.conn.SetReadLimit(maxSignal)
	for began := time.Now(); ; {
		kind, data, err := p.conn.Read(ctx)
		switch {
		case err != nil:
			return
		case kind == websocket.MessageText:
			if p.signal(ctx, p.answer(ctx, time.Since(began), data)) != nil {
				return
			}
			continue
		case len(data) > link.MaxDatagram:
			p.reject(errOversize)
			return
		}
		select {
		case p.hub.inbox <- transport.Datagram{From: p.addr, Data: data}:
		case <-p.hub.closing: // read on, since closing with unread bytes resets the connection, and may lose the goodbye
		}
	}
}

func (p *peer) answer(ctx context.Context, now time.Duration, data []byte) Signal {
	var signal Signal
	if p.hub.config.Answer == nil || !p.offers.Take(now, offerLimit) || json.Unmarshal(data, &signal) != nil {
		return Signal{}
	}
	if p.dropAnswer != nil {
		p.dropAnswer()
	}
	ctx, p.dropAnswer = context.WithCancel(ctx)
	return p.hub.config.Answer(ctx, p.remote, signal.Offer)
}

func (p *peer) signal(ctx context.Context, signal Signal) error {
	text, _ := json.Marshal(signal) // it holds only strings
	return p.send(ctx, websocket.MessageText, text)
}

// reject sends the reason, and waits up to lingerTime for the peer to read it.
func (p *peer) reject(reason error) {
	ctx, cancel := context.WithTimeout(p.hub.alive, lingerTime)
	defer cancel()
	for err := p.signal(ctx, Signal{Refusal: reason.Error()}); err == nil; {
		_, _, err = p.conn.Read(ctx)
	}
}

func (p *peer) write(ctx context.Context, outbox <-chan []byte) {
	for {
		select {
		case <-ctx.Done():
			return
		case datagram := <-outbox:
			if p.send(ctx, websocket.MessageBinary, datagram) != nil {
				return
			}
		}
	}
}

func (p *peer) send(ctx context.Context, kind websocket.MessageType, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, stallTime)
	defer cancel()
	return p.conn.Write(ctx, kind, data)
}

// KeepAlive pings until ctx ends or the peer stops answering. Someone must be reading conn.
func KeepAlive(ctx context.Context, conn *websocket.Conn) {
	ticker := time.NewTicker(pingInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		limited, cancel := context.WithTimeout(ctx, stallTime)
		err := conn.Ping(limited)
		cancel()
		if err != nil {
			return
		}
	}
}
