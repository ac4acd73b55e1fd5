//go:build load

package netlab_test

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/cli/bot"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
)

// BenchmarkTick gives the processor time that the server spends on each tick of a full plaza, and on the
// datagrams that came before it. There are no sockets, and other work on the machine hardly shows.
func BenchmarkTick(b *testing.B) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	c := newCrowd(b)
	for range 10 * 60 {
		c.play(b)
		c.serve()
	}
	if players := c.server.Sectors()[0].Info().Players; players != len(c.clients) {
		b.Fatalf("only %d players joined", players)
	}
	var ticks []float64
	var sum float64
	for b.Loop() {
		c.play(b)
		began := threadTime()
		c.serve()
		took := 1e3 * (threadTime() - began).Seconds()
		ticks, sum = append(ticks, took), sum+took
	}
	slices.Sort(ticks)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(sum/float64(len(ticks)), "mean-ms")
	b.ReportMetric(ticks[len(ticks)*99/100], "p99-ms")
	b.ReportMetric(ticks[len(ticks)-1], "worst-ms")
}

func threadTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t)
	return time.Duration(t.Nano())
}

// crowd is a server and the bots of "bot --light", on virtual time.
type crowd struct {
	now      time.Duration
	server   *sector.Server
	clients  []*client.Client
	bots     []*bot.Wanderer
	up, down []parcel
}

type parcel struct {
	client uint64
	data   []byte
}

func newCrowd(b *testing.B) *crowd {
	level, _ := scene.Lookup("plaza")
	level.Mode = scene.Authoritative
	server, err := sector.NewServer(sector.Config{MaxPerAddress: -1})
	if err == nil {
		_, err = server.Open(0, level)
	}
	c := &crowd{server: server}
	for i := 0; i < level.MaxPlayers && err == nil; i++ {
		var player *client.Client
		player, err = client.New(client.Config{Name: fmt.Sprint("bot ", i), Light: i > 0})
		c.clients, c.bots = append(c.clients, player), append(c.bots, bot.New(uint64(i), 5))
		c.bots[i].View = c.clients[0].Match
	}
	if err != nil {
		b.Fatal(err)
	}
	return c
}

func (c *crowd) play(b *testing.B) {
	c.now += time.Second/60 + 1
	for _, p := range c.down {
		c.clients[p.client].Receive(c.now, p.data)
	}
	c.down = c.down[:0]
	for i, player := range c.clients {
		if err := c.bots[i].Step(c.now, player); err != nil {
			b.Fatal(err)
		}
		player.Advance(c.now, func(data []byte) { c.up = append(c.up, parcel{uint64(i), bytes.Clone(data)}) })
		player.Events()
	}
}

func (c *crowd) serve() {
	for _, p := range c.up {
		c.server.Receive(c.now, sector.Addr{Stream: p.client}, p.data)
	}
	c.up = c.up[:0]
	c.server.Advance(c.now, func(to sector.Addr, data []byte) { c.down = append(c.down, parcel{to.Stream, bytes.Clone(data)}) })
	c.server.Events()
}
