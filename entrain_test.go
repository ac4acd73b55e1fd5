//go:build unix

package entrain_test

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/host"
)

// TestMain lets the test binary stand in for a game's binary.
func TestMain(m *testing.M) {
	if os.Getenv("ENTRAIN_TEST_MAIN") != "" {
		entrain.Main()
	}
	m.Run()
}

func TestSignalStopsTheServerCleanly(t *testing.T) {
	for signal, line := range map[syscall.Signal]string{syscall.SIGINT: "demo --no-open", syscall.SIGTERM: "serve arena"} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			command := exec.CommandContext(ctx, os.Args[0], strings.Fields(line+" --listen 127.0.0.1:0")...)
			// With no tools on the path, the page fails at once rather than being built. Play must go on without it.
			command.Env = append(os.Environ(), "ENTRAIN_TEST_MAIN=1", "PATH=", "ENTRAIN_CACHE="+t.TempDir(), "ENTRAIN_HOME="+t.TempDir())
			stdout, err := command.StdoutPipe()
			if err != nil {
				t.Fatal(err)
			}
			if err := command.Start(); err != nil {
				t.Fatal(err)
			}
			var address string
			for lines, found := bufio.NewScanner(stdout), false; !found && lines.Scan(); {
				address, found = strings.CutPrefix(strings.TrimSuffix(lines.Text(), "/"), "Play at http://")
			}
			player, err := host.Join(ctx, address, host.ClientConfig{Client: client.Config{Light: true}})
			if err != nil {
				t.Fatal(err)
			}

			if err := command.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			if err := command.Wait(); err != nil {
				t.Errorf("the server ended with %v", err)
			}
			select {
			case <-player.Done():
			case <-ctx.Done():
			}
			if err := player.Close(); err == nil || !strings.Contains(err.Error(), "shutting down") {
				t.Errorf("the player was told %v", err)
			}
		})
	}
}
