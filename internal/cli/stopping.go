package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/entrain/entrain/internal/server/stall"
)

const (
	// stopLimit is more than a server's own limits on stopping add up to.
	stopLimit = 25 * time.Second
	// stopGrace is how long an interrupt waits for work that has no changes to save.
	stopGrace = 2 * time.Second
)

// serverAction is an action that an interrupt ends within stopLimit, whatever it waits for.
func serverAction(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return action(func(ctx context.Context, args []string) error {
		deadline, cancel := stall.After(ctx, stopLimit, fmt.Errorf("gave up stopping after %v: a file or the log does not answer; the log names any sector that is not saved", stopLimit))
		defer cancel()
		return stall.Run(deadline, func() error { return work(ctx, args) })
	})
}

// unlessInterrupted runs a step that has no changes to save. Soon after an interrupt it returns, whether or not the step has.
func unlessInterrupted[T any](ctx context.Context, step func() (T, error)) (T, error) {
	deadline, cancel := stall.After(ctx, stopGrace, errors.New("interrupted while starting; no player has joined, so nothing is lost"))
	defer cancel()
	return stall.Call(deadline, step)
}
