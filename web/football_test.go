//go:build browser

package web_test

import (
	"log/slog"
	"net/http"
	"slices"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	_ "github.com/entrain/entrain/examples/football"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

// checkFootball checks that the HUD follows the game, and that its banner waits until a goal is confirmed.
func checkFootball(p tab, page http.Handler) {
	s, _ := scene.Lookup("football")
	s.Access.Rules = []manager.Rule{{Allow: []manager.Action{manager.Teleport}}}
	for i := range s.Bodies {
		if s.Bodies[i].Kind == "car" {
			s.Bodies[i].Locked = physics.LinearAxes // so that only the test scores
		}
	}
	server, err := host.Serve(host.ServerConfig{Listen: "127.0.0.1:0", Page: page, Log: slog.New(slog.DiscardHandler)}, s)
	if err != nil {
		p.t.Fatal(err)
	}
	defer server.Close()

	p.do(chromedp.Navigate(server.URL() + "?quality=low"))
	p.await(`document.querySelector("#football-tank").textContent === "100"`)
	evaluate[bool](p, `
		window.text = (name) => document.querySelector("#football-" + name).textContent;
		window.banners = [];
		entrain.client.on("event", ({ name, stage }) => { if (name === "goal") banners.push(stage + ":" + text("title")); });
		true`)
	p.key("ShiftLeft", input.DispatchKeyEventTypeKeyDown)
	p.await(`entrain.client.match.controls.length === 1 && text("tank") < 50 && text("clock").startsWith("2:")`)
	p.key("ShiftLeft", input.DispatchKeyEventTypeKeyUp)

	// A page that falls behind skips events, so goals are scored until it receives one.
	evaluate[bool](p, `
		const score = () => entrain.client.ask({ action: "teleport", path: "bodies/ball", position: [0, 2, 43] });
		window.scoring = setInterval(score, 1000);
		true`)
	p.await(`text("blue") > 0 && /^[1-9]\d* – 0$/.test(text("score"))`)
	banners := evaluate[[]string](p, "clearInterval(scoring); banners")
	if shown := slices.Index(banners, "confirmed:Goal!"); shown < 1 || banners[shown-1] != "predicted:" {
		p.t.Errorf("at each stage of a goal the banner was %q", banners)
	}
}
