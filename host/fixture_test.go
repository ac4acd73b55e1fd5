package host_test

import (
	"cmp"
	"context"
	"log/slog"
	"net/netip"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/internal/cli/bot"
	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/net/transport"
	"github.com/entrain/entrain/internal/net/transport/udp"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
)

const timeout = 30 * time.Second // only a failing test waits this long

var quiet = slog.New(slog.DiscardHandler)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// serve hosts an arena light enough for the race detector.
func serve(t *testing.T, config host.ServerConfig) *host.Server {
	t.Helper()
	arena, _ := scene.Lookup("arena")
	arena.Bodies = arena.Bodies[:8]
	arena.Physics.TickRate = 60
	config.Listen = cmp.Or(config.Listen, "127.0.0.1:0")
	config.Log = cmp.Or(config.Log, quiet)
	server, err := host.Serve(config, arena)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	return server
}

// join adds a player who wanders.
func join(t *testing.T, address netip.AddrPort) *host.Client {
	t.Helper()
	return joinBy(t, address.String())
}

func joinBy(t *testing.T, invite string) *host.Client {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	wanderer := bot.New(1, 20)
	player, err := host.Join(ctx, invite, host.ClientConfig{
		Step: func(now time.Duration, c *client.Client) (time.Duration, error) {
			err := wanderer.Step(now, c)
			return wanderer.Deadline(), err
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = player.Close() })
	return player
}

func statsOf(server *host.Server) (stats sector.Stats) {
	_ = server.Do(func(_ time.Duration, s *sector.Server) { stats = s.Stats() })
	return stats
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(timeout); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// staysInStep waits for a further hash check and further inputs.
func staysInStep(t *testing.T, server *host.Server, player *host.Client) {
	t.Helper()
	checks, inputs := player.Stats().HashChecks, statsOf(server).Inputs
	eventually(t, "inputs arrive and a hash is checked", func() bool {
		return player.Stats().HashChecks > checks && statsOf(server).Inputs > inputs+3
	})
	if stats := player.Stats(); stats.Desyncs != 0 || stats.Disconnects != 0 {
		t.Errorf("%d desyncs and %d disconnects", stats.Desyncs, stats.Disconnects)
	}
}

func listenUDP(t *testing.T, inbox chan transport.Datagram) *udp.Socket {
	t.Helper()
	socket, err := udp.Listen(netip.MustParseAddrPort("127.0.0.1:0"), inbox, 256)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.Close() })
	return socket
}

// newNAT relays one client to a server. Calling remap gives it a new outer port, and closes the old one.
func newNAT(t *testing.T, server netip.AddrPort) (inner netip.AddrPort, remap func()) {
	t.Helper()
	up, down := make(chan transport.Datagram), make(chan transport.Datagram)
	inside, outside, next := listenUDP(t, up), listenUDP(t, down), make(chan *udp.Socket)
	var relay sync.WaitGroup
	relay.Go(func() {
		for peer := (link.Addr{}); ; {
			select {
			case d := <-up:
				peer = d.From
				outside.Send(link.Addr{IP: server}, d.Data)
			case d := <-down:
				inside.Send(peer, d.Data)
			case fresh := <-next:
				_ = outside.Close()
				outside = fresh
			case <-t.Context().Done():
				return
			}
		}
	})
	t.Cleanup(relay.Wait)
	return inside.Addr(), func() { next <- listenUDP(t, down) }
}
