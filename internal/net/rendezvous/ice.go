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
	relayWait  = 300 * time.Millisecond  // how long that attempt still prefers a direct route
	forever    = 100 * 365 * 24 * time.Hour
)

var errNoRoute = errors.New("no way to the host was found, either directly or by relay; UDP may be blocked, or the rendezvous out of relays")

// commonOptions disable ICE's keep-alives, since the game's heartbeats are more frequent.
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
	err = errors.Join(err, agent.GatherCandidates())
	if err != nil {
		return nil, err
	}
	select {
	case <-done:
		return public, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// iceConn is a guest's ICE connection to the host, with its own socket.
type iceConn struct {
	conn      *ice.Conn
	agent     *ice.Agent
	isRelayed bool
	sectors   json.RawMessage
}

func (ic *iceConn) close() { _ = ic.agent.GracefulClose() }

// connectICE allocates a relay only after a direct attempt has failed.
func connectICE(ctx context.Context, service netip.AddrPort, room string, withRelay bool) (*iceConn, error) {
	ic, err := tryICE(ctx, service, room, withRelay)
	if errors.Is(err, errNoRoute) && !withRelay {
		return tryICE(ctx, service, room, true)
	}
	return ic, err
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
	ic, timeout := &iceConn{agent: agent}, directTime
	if withRelay {
		timeout = punchTime
	}
	if err := ic.connect(ctx, signals, service, timeout); err != nil {
		ic.close()
		return nil, err
	}
	return ic, nil
}

func newGuestAgent(service netip.AddrPort, ticket string, withRelay bool) (*ice.Agent, error) {
	server := stun.URI{Scheme: stun.SchemeTypeSTUN, Host: service.Addr().String(), Port: int(service.Port()), Proto: stun.ProtoTypeUDP}
	if withRelay {
		server.Scheme = stun.SchemeTypeTURN
		server.Username = ticket
		server.Password = ticket
	}
	options := append(commonOptions(service),
		ice.WithUrls([]*stun.URI{&server}), ice.WithSTUNGatherTimeout(lookupTime),
		ice.WithSrflxAcceptanceMinWait(0), ice.WithPrflxAcceptanceMinWait(0), ice.WithRelayAcceptanceMinWait(relayWait))
	if service.Addr().IsLoopback() { // all peers are on this machine, so gather no host candidates
		options = append(options, ice.WithCandidateTypes([]ice.CandidateType{ice.CandidateTypeServerReflexive, ice.CandidateTypeRelay}))
	}
	return ice.NewAgentWithOptions(options...)
}

func (ic *iceConn) connect(ctx context.Context, signals signalConn, service netip.AddrPort, timeout time.Duration) (err error) {
	var offer signal
	offer.Candidates, err = gather(ctx, ic.agent)
	if err != nil {
		return err
	}
	offer.Ufrag, offer.Password, err = ic.agent.GetLocalUserCredentials()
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
	addRemoteCandidates(ic.agent, service, answer.Candidates)
	punching, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	ic.conn, err = ic.agent.Dial(punching, answer.Ufrag, answer.Password)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return errNoRoute
	}
	pair, err := ic.agent.GetSelectedCandidatePair()
	ic.sectors = answer.Sectors
	ic.isRelayed = pair != nil && pair.Local.Type() == ice.CandidateTypeRelay
	return err
}

// addRemoteCandidates gives an agent a peer's candidates. Loopback ones count only from a rendezvous on this machine.
func addRemoteCandidates(agent *ice.Agent, service netip.AddrPort, candidates []netip.AddrPort) {
	for _, c := range candidates {
		if ip := c.Addr(); !ip.IsGlobalUnicast() && (!ip.IsLoopback() || !service.Addr().IsLoopback()) {
			continue
		}
		config := ice.CandidateHostConfig{Network: "udp", Address: c.Addr().Unmap().String(), Port: int(c.Port()), Component: ice.ComponentRTP}
		if candidate, err := ice.NewCandidateHost(&config); err == nil {
			_ = agent.AddRemoteCandidate(candidate) // it fails only for an mDNS name
		}
	}
}
