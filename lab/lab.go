package lab

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/bot"
	"github.com/entrain/entrain/internal/netsim"
	"github.com/entrain/entrain/internal/testbed"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/vec"
)

const (
	maxDuration = 24 * time.Hour
	maxChanges  = 100 // per second
)

// Config describes a match.
type Config struct {
	Scene *scene.Scene
	// Players join at the start, but for the last of several, who joins halfway.
	Players  int
	Duration time.Duration
	// ChangesPerSecond is how often each player changes input. Zero leaves them idle.
	ChangesPerSecond float64
	// Client sets up every player's client.
	Client client.Config

	// RoundTrip is that of each player's link.
	RoundTrip time.Duration
	// Jitter is the most by which a round trip is longer or shorter.
	Jitter time.Duration
	// Loss, Duplication and Reordering are chances for each datagram, from 0 to 1.
	Loss, Duplication, Reordering float64
	// Trace, if set, holds recorded round trips, which add to RoundTrip: rows of
	// send time, echo time and round trip, in milliseconds.
	Trace io.Reader

	Seed uint64
	// Progress, if set, is told the virtual time about once a virtual second.
	Progress func(elapsed time.Duration)
	// Observe, if set, is given a sample after each tick for each body that is not
	// static, and that the first player's client holds. An error ends the match.
	Observe func(Sample) error
}

// Sample compares the server's world with a client's picture, at one instant.
type Sample struct {
	Time  time.Duration
	Body  physics.Body // as the server has it
	Drawn vec.Pose
}

// Run plays a match. An error means that it could not be played; how it went is in the Result.
func Run(ctx context.Context, config Config) (Result, error) {
	link, err := config.check()
	if err != nil {
		return Result{}, err
	}
	bed, err := testbed.New(config.Scene, sector.Config{}, config.Seed)
	if err != nil {
		return Result{}, err
	}
	if most := bed.Sector.Info().MaxPlayers; config.Players > most {
		return Result{}, fmt.Errorf("scene %q has room for %d players, not %d", config.Scene.Name, most, config.Players)
	}
	m := newMeter(bed)
	if config.Observe != nil {
		bed.OnTick = func() { err = cmp.Or(err, observe(bed, config.Observe)) }
	}
	for bed.Now < config.Duration {
		joined := max(config.Players-1, 1)
		if bed.Now >= config.Duration/2 {
			joined = config.Players
		}
		for len(bed.Nodes) < joined {
			node, err := bed.Add(config.Client, link)
			if err != nil {
				return Result{}, err
			}
			node.Bot = bot.New(config.Seed<<16+uint64(len(bed.Nodes)), config.ChangesPerSecond)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Result{}, err
		}
		before := bed.Now
		if err := bed.Run(min(time.Second/watchesPerSecond, config.Duration/2, config.Duration-bed.Now)); err != nil {
			return Result{}, err
		}
		m.watch(config.Players)
		if config.Progress != nil && before/time.Second != bed.Now/time.Second {
			config.Progress(bed.Now)
		}
	}
	bed.OnTick = nil
	return m.finish(), err
}

func observe(bed *testbed.Bed, give func(Sample) error) error {
	first, world := bed.Nodes[0], bed.Sector.Match().World()
	first.Frame()
	at := time.Duration(world.Tick()) * time.Second / time.Duration(world.Settings().TickRate)
	for body := range world.Bodies() {
		if drawn, ok := first.Drawn(body.ID); ok && body.Motion != physics.Static {
			if err := give(Sample{at, body, drawn}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c Config) check() (link netsim.Conditions, err error) {
	switch {
	case c.Players < 1:
		return link, fmt.Errorf("a match needs at least 1 player, not %d", c.Players)
	case c.Duration < time.Millisecond || c.Duration > maxDuration:
		return link, fmt.Errorf("the duration is %v; it can be from 1ms to %v", c.Duration, maxDuration)
	case !(c.ChangesPerSecond >= 0 && c.ChangesPerSecond <= maxChanges):
		return link, fmt.Errorf("the changes per second are %v; they can be from 0 to %d", c.ChangesPerSecond, maxChanges)
	}
	link = netsim.Conditions{Delay: c.RoundTrip / 2, Jitter: c.Jitter / 2, Loss: c.Loss, Duplicate: c.Duplication, Reorder: c.Reordering}
	if c.Trace != nil {
		if link.Trace, err = netsim.ReadTrace(c.Trace); err != nil {
			return link, fmt.Errorf("the trace: %w", err)
		}
	}
	return link, link.Validate()
}
