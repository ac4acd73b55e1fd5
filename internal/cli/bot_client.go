package cli

import (
	"context"
	"errors"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/internal/cli/bot"
)

// matchAccess calls use on the goroutine that owns a match, and waits for it. It fails once that loop has stopped.
type matchAccess func(use func(*game.Match)) error

// botConfig configures a client that a wanderer steers. Given withMatch, the client is light and reads that match.
func botConfig(config client.Config, wanderer *bot.Wanderer, withMatch matchAccess) host.ClientConfig {
	config.Light = withMatch != nil
	config.NoPortals = true // so that each sector keeps its number of bots
	step := func(now time.Duration, c *client.Client) (next time.Duration, err error) {
		c.Events() // discard them
		if now < wanderer.Deadline() {
			return wanderer.Deadline(), nil
		}
		steer := func(match *game.Match) {
			wanderer.View = func() *game.Match { return match }
			err = wanderer.Step(now, c)
		}
		// This goroutine blocks while the match's owner runs steer, so neither the client nor the match is used concurrently.
		if withMatch == nil || withMatch(steer) != nil {
			steer(nil)
		}
		return wanderer.Deadline(), err
	}
	return host.ClientConfig{Client: config, Step: step}
}

// playUntil closes the client when ctx ends. It returns lost if the client was reconnecting, and stopped if it had failed.
func playUntil(ctx context.Context, player *host.Client) (lost, stopped error) {
	select {
	case <-ctx.Done():
	case <-player.Done():
	}
	_ = player.Do(func(_ time.Duration, c *client.Client) {
		if c.Status() == client.Reconnecting || c.Status() == client.Joining {
			lost = errors.New("the connection to the server was lost")
		}
	})
	return lost, player.Close()
}
