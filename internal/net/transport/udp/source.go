package udp

import (
	"net"
	"net/netip"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
)

// A socket bound to a wildcard answers from whichever address the route suggests, and a client's
// NAT drops an answer from an address that it did not write to. So we learn each datagram's
// destination, and name it as the source of the answer.

// enablePacketInfo returns a buffer for control messages, or nil where the system gives none.
func enablePacketInfo(conn *net.UDPConn) []byte {
	if ipv6.NewPacketConn(conn).SetControlMessage(ipv6.FlagDst, true) == nil {
		return ipv6.NewControlMessage(ipv6.FlagDst) // covers IPv4 too, on a dual-stack socket
	}
	if ipv4.NewPacketConn(conn).SetControlMessage(ipv4.FlagDst, true) == nil {
		return ipv4.NewControlMessage(ipv4.FlagDst)
	}
	return nil
}

// destination is invalid if control does not name one.
func destination(control []byte) netip.Addr {
	if len(control) == 0 {
		return netip.Addr{}
	}
	var (
		v6 ipv6.ControlMessage
		v4 ipv4.ControlMessage
		ip net.IP
	)
	if v6.Parse(control) == nil && v6.Dst != nil {
		ip = v6.Dst
	} else if v4.Parse(control) == nil {
		ip = v4.Dst
	}
	addr, _ := netip.AddrFromSlice(ip)
	return addr.Unmap()
}

func sourceControl(source netip.Addr) []byte {
	if source.Is4() {
		return (&ipv4.ControlMessage{Src: source.AsSlice()}).Marshal()
	}
	return (&ipv6.ControlMessage{Src: source.AsSlice()}).Marshal()
}
