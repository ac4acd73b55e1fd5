package icemux

import (
	"net"
	"net/netip"
	"testing"

	"github.com/pion/stun/v4"

	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/net/transport"
)

func from(port uint16, data []byte) transport.Datagram {
	return transport.Datagram{From: link.Addr{IP: netip.AddrPortFrom(netip.MustParseAddr("192.0.2.1"), port), Local: netip.MustParseAddr("192.0.2.2")}, Data: data}
}

func check(ufrag string) []byte {
	return stun.MustBuild(stun.TransactionID, stun.BindingRequest, stun.NewUsername(ufrag+":peer")).Raw
}

func TestPortSettlesOnOneAddress(t *testing.T) {
	var sent []link.Addr
	mux := New(func(to link.Addr, _ []byte) { sent = append(sent, to) })
	port, dtls := mux.Open(), []byte{22}
	answer := func(d transport.Datagram) bool {
		if !mux.Receive(d) {
			return false
		}
		_, peer, _ := port.v4.ReadFrom(make([]byte, 1500))
		_, _ = port.v4.WriteTo(d.Data, peer)
		return true
	}
	if answer(from(1, dtls)) || answer(from(1, check("other"))) || len(mux.byPeer) != 0 {
		t.Fatal("a datagram from an unknown peer was accepted")
	}
	for i := range uint16(2 * maxRoutes) {
		answer(from(1+i, check(port.Ufrag)))
	}
	if len(sent) != maxRoutes || sent[0] != from(1, nil).From || !answer(from(1, dtls)) {
		t.Fatalf("the answers went to %v", sent)
	}
	sent = nil
	_, _ = port.v4.WriteTo(dtls, net.UDPAddrFromAddrPort(from(2, nil).From.IP))
	if answer(from(2, check(port.Ufrag))) || len(sent) != 0 {
		t.Errorf("after settling it wrote to %v", sent)
	}
	_ = port.Close()
	if len(mux.byName)+len(mux.byPeer) != 0 {
		t.Error("a closed port is remembered")
	}
}

func FuzzReceive(f *testing.F) {
	f.Add(check("other"))
	mux := New(nil)
	mux.Open()
	f.Fuzz(func(t *testing.T, data []byte) {
		if mux.Receive(from(1, data)) {
			t.Fatal("a datagram from an unknown peer was accepted")
		}
	})
}
