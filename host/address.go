package host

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

	"github.com/entrain/entrain/internal/transport"
	"github.com/entrain/entrain/internal/transport/udp"
)

// DefaultAddress is where a server listens unless it is told otherwise. Only the same machine can reach it.
const DefaultAddress = "127.0.0.1:7777"

const (
	lookupTime   = 5 * time.Second
	portAttempts = 20 // to find a number that is free for both TCP and UDP
)

// resolve prefers IPv4, as package net does when it listens, so that "localhost" means one thing to both ends.
// With no host in address, the IP is invalid.
func resolve(ctx context.Context, address string) (netip.AddrPort, error) {
	name, portText, err := net.SplitHostPort(address)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil {
		return netip.AddrPort{}, fmt.Errorf("the address %q is not HOST:PORT, such as %s", address, DefaultAddress)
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
	first := max(0, slices.IndexFunc(ips, func(ip netip.Addr) bool { return ip.Unmap().Is4() }))
	return netip.AddrPortFrom(ips[first].Unmap(), uint16(port)), nil
}

// reachable turns a wildcard into the loopback address.
func reachable(address netip.AddrPort) netip.AddrPort {
	if ip := address.Addr(); ip.IsValid() && !ip.IsUnspecified() {
		return address
	}
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), address.Port())
}

// bind takes one port number for both TCP and UDP.
func bind(address netip.AddrPort, inbox chan<- transport.Datagram) (*net.TCPListener, *udp.Socket, error) {
	for attempt := 1; ; attempt++ {
		listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(address))
		if err != nil {
			return nil, nil, explainBind("TCP", address, err)
		}
		port := listener.Addr().(*net.TCPAddr).AddrPort().Port()
		socket, err := udp.Listen(netip.AddrPortFrom(address.Addr(), port), inbox, serverQueue)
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
