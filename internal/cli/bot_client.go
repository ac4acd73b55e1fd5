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

// matchAccess runs use on the loop that owns a match, and waits for it. It fails once that loop has stopped.
type matchAccess func(use func(*game.Match)) error

// botConfig sets up a client that a wanderer steers. Given a lender, the client is light and looks at that match.
func botConfig(config client.Config, wanderer *bot.Wanderer, withMatch matchAccess) host.ClientConfig {
	config.Light, config.NoPortals = withMatch != nil, true // so that a crowd stays as it was asked for
	step := func(now time.Duration, c *client.Client) (next time.Duration, err error) {
		c.Events() // nobody is watching
		if now < wanderer.Deadline() {
			return wanderer.Deadline(), nil
		}
		steer := func(match *game.Match) {
			wanderer.View = func() *game.Match { return match }
			err = wanderer.Step(now, c)
		}
		// This loop waits while the lender's steers, so the client and the match each have one user.
		if withMatch == nil || withMatch(steer) != nil {
			steer(nil)
		}
		return wanderer.Deadline(), err
	}
	return host.ClientConfig{Client: config, Step: step}
}

// playUntil leaves when ctx ends. It says if the client was then trying to reconnect, or had stopped before.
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
