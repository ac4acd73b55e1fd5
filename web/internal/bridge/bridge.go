// Package bridge is the Go half of the browser client. It runs a client behind a
// link that the player can make worse, takes commands as JSON, and reports poses as
// one run of floats and everything rarer as JSON. page/src/client is the other half.
package bridge

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/net/identity"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Page is where a Bridge's results go. No slice is valid after the call that passes it.
type Page interface {
	// Send passes a datagram to the server.
	Send(datagram []byte)
	// Report passes what has changed, as JSON.
	Report(news []byte)
	// Draw passes where the things last reported are: lists of floats, each after its length.
	Draw(floats []float32)
	// Keep passes a downloaded scene, for [Bridge.Offer] on a later visit.
	Keep(scene []byte)
}

// Bridge connects one client to one page. It is not safe for concurrent use.
type Bridge struct {
	page     Page
	client   *client.Client // nil until the page asks to join
	replay   *replay        // nil unless it asks for a recording instead
	up, down *netsim.Pipe

	news    news // not yet reported
	told    told
	meter   meter
	scenery scenery
	scenes  scenes
	asked   map[uint64]uint64 // the page's numbers for requests, by the client's
}

// New returns a bridge that waits for a join command.
func New(page Page) *Bridge {
	return &Bridge{page: page, scenes: scenes{page: page}, up: netsim.NewPipe(netsim.Conditions{}, 1), down: netsim.NewPipe(netsim.Conditions{}, 2)}
}

// Receive takes a datagram from the server.
func (b *Bridge) Receive(now time.Duration, datagram []byte) {
	b.down.Send(now, datagram)
	b.deliver(now)
}

func (b *Bridge) deliver(now time.Duration) {
	if b.client == nil {
		return
	}
	for datagram, ok := b.down.Receive(now); ok; datagram, ok = b.down.Receive(now) {
		b.client.Receive(now, datagram)
	}
}

func (b *Bridge) dispatch(now time.Duration) {
	for datagram, ok := b.up.Receive(now); ok; datagram, ok = b.up.Receive(now) {
		b.page.Send(datagram)
	}
}

// Advance brings the client to the present, and returns how soon it next has work.
func (b *Bridge) Advance(now time.Duration) time.Duration {
	if b.replay != nil {
		b.replay.advance(now)
	}
	if b.client == nil {
		return math.MaxInt64
	}
	b.deliver(now)
	// Datagrams leave before the simulation runs. If they waited for it, a slow rollback
	// would look like latency, the client would run further ahead, and the next would be slower.
	b.dispatch(now)
	b.client.Advance(now, func(datagram []byte) {
		b.up.Send(now, datagram)
		b.dispatch(now)
	})
	b.gather(now)
	b.report()
	return max(0, min(b.client.Deadline(), b.up.Deadline(), b.down.Deadline())-now)
}

// Frame passes the page the poses as of the last Advance, after any change in the bodies.
func (b *Bridge) Frame() {
	if b.replay != nil {
		b.replay.frame()
	}
	if b.client == nil || b.client.Match() == nil {
		return
	}
	b.scenery.survey(b.client.Match().World(), b.client, &b.news)
	if b.news.Bodies != nil {
		b.gatherMatch() // who controls them may have changed too
	}
	b.report()
	b.page.Draw(b.scenery.frame())
}

// command has one field set.
type command struct {
	Join *struct {
		Sector, Name, Token, Key string
		Spectate                 bool
		Timeout                  float64 // seconds
	}
	Input *struct {
		Body  physics.BodyID `json:",string"`
		Value json.RawMessage
	}
	Message *struct {
		Name  string
		Value json.RawMessage
	}
	Impair *struct{ RoundTrip, Jitter, Loss float64 } // seconds, and a share
	Show   *struct {
		Remote     client.Remote
		Prediction client.Prediction
		Ghosts     bool
	}
	Look  *[3]float32
	Ask   *ask
	Watch *[]string
	Pick  *ray
	Close bool
}

// Command carries out a command given as JSON, or reports why not.
func (b *Bridge) Command(now time.Duration, text []byte) {
	if b.replay != nil {
		b.replay.command(text)
	} else if err := b.obey(now, text); err != nil {
		b.news.Refusal = err.Error()
	}
	b.report()
}

func (b *Bridge) obey(now time.Duration, text []byte) error {
	var c command
	if err := json.Unmarshal(text, &c); err != nil {
		return fmt.Errorf("bad command: %w", err)
	}
	switch {
	case c.Impair != nil:
		return b.impair(netsim.Conditions{Delay: Seconds(c.Impair.RoundTrip / 2), Jitter: Seconds(c.Impair.Jitter / 2), Loss: c.Impair.Loss})
	case c.Join != nil && b.client == nil:
		config := client.Config{
			Sector: c.Join.Sector, Name: c.Join.Name, Token: c.Join.Token, Spectate: c.Join.Spectate,
			JoinTimeout: Seconds(c.Join.Timeout), SceneCache: &b.scenes,
		}
		if err := b.join(config, c.Join.Key); err != nil {
			b.news.Status = &status{Phase: phaseClosed, Error: err.Error()}
		}
		return nil
	case b.client == nil:
		return errors.New("the client has not joined")
	case c.Input != nil:
		return b.setInput(c.Input.Body, c.Input.Value)
	case c.Message != nil:
		return b.sendMessage(c.Message.Name, c.Message.Value)
	case c.Show != nil:
		b.scenery.ghosts = c.Show.Ghosts
		return errors.Join(b.client.SetRemote(c.Show.Remote), b.client.SetPrediction(c.Show.Prediction))
	case c.Look != nil:
		return b.client.SetViewpoint(vec.XYZ(c.Look[0], c.Look[1], c.Look[2]))
	case c.Ask != nil:
		b.ask(c.Ask)
		return nil
	case c.Watch != nil:
		return b.client.Watch(*c.Watch...)
	case c.Pick != nil:
		return b.pick(c.Pick)
	case c.Close:
		b.client.Close(now, b.page.Send) // past the added delay, which the page will not outlive
		return nil
	}
	return errors.New("bad command: it asks for nothing that can be done now")
}

func (b *Bridge) join(config client.Config, key string) (err error) {
	if key != "" {
		config.ServerKey, err = identity.Parse(key)
		if err != nil {
			return err
		}
	}
	config.Stopwatch = stopwatch
	b.client, err = client.New(config)
	return err
}

func (b *Bridge) impair(oneWay netsim.Conditions) error {
	if err := oneWay.Validate(); err != nil {
		return err
	}
	b.up.Set(oneWay)
	b.down.Set(oneWay)
	return nil
}

// Seconds converts the page's unit of time, clamped to what a Duration can hold.
func Seconds(s float64) time.Duration {
	const limit = 1e9
	return time.Duration(max(-limit, min(s, limit)) * float64(time.Second))
}
