package rendezvous

import (
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/pion/stun/v4"
	"github.com/pion/turn/v5"
	"go.uber.org/goleak"

	"github.com/entrain/entrain/internal/net/transport/icemux"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T, config Config) *Service {
	config.Listen, config.Log = netip.MustParseAddrPort("127.0.0.1:0"), slog.New(slog.DiscardHandler)
	s := must(Serve(config))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func listen(t *testing.T, ip string) net.PacketConn {
	socket, err := net.ListenPacket("udp", ip+":0")
	if err != nil {
		t.Skip("this system has only one loopback address:", err)
	}
	t.Cleanup(func() { _ = socket.Close() })
	return socket
}

func receives(socket net.PacketConn, within time.Duration) bool {
	_ = socket.SetReadDeadline(time.Now().Add(within))
	_, _, err := socket.ReadFrom(make([]byte, 1500))
	return err == nil
}

// meet opens a room, and brings a guest as far as its ticket.
func meet(t *testing.T, s *Service) (host, guest signalConn, ticket string) {
	host = must(dialService(t.Context(), s.Addr(), "/host"))
	_ = host.send(t.Context(), signal{Secret: "secret"})
	guest = must(dialService(t.Context(), s.Addr(), "/join/"+must(host.expect(t.Context())).Room))
	t.Cleanup(func() { _, _ = host.CloseNow(), guest.CloseNow() })
	return host, guest, must(guest.expect(t.Context())).Ticket
}

func allocate(t *testing.T, s *Service, ticket string) (net.PacketConn, error) {
	client := must(turn.NewClient(&turn.ClientConfig{
		TURNServerAddr: s.Addr().String(), Username: ticket, Password: ticket, Conn: listen(t, "127.0.0.1"), LoggerFactory: icemux.Quiet,
	}))
	t.Cleanup(client.Close)
	_ = client.Listen()
	relay, err := client.Allocate()
	if err == nil {
		t.Cleanup(func() { _ = relay.Close() })
	}
	return relay, err
}

func TestRelayServesOneTicketAndOneHost(t *testing.T) {
	s := start(t, Config{})
	_, _, ticket := meet(t, s)
	host, bystander := listen(t, "127.0.0.1"), listen(t, "127.0.0.2")
	relay := must(allocate(t, s, ticket))
	must(relay.WriteTo([]byte("x"), bystander.LocalAddr()))
	must(bystander.WriteTo(stun.MustBuild(stun.TransactionID, stun.BindingRequest).Raw, net.UDPAddrFromAddrPort(s.Addr())))
	must(relay.WriteTo([]byte("x"), host.LocalAddr()))
	if !receives(host, 30*time.Second) || receives(bystander, 100*time.Millisecond) {
		t.Error("the host heard nothing, or a bystander something")
	}
	for _, again := range []string{ticket, "forged"} {
		if _, err := allocate(t, s, again); err == nil {
			t.Errorf("%s opened a second relay", again)
		}
	}
}

func TestHostIsAimedOnlyAtTheGuest(t *testing.T) {
	host, guest, _ := meet(t, start(t, Config{}))
	own, other := netip.MustParseAddrPort("127.0.0.1:9"), netip.MustParseAddrPort("127.0.0.2:9")
	_ = guest.send(t.Context(), signal{Candidates: []netip.AddrPort{other, own}, RelayPort: 9})
	if offer := must(host.expect(t.Context())); len(offer.Candidates) != 1 || offer.Candidates[0] != own || offer.RelayPort != 0 {
		t.Errorf("the host was offered %+v", offer)
	}
}

func TestTooManyCallers(t *testing.T) {
	s := start(t, Config{MaxPerAddress: 2})
	meet(t, s)
	if _, err := dialService(t.Context(), s.Addr(), "/host"); err == nil {
		t.Error("a third caller got in")
	}
}

func FuzzSignal(f *testing.F) {
	f.Add([]byte(`{"refusal":"no\u001b","guest":1,"candidates":["[::1]:9"],"sectors":[]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, _ := parseSignal(data); len(s.Candidates) > maxCandidates || strings.ContainsFunc(s.Refusal, unicode.IsControl) {
			t.Fatalf("got %+v", s)
		}
	})
}
