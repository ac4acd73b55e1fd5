package host_test

import (
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/scene"
)

var sluggish = game.Register(game.Rules{Name: "sluggish", Version: 1, Tick: func(*game.Match) error {
	time.Sleep(100 * time.Millisecond)
	return nil
}})

func TestOverloadIsLoggedAndCounted(t *testing.T) {
	var log strings.Builder // which is read once the server has closed
	config := host.ServerConfig{Listen: "127.0.0.1:0", Log: slog.New(slog.NewTextHandler(&log, nil))}
	server, err := host.Serve(config, &scene.Scene{Name: "swamp", Game: sluggish.Name()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	eventually(t, "the sector is overloaded", func() bool { return statsOf(server).Overloads == 1 })
	metrics := httptest.NewRecorder()
	server.Metrics().ServeHTTP(metrics, httptest.NewRequestWithContext(t.Context(), "GET", "/metrics", nil))
	for _, want := range []string{`entrain_sector_overloaded{sector="swamp"} 1`, "entrain_sector_overloads_total 1", "entrain_lost_seconds_total"} {
		if !strings.Contains(metrics.Body.String(), want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
	_ = server.Close()
	if !strings.Contains(log.String(), `level=WARN msg="sector overloaded" sector=swamp`) {
		t.Errorf("the log is:\n%s", &log)
	}
}
