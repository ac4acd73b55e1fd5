//go:build browser

package web_test

import (
	"bytes"
	"net/http/httptest"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/web"
)

// checkReplay uses the playback bar as a viewer does. The leaper of the recording slides at 5 m/s from the first second to the third.
func checkReplay(p tab, page *web.Page) {
	leap, _ := scene.Lookup("leap")
	var file bytes.Buffer
	if _, err := lab.Run(p.t.Context(), lab.Config{Scene: leap, Players: 1, Duration: 20 * time.Second, Record: &file}); err != nil {
		p.t.Fatal(err)
	}
	server := httptest.NewServer(web.Replay(page, file.Bytes()))
	defer server.Close()
	p.do(chromedp.Navigate(server.URL + "?quality=low"))
	const bar, toggle = `document.querySelector("#replay").textContent`, `document.querySelector("#replay button").textContent`
	p.await(`%s.includes("tick") && !%[1]s.includes("tick 0")`, bar)

	p.key("Space", input.DispatchKeyEventTypeKeyDown)
	p.await(`%s === "Play"`, toggle)
	set := `{ const e = document.querySelector("#replay %s"); e.value = %v; e.dispatchEvent(new Event(%q)); } true`
	evaluate[bool](p, set, "input", 2, "input")
	p.await(`Math.abs(entrain.client.pose("2")[0] - 5) < 0.01`)
	p.key("Period", input.DispatchKeyEventTypeKeyDown)
	p.await(`%s.includes("tick 121")`, bar)

	evaluate[bool](p, set, "select", 8, "change")
	p.key("Space", input.DispatchKeyEventTypeKeyDown)
	p.await(`%s === "Play" && entrain.client.pose("2")[0] > 9.9`, toggle)
}
