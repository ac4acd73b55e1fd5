package bench

import (
	"context"
	"time"

	"github.com/entrain/entrain/internal/cli/builtin"
)

// RollbackCosts holds the figures for history and selective rollback.
type RollbackCosts struct {
	History    []HistoryCost   `json:"history"`
	LateInputs []LateInputCost `json:"late_inputs"`
	Clients    []ClientCost    `json:"clients"`
	Sleepers   SleeperCost     `json:"sleepers"`
}

// MeasureRollback measures them all, and says what it is about to measure.
func MeasureRollback(ctx context.Context, runs int, progress func(what string)) (costs RollbackCosts, err error) {
	measure := func(what string, run func() error) {
		if err == nil {
			progress(what)
			err = run()
		}
	}
	for _, b := range builtin.Benchmarks() {
		if b.Casts { // nothing moves
			continue
		}
		measure("the history of "+b.Scene, func() error { return collect(&costs.History)(MeasureHistory(ctx, b, runs)) })
	}
	measure("late inputs in plaza", func() error { return collect(&costs.LateInputs)(MeasureLateInput(ctx, 40, runs)) })
	measure("late inputs in pyramid", func() error { return collect(&costs.LateInputs)(MeasureOneIsland(ctx, 6, runs)) })
	measure("a client in plaza", func() error { return collect(&costs.Clients)(MeasureClient(ctx, "plaza", 64, 10*time.Second)) })
	measure("a client in arena", func() error { return collect(&costs.Clients)(MeasureClient(ctx, "arena", 16, 10*time.Second)) })
	measure("sleeping bodies", func() (err error) {
		costs.Sleepers, err = MeasureSleepers(ctx, 100_000, 2000, runs)
		return err
	})
	return costs, err
}

func collect[T any](list *[]T) func(T, error) error {
	return func(item T, err error) error {
		*list = append(*list, item)
		return err
	}
}
