package sector_test

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/panics"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/vec"
)

// corrupter alters one message, or one unreliable payload, of those that pass it.
type corrupter struct {
	isMessage bool
	after     int // how many to let by first
	at        int // the byte from which to flip bits; negative replaces the whole
	bits      []byte
}

func (s *corrupter) corrupt(data []byte, isMessage bool) []byte {
	if s == nil || isMessage != s.isMessage || len(data) == 0 {
		return data
	}
	s.after--
	if s.after != -1 {
		return data
	}
	if s.at < 0 {
		return s.bits
	}
	at := s.at % len(data)
	data = append(append([]byte{}, data...), make([]byte, max(at+len(s.bits)-len(data), 0))...)
	for i, b := range s.bits {
		data[at+i] ^= b
	}
	return data
}

// pass moves what one connection has received to the other, and sends it on.
func (s *corrupter) pass(now time.Duration, payload []byte, from, to *link.Conn, send func([]byte)) {
	for message, ok := from.Message(); ok; message, ok = from.Message() {
		_ = to.Queue(s.corrupt(message, true))
	}
	payload = s.corrupt(payload, false)
	for d := to.Poll(now, payload[:min(len(payload), link.MaxPayload)]); d != nil; d = to.Poll(now, nil) {
		send(d)
	}
}

// playCorrupted runs a short match through a proxy that holds the keys to both ends. So the damage
// meets every decoder in the state in which it really runs.
func playCorrupted(t *testing.T, mode uint8, up, down *corrupter) (*sector.Server, *client.Client) {
	random := rand.NewChaCha8([32]byte{})
	level, _ := scene.Lookup("arena")
	level.Mode = []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay}[mode%3]
	level.Bodies, level.Physics.TickRate = level.Bodies[:8], 30
	server, _ := sector.NewServer(sector.Config{Random: random, Policy: func(*game.Match, manager.Case) error { return nil }})
	if _, err := server.Open(0, level); err != nil {
		t.Fatal(err)
	}
	player, _ := client.New(client.Config{Random: random, Prediction: client.PredictTouched, Remote: client.Remote(mode / 3 % 6)})
	config := link.Config{Protocol: wire.Protocol, Random: random, FirstCounter: wire.FirstCount}
	listener, _ := link.Listen(config)
	outer, _ := link.Dial(config)
	var inner *link.Conn

	for now, step := time.Duration(0), 0; now < 1200*time.Millisecond; now += 20 * time.Millisecond {
		toServer := func(d []byte) { server.Receive(now, sector.Addr{}, d) }
		if controls := player.Controls(); player.Status() == client.Playing && len(controls) > 0 {
			act(player, controls[0].Body, step)
			step++
		}
		var forClient [][]byte
		toClient := func(d []byte) { forClient = append(forClient, append([]byte{}, d...)) }
		player.Advance(now, func(d []byte) {
			conn, payload, reply := listener.Receive(now, link.Addr{}, d)
			if reply != nil {
				toClient(reply)
			}
			if conn != nil {
				inner = conn
				up.pass(now, payload, inner, outer, toServer)
			}
		})
		for d := outer.Poll(now, nil); d != nil; d = outer.Poll(now, nil) {
			toServer(d)
		}
		var fromServer [][]byte
		server.Advance(now, func(_ sector.Addr, d []byte) { fromServer = append(fromServer, append([]byte{}, d...)) })
		for _, d := range fromServer {
			if payload, _ := outer.Receive(now, d); inner != nil {
				down.pass(now, payload, outer, inner, toClient)
			}
		}
		for _, d := range forClient {
			player.Receive(now, d)
		}
		player.Events()
		if player.Match() != nil {
			for body := range player.Match().World().Bodies() {
				player.Drawn(body.ID)
			}
		}
	}
	return server, player
}

// act has a player do a little of everything.
func act(player *client.Client, body physics.BodyID, step int) {
	_ = player.SetInput(body, arena.Input{X: game.Axis(step%3 - 1), Z: -1, Jump: step%5 == 0})
	switch step {
	case 0:
		_ = player.Send(arena.Chat{Text: "hello"})
	case 1:
		_ = player.Watch("gravity")
	case 2:
		_, _ = player.Ask(manager.Request{Action: manager.Spawn, Position: vec.XYZ(1, 3, 1), Shape: "capsule"})
	case 3:
		_, _ = player.Ask(manager.Request{Action: manager.Teleport, Body: body, Position: vec.XYZ(0, 2, 0)})
	}
}

func addSeeds(f *testing.F) {
	for mode := range uint8(3) {
		for after := range uint8(9) {
			f.Add(mode, true, after, int16(after), []byte{1 << (after % 8)})
		}
		f.Add(mode, false, uint8(6), int16(3), []byte{0x55})
	}
}

func TestProxyAloneDoesNoHarm(t *testing.T) {
	for mode := range uint8(3) {
		if server, player := playCorrupted(t, mode, nil, nil); player.Status() != client.Playing || server.Stats().Inputs < 10 || player.Stats().Desyncs != 0 {
			t.Errorf("mode %d: %v, %v, after %d inputs", mode, player.Status(), player.Err(), server.Stats().Inputs)
		}
	}
}

func FuzzMalformedServer(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, mode uint8, isMessage bool, after uint8, at int16, bits []byte) {
		_, player := playCorrupted(t, mode, nil, &corrupter{isMessage, int(after % 24), int(at), bits})
		if p, ok := errors.AsType[*panics.Panic](player.Err()); ok {
			t.Fatal(p, p.Stack)
		}
	})
}

func FuzzMalformedClient(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, mode uint8, isMessage bool, after uint8, at int16, bits []byte) {
		server, _ := playCorrupted(t, mode, &corrupter{isMessage, int(after % 24), int(at), bits}, nil)
		for _, event := range server.Events() {
			if event.Kind == sector.Stopped {
				t.Fatal(event.Reason, event.Value)
			}
		}
	})
}

// FuzzRequest has whatever JSON makes a request granted, and the match run on.
func FuzzRequest(f *testing.F) {
	f.Add(`{"action":"set","path":"bodies/#2/mass","value":30}`)
	f.Add(`{"action":"set","path":"sector/gravity","value":[0,-1.6,0]}`)
	f.Add(`{"action":"spawn","position":[1,3,1],"shape":"capsule","size":[1,2,1],"mass":5}`)
	f.Add(`{"action":"add-force","body":"2","name":"a","vector":[0,9,0],"at":[0,0,1],"seconds":1}`)
	f.Fuzz(func(t *testing.T, text string) {
		var request manager.Request
		if json.Unmarshal([]byte(text), &request) != nil {
			return
		}
		b := newLoopback(t, sector.Config{Policy: func(*game.Match, manager.Case) error { return nil }})
		b.open(t, "arena", scene.Authoritative, arena.Game)
		player := b.add(client.Config{})
		_, _ = player.Ask(request)
		b.run(200 * time.Millisecond)
		if player.Status() != client.Playing {
			t.Fatal(player.Err(), b.server.Events())
		}
	})
}
