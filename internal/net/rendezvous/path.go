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
	// reconnectAfter is the silence after which a client's probe for a missing heartbeat has gone unanswered.
	reconnectAfter = wire.Heartbeat + 150*time.Millisecond
)

// Path carries datagrams between a guest and a host. If the host falls silent, as when either NAT
// mapping expires, the path punches a new hole. It is safe for concurrent use.
type Path struct {
	service netip.AddrPort
	room    string
	inbox   chan<- transport.Datagram
	outbox  chan []byte
	stop    context.CancelFunc
	writer  sync.WaitGroup
	running sync.WaitGroup

	mu             sync.Mutex
	ice            *iceConn
	lastReceived   time.Time
	unanswered     int // datagrams sent since lastReceived
	latest         []byte
	isReconnecting bool
	retry          time.Duration
}

// Dial connects to a room's host. The path delivers incoming datagrams to inbox until it is closed.
func Dial(ctx context.Context, service netip.AddrPort, room string, inbox chan<- transport.Datagram) (*Path, error) {
	first, err := connectICE(ctx, service, room, false)
	if err != nil {
		return nil, err
	}
	p := &Path{service: service, room: room, inbox: inbox, outbox: make(chan []byte, pathQueue)}
	ctx, p.stop = context.WithCancel(context.WithoutCancel(ctx))
	p.use(ctx, first)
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

// Sectors is the host's list of sectors, as of the last ICE exchange.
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

func (p *Path) current() *iceConn {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.ice
}

func (p *Path) use(ctx context.Context, ic *iceConn) {
	p.ice = ic
	p.lastReceived = time.Now()
	p.unanswered = 0
	p.running.Go(func() { p.read(ctx, ic) })
}

func (p *Path) read(ctx context.Context, ic *iceConn) {
	buffer := make([]byte, 8192) // the most that pion passes on
	for {
		size, err := ic.conn.Read(buffer)
		if err != nil {
			return
		}
		if !link.IsDatagram(buffer[:size]) {
			continue
		}
		p.mu.Lock()
		p.lastReceived = time.Now()
		p.unanswered = 0
		p.retry = 0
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
			_, _ = p.beforeSend(ctx, datagram).conn.Write(datagram) // a failure is a loss like any other
		case <-ctx.Done():
			for range len(p.outbox) {
				_, _ = p.current().conn.Write(<-p.outbox)
			}
			return
		}
	}
}

// beforeSend counts an outgoing datagram, starts a reconnect if the host seems gone, and returns the connection to use.
func (p *Path) beforeSend(ctx context.Context, datagram []byte) *iceConn {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.latest = datagram
	p.unanswered++
	if p.unanswered > 1 && time.Since(p.lastReceived) > reconnectAfter && !p.isReconnecting {
		p.isReconnecting = true
		old, wait := p.ice, p.retry
		p.retry = min(max(2*p.retry, firstRetry), maxRetry)
		p.running.Go(func() { p.reconnect(ctx, old, wait) })
	}
	return p.ice
}

// reconnect runs ICE again. It keeps the old connection if that has received something in the meantime.
func (p *Path) reconnect(ctx context.Context, old *iceConn, wait time.Duration) {
	began := time.Now()
	var spare *iceConn
	if sleep(ctx, wait) {
		spare, _ = connectICE(ctx, p.service, p.room, old.isRelayed) // on failure, the client's own timeout applies
	}
	p.mu.Lock()
	p.isReconnecting = false
	if spare != nil && ctx.Err() == nil && p.lastReceived.Before(began) {
		p.use(ctx, spare)
		p.Send(p.latest) // so that the host learns of the move at once
		spare = old
	}
	p.mu.Unlock()
	if spare != nil {
		spare.close()
	}
}
