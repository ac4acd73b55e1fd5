package host_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/internal/net/dial"
	"github.com/entrain/entrain/internal/net/gateway"
	"github.com/entrain/entrain/internal/net/identity"
	"github.com/entrain/entrain/internal/net/rendezvous"
	"github.com/entrain/entrain/sector"
)

var anyPort = netip.MustParseAddrPort("127.0.0.1:0")

func startRendezvous(t *testing.T, listen netip.AddrPort) *rendezvous.Service {
	t.Helper()
	service, err := rendezvous.Serve(rendezvous.Config{Listen: listen, Log: quiet})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = service.Close() })
	return service
}

func TestInviteOutlastsTheRendezvous(t *testing.T) {
	t.Parallel()
	service := startRendezvous(t, anyPort)
	server := serve(t, host.ServerConfig{Rendezvous: service.Addr().String()})
	first := joinBy(t, server.Invite())
	_ = service.Close()
	hasty := host.ClientConfig{Client: client.Config{JoinTimeout: 900 * time.Millisecond}}
	staysInStep(t, server, first)
	if _, err := host.Join(t.Context(), server.Invite(), hasty); first.Relayed() || err == nil || !strings.Contains(err.Error(), "cannot reach the rendezvous") {
		t.Errorf("relayed: %v; with no rendezvous: %v", first.Relayed(), err)
	}

	joined := make(chan error)
	go func() {
		second, err := host.Join(t.Context(), server.Invite(), host.ClientConfig{})
		if err == nil {
			err = second.Close()
		}
		joined <- err
	}()
	time.Sleep(100 * time.Millisecond) // for its first attempt to fail
	startRendezvous(t, service.Addr())
	if err := <-joined; err != nil {
		t.Errorf("a guest who came during the outage gave up: %v", err)
	}
	_ = server.Close()
	eventually(t, "the room is shut", func() bool {
		_, err := host.Join(t.Context(), server.Invite(), hasty)
		return strings.Contains(err.Error(), "nobody is hosting")
	})
}

func TestInvitePinsTheKey(t *testing.T) {
	t.Parallel()
	for _, service := range []string{"", startRendezvous(t, anyPort).Addr().String()} {
		server := serve(t, host.ServerConfig{Rendezvous: service})
		joinBy(t, server.Invite())
		other, _ := dial.Parse(server.Invite())
		other.Key = identity.Public(bytes.Repeat([]byte{1}, 32))
		_, joinErr := host.Join(t.Context(), other.Invite(), host.ClientConfig{})
		_, gatewayErr := gateway.Open(t.Context(), gateway.Config{Target: other, Listen: anyPort, Log: quiet})
		if !errors.Is(joinErr, client.ErrWrongKey) || !errors.Is(gatewayErr, client.ErrWrongKey) {
			t.Errorf("with the rendezvous %q: %v, and %v", service, joinErr, gatewayErr)
		}
	}
}

func TestGatewayCarriesSeveralPages(t *testing.T) {
	t.Parallel()
	server := serve(t, host.ServerConfig{Rendezvous: startRendezvous(t, anyPort).Addr().String()})
	target, _ := dial.Parse(server.Invite())
	page := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.RawQuery) })
	local, err := gateway.Open(t.Context(), gateway.Config{Target: target, Listen: anyPort, Page: page, Log: quiet})
	if err != nil {
		t.Fatal(err)
	}
	defer local.Close()
	if got, want := get(t, http.DefaultClient, local.URL()+"?key=other&name=A"), "key="+identity.Format(target.Key)+"&name=A"; got != want {
		t.Errorf("the page was opened with %q, not %q", got, want)
	}
	if got := get(t, http.DefaultClient, local.URL()+"sectors"); !strings.Contains(got, `"name":"arena"`) {
		t.Errorf("the sectors are %s", got)
	}
	for range 2 {
		p := openPage(t, local.URL(), nil)
		p.playUntil("a hash is checked", func() bool { return p.Stats().HashChecks > 0 })
		if p.Stats().Dropped != 0 {
			t.Errorf("a page got %d datagrams that were not its own", p.Stats().Dropped)
		}
	}
}

func TestIPv6(t *testing.T) {
	t.Parallel()
	service, err := rendezvous.Serve(rendezvous.Config{Listen: netip.MustParseAddrPort("[::1]:0"), Log: quiet})
	if err != nil {
		t.Skip("no IPv6 here:", err)
	}
	defer service.Close()
	server := serve(t, host.ServerConfig{Listen: "[::1]:0", Rendezvous: service.Addr().String(), Sector: sector.Config{MaxPerAddress: 2}})
	join(t, server.Addr())
	staysInStep(t, server, joinBy(t, server.Invite()))
	if _, err := host.Join(t.Context(), server.Addr().String(), host.ClientConfig{}); err == nil || !strings.Contains(err.Error(), "too many connections from this address") {
		t.Errorf("a third client got %v", err)
	}
}
