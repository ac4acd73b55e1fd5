package cli

import (
	"encoding"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/entrain/entrain/client"
)

// addClientFlags adds the settings of a client, and returns a function that gives them once parsed.
func addClientFlags(command *cobra.Command) func() client.Config {
	var (
		config    client.Config
		tolerance float64
	)
	flags := command.Flags()
	flags.Var(named(&config.Remote), "remote", "how a client shows other bodies: snap, linear, quadratic, interpolate or simulate (default: the scene's)")
	flags.Var(named(&config.Prediction), "predict", "what a client predicts: nearby, avatar or off (default: the scene's)")
	flags.Var(named(&config.Draw), "draw", "when a client draws exact bodies that are out of reach: past or present (default: the scene's)")
	flags.Var(duration(&config.Blend, 0, time.Minute), "blend", "how long a correction takes to fade; 0 shows it at once (default: the profile's)")
	flags.Var(number(&tolerance, 0, 1000), "tolerance", "the error in metres that a predicted body is left with")
	flags.BoolVar(&config.NoClockLead, "no-clock-lead", false, "apply inputs as they arrive, and do not run clients ahead of the server")
	return func() client.Config {
		config.Tolerance = float32(tolerance)
		config.ClockLead = flags.Changed("no-clock-lead") && !config.NoClockLead
		if flags.Changed("blend") && config.Blend == 0 {
			config.Blend = -1
		}
		return config
	}
}

// named is a flag for a type that numbers its values from zero, and reads their names.
func named[T ~uint8, P interface {
	*T
	encoding.TextUnmarshaler
}](value P) choice {
	parse := func(text string) (parsed T, err error) {
		err = P(&parsed).UnmarshalText([]byte(text))
		return parsed, err
	}
	var names []string
	for n := T(0); ; n++ {
		if parsed, err := parse(fmt.Sprint(n)); err != nil || parsed != n {
			return choice{checked[T]{value, "name", parse}, names}
		}
		names = append(names, fmt.Sprint(n))
	}
}
