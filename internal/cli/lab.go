package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/entrain/entrain/internal/netsim"
	"github.com/entrain/entrain/lab"
)

const progressInterval = 2 * time.Second

func (p Program) labCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "lab SCENE --players N --seconds S",
		Short: "Play a whole match on virtual time, over simulated links",
		Long: "Runs the real sector and clients. The last of several players joins halfway. Afterwards the links heal and the inputs stop.\n" +
			"The command fails unless every client then holds the server's state, with no desync on the way.",
		Example:           "  " + p.Name + " lab arena --players 4 --seconds 20 --rtt 150ms --loss 0.05",
		Args:              oneScene,
		ValidArgsFunction: completeScene,
	}
	var (
		seconds            float64
		tracePath, csvPath string
		asJSON             bool
	)
	config := lab.Config{ChangesPerSecond: 5, RoundTrip: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02}
	settings, flags := addSectorFlags(command), command.Flags()
	flags.Var(wholeNumber(&config.Players, 1, 256), "players", "how many players")
	flags.Var(number(&seconds, 0.001, 24*60*60), "seconds", "virtual time")
	flags.Var(duration(&config.RoundTrip, 0, netsim.MaxDelay), "rtt", "each link's round trip")
	flags.Var(duration(&config.Jitter, 0, netsim.MaxDelay), "jitter", "the most by which a round trip is longer or shorter")
	flags.Var(number(&config.Loss, 0, 1), "loss", "the chance that a datagram is lost")
	flags.Var(number(&config.Duplication, 0, 1), "duplicate", "the chance that a datagram arrives twice")
	flags.Var(number(&config.Reordering, 0, 1), "reorder", "the chance that a datagram is held while others pass")
	flags.Var(fileName(&tracePath), "trace", "recorded round trips; --rtt and --jitter then add to them, and default to 0")
	addWanderFlags(command, &config.ChangesPerSecond, &config.Seed)
	addJSONFlag(command, &asJSON)
	requireFlags(command, "players", "seconds")
	clients := addClientFlags(command)
	flags.Var(fileName(&csvPath), "csv", "write where the server has each body, and where the first client draws it")
	refuseFlag(command, "out", "this version writes no HTML report")

	command.RunE = action(func(ctx context.Context, args []string) (err error) {
		if config.Scene, err = settings.open(args[0]); err != nil {
			return err
		}
		config.Duration, config.Client = fromSeconds(seconds), clients()
		if tracePath != "" {
			if !flags.Changed("rtt") {
				config.RoundTrip = 0
			}
			if !flags.Changed("jitter") {
				config.Jitter = 0
			}
		}
		result, err := p.runLab(ctx, config, tracePath, csvPath)
		if err != nil {
			return err
		}
		if asJSON {
			return errors.Join(p.printJSON(result), judgeLab(result))
		}
		return errors.Join(p.printLab(config, tracePath, result), judgeLab(result))
	})
	return command
}

func (p Program) runLab(ctx context.Context, config lab.Config, tracePath, csvPath string) (result lab.Result, err error) {
	if csvPath != "" {
		table, createErr := createBodyTable(csvPath, "x", "y", "z", "drawn_x", "drawn_y", "drawn_z")
		if createErr != nil {
			return result, createErr
		}
		defer func() { err = table.close(err) }()
		config.Observe = func(s lab.Sample) error {
			at, drawn := s.Body.Position, s.Drawn.Position
			return table.add(s.Time.Seconds(), bodyName(s.Body), at.X, at.Y, at.Z, drawn.X, drawn.Y, drawn.Z)
		}
	}
	if tracePath != "" {
		file, err := os.Open(tracePath)
		if err != nil {
			return lab.Result{}, fmt.Errorf("cannot read the trace: %w", err)
		}
		defer file.Close()
		config.Trace = file
	}
	lastShown := time.Now()
	config.Progress = func(elapsed time.Duration) {
		if time.Since(lastShown) >= progressInterval {
			lastShown = time.Now()
			fmt.Fprintf(p.Stderr, "played %v of %v\n", elapsed.Round(time.Second), config.Duration)
		}
	}
	result, err = lab.Run(ctx, config)
	if ctx.Err() != nil {
		err = errInterrupted
	}
	return result, err
}

func judgeLab(result lab.Result) error {
	switch {
	case !result.Converged:
		return fmt.Errorf("the match did not converge: %s", result.Problem)
	case result.Desyncs > 0:
		return fmt.Errorf("clients disagreed with the server in %d of %d hash checks", result.Desyncs, result.HashChecks)
	case result.Problem != "":
		return fmt.Errorf("the rules failed: %s", result.Problem)
	}
	return nil
}

func (p Program) printLab(config lab.Config, tracePath string, r lab.Result) error {
	roundTrip := fmt.Sprintf("%v ± %v", config.RoundTrip, config.Jitter)
	if tracePath != "" {
		roundTrip = forTerminal(tracePath) + " plus " + roundTrip
	}
	table := tabwriter.NewWriter(p.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "match\t%s, %d players, %v, seed %d\n", forTerminal(config.Scene.Name), config.Players, config.Duration, config.Seed)
	fmt.Fprintf(table, "links\tround trip %s, %.4g%% loss\n", roundTrip, 100*config.Loss)
	fmt.Fprintf(table, "converged\t%v: %d hash checks, %d desyncs, %d disconnects\n", r.Converged, r.HashChecks, r.Desyncs, r.Disconnects)
	fmt.Fprintf(table, "inputs\t%d changes, %d corrections\n", r.InputChanges, r.Corrections)
	fmt.Fprintf(table, "rollback\t%.0f ms deep on average\n", r.RollbackMillis)
	fmt.Fprintf(table, "join\t%d B\n", r.JoinBytes)
	fmt.Fprintf(table, "down\t%.0f B/s per client (%d at most), %.1f B per change by another player\n",
		r.DownBytesPerSecond, r.PeakDownBytesPerSecond, r.DownBytesPerChange)
	fmt.Fprintf(table, "up\t%.0f B/s per client, %.1f B per change of its own\n", r.UpBytesPerSecond, r.UpBytesPerChange)
	return table.Flush()
}
