package ws

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
)

// Gate finds a request's real address behind proxies, and checks its origin.
type Gate struct {
	// Proxies are the peers whose X-Forwarded-For and X-Forwarded-Host are believed, beside those on loopback.
	Proxies []netip.Prefix
	// Origins are the other sites whose pages may connect, as HOST or SCHEME://HOST, in which * matches anything.
	Origins []string
	// AllowOrigin, if set, allows further origins.
	AllowOrigin func(origin *url.URL) bool
}

// Remote is the client that made a request.
type Remote struct {
	Addr netip.AddrPort // with no port, behind a proxy
	Host string         // the name or IP by which it knows the server, with no port
}

// IsProxy reports whether a peer's X-Forwarded headers are trusted.
func (g Gate) IsProxy(ip netip.Addr) bool {
	return ip.IsLoopback() || slices.ContainsFunc(g.Proxies, func(p netip.Prefix) bool { return p.Contains(ip.WithZone("")) })
}

// Admit returns an error, worded for the operator, if the request's origin may not connect. A
// request with no origin is not from a browser, and is always allowed.
func (g Gate) Admit(r *http.Request) (Remote, error) {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	remote := Remote{Addr: netip.AddrPortFrom(peer.Addr().Unmap(), peer.Port())}
	host := r.Host
	hops := r.Header.Values("X-Forwarded-For")
	isProxied := len(hops) > 0 && g.IsProxy(remote.Addr.Addr())
	if isProxied {
		remote.Addr = g.forwardedFor(remote.Addr, hops)
		if forwarded, _, _ := strings.Cut(r.Header.Get("X-Forwarded-Host"), ","); forwarded != "" {
			host = strings.TrimSpace(forwarded)
		}
	}
	remote.Host = strings.ToLower((&url.URL{Host: host}).Hostname())

	text := r.Header.Get("Origin")
	origin, err := url.Parse(strings.ToLower(text))
	switch {
	case text == "" || err == nil && (g.allows(origin) || g.AllowOrigin != nil && g.AllowOrigin(origin)):
		return remote, nil
	// Proxies often leave the port out of the host.
	case err != nil || origin.Host == "" || origin.Host != strings.ToLower(host) && (!isProxied || origin.Hostname() != strings.ToLower(host)):
		return remote, fmt.Errorf("a page from %.100q may not connect to %.100q, unless its origin is allowed", text, host)
	// DNS rebinding: another site can make its own name resolve to loopback.
	case remote.Addr.Addr().IsLoopback() && !isProxied && !isLocalName(remote.Host):
		return remote, fmt.Errorf("a page from %.100q may not connect over loopback, unless its origin is allowed or a proxy sets X-Forwarded-For", text)
	}
	return remote, nil
}

// forwardedFor returns the nearest hop that is not a trusted proxy. The client could have forged any before it.
func (g Gate) forwardedFor(peer netip.AddrPort, headers []string) netip.AddrPort {
	for _, hop := range slices.Backward(strings.Split(strings.Join(headers, ","), ",")) {
		hop = strings.TrimSpace(hop)
		ip, err := netip.ParseAddr(strings.Trim(hop, "[]"))
		if withPort, portErr := netip.ParseAddrPort(hop); portErr == nil {
			ip = withPort.Addr()
			err = nil
		}
		if err != nil {
			break
		}
		peer = netip.AddrPortFrom(ip.Unmap().WithZone(""), 0)
		if !g.IsProxy(peer.Addr()) {
			break
		}
	}
	return peer
}

func (g Gate) allows(origin *url.URL) bool {
	return slices.ContainsFunc(g.Origins, func(pattern string) bool {
		pattern = strings.TrimSuffix(strings.ToLower(pattern), "/")
		if scheme, rest, hasScheme := strings.Cut(pattern, "://"); hasScheme {
			pattern = rest
			if scheme != origin.Scheme {
				return false
			}
		}
		matches, _ := path.Match(pattern, origin.Host)
		return matches || pattern == origin.Host // an IPv6 address has brackets
	})
}

func isLocalName(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || host == "localhost" || strings.HasSuffix(host, ".localhost")
}
