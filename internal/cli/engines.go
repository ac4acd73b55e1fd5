package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/entrain/entrain/engine"
	_ "github.com/entrain/entrain/engine/bullet" // with the build tag bullet
	_ "github.com/entrain/entrain/engine/ode"    // with the build tag ode
)

func addEngineFlag(command *cobra.Command, name *string) {
	parse := func(text string) (string, error) {
		_, err := engine.Lookup(text)
		return text, err
	}
	command.Flags().Var(choice{checked[string]{name, "name", parse}, engine.Names()}, "engine",
		"the physics engine: "+strings.Join(engine.Names(), ", ")+" (default: the scene's, or native)")
}
