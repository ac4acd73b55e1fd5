package cli

import (
	"context"
	"fmt"
	"math"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/scenefile/gltf"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const bodiesShown = 20 // without --json

type simulation struct {
	Ticks       physics.Tick `json:"ticks"`
	Hash        string       `json:"hash"`
	Bodies      []bodyState  `json:"bodies"`
	Softs       int          `json:"soft_bodies"`
	SoftsAsleep int          `json:"soft_bodies_asleep"`
}

type bodyState struct {
	Name            string     `json:"name"`
	Position        [3]float32 `json:"position"`
	Rotation        [4]float32 `json:"rotation"`
	Velocity        [3]float32 `json:"velocity"`
	AngularVelocity [3]float32 `json:"angular_velocity"`
	Asleep          bool       `json:"asleep"`
}

func (p Program) simulateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "simulate SCENE --seconds S",
		Short:             "Run a scene offline, as fast as it goes, with no players",
		Example:           "  " + p.Name + " simulate pyramid --seconds 10 --csv pyramid.csv",
		Args:              oneScene,
		ValidArgsFunction: completeScene,
	}
	var (
		seconds float64
		csvPath string
		asJSON  bool
	)
	settings := addSceneFlags(command)
	flags := command.Flags()
	flags.Var(number(&seconds, 0, maxSeconds), "seconds", "simulated time")
	flags.Var(fileName(&csvPath), "csv", "write a row for each body that is not static, after each tick")
	addJSONFlag(command, &asJSON)
	requireFlags(command, "seconds")

	command.RunE = action(func(ctx context.Context, args []string) error {
		s, err := settings.open(args[0])
		if err != nil {
			return err
		}
		if err := checkOutputs(settings.files, csvPath); err != nil {
			return err
		}
		match, err := game.Start(s)
		if err != nil {
			return err
		}
		if err := simulate(ctx, match, seconds, csvPath); err != nil {
			return err
		}
		if asJSON {
			return p.printJSON(summarize(match))
		}
		return p.printSimulation(s.Name, summarize(match))
	})
	return command
}

func simulate(ctx context.Context, match *game.Match, seconds float64, csvPath string) (err error) {
	var table *bodyTable
	if csvPath != "" {
		table, err = createBodyTable(csvPath, "x", "y", "z", "qx", "qy", "qz", "qw", "vx", "vy", "vz")
		if err != nil {
			return err
		}
		defer func() { err = table.close(err) }()
	}
	rate := float64(match.World().Settings().TickRate)
	for tick := 1.0; tick <= math.Round(seconds*rate); tick++ {
		if ctx.Err() != nil {
			return errInterrupted
		}
		if err := match.Step(); err != nil {
			return fmt.Errorf("tick %.0f: %w", tick, err)
		}
		if table == nil {
			continue
		}
		for body := range match.World().Bodies() {
			if !isReported(body) {
				continue
			}
			p, q, v := body.Position, body.Rotation, body.Velocity
			if err := table.add(tick/rate, bodyName(body), p.X, p.Y, p.Z, q.X, q.Y, q.Z, q.W, v.X, v.Y, v.Z); err != nil {
				return err
			}
		}
	}
	return nil
}

// isReported leaves out what is static, and a trigger that its file has as a part of another body.
func isReported(body physics.Body) bool {
	return body.Motion != physics.Static && body.Kind != gltf.AttachedTrigger
}

func summarize(match *game.Match) simulation {
	result := simulation{Ticks: match.World().Tick(), Hash: fmt.Sprintf("%016x", match.Hash()), Bodies: []bodyState{}}
	for body := range match.World().Bodies() {
		if q := body.Rotation; isReported(body) {
			result.Bodies = append(result.Bodies, bodyState{
				Name: bodyName(body), Position: triple(body.Position), Rotation: [4]float32{q.X, q.Y, q.Z, q.W},
				Velocity: triple(body.Velocity), AngularVelocity: triple(body.AngularVelocity), Asleep: body.Asleep,
			})
		}
	}
	for soft := range match.World().Softs() {
		result.Softs++
		if soft.Asleep {
			result.SoftsAsleep++
		}
	}
	return result
}

func (p Program) printSimulation(name string, result simulation) error {
	asleep := 0
	for _, body := range result.Bodies {
		if body.Asleep {
			asleep++
		}
	}
	fmt.Fprintf(p.Stdout, "%s after %d ticks: hash %s, %d of %d bodies asleep%s\n\n",
		forTerminal(name), result.Ticks, result.Hash, asleep, len(result.Bodies),
		either(result.Softs > 0, fmt.Sprintf(", and %d of %d soft bodies", result.SoftsAsleep, result.Softs), ""))
	table := tabwriter.NewWriter(p.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "body\tx\ty\tz\tm/s\t")
	for _, body := range result.Bodies[:min(len(result.Bodies), bodiesShown)] {
		at, v := body.Position, body.Velocity
		fmt.Fprintf(table, "%s\t%.3f\t%.3f\t%.3f\t%.3f\t\n", forTerminal(body.Name), at[0], at[1], at[2], vec.XYZ(v[0], v[1], v[2]).Len())
	}
	if more := len(result.Bodies) - bodiesShown; more > 0 {
		fmt.Fprintf(table, "and %d more, which --json lists\n", more)
	}
	return table.Flush()
}
