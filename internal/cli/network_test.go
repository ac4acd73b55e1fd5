package cli

import (
	"log/slog"
	"net"
	"strings"
	"testing"

	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/scene"
)

func serveYard(t *testing.T) *host.Server {
	t.Helper()
	yard, _ := scene.Lookup("yard")
	server, err := host.Serve(host.ServerConfig{Listen: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)}, yard)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	return server
}

func TestBots(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--light=false", "--light"} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			got := run(t.Context(), "bot --count 3 --seconds 3 --json", flag, serveYard(t).Addr().String()).object(t, exitOK)
			if got["joined"] != 3.0 || got["desyncs"] != 0.0 || got["disconnects"] != 0.0 || got["hash_checks"].(float64) < 1 || got["input_changes"].(float64) < 3 {
				t.Errorf("got %v", got)
			}
		})
	}
}

func TestMoreBotsThanRoom(t *testing.T) {
	t.Parallel()
	got := run(t.Context(), "bot --count 6 --seconds 0 --json", serveYard(t).Addr().String())
	if got.object(t, exitFailed)["joined"] != 4.0 || !strings.Contains(got.stderr, "2 of 6 bots failed") || !strings.Contains(got.stderr, "full") {
		t.Errorf("got %+v", got)
	}
}

func TestUnreachableServer(t *testing.T) {
	t.Parallel()
	silent, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	got := run(t.Context(), "bot --count 2 --seconds 600 --json", silent.LocalAddr().String())
	if got.object(t, exitFailed)["joined"] != 0.0 || !strings.Contains(got.stderr, "did not answer") {
		t.Errorf("got %+v", got)
	}
}

func TestPortInUse(t *testing.T) {
	address := serveYard(t).Addr().String()
	for _, line := range []string{"serve drop --listen", "demo --no-open --listen"} {
		if got := run(t.Context(), line, address); got.status != exitFailed || !strings.Contains(got.stderr, "cannot listen on TCP port") {
			t.Errorf("%s: %+v", line, got)
		}
	}
}
