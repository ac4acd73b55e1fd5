package host

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"

	"github.com/entrain/entrain/internal/net/dial"
	"github.com/entrain/entrain/internal/net/identity"
	"github.com/entrain/entrain/internal/net/rendezvous"
	"github.com/entrain/entrain/internal/net/transport/address"
)

// Invite returns what [Join] takes in place of an address. It pins the server's key, and leads through the
// rendezvous if there is one. It holds for as long as the key, the port and the rendezvous stay the same.
func (s *Server) Invite() string {
	target := dial.Target{Address: s.config.Rendezvous, Key: identity.Public(s.config.Sector.Key)}
	if s.room != nil {
		target.Room = rendezvous.RoomOf(s.roomSecret())
	} else {
		target.Address = append(s.publicAddrs(func(netip.Addr) bool { return true }), address.Reachable(s.Addr()))[0].String()
	}
	return target.Invite()
}

// publicAddrs returns the configured addresses or, with none, those of the machine that keep accepts.
func (s *Server) publicAddrs(keep func(netip.Addr) bool) []netip.AddrPort {
	addrs := slices.Clone(s.config.Public)
	for _, ip := range address.Local(s.Addr().Addr()) {
		if len(s.config.Public) == 0 && keep(ip) {
			addrs = append(addrs, netip.AddrPortFrom(ip, s.Addr().Port()))
		}
	}
	return addrs
}

// roomSecret differs for each rendezvous, so that one cannot take the server's room at another.
func (s *Server) roomSecret() string {
	mac := hmac.New(sha256.New, s.config.Sector.Key)
	fmt.Fprintln(mac, "room", s.config.Rendezvous, s.Addr().Port())
	return identity.Format(mac.Sum(nil))
}

func (s *Server) openRoom() (err error) {
	if s.config.Rendezvous == "" {
		return nil
	}
	s.room, err = rendezvous.Open(rendezvous.HostConfig{
		Service: s.config.Rendezvous, Secret: s.roomSecret(), Socket: s.Addr(), Mux: s.mux, Log: s.config.Log,
		Sectors: func() json.RawMessage { list, _ := s.listSectors(); return list },
	})
	return err
}
