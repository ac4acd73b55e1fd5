package client

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
)

// pair returns a function that runs one millisecond of a client and an arena.
func pair(c *Client) (step func()) {
	level, _ := scene.Lookup("arena")
	server, _ := sector.NewServer(sector.Config{})
	_, _ = server.Open(0, level)
	var now time.Duration
	return func() {
		now += time.Millisecond
		c.Advance(now, func(datagram []byte) { server.Receive(now, sector.Addr{}, datagram) })
		server.Advance(now, func(_ sector.Addr, datagram []byte) { c.Receive(now, datagram) })
	}
}

func Example() {
	c, _ := New(Config{Name: "Blue"})
	step := pair(c) // package host does this with a real socket
	for c.Status() != Playing {
		step()
	}
	ball := c.Controls()[0].Body
	_ = c.SetInput(ball, arena.Input{X: 1})
	for range 1000 {
		step()
	}
	pose, _ := c.Drawn(ball)
	fmt.Println(pose.Position.X > 2)
	// Output: true
}

func TestAnotherBuildOfAGameIsNamed(t *testing.T) {
	rules, _ := match.Lookup("arena", match.Newest)
	for words, offer := range map[string]wire.Offer{
		`lacks version 1 of the game "chess"`: {Game: "chess", GameVersion: 1},
		"lacks version 99":                    {Game: "arena", GameVersion: 99},
		"other types":                         {Game: "arena", GameVersion: rules.Version(), Fingerprint: rules.Fingerprint() + 1},
	} {
		if _, err := findGame(&offer); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want an error that says %q", err, words)
		}
	}
}
