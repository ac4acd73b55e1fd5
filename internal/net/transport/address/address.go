// Package address resolves host names and binds ports.
package address

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// Default is where a server listens unless it is told otherwise.
const Default = "127.0.0.1:7777"

const (
	lookupTime   = 5 * time.Second
	portAttempts = 20 // to find a number that is free for both TCP and UDP
)

// Resolve prefers IPv4 if there is a route for it, as package net does when it listens, so that "localhost" means one thing to both ends.
// With no host in address, the IP is invalid.
func Resolve(ctx context.Context, address string) (netip.AddrPort, error) {
	name, portText, err := net.SplitHostPort(address)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil {
		return netip.AddrPort{}, fmt.Errorf("the address %q is not HOST:PORT, such as %s", address, Default)
	}
	if ip, err := netip.ParseAddr(name); err == nil || name == "" {
		return netip.AddrPortFrom(ip.Unmap(), uint16(port)), nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTime)
	defer cancel()
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", name)
	if err != nil {
		return netip.AddrPort{}, fmt.Errorf("cannot find the host %q: %w", name, err)
	}
	first := max(0, slices.IndexFunc(ips, func(ip netip.Addr) bool { return ip.Unmap().Is4() && hasRoute(ip) }))
	return netip.AddrPortFrom(ips[first].Unmap(), uint16(port)), nil
}

// hasRoute sends nothing: connecting a UDP socket only looks the route up.
func hasRoute(ip netip.Addr) bool {
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(netip.AddrPortFrom(ip, 9)))
	return err == nil && conn.Close() == nil
}

// Local lists the addresses at which other machines may find a socket that is bound to ip.
func Local(ip netip.Addr) (ips []netip.Addr) {
	if ip.IsValid() && !ip.IsUnspecified() {
		return []netip.Addr{ip}
	}
	prefixes, _ := net.InterfaceAddrs() // without them, there is nothing to list
	for _, text := range prefixes {
		if prefix, err := netip.ParsePrefix(text.String()); err == nil && prefix.Addr().IsGlobalUnicast() {
			ips = append(ips, prefix.Addr())
		}
	}
	return ips
}

// Reachable turns a wildcard into the loopback address.
func Reachable(address netip.AddrPort) netip.AddrPort {
	if ip := address.Addr(); ip.IsValid() && !ip.IsUnspecified() {
		return address
	}
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), address.Port())
}

// Bind takes one port number for both TCP and UDP.
func Bind(address netip.AddrPort) (*net.TCPListener, *net.UDPConn, error) {
	for attempt := 1; ; attempt++ {
		listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(address))
		if err != nil {
			return nil, nil, explainBind("TCP", address, err)
		}
		port := listener.Addr().(*net.TCPAddr).AddrPort().Port()
		socket, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(address.Addr(), port)))
		if err == nil {
			return listener, socket, nil
		}
		_ = listener.Close()
		if address.Port() != 0 || attempt == portAttempts {
			return nil, nil, explainBind("UDP", address, err)
		}
	}
}

func explainBind(protocol string, address netip.AddrPort, err error) error {
	var cause *os.SyscallError
	if errors.As(err, &cause) {
		err = cause.Err
	}
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return fmt.Errorf("cannot listen on %s port %d: %w; stop the program that has it, or choose another port", protocol, address.Port(), err)
	case errors.Is(err, syscall.EADDRNOTAVAIL):
		return fmt.Errorf("cannot listen on %v, which is not an address of this machine: %w", address.Addr(), err)
	}
	return fmt.Errorf("cannot listen on %s port %d: %w", protocol, address.Port(), err)
}
