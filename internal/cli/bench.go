package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/internal/cli/bench"
	"github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/scene"
)

type benchReport struct {
	Engine   string         `json:"engine"`
	Platform string         `json:"platform"`
	Runs     int            `json:"runs"`
	Scenes   []bench.Result `json:"scenes"`
}

func (p Program) benchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "bench [SCENE...]",
		Short: "Measure step time, allocations, snapshots and quality",
		Long: "Measures the standard benchmark scenes, or those named. Step time is CPU time, the least of several runs.\n" +
			"The command fails if a scene is outside a quality limit on the native engine.",
		ValidArgsFunction: completeScene,
	}
	var asJSON, rollback, scaling bool
	workers := 2
	report := benchReport{Platform: runtime.Version() + " " + runtime.GOOS + "/" + runtime.GOARCH, Runs: 3}
	addEngineFlag(command, &report.Engine)
	addJSONFlag(command, &asJSON)
	command.Flags().Var(wholeNumber(&report.Runs, 1, 100), "runs", "timed runs of each scene")
	command.Flags().BoolVar(&rollback, "rollback", false, "measure history and selective rollback instead, on scenes of its own choice")
	command.Flags().BoolVar(&scaling, "scaling", false, "measure more workers and ten times the bodies instead, on scenes of its own choice")
	command.Flags().Var(wholeNumber(&workers, 2, limits.MaxWorkers), "workers", "how many --scaling compares with one")
	command.MarkFlagsMutuallyExclusive("rollback", "scaling", "engine")
	command.Args = func(_ *cobra.Command, names []string) error {
		switch {
		case rollback && len(names) > 0:
			return fmt.Errorf("--rollback takes no scene, but was given %q", names[0])
		case scaling && len(names) > 0:
			return fmt.Errorf("--scaling takes no scene, but was given %q", names[0])
		case !scaling && command.Flags().Changed("workers"):
			return errors.New("--workers needs --scaling; the other figures are of one thread")
		}
		return nil
	}

	command.RunE = action(func(ctx context.Context, names []string) error {
		if rollback {
			return p.benchRollback(ctx, report, asJSON)
		}
		if scaling {
			return p.benchScaling(ctx, report.Platform, workers, report.Runs, asJSON)
		}
		scenes, err := benchScenes(names)
		if err != nil {
			return err
		}
		for _, s := range scenes {
			fmt.Fprintf(p.Stderr, "measuring %s\n", forTerminal(s.Name))
			s.Engine = cmp.Or(report.Engine, s.Engine)
			s.Workers = 1
			result, err := bench.Measure(ctx, s, report.Runs)
			if ctx.Err() != nil {
				return errInterrupted
			}
			if err != nil {
				return fmt.Errorf("scene %q: %w", s.Name, err)
			}
			report.Scenes = append(report.Scenes, result)
		}
		report.Engine = report.Scenes[0].Engine
		if asJSON {
			err = p.printJSON(report)
		} else {
			err = p.printBench(report)
		}
		if err != nil {
			return err
		}
		return report.checkQuality()
	})
	return command
}

func benchScenes(names []string) ([]*scene.Scene, error) {
	if len(names) == 0 {
		for _, standard := range builtin.Benchmarks() {
			names = append(names, standard.Scene)
		}
	}
	return openAll(names, scene.Open)
}

func (r benchReport) checkQuality() error {
	for _, result := range r.Scenes {
		if result.Engine != engine.Native {
			continue
		}
		if result.LostBodies > 0 {
			return fmt.Errorf("%s has lost %d of its bodies", result.Scene, result.LostBodies)
		}
		for _, q := range result.Qualities {
			if !q.Met {
				return fmt.Errorf("%s is outside its quality limit: %v", result.Scene, q)
			}
		}
	}
	return nil
}

func (p Program) printBench(report benchReport) error {
	table := tabwriter.NewWriter(p.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "scene\tticks\tstep µs\tworst second µs\tallocs/step\tsnapshot kB\tsave µs\trestore µs\tquality")
	for _, r := range report.Scenes {
		var notes []string
		for _, q := range r.Qualities {
			notes = append(notes, q.String())
		}
		if r.LostBodies > 0 {
			notes = append(notes, fmt.Sprint("lost bodies ", r.LostBodies))
		}
		if r.Casts != nil {
			notes = append(notes, r.Casts.String())
		}
		quality := cmp.Or(strings.Join(notes, "; "), "-")
		fmt.Fprintf(table, "%s\t%5d\t%7.1f\t%15.1f\t%11.2f\t%11.1f\t%7.1f\t%10.1f\t%s\n", forTerminal(r.Scene), r.Ticks,
			1e6*r.StepSeconds, 1e6*r.WorstSecondStepSeconds, r.AllocationsPerStep, float64(r.SnapshotBytes)/1000, 1e6*r.SaveSeconds, 1e6*r.RestoreSeconds, quality)
	}
	fmt.Fprintf(table, "\nStep time is CPU time, the least over the runs (%d); %s engine, %s.\n", report.Runs, report.Engine, report.Platform)
	if first := report.Scenes[0]; first.StepSeconds != first.WholeSeconds {
		fmt.Fprintf(table, "It is that of the library's own step (version %s), without the copying.\n", first.Version)
	}
	return table.Flush()
}
