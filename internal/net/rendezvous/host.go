package rendezvous

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/stun/v4"
	"github.com/pion/turn/v5"

	"github.com/entrain/entrain/internal/net/transport/address"
	"github.com/entrain/entrain/internal/net/transport/icemux"
	"github.com/entrain/entrain/internal/net/transport/ws"
)

const (
	maxPunches = 64 // concurrent hole punches
	punchTime  = 5 * time.Second
	lingerTime = 2 * time.Second // in case the guest missed the last answer
	lookupTime = 3 * time.Second // for the socket's public address
	firstRetry = 250 * time.Millisecond
	maxRetry   = 10 * time.Second
)

// HostConfig sets up a [Host].
type HostConfig struct {
	Service string // HOST:PORT, which is looked up anew for each connection
	Secret  string
	Socket  netip.AddrPort // the game's, which Mux shares
	Mux     *icemux.Mux
	Sectors func() json.RawMessage
	Log     *slog.Logger
}

// Host keeps a room open, and punches a hole for each guest. Once that is done the guest is a UDP
// client like any other, whose own packets keep the hole open.
type Host struct {
	config  HostConfig
	stop    context.CancelFunc
	running sync.WaitGroup
	punches chan struct{}
	lookup  sync.Mutex // the mux gives the service's answers to one port at a time
}

// Open returns once guests can come. If the service is lost later, the host reconnects until Close.
func Open(config HostConfig) (*Host, error) {
	ctx, stop := context.WithCancel(context.Background())
	h := &Host{config: config, stop: stop, punches: make(chan struct{}, maxPunches)}
	sc, service, err := h.connect(ctx)
	if err != nil {
		stop()
		return nil, err
	}
	h.running.Go(func() {
		for err == nil {
			err = h.serveOffers(ctx, sc, service)
			if ctx.Err() == nil {
				config.Log.Warn("lost the rendezvous; nobody new can join by invite", "error", err)
				sc, service, err = h.reconnect(ctx)
			}
		}
	})
	return h, nil
}

// Close closes the room.
func (h *Host) Close() {
	h.stop()
	h.running.Wait()
}

func (h *Host) connect(ctx context.Context) (sc signalConn, service netip.AddrPort, err error) {
	service, err = address.Resolve(ctx, h.config.Service)
	if err != nil {
		return sc, service, err
	}
	service = address.Reachable(service)
	if h.config.Socket.Addr().IsLoopback() && !service.Addr().IsLoopback() {
		return sc, service, fmt.Errorf("guests cannot reach a server on %v; listen on :%d", h.config.Socket, h.config.Socket.Port())
	}
	sc, err = dialService(ctx, service, "/host")
	if err != nil {
		return sc, service, err
	}
	err = sc.send(ctx, signal{Secret: h.config.Secret})
	if err == nil {
		_, err = sc.expect(ctx)
	}
	if err != nil {
		_ = sc.CloseNow()
		return sc, service, fmt.Errorf("the rendezvous at %v opened no room: %w", service, err)
	}
	return sc, service, nil
}

func (h *Host) reconnect(ctx context.Context) (signalConn, netip.AddrPort, error) {
	for wait := firstRetry; sleep(ctx, wait); wait = min(2*wait, maxRetry) {
		if sc, service, err := h.connect(ctx); err == nil {
			h.config.Log.Info("back at the rendezvous")
			return sc, service, nil
		}
	}
	return signalConn{}, netip.AddrPort{}, ctx.Err()
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, span time.Duration) bool {
	select {
	case <-time.After(span):
		return true
	case <-ctx.Done():
		return false
	}
}

// serveOffers answers offers until the signalling connection is lost.
func (h *Host) serveOffers(ctx context.Context, sc signalConn, service netip.AddrPort) error {
	defer sc.CloseNow()
	listening, stop := context.WithCancel(ctx)
	defer stop()
	h.running.Go(func() { defer stop(); ws.KeepAlive(listening, sc.Conn) })
	for {
		offer, err := sc.receive(listening)
		if err != nil {
			return err
		}
		refuse := func(err error) { _ = sc.send(ctx, signal{Guest: offer.Guest, Refusal: err.Error()}) }
		select {
		case h.punches <- struct{}{}:
			h.running.Go(func() {
				if err := h.punch(ctx, sc, service, offer); err != nil {
					refuse(err)
				}
				<-h.punches
			})
		default:
			refuse(errors.New("the host is busy letting others in; try again shortly"))
		}
	}
}

func (h *Host) punch(ctx context.Context, sc signalConn, service netip.AddrPort, offer signal) error {
	public, err := h.publicAddress(ctx, service)
	if err != nil {
		return errors.New("the host cannot reach the rendezvous by UDP")
	}
	port := h.config.Mux.Open()
	defer port.Close()
	agent, err := ice.NewAgentWithOptions(append(commonOptions(service),
		ice.WithUDPMux(port), ice.WithLocalCredentials(port.Ufrag, port.Password), ice.WithCandidateTypes([]ice.CandidateType{ice.CandidateTypeHost}))...)
	if err != nil {
		return err
	}
	defer func() { _ = agent.GracefulClose() }()
	if _, err := gather(ctx, agent); err != nil {
		return err
	}
	if _, err := agent.StartAccept(offer.Ufrag, offer.Password); err != nil {
		return err
	}
	if offer.RelayPort != 0 {
		offer.Candidates = append(offer.Candidates, netip.AddrPortFrom(service.Addr(), offer.RelayPort))
	}
	addRemoteCandidates(agent, service, offer.Candidates)

	answer := signal{Guest: offer.Guest, Ufrag: port.Ufrag, Password: port.Password, Candidates: []netip.AddrPort{public}, Sectors: h.config.Sectors()}
	if len(answer.Sectors) > maxSignal/2 {
		answer.Sectors = nil
	}
	for _, ip := range address.Local(h.config.Socket.Addr()) {
		if own := netip.AddrPortFrom(ip, h.config.Socket.Port()); own != public && ip.Is4() == service.Addr().Is4() && !service.Addr().IsLoopback() {
			answer.Candidates = append(answer.Candidates, own)
		}
	}
	if err := sc.send(ctx, answer); err != nil {
		return err
	}
	punching, cancel := context.WithTimeout(ctx, punchTime)
	defer cancel()
	if agent.AwaitConnect(punching) == nil {
		sleep(ctx, lingerTime)
	}
	return nil
}

// publicAddress asks the service by STUN. It runs for each guest, since the NAT mapping may have expired.
func (h *Host) publicAddress(ctx context.Context, service netip.AddrPort) (netip.AddrPort, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTime)
	defer cancel()
	h.lookup.Lock()
	defer h.lookup.Unlock()
	port := h.config.Mux.Open()
	defer port.Close()
	client, err := turn.NewClient(&turn.ClientConfig{Conn: port.Conn(service.Addr()), LoggerFactory: icemux.Quiet})
	if err != nil {
		return netip.AddrPort{}, err
	}
	defer client.Close()
	if err := client.Listen(); err != nil {
		return netip.AddrPort{}, err
	}
	request := stun.MustBuild(stun.TransactionID, stun.BindingRequest)
	result, err := client.PerformTransactionWithContext(request, net.UDPAddrFromAddrPort(service), false, ctx)
	if err != nil {
		return netip.AddrPort{}, err
	}
	var mapped stun.XORMappedAddress
	err = mapped.GetFrom(result.Msg)
	ip, _ := netip.AddrFromSlice(mapped.IP)
	return netip.AddrPortFrom(ip.Unmap(), uint16(mapped.Port)), err
}
