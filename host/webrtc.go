package host

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	"github.com/entrain/entrain/internal/net/transport/rtc"
	"github.com/entrain/entrain/internal/net/transport/ws"
)

// answer replies to a page's WebRTC offer.
func (s *Server) answer(ctx context.Context, peer ws.Remote, offer string) ws.Signal {
	if s.config.NoWebRTC {
		return ws.Signal{}
	}
	answer, err := s.channels.Answer(ctx, peer.Addr, offer, s.candidatesFor(peer))
	if err != nil {
		s.config.Log.Debug("declined WebRTC", "address", peer.Addr, "reason", err)
	}
	return ws.Signal{Answer: answer}
}

// candidatesFor returns the ICE candidates for a peer. A peer on a public address gets no private one, except the host
// that it connected to. The browser resolves a host name, which covers most servers that do not know their own address.
func (s *Server) candidatesFor(peer ws.Remote) (candidates []rtc.Candidate) {
	isPrivate := !isPublic(peer.Addr.Addr())
	addrs := s.publicAddrs(func(ip netip.Addr) bool { return isPrivate || isPublic(ip) })
	for _, addr := range addrs {
		candidates = append(candidates, rtc.Candidate{Host: addr.Addr().WithZone("").String(), Port: addr.Port()})
	}
	asked := rtc.Candidate{Host: peer.Host, Port: s.Addr().Port()}
	if len(s.config.Public) == 0 && asked.Host != "" && strings.Trim(asked.Host, "abcdefghijklmnopqrstuvwxyz0123456789-.:") == "" {
		candidates = slices.Insert(slices.DeleteFunc(candidates, func(c rtc.Candidate) bool { return c == asked }), 0, asked)
	}
	return candidates[:min(len(candidates), 8)]
}

func isPublic(ip netip.Addr) bool { return ip.IsGlobalUnicast() && !ip.IsPrivate() }
