package host_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/sector"
)

func TestPlayersJoinPlayAndLeave(t *testing.T) {
	t.Parallel()
	var left atomic.Int32
	server := serve(t, host.ServerConfig{OnEvent: func(_ time.Duration, _ *sector.Server, event sector.Event) {
		if event.Kind == sector.Left {
			left.Add(1)
		}
	}})
	first, second := join(t, server.Addr()), join(t, server.Addr())
	staysInStep(t, server, first)
	staysInStep(t, server, second)
	if err := first.Close(); err != nil {
		t.Error(err)
	}
	eventually(t, "the server hears the goodbye", func() bool { return left.Load() == 1 })
	if err := first.Do(func(time.Duration, *client.Client) {}); !errors.Is(err, host.ErrStopped) || first.Stats().InputChanges == 0 {
		t.Errorf("after Close: %v, with %+v", err, first.Stats())
	}
}

func TestSourcePortChangesMidGame(t *testing.T) {
	t.Parallel()
	server := serve(t, host.ServerConfig{})
	address, remap := newNAT(t, server.Addr())
	player := join(t, address)
	staysInStep(t, server, player)
	remap()
	staysInStep(t, server, player)
	staysInStep(t, server, player) // by now nothing sent to the old port can be under way
	if connections := statsOf(server).Connections; connections != 1 {
		t.Errorf("%d connections", connections)
	}
}

func TestGarbageIsCounted(t *testing.T) {
	t.Parallel()
	server := serve(t, host.ServerConfig{})
	player, stranger := join(t, server.Addr()), listenUDP(t, nil)
	for range 10 {
		for _, garbage := range []string{"", "hello", strings.Repeat("\x08", 2000), strings.Repeat("\x08", 40)} {
			stranger.Send(link.Addr{IP: server.Addr()}, []byte(garbage))
		}
	}
	eventually(t, "it is counted", func() bool { stats := statsOf(server); return stats.Malformed == 30 && stats.Unknown == 10 })
	staysInStep(t, server, player)
}

func TestWebSocketPlayerIsToldOfTheShutdown(t *testing.T) {
	t.Parallel()
	server := serve(t, host.ServerConfig{})
	player := openPage(t, server.URL(), nil)
	player.playUntil("a hash is checked", func() bool { return player.Stats().HashChecks > 0 })
	_ = server.Close()
	player.playUntil("the goodbye comes", func() bool { return player.Err() != nil })
	if !strings.Contains(player.Err().Error(), "shutting down") || player.Stats().Desyncs != 0 {
		t.Errorf("%v, after %d desyncs", player.Err(), player.Stats().Desyncs)
	}
}

func TestHTTP(t *testing.T) {
	t.Parallel()
	page := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, "page "+r.URL.Path) })
	server := serve(t, host.ServerConfig{Page: page})
	join(t, server.Addr())
	for path, want := range map[string]string{"healthz": "ok\n", "sectors": `"players":1,"spectators":0,"names":["Player 1"],"running":true`, "": "page /", "a.js": "page /a.js"} {
		response, err := http.Get(server.URL() + path)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if err != nil || response.StatusCode != http.StatusOK || !strings.Contains(string(body), want) {
			t.Errorf("/%s: %s, %q, %v", path, response.Status, body, err)
		}
	}
}

func TestStuckLogDoesNotStopTheGame(t *testing.T) {
	t.Parallel()
	reader, neverRead := io.Pipe()
	defer reader.Close()
	server := serve(t, host.ServerConfig{Log: slog.New(slog.NewTextHandler(neverRead, nil))})
	staysInStep(t, server, join(t, server.Addr()))
}

func TestServeExplainsABadAddress(t *testing.T) {
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer tcp.Close()
	for address, want := range map[string]string{
		tcp.Addr().String():               "cannot listen on TCP port",
		listenUDP(t, nil).Addr().String(): "cannot listen on UDP port",
		"7777":                            "is not HOST:PORT",
		"127.0.0.1:70000":                 "is not HOST:PORT",
	} {
		if _, err := host.Serve(host.ServerConfig{Listen: address, Log: quiet}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", address, err, want)
		}
	}
}

func TestCloseFreesThePort(t *testing.T) {
	first := serve(t, host.ServerConfig{})
	if err := errors.Join(first.Close(), first.Close()); err != nil {
		t.Fatal(err)
	}
	if second := serve(t, host.ServerConfig{Listen: first.Addr().String()}); second.Addr() != first.Addr() {
		t.Errorf("bound %v, not %v", second.Addr(), first.Addr())
	}
}

func TestJoinExplainsItsFailure(t *testing.T) {
	t.Parallel()
	server, silent := serve(t, host.ServerConfig{}).Addr().String(), listenUDP(t, nil).Addr().String()
	ended, cancel := context.WithCancelCause(t.Context())
	cancel(errors.New("out of patience"))
	failing := func(time.Duration, *client.Client) (time.Duration, error) { return 0, errors.New("no gamepad") }
	for _, test := range []struct {
		ctx     context.Context
		address string
		config  host.ClientConfig
		want    string
	}{
		{t.Context(), server, host.ClientConfig{Client: client.Config{Sector: "attic"}}, `"attic"`},
		{t.Context(), server, host.ClientConfig{Step: failing}, "no gamepad"},
		{t.Context(), "127.0.0.1:0", host.ClientConfig{}, "needs the server's port"},
		{ended, silent, host.ClientConfig{}, "cannot join " + silent + ": out of patience"},
	} {
		if _, err := host.Join(test.ctx, test.address, test.config); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}
