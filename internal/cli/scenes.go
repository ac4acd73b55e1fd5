package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/scene"
)

// sceneFlags override a scene's own settings.
type sceneFlags struct {
	command                *cobra.Command
	tickRate, updateRate   int
	mode                   scene.Mode
	profile, engine        string
	workers                int
	lateWindow, inputDelay time.Duration

	files []string // that the scenes opened so far were read from
}

func addSceneFlags(command *cobra.Command) *sceneFlags {
	f := &sceneFlags{command: command}
	addEngineFlag(command, &f.engine)
	command.Flags().Var(wholeNumber(&f.tickRate, 1, 480), "tick-rate", "ticks per second (default: the scene's)")
	addWorkersFlag(command, &f.workers)
	return f
}

func addWorkersFlag(command *cobra.Command, workers *int) {
	command.Flags().Var(wholeNumber(workers, 1, limits.MaxWorkers), "workers",
		"threads that share each step, with the same result for any number (default: the scene's, or 1)")
}

// addSectorFlags adds to addSceneFlags the settings that matter only over a network.
func addSectorFlags(command *cobra.Command) *sceneFlags {
	f := addSceneFlags(command)
	flags := command.Flags()
	flags.Var(oneOf(&f.mode, "mode", scene.Rollback, scene.Authoritative, scene.Relay), "mode",
		"how the nodes keep in step: rollback, authoritative or relay (default: the scene's)")
	flags.Var(oneOf(&f.profile, "profile", scene.GameProfile, scene.CasualProfile), "profile",
		"presets for the modes that send state: game or casual (default: the scene's, or game)")
	flags.Var(wholeNumber(&f.updateRate, 2, 480), "update-rate", "state updates per second (default: the scene's, or the profile's)")
	flags.Var(duration(&f.lateWindow, time.Millisecond, wire.MaxLateWindow), "late-window",
		"how late an input may be and still keep its tick (default: the scene's, or 250ms)")
	flags.Var(duration(&f.inputDelay, 0, wire.MaxInputDelay), "input-delay",
		"how long clients hold back their own inputs (default: the scene's, or 0)")
	return f
}

func (f *sceneFlags) open(nameOrFile string) (*scene.Scene, error) {
	s, watcher, err := scene.Watch(nameOrFile)
	if err != nil {
		return nil, err
	}
	f.files = append(f.files, watcher.Files()...)
	return f.apply(s), nil
}

// apply overrides the settings of a scene that has just been read, and passes on its notes.
func (f *sceneFlags) apply(s *scene.Scene) *scene.Scene {
	printWarnings(f.command.ErrOrStderr(), s.Notes)
	s.Physics.TickRate = cmp.Or(f.tickRate, s.Physics.TickRate)
	s.Mode = cmp.Or(f.mode, s.Mode)
	s.Engine = cmp.Or(f.engine, s.Engine)
	s.Workers = cmp.Or(f.workers, s.Workers)
	if f.profile != "" {
		s.Updates.Profile = f.profile
		s.Updates.Rate = 0
	}
	s.Updates.Rate = cmp.Or(f.updateRate, s.Updates.Rate)
	s.LateWindow = cmp.Or(f.lateWindow, s.LateWindow)
	if f.command.Flags().Changed("input-delay") {
		s.InputDelay = f.inputDelay
	}
	return s
}

func someScenes(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("name a scene: a file, or one of %s", strings.Join(scene.Names(), ", "))
	}
	return nil
}

func oneScene(command *cobra.Command, args []string) error {
	if len(args) > 1 {
		return fmt.Errorf("%s takes one scene, but was given %q", command.Name(), args)
	}
	return someScenes(command, args)
}

func openAll(names []string, open func(string) (*scene.Scene, error)) ([]*scene.Scene, error) {
	scenes := make([]*scene.Scene, len(names))
	for i, name := range names {
		var err error
		scenes[i], err = open(name)
		if err != nil {
			return nil, err
		}
	}
	return scenes, nil
}
