package cli

import (
	"context"
	"errors"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/entrain/entrain/lab"
)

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
		seconds float64
		csvPath string
		asJSON  bool
	)
	config := lab.Config{ChangesPerSecond: 5}
	settings, flags := addSectorFlags(command), command.Flags()
	flags.Var(wholeNumber(&config.Players, 1, 256), "players", "how many players")
	flags.Var(number(&seconds, 0.001, 24*60*60), "seconds", "virtual time")
	links := addLinkFlags(command)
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
		link, err := links.link()
		if err != nil {
			return err
		}
		config.Duration, config.Client, config.Links = fromSeconds(seconds), clients(), []lab.Link{link}
		result, err := p.runLab(ctx, config, csvPath)
		if err != nil {
			return err
		}
		if asJSON {
			return errors.Join(p.printJSON(result), result.Err())
		}
		return errors.Join(p.printLab(config, links.describe(link), result), result.Err())
	})
	return command
}

func (p Program) runLab(ctx context.Context, config lab.Config, csvPath string) (result lab.Result, err error) {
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

func (p Program) printLab(config lab.Config, link string, r lab.Result) error {
	table := tabwriter.NewWriter(p.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "match\t%s, %d players, %v, seed %d\n", forTerminal(config.Scene.Name), config.Players, config.Duration, config.Seed)
	fmt.Fprintf(table, "links\t%s\n", link)
	fmt.Fprintf(table, "converged\t%v: %d hash checks, %d desyncs, %d disconnects\n", r.Converged, r.HashChecks, r.Desyncs, r.Disconnects)
	fmt.Fprintf(table, "inputs\t%d changes, %d corrections\n", r.InputChanges, r.Corrections)
	fmt.Fprintf(table, "rollback\t%.0f ms deep on average\n", r.RollbackMillis)
	fmt.Fprintf(table, "join\t%d B\n", r.JoinBytes)
	fmt.Fprintf(table, "down\t%.0f B/s per client (%d at most), %.1f B per change by another player\n",
		r.DownBytesPerSecond, r.PeakDownBytesPerSecond, r.DownBytesPerChange)
	fmt.Fprintf(table, "up\t%.0f B/s per client, %.1f B per change of its own\n", r.UpBytesPerSecond, r.UpBytesPerChange)
	return table.Flush()
}
