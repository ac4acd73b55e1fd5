//go:build browser

package web_test

import (
	"flag"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/internal/cli/bot"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/web"
)

var frameSeconds = flag.Int("frame-seconds", 0, "measure for this long what the arena's page spends on simulation")

// This reports elapsed time, so it needs a quiet machine, and judges nothing but that the match was as meant.
func TestFrameCost(t *testing.T) {
	if *frameSeconds <= 0 {
		t.Skip("it is a measurement; give -frame-seconds")
	}
	browser := startChromium(t)
	log := slog.New(slog.DiscardHandler)
	page := web.Handler(web.Config{Source: entrain.Source(), Log: log})
	t.Cleanup(page.Close)
	arena, _ := scene.Lookup("arena")
	server, err := host.Serve(host.ServerConfig{Listen: "127.0.0.1:0", Page: page, Log: log}, arena)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	p := openTab(browser, t, server.URL()+"?quality=low")
	if err := page.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	joinPage(p, 1)
	for seed := range uint64(15) {
		player := bot.New(seed, 5)
		c, err := host.Join(t.Context(), server.Addr().String(), host.ClientConfig{
			Client: client.Config{Light: seed%5 > 0}, // the others see the crates, and make for them
			Step: func(now time.Duration, c *client.Client) (time.Duration, error) {
				return player.Deadline(), player.Step(now, c)
			},
		})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = c.Close() })
	}
	evaluate[bool](p, `client.impair({ roundTrip: 0.15, jitter: 0, loss: 0 }); window.seconds = []; client.on("stats", (s) => seconds.push(s)); true`)
	const warmUp = 5
	for second := range warmUp + *frameSeconds {
		p.await("seconds.length > %d", second)
	}
	perFrame := evaluate[[]float64](p, "seconds.slice(%d).map((s) => (1000 * s.load) / 60)", warmUp)
	slices.Sort(perFrame)
	t.Logf("simulation for each 60th of a second: median %.1f ms, worst second %.1f ms", perFrame[len(perFrame)/2], perFrame[len(perFrame)-1])
	t.Log(evaluate[string](p, `JSON.stringify(stats) + " " + document.getElementById("checked").textContent.replace(/\s+/g, " ")`))
	if !evaluate[bool](p, "client.match.players.length === 16 && stats.roundTrip >= 0.15 && stats.checks > 0 && stats.desyncs === 0") {
		t.Error("the page was not in step with 16 players at 150 ms")
	}
}
