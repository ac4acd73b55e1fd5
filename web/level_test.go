//go:build browser

package web_test

import (
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/scene"
)

func level(t *testing.T) *scene.Scene {
	s, err := scene.Open("../examples/level/yard.toml")
	if err != nil {
		t.Fatal(err)
	}
	s.Name = "level"
	return s
}

// levelScript finds what the page draws with one of the file's materials, and as wire.
const levelScript = `
	window.drawn = (test) => { const all = []; entrain.view.scene.traverseVisible((o) => { if (o.material && test(o.material)) all.push(o); }); return all; };
	window.gem = () => drawn((material) => material.name === "Ruby")[0]?.instanceMatrix.array.subarray(12, 15);
	window.body = (name) => entrain.client.pose(entrain.client.bodies.find((body) => body.name === name).id);
	true`

func checkCrouching(p tab) {
	const head = `entrain.client.body(entrain.client.match.controls[0].body).top`
	p.await(`document.querySelector("kbd[data-action=Crouch]").checkVisibility()`)
	standing := evaluate[float64](p, head)
	p.key("KeyQ", input.DispatchKeyEventTypeKeyDown)
	p.await(head+" < %v", standing-0.5)
	p.key("KeyQ", input.DispatchKeyEventTypeKeyUp)
	p.await(head+" === %v", standing)
}

func checkLevel(p tab, server *host.Server) {
	p.do(chromedp.Navigate(server.URL() + "?quality=low&sector=level"))
	p.await(`entrain.client.status.sector === "level" && entrain.client.status.phase === "playing"`)
	evaluate[bool](p, levelScript)
	p.await(`gem()[1] < 3 && gem().every((x, i) => Math.abs(x - body("Gem")[i]) < 1e-3)`) // it has fallen, with its mesh
	p.await(`drawn((material) => material.name === "Grass" && material.map.image.width === 2).length === 1`)
	p.await(`document.getElementById("download").hidden && drawn((material) => material.wireframe).length === 0`)
	p.key("KeyC", input.DispatchKeyEventTypeKeyDown)
	p.await(`drawn((material) => material.wireframe).length > 5`)

	checkCrouching(p)

	kept := evaluate[int](p, `new Promise((done) => { indexedDB.open("entrain").onsuccess = ({ target }) => {
		target.result.transaction("scenes").objectStore("scenes").get("level").onsuccess = ({ target }) => done(target.result?.length ?? 0);
	}; })`)
	if kept == 0 {
		p.t.Error("the page has not kept the scene")
	}

	changed := level(p.t)
	changed.Bodies[0].Name = "Meadow"
	changed.Art = nil
	if err := server.Reload(changed); err != nil {
		p.t.Fatal(err)
	}
	p.await(`entrain.client.status.phase === "playing" && body("Meadow") && !gem()`)
}
