//go:build browser

package web_test

import (
	"context"
	"flag"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/web"
)

var screenshots = flag.String("screenshots", "", "a folder in which to keep pictures of the pages")

func (p tab) keepScreenshot(name string) {
	p.t.Helper()
	if *screenshots == "" {
		return
	}
	p.do(chromedp.EmulateViewport(1100, 650))
	evaluate[bool](p, `new Promise((done) => setTimeout(() => done(true), 3000))`)
	ctx, cancel := context.WithTimeout(p.ctx, waitLimit)
	defer cancel()
	picture, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600)
	}
	if err != nil {
		p.t.Fatal(err)
	}
}

func TestExactNeighbourhoodsOverASlowLink(t *testing.T) {
	browser := startChromium(t)
	log := slog.New(slog.DiscardHandler)
	page := web.Handler(web.Config{Source: entrain.Source(), Log: log})
	t.Cleanup(page.Close)
	if err := page.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"county", "arena-authoritative"} {
		t.Run(name, func(t *testing.T) {
			level, _ := scene.Lookup(name)
			server, err := host.Serve(host.ServerConfig{Listen: "127.0.0.1:0", Page: page, Log: log}, level)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = server.Close() })
			p := joinPage(openTab(browser, t, server.URL()+"?quality=low"), 1)
			evaluate[bool](p, `client.impair({ roundTrip: 0.2, jitter: 0.01, loss: 0.02 }); client.on("stats", (s) => (window.stats = s)); true`)
			p.await("stats.roundTrip > 0.18")
			evaluate[bool](p, `window.own = client.match.controls[0].body; window.start = [...client.pose(own)]; window.checks = stats.checks; true`)
			p.key("KeyW", input.DispatchKeyEventTypeKeyDown)
			p.await("Math.hypot(client.pose(own)[0] - start[0], client.pose(own)[2] - start[2]) > 8 && stats.checks > checks + 6")
			p.key("KeyW", input.DispatchKeyEventTypeKeyUp)
			p.await("client.isExact(own)")
			t.Log(evaluate[string](p, "JSON.stringify(stats)"))
			if desyncs := evaluate[int](p, "stats.desyncs"); desyncs > 0 {
				t.Errorf("there were %d desyncs", desyncs)
			}
			p.keepScreenshot(name)
		})
	}
}
