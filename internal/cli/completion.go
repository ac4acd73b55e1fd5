package cli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/entrain/entrain/scene"
)

// choice is a flag whose values can be listed, for the shell to complete.
type choice struct {
	pflag.Value
	names []string
}

// addCompletion adds the completion command, and says what each argument and flag completes to.
// Without that a shell offers file names for them all.
func addCompletion(root *cobra.Command) {
	for _, command := range root.Commands() {
		if command.ValidArgsFunction == nil {
			command.ValidArgsFunction = completeArguments(command)
		}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			_ = command.RegisterFlagCompletionFunc(flag.Name, completeFlag(flag)) // it fails for a flag that has its own
		})
	}
	root.InitDefaultCompletionCmd()
	command, _, _ := root.Find([]string{"completion"})
	command.Short = "Write the script that completes commands in bash, zsh, fish or PowerShell"
	command.Args = cobra.ArbitraryArgs
	command.RunE = func(_ *cobra.Command, args []string) error {
		return fmt.Errorf("name a shell: bash, zsh, fish or powershell, not %q", strings.Join(args, " "))
	}
}

// completeArguments goes by the name that the usage line gives the first argument.
func completeArguments(command *cobra.Command) cobra.CompletionFunc {
	switch words := append(strings.Fields(command.Use), ""); {
	case command.Name() == "ctl":
		return completeVerb
	case words[1] == "FILE":
		return completeFiles
	case words[1] == "DIR":
		return completeFolders
	}
	return cobra.NoFileCompletions
}

func completeFlag(flag *pflag.Flag) cobra.CompletionFunc {
	if value, ok := flag.Value.(choice); ok {
		return cobra.FixedCompletions(value.names, cobra.ShellCompDirectiveNoFileComp)
	}
	switch flag.Value.Type() {
	case "file":
		return completeFiles
	case "folder":
		return completeFolders
	}
	return cobra.NoFileCompletions
}

var (
	completeFiles   = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	completeFolders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
)

// completeScene offers the registered scenes. A shell offers files only if it is given nothing, so
// beside those come the scene files in the working directory that would otherwise be hidden.
func completeScene(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	names := slices.DeleteFunc(scene.Names(), func(name string) bool { return !strings.HasPrefix(name, typed) })
	if len(names) > 0 {
		files, _ := os.ReadDir(".")
		for _, file := range files {
			if name := file.Name(); strings.HasPrefix(name, typed) && slices.Contains([]string{".toml", ".gltf", ".glb"}, filepath.Ext(name)) {
				names = append(names, name)
			}
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

// completeVerb offers ctl's verbs after the address.
func completeVerb(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if args, err := parseAroundNumbers(command, args); err != nil || len(args) != 1 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return slices.Sorted(maps.Keys(ctlArguments)), cobra.ShellCompDirectiveNoFileComp
}
