package ws

import (
	"net/http"
	"net/netip"
	"testing"
)

var gate = Gate{Proxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}, Origins: []string{"https://*.friend.example"}}

func request(peer, host, origin, forwardedFor string) *http.Request {
	r := &http.Request{RemoteAddr: peer + ":1", Host: host, Header: http.Header{"Origin": {origin}}}
	if forwardedFor != "" {
		r.Header.Set("X-Forwarded-For", forwardedFor)
	}
	return r
}

func TestGate(t *testing.T) {
	for _, test := range []struct{ why, peer, host, origin, forwardedFor, want string }{
		{"a program", "192.0.2.1", "game.example", "", "", "192.0.2.1"},
		{"its own page", "192.0.2.1", "Game.example:7777", "http://game.example:7777", "", "192.0.2.1"},
		{"IPv6", "[::1]", "[::1]:7777", "http://[::1]:7777", "", "::1"},
		{"another site", "192.0.2.1", "game.example", "https://other.example", "", ""},
		{"another port", "192.0.2.1", "game.example:7777", "http://game.example:8888", "", ""},
		{"a sandboxed page", "192.0.2.1", "game.example", "null", "", ""},
		{"an allowed site", "192.0.2.1", "game.example", "https://www.friend.example", "", "192.0.2.1"},
		{"that site in the clear", "192.0.2.1", "game.example", "http://www.friend.example", "", ""},
		{"a name rebound to loopback", "127.0.0.1", "other.example:7777", "http://other.example:7777", "", ""},
		{"an untrusted peer's header", "192.0.2.1", "game.example", "", "192.0.2.9", "192.0.2.1"},
		{"a local proxy", "127.0.0.1", "game.example", "https://game.example:8443", "192.0.2.9", "192.0.2.9"},
		{"a forged first hop", "10.0.0.1", "game.example", "", "127.0.0.1, [2001:db8::9]:5, 10.0.0.2", "2001:db8::9"},
	} {
		remote, err := gate.Admit(request(test.peer, test.host, test.origin, test.forwardedFor))
		if (err != nil) != (test.want == "") || err == nil && remote.Addr.Addr().String() != test.want {
			t.Errorf("%s: %v, %v", test.why, remote.Addr, err)
		}
	}
}

func FuzzGate(f *testing.F) {
	f.Add("game.example", "https://game.example", "192.0.2.9, 10.0.0.2")
	f.Fuzz(func(t *testing.T, host, origin, forwardedFor string) {
		behindProxy, _ := gate.Admit(request("10.0.0.1", host, origin, forwardedFor+",192.0.2.1"))
		direct, _ := gate.Admit(request("192.0.2.1", host, origin, forwardedFor))
		if want := netip.MustParseAddr("192.0.2.1"); behindProxy.Addr.Addr() != want || direct.Addr.Addr() != want {
			t.Fatalf("a client passed for %v or %v", behindProxy.Addr, direct.Addr)
		}
	})
}
