//go:build browser

package web_test

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/token"
	"github.com/entrain/entrain/vec"
)

// yard has one crate, which guests may not touch, where the camera of a player with no body looks.
func yard() *scene.Scene {
	s := &scene.Scene{Name: "yard", Mode: scene.Authoritative}
	s.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Plane()})
	s.Add(physics.BodyDef{Name: markup, Shape: shape.Box(vec.XYZ(3, 3, 3)), Mass: 20, Position: vec.XYZ(0, 1.5, 0)})
	return s
}

func (p tab) mouse(action input.DispatchMouseEventType, x, y float64) {
	p.t.Helper()
	p.do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		event := input.DispatchMouseEventParams{Type: action, X: x, Y: y, Button: input.MouseButtonLeft, Buttons: 1, ClickCount: 1}
		_, err := chromedp.Call(ctx, input.DispatchMouseEvent, event)
		return err
	}))
}

// dragCrate presses on the middle of the view, and moves up.
func dragCrate(p tab) {
	p.await(`entrain.client.status.phase === "playing" && entrain.client.pose("2") && entrain.view.camera.target.y > 1`)
	p.mouse(input.DispatchMouseEventTypeMousePressed, 200, 130)
	p.mouse(input.DispatchMouseEventTypeMouseMoved, 200, 60)
}

// checkManager drags the yard's crate as a guest, and then as an admin.
func checkManager(p tab, address string, key token.Key) {
	p.do(chromedp.Navigate(address + "?quality=low&sector=yard"))
	dragCrate(p)
	p.await(`document.querySelector("#refused").innerText.includes("a guest has no right to grab")`)
	p.mouse(input.DispatchMouseEventTypeMouseReleased, 200, 60)
	p.await(`document.querySelector("#inspector bdi").textContent === %q && document.querySelector("[name=mass]").value === "20"`, markup)

	text, err := key.Sign(manager.Identity{Name: markup, Roles: []string{manager.Admin}, Sectors: []string{"yard"}, Expires: time.Now().Add(time.Hour)})
	if err != nil {
		p.t.Fatal(err)
	}
	evaluate[bool](p, `window.guest = true; location.hash = "token=%s"; true`, text)
	p.await(`!window.guest && location.hash === ""`)
	dragCrate(p)
	p.await(`entrain.client.pose("2")[1] > 4 && document.querySelector("#inspector small").textContent.includes(%q)`, markup)
	p.mouse(input.DispatchMouseEventTypeMouseReleased, 200, 60)
	p.await(`entrain.client.pose("2")[1] < 2`)
	evaluate[bool](p, `Object.assign(document.querySelector("[name=mass]"), { value: "35" }).dispatchEvent(new Event("change"))`)
	p.await(`document.querySelector("[name=mass]").defaultValue === "35"`)
	if images := evaluate[int](p, "document.images.length"); images != 0 {
		p.t.Errorf("names made %d images", images)
	}

	// The token is good for this sector only. Another is joined as a guest, who has a field for a name.
	for _, visit := range []struct {
		sector  string
		asGuest bool
	}{{"relay", true}, {"yard", false}} {
		p.do(chromedp.Navigate(address + "?quality=low&sector=" + visit.sector))
		p.await(`entrain.client.status.phase === "playing" && entrain.client.status.sector === %q && document.querySelector("#name").hidden !== %v`, visit.sector, visit.asGuest)
	}
	evaluate[bool](p, "sessionStorage.clear(); true")
}
