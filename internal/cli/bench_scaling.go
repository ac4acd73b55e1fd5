package cli

import (
	"context"
	"fmt"
	"runtime"
	"text/tabwriter"

	"github.com/entrain/entrain/internal/cli/bench"
	"github.com/entrain/entrain/scene"
)

type scalingReport struct {
	Platform string          `json:"platform"`
	Cores    int             `json:"cores"`
	Runs     int             `json:"runs"`
	Scenes   []bench.Scaling `json:"scenes"`
}

func (p Program) benchScaling(ctx context.Context, platform string, workers, runs int, asJSON bool) error {
	report := scalingReport{Platform: platform, Cores: runtime.GOMAXPROCS(0), Runs: runs}
	scenes, err := openAll([]string{"pyramid", "pile", "chains"}, scene.Open)
	if err != nil {
		return err
	}
	for _, s := range scenes {
		fmt.Fprintf(p.Stderr, "measuring %s\n", s.Name)
		result, err := bench.MeasureScaling(ctx, s, workers, runs)
		if ctx.Err() != nil {
			return errInterrupted
		}
		if err != nil {
			return fmt.Errorf("scene %q: %w", s.Name, err)
		}
		report.Scenes = append(report.Scenes, result)
	}
	if asJSON {
		return p.printJSON(report)
	}
	table := tabwriter.NewWriter(p.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "scene\tstep µs\t%d workers µs\tspeed-up\t%d copies µs\tper body\tkB a body\tof the copies\t\n", workers, bench.Copies)
	for _, r := range report.Scenes {
		perBody := 1e-3 / float64(r.Bodies)
		fmt.Fprintf(table, "%s\t%.0f\t%.0f\t%.2f\t%.0f\t%.2f\t%.2f\t%.2f\t\n", r.Scene, 1e6*r.StepSeconds,
			1e6*r.SharedSeconds, r.StepSeconds/r.SharedSeconds, 1e6*r.CopiesSeconds, r.CopiesSeconds/bench.Copies/r.StepSeconds,
			perBody*float64(r.Bytes), perBody*float64(r.CopiesBytes)/bench.Copies)
	}
	fmt.Fprintf(table, "\nElapsed time, with each tick at its least over the runs (%d); %d cores, %s.\n", runs, report.Cores, platform)
	return table.Flush()
}
