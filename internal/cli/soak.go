package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/entrain/entrain/internal/cli/plural"
	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/scene"
)

// soakScenes are taken in turn. Between them they have every feature; the cheap ones come more often.
var soakScenes = []string{"arena", "playground", "arena", "harbour", "arena", "leap", "playground"}

// soakModes are in the order in which [lab.Soak] gives them to seeds.
var soakModes = []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay}

type soakResult struct {
	Matches        int                `json:"matches"`
	Converged      int                `json:"converged"`
	ClientsChecked int                `json:"clients_checked"`
	Disconnects    int                `json:"disconnects"`
	Modes          map[scene.Mode]int `json:"modes"`
	Failures       []lab.Trial        `json:"failures"`
}

func (p Program) soakCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "soak [SCENE...]",
		Short: "Play many seeded matches, in every mode and over every kind of bad link",
		Long: "Each seed picks a scene, a mode, the settings, the clients and the faults of their links.\n" +
			"The command fails unless every match converges, with no desync on the way.",
		Example:           "  " + p.Name + " soak --matches 50\n  " + p.Name + " soak --seed 417 --matches 1",
		ValidArgsFunction: completeScene,
	}
	var (
		matches, parallel        = 1000, runtime.GOMAXPROCS(0)
		seed              uint64 = 1
		mode              scene.Mode
		asJSON            bool
	)
	flags := command.Flags()
	flags.Var(wholeNumber(&matches, 1, 10_000_000), "matches", "how many matches")
	flags.Var(seedNumber(&seed), "seed", "the first match's seed; each later one has the next")
	flags.Var(wholeNumber(&parallel, 1, 1024), "parallel", "how many matches run at once")
	flags.Var(oneOf(&mode, "mode", soakModes...), "mode", "play only the seeds that pick this mode: rollback, authoritative or relay")
	addJSONFlag(command, &asJSON)

	command.RunE = action(func(ctx context.Context, names []string) error {
		again := strings.Join(append([]string{p.Name, "soak"}, names...), " ")
		if len(names) == 0 {
			names = soakScenes
		}
		scenes, err := openAll(names, scene.Open)
		if err != nil {
			return err
		}
		result := soakResult{Modes: map[scene.Mode]int{}, Failures: []lab.Trial{}}
		progress := p.progress()
		for trial := range soak(ctx, scenes, soakSeeds(seed, mode), matches, parallel) {
			result.add(trial)
			if trial.Problem != "" {
				fmt.Fprintf(p.Stderr, "seed %d (%s, %s): %s\n  again: %s --seed %d --matches 1\n",
					trial.Seed, trial.Mode, forTerminal(trial.Setting), forTerminal(trial.Problem), again, trial.Seed)
			}
			progress("played %d of %d matches, %d failed", result.Matches, matches, len(result.Failures))
		}
		if ctx.Err() != nil {
			return errInterrupted
		}
		return p.printSoak(result, asJSON)
	})
	return command
}

// soakSeeds returns the seed of each match, from a first seed on. With a mode it skips the seeds of the others.
func soakSeeds(first uint64, mode scene.Mode) func(match uint64) uint64 {
	stride := uint64(1)
	if mode != "" {
		stride = uint64(len(soakModes))
		for soakModes[first%stride] != mode {
			first++
		}
	}
	return func(match uint64) uint64 { return first + match*stride }
}

// soak yields the trials as they end, and closes the channel after the last.
func soak(ctx context.Context, scenes []*scene.Scene, seedOf func(match uint64) uint64, matches, parallel int) <-chan lab.Trial {
	var (
		trials  = make(chan lab.Trial)
		started atomic.Uint64
		running sync.WaitGroup
	)
	for range parallel {
		running.Go(func() {
			for n := started.Add(1); n <= uint64(matches); n = started.Add(1) {
				seed := seedOf(n - 1)
				trial, err := lab.Soak(ctx, scenes[seed/3%uint64(len(scenes))], seed) // three seeds cover the modes
				if err != nil {
					return
				}
				trials <- trial
			}
		})
	}
	go func() {
		running.Wait()
		close(trials)
	}()
	return trials
}

func (r *soakResult) add(trial lab.Trial) {
	r.Matches++
	r.Modes[trial.Mode]++
	r.ClientsChecked += trial.ClientsChecked
	r.Disconnects += trial.Disconnects
	if trial.Problem == "" {
		r.Converged++
	} else {
		r.Failures = append(r.Failures, trial)
	}
}

func (p Program) printSoak(r soakResult, asJSON bool) (err error) {
	slices.SortFunc(r.Failures, func(a, b lab.Trial) int { return cmp.Compare(a.Seed, b.Seed) })
	if asJSON {
		err = p.printJSON(r)
	} else {
		_, err = fmt.Fprintf(p.Stdout, "%d of %d matches converged (%d rollback, %d authoritative, %d relay); %s checked, %s on the way\n",
			r.Converged, r.Matches, r.Modes[scene.Rollback], r.Modes[scene.Authoritative], r.Modes[scene.Relay],
			plural.Count(r.ClientsChecked, "client"), plural.Count(r.Disconnects, "disconnect"))
	}
	if len(r.Failures) > 0 {
		return fmt.Errorf("%d of %d matches failed, the first with seed %d", len(r.Failures), r.Matches, r.Failures[0].Seed)
	}
	return err
}
