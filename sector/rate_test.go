package sector_test

import (
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
)

func TestFloodOfReportsIsDropped(t *testing.T) {
	r, _ := join(t, scene.Authoritative)
	for range 6000 {
		r.server.Receive(r.now, sector.Addr{}, r.conn.Poll(r.now, wire.Append(nil, &wire.Report{})))
	}
	if stats := r.server.Stats(); stats.Refused != 1000 || stats.Connections != 1 {
		t.Errorf("%+v", stats)
	}
}

func TestFloodOfMessagesIsRefused(t *testing.T) {
	r, _ := join(t, scene.Authoritative)
	for range 3000 {
		_ = r.conn.Queue(wire.Marshal(&wire.Subscription{}))
	}
	r.run(time.Second, nil)
	if refusal, ok := r.received[len(r.received)-1].(*wire.Refusal); !ok || !strings.Contains(refusal.Reason, "200 messages a second") {
		t.Errorf("the last message is %+v", r.received[len(r.received)-1])
	}
}

func TestCrowdsUpdateIsSpreadOverTicks(t *testing.T) {
	b := newLoopback(t, sector.Config{})
	level, _ := scene.Lookup("arena")
	level.Mode, level.Bodies, level.Physics.TickRate, level.Updates.Rate, level.MaxSpectators = scene.Authoritative, level.Bodies[:1], 60, 30, 128
	level.Clients.Predict = "avatar" // so that each update is sent
	open, err := b.server.Open(0, level)
	if err != nil {
		t.Fatal(err)
	}
	for range 128 {
		b.add(client.Config{Spectate: true, Light: true})
	}
	b.run(50 * time.Millisecond)
	first, last := b.clients[0], b.add(client.Config{})
	b.run(500 * time.Millisecond)
	ball := last.Controls()[0].Body
	_ = last.SetInput(ball, arena.Input{X: 1})
	var heard [2][2]int // by client, and by the tick's parity
	for range 250 {
		before := [2]uint64{first.Stats().BytesReceived, last.Stats().BytesReceived}
		b.run(time.Millisecond)
		for i, c := range []*client.Client{first, last} {
			if c.Stats().BytesReceived > before[i] {
				heard[i][open.Info().Tick%2]++
			}
		}
	}
	if heard[0][0] < 14 || heard[1][1] < 14 || heard[1][0] > 2 || last.Stats().Corrections > 1 {
		t.Errorf("packets came on even and odd ticks %v times, with %d corrections", heard, last.Stats().Corrections)
	}
}
