//go:build browser

package web_test

import (
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// checkPortal walks through a portal to a sector that was asleep, with one press of a key, and comes back by the lobby.
func checkPortal(p tab, page http.Handler) {
	floor := physics.BodyDef{Motion: physics.Static, Shape: shape.Plane()}
	near := &scene.Scene{Name: "near", Game: "walk", Mode: scene.Authoritative, Bodies: []physics.BodyDef{floor}}
	far := &scene.Scene{Name: "far", Game: "walk", Mode: scene.Relay, Bodies: []physics.BodyDef{floor}}
	gate := physics.BodyDef{Kind: scene.PortalKind, Motion: physics.Static, Sensor: true, Shape: shape.Box(vec.XYZ(6, 3, 1)), Position: vec.XYZ(0, 1.5, -2)}
	near.Play.Portals = []scene.Portal{{Body: near.Add(gate), To: "far"}}
	server, err := host.Serve(host.ServerConfig{Listen: "127.0.0.1:0", Page: page, Idle: time.Minute, Log: slog.New(slog.DiscardHandler)}, near, far)
	if err != nil {
		p.t.Fatal(err)
	}
	defer server.Close()

	p.do(chromedp.Navigate(server.URL() + "?quality=low&name=" + url.QueryEscape(markup)))
	joinPage(p, 1)
	evaluate[bool](p, `document.querySelector("#browse").click(); entrain.view.camera.yaw = 0; true`)
	p.await(`document.querySelector("#tags").textContent.includes("→ far") && document.querySelector("#directory").textContent.includes("farasleep")`)
	p.key("KeyW", input.DispatchKeyEventTypeKeyDown)
	p.await(`client.status.sector === "far" && client.status.phase === "playing" && location.search.includes("sector=far") && place(1)[2] < -5`)
	p.key("KeyW", input.DispatchKeyEventTypeKeyUp)
	p.await(`document.querySelector(".listing").textContent === %q && !document.querySelector("#directory img")`, "far1 / 64relay · "+markup)
	evaluate[bool](p, `document.querySelectorAll(".listing")[1].click(); true`)
	p.await(`entrain.client.status.sector === "near" && entrain.client.status.phase === "playing"`)
}
