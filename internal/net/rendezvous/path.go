package rendezvous

import (
	"bytes"
	"context"
	"encoding/json"
	"net/netip"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/net/transport"
	"github.com/entrain/entrain/internal/netcode/wire"
)

const (
	pathQueue = 256 // datagrams
	// suspectAfter is the silence after which a client has asked for a missing heartbeat in vain.
	suspectAfter = wire.Heartbeat + 150*time.Millisecond
)

// Path carries a guest's datagrams to a host and back. When either NAT forgets the hole the host
// falls silent, and the path punches another. It is safe for concurrent use.
type Path struct {
	service netip.AddrPort
	room    string
	inbox   chan<- transport.Datagram
	outbox  chan []byte
	stop    context.CancelFunc
	writer  sync.WaitGroup
	running sync.WaitGroup

	mu         sync.Mutex
	leg        *leg
	heard      time.Time
	unanswered int // datagrams since then
	latest     []byte
	isMending  bool
	retry      time.Duration
}

// Dial finds a way to a room's host, and from then until Close puts what arrives in inbox.
func Dial(ctx context.Context, service netip.AddrPort, room string, inbox chan<- transport.Datagram) (*Path, error) {
	first, err := findLeg(ctx, service, room, false)
	if err != nil {
		return nil, err
	}
	p := &Path{service: service, room: room, inbox: inbox, outbox: make(chan []byte, pathQueue)}
	ctx, p.stop = context.WithCancel(context.WithoutCancel(ctx))
	p.adopt(ctx, first)
	p.writer.Go(func() { p.write(ctx) })
	return p, nil
}

// Via is "direct" or "relay".
func (p *Path) Via() string {
	if p.current().isRelayed {
		return "relay"
	}
	return "direct"
}

// Sectors is the host's list of them, as of when the way was found.
func (p *Path) Sectors() json.RawMessage { return p.current().sectors }

// Send queues a copy of a datagram, or drops it.
func (p *Path) Send(datagram []byte) {
	select {
	case p.outbox <- bytes.Clone(datagram):
	default:
	}
}

// Close sends what is queued, and frees the sockets and any relay.
func (p *Path) Close() {
	p.stop()
	p.writer.Wait()
	p.current().close()
	p.running.Wait()
}

func (p *Path) current() *leg {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.leg
}

func (p *Path) adopt(ctx context.Context, l *leg) {
	p.leg, p.heard, p.unanswered = l, time.Now(), 0
	p.running.Go(func() { p.read(ctx, l) })
}

func (p *Path) read(ctx context.Context, l *leg) {
	buffer := make([]byte, 8192) // the most that pion passes on
	for {
		size, err := l.conn.Read(buffer)
		if err != nil {
			return
		}
		if !link.Claims(buffer[:size]) {
			continue
		}
		p.mu.Lock()
		p.heard, p.unanswered, p.retry = time.Now(), 0, 0
		p.mu.Unlock()
		select {
		case p.inbox <- transport.Datagram{Data: bytes.Clone(buffer[:size])}:
		case <-ctx.Done():
			return
		}
	}
}

func (p *Path) write(ctx context.Context) {
	for {
		select {
		case datagram := <-p.outbox:
			_, _ = p.note(ctx, datagram).conn.Write(datagram) // a failure is a loss like any other
		case <-ctx.Done():
			for range len(p.outbox) {
				_, _ = p.current().conn.Write(<-p.outbox)
			}
			return
		}
	}
}

// note counts a datagram that is about to leave, starts mending if it is one too many, and returns the leg to use.
func (p *Path) note(ctx context.Context, datagram []byte) *leg {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.latest = datagram
	p.unanswered++
	if p.unanswered > 1 && time.Since(p.heard) > suspectAfter && !p.isMending {
		p.isMending = true
		old, wait := p.leg, p.retry
		p.retry = min(max(2*p.retry, firstRetry), latestRetry)
		p.running.Go(func() { p.mend(ctx, old, wait) })
	}
	return p.leg
}

// mend keeps the old leg if it has come back to life by the time that a new one is found.
func (p *Path) mend(ctx context.Context, old *leg, wait time.Duration) {
	began := time.Now()
	var spare *leg
	if pause(ctx, wait) {
		spare, _ = findLeg(ctx, p.service, p.room, old.isRelayed) // the client gives up in its own time
	}
	p.mu.Lock()
	p.isMending = false
	if spare != nil && ctx.Err() == nil && p.heard.Before(began) {
		p.adopt(ctx, spare)
		p.Send(p.latest) // so that the host learns of the move at once
		spare = old
	}
	p.mu.Unlock()
	if spare != nil {
		spare.close()
	}
}
