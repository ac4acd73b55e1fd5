//go:build browser && bullet && ode

package web_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
	"github.com/entrain/entrain/web"
)

// The page lacks both engines, and is shown the server's state. The Go client has them, and predicts.
func TestEnginesHostAPageAndAGoClientOnThePlayground(t *testing.T) {
	requireTool(t, "go")
	requireTool(t, "npm")
	browser := startChromium(t)
	log := slog.New(slog.NewTextHandler(t.Output(), nil))
	page := web.Handler(web.Config{Source: entrain.Source(), CacheDir: t.TempDir(), Log: log})
	t.Cleanup(page.Close)
	for _, name := range []string{"bullet", "ode"} {
		t.Run(name, func(t *testing.T) {
			s, _ := scene.Lookup("playground")
			s.Engine = name
			server, err := host.Serve(host.ServerConfig{Listen: "127.0.0.1:0", Page: page, Log: log}, s)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = server.Close() })
			tab := openTab(browser, t, server.URL()+"?quality=low")
			if err := page.Wait(t.Context()); err != nil {
				t.Fatal(err)
			}
			joinPage(tab, 1)
			bowl(t, tab, joinBot(t, server.Addr().String()))
		})
	}
}

// bowl sends the page's ball into the skittles, and the Go client's west. Each must see what the other did.
func bowl(t *testing.T, tab tab, bot udpBot) {
	tab.await(`client.status.mode === "authoritative" && client.match.players.length === 2 && place(2)`)
	evaluate[bool](tab, "entrain.view.camera.yaw = 0; true")
	tab.key("KeyW", input.DispatchKeyEventTypeKeyDown)
	tab.await("client.match.players[0].state.score.Points > 0")
	tab.key("KeyW", input.DispatchKeyEventTypeKeyUp)

	eventually(t, "the Go client to predict its ball and see a skittle down", func() (seen bool) {
		bot.do(t, func(c *client.Client) error {
			for body := range c.Match().World().Bodies() {
				seen = seen || strings.HasPrefix(body.Name, "skittle") && body.Rotation.Rotate(vec.XYZ(0, 1, 0)).Y < 0.5
			}
			seen = seen && len(c.Controls()) == 1 && c.Simulates(c.Controls()[0].Body)
			return nil
		})
		return seen
	})
	bot.do(t, func(c *client.Client) error { return c.SetInput(c.Controls()[0].Body, arena.Input{X: -1}) })
	tab.await("place(2)[0] < -6")
}
