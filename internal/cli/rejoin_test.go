package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/sector"
)

func TestABotThatEndsWhileRejoiningFails(t *testing.T) {
	t.Parallel()
	server := serveYard(t)
	ended := make(chan struct{})
	defer close(ended)
	go func() { // the server hangs once the bot has played for a second
		for polls := 0; polls < 10; time.Sleep(100 * time.Millisecond) {
			err := server.Do(func(_ time.Duration, s *sector.Server) {
				if s.Sectors()[0].Info().Players > 0 {
					polls++
				}
			})
			if err != nil {
				return
			}
		}
		_ = server.Do(func(time.Duration, *sector.Server) { <-ended })
	}()
	got := run(t.Context(), "bot --count 1 --seconds 8 --json", server.Addr().String())
	report := got.object(t, exitFailed)
	if report["joined"] != 1.0 || report["longest_silence_seconds"].(float64) < 5 || !strings.Contains(got.stderr, "was lost") {
		t.Errorf("got %+v", got)
	}
}
