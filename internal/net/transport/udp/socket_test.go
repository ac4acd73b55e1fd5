package udp

import (
	"net/netip"
	"runtime"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/net/transport"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func listen(t *testing.T, address string) (*Socket, func() transport.Datagram) {
	t.Helper()
	inbox := make(chan transport.Datagram)
	socket, err := Listen(netip.MustParseAddrPort(address), inbox, 16)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.Close() })
	return socket, func() (d transport.Datagram) {
		select {
		case d = <-inbox:
		case <-time.After(10 * time.Second):
			t.Fatal("nothing arrived")
		}
		return d
	}
}

func TestWildcardAnswersFromTheAddressWrittenTo(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has several loopback addresses by default")
	}
	server, atServer := listen(t, "0.0.0.0:0")
	client, atClient := listen(t, "127.0.0.1:0")
	for _, ip := range []string{"127.0.0.2", "127.0.0.3"} {
		target := netip.AddrPortFrom(netip.MustParseAddr(ip), server.Addr().Port())
		client.Send(link.Addr{IP: target}, []byte("ping"))
		request := atServer()
		server.Send(request.From, []byte("pong"))
		if answer := atClient(); request.From.IP != client.Addr() || answer.From.IP != target || string(answer.Data) != "pong" {
			t.Errorf("%v wrote to %v, and %q came from %v", request.From, target, answer.Data, answer.From)
		}
	}
}

func TestCloseSendsWhatIsQueued(t *testing.T) {
	server, atServer := listen(t, "127.0.0.1:0")
	client, _ := listen(t, "127.0.0.1:0")
	sizes := []int{0, 1, link.MaxDatagram, 5000}
	for _, size := range sizes {
		client.Send(link.Addr{IP: server.Addr()}, make([]byte, size))
	}
	if err := client.Close(); err != nil {
		t.Fatal(err)
	}
	for _, size := range sizes[:3] {
		if got := len(atServer().Data); got != size {
			t.Errorf("%d bytes arrived as %d", size, got)
		}
	}
	for range 20 {
		client.Send(link.Addr{IP: server.Addr()}, nil)
	}
	if client.Unsent() != 4 {
		t.Errorf("%d of 20 datagrams overflowed a queue of 16", client.Unsent())
	}
}
