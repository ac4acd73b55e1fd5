package rendezvous

import (
	"context"
	"encoding/json"
	"errors"
	"net/netip"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/stun/v4"

	"github.com/entrain/entrain/internal/net/transport/icemux"
)

const (
	directTime = 1500 * time.Millisecond // before trying again with a relay
	relayWait  = 300 * time.Millisecond  // during that try, for a direct way to turn up after all
	forever    = 100 * 365 * 24 * time.Hour
)

var errNoRoute = errors.New("no way to the host was found, either directly or by relay; UDP may be blocked, or the rendezvous out of relays")

// commonOptions leave keeping alive to the game, whose heartbeats are more frequent than ICE's.
func commonOptions(service netip.AddrPort) []ice.AgentOption {
	family := ice.NetworkTypeUDP6
	if service.Addr().Is4() {
		family = ice.NetworkTypeUDP4
	}
	return []ice.AgentOption{
		ice.WithLoggerFactory(icemux.Quiet), ice.WithMulticastDNSMode(ice.MulticastDNSModeDisabled),
		ice.WithNetworkTypes([]ice.NetworkType{family}),
		ice.WithCheckInterval(checkInterval), ice.WithMaxBindingRequests(uint16(2 * directTime / checkInterval)),
		ice.WithKeepaliveInterval(0), ice.WithDisconnectedTimeout(forever), ice.WithFailedTimeout(forever),
	}
}

// gather returns the agent's addresses as the service sees them.
func gather(ctx context.Context, agent *ice.Agent) (public []netip.AddrPort, err error) {
	done := make(chan struct{})
	err = agent.OnCandidate(func(c ice.Candidate) {
		if c == nil {
			close(done)
		} else if ip, err := netip.ParseAddr(c.Address()); err == nil && c.Type() == ice.CandidateTypeServerReflexive {
			public = append(public, netip.AddrPortFrom(ip, uint16(c.Port())))
		}
	})
	if err = errors.Join(err, agent.GatherCandidates()); err != nil {
		return nil, err
	}
	select {
	case <-done:
		return public, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// iceConn is one way from a guest to the host, on the socket that found it.
type iceConn struct {
	conn      *ice.Conn
	agent     *ice.Agent
	isRelayed bool
	sectors   json.RawMessage
}

func (l *iceConn) close() { _ = l.agent.GracefulClose() }

// connectICE takes up a relay only once a direct way has failed.
func connectICE(ctx context.Context, service netip.AddrPort, room string, withRelay bool) (*iceConn, error) {
	l, err := tryICE(ctx, service, room, withRelay)
	if errors.Is(err, errNoRoute) && !withRelay {
		return tryICE(ctx, service, room, true)
	}
	return l, err
}

func tryICE(ctx context.Context, service netip.AddrPort, room string, withRelay bool) (*iceConn, error) {
	signals, err := dialService(ctx, service, "/join/"+room)
	if err != nil {
		return nil, err
	}
	defer signals.CloseNow()
	welcome, err := signals.expect(ctx)
	if err != nil {
		return nil, err
	}
	agent, err := newGuestAgent(service, welcome.Ticket, withRelay)
	if err != nil {
		return nil, err
	}
	l, timeout := &iceConn{agent: agent}, directTime
	if withRelay {
		timeout = punchTime
	}
	if err := l.connect(ctx, signals, service, timeout); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func newGuestAgent(service netip.AddrPort, ticket string, withRelay bool) (*ice.Agent, error) {
	server := stun.URI{Scheme: stun.SchemeTypeSTUN, Host: service.Addr().String(), Port: int(service.Port()), Proto: stun.ProtoTypeUDP}
	if withRelay {
		server.Scheme, server.Username, server.Password = stun.SchemeTypeTURN, ticket, ticket
	}
	options := append(commonOptions(service),
		ice.WithUrls([]*stun.URI{&server}), ice.WithSTUNGatherTimeout(lookupTime),
		ice.WithSrflxAcceptanceMinWait(0), ice.WithPrflxAcceptanceMinWait(0), ice.WithRelayAcceptanceMinWait(relayWait))
	if service.Addr().IsLoopback() { // everyone is on this machine, so its networks are left alone
		options = append(options, ice.WithCandidateTypes([]ice.CandidateType{ice.CandidateTypeServerReflexive, ice.CandidateTypeRelay}))
	}
	return ice.NewAgentWithOptions(options...)
}

func (l *iceConn) connect(ctx context.Context, signals signalConn, service netip.AddrPort, timeout time.Duration) (err error) {
	var offer signal
	offer.Candidates, err = gather(ctx, l.agent)
	if err != nil {
		return err
	}
	offer.Ufrag, offer.Password, err = l.agent.GetLocalUserCredentials()
	if err != nil {
		return err
	}
	if err := signals.send(ctx, offer); err != nil {
		return err
	}
	answer, err := signals.expect(ctx)
	if err != nil {
		return err
	}
	addRemoteCandidates(l.agent, service, answer.Candidates)
	punching, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	l.conn, err = l.agent.Dial(punching, answer.Ufrag, answer.Password)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return errNoRoute
	}
	pair, err := l.agent.GetSelectedCandidatePair()
	l.sectors, l.isRelayed = answer.Sectors, pair != nil && pair.Local.Type() == ice.CandidateTypeRelay
	return err
}
