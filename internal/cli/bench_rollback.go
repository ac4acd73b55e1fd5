package cli

import (
	"context"
	"fmt"
	"text/tabwriter"

	"github.com/entrain/entrain/internal/cli/bench"
)

type rollbackReport struct {
	Platform string `json:"platform"`
	Runs     int    `json:"runs"`
	bench.RollbackCosts
}

func (p Program) benchRollback(ctx context.Context, settings benchReport, asJSON bool) error {
	costs, err := bench.MeasureRollback(ctx, settings.Runs, func(what string) { fmt.Fprintln(p.Stderr, "measuring", what) })
	report := rollbackReport{settings.Platform, settings.Runs, costs}
	switch {
	case ctx.Err() != nil:
		return errInterrupted
	case err != nil:
		return err
	case asJSON:
		return p.printJSON(report)
	}
	return p.printRollback(report)
}

func (p Program) printRollback(r rollbackReport) error {
	table := tabwriter.NewWriter(p.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "history\tstep µs\tsave\trestore\trecord\tsnapshot kB\t2 s, MB")
	for _, h := range r.History {
		share := func(seconds float64) string { return fmt.Sprintf("%4.1f%%", 100*seconds/h.StepSeconds) }
		fmt.Fprintf(table, "%s\t%7.1f\t%s\t%s\t%s\t%11.1f\t%7.1f\n", h.Scene, 1e6*h.StepSeconds,
			share(h.SaveSeconds), share(h.RestoreSeconds), share(h.RecordSeconds), float64(h.SnapshotBytes)/1e3, float64(h.HistoryBytes)/1e6)
	}
	fmt.Fprintln(table, "\none late input\tplayers\tticks late\tfull ms\tselective ms\tfull / selective\treused")
	for _, l := range r.LateInputs {
		fmt.Fprintf(table, "%s\t%7d\t%10d\t%7.2f\t%12.2f\t%16.2f\t%5.1f%%\n", l.Scene, l.Players, l.LateTicks,
			1e3*l.FullSeconds, 1e3*l.SelectiveSeconds, l.FullSeconds/l.SelectiveSeconds, 100*l.Reused)
	}
	fmt.Fprintln(table, "\none client\tplayers\tround trip ms\tticks re-run a frame\tms a frame\tcores")
	for _, c := range r.Clients {
		fmt.Fprintf(table, "%s\t%7d\t%13.0f\t%20.1f\t%10.2f\t%5.2f\n", c.Scene, c.Players, 1e3*c.RoundTripSeconds, c.RerunPerFrame, 1e3*c.FrameSeconds, c.Cores)
	}
	s := r.Sleepers
	fmt.Fprintf(table, "\n%d sleeping bodies take %s's step from %.1f to %.1f µs (%+.1f%%).\n", s.Sleepers, s.Scene,
		1e6*s.StepSeconds, 1e6*s.CrowdedSeconds, 100*(s.CrowdedSeconds/s.StepSeconds-1))
	fmt.Fprintf(table, "Save, restore and record are shares of a step; record is all that history adds to one. Runs: %d; %s.\n", r.Runs, r.Platform)
	return table.Flush()
}
