package cli

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/entrain/entrain/internal/cli/version"
	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

type versionReport struct {
	version.Module
	Program    *version.Module `json:"program,omitempty"`
	Go         string          `json:"go"`
	Platform   string          `json:"platform"`
	Simulation int             `json:"simulation"`
	Protocol   int             `json:"protocol"`
	Formats    map[string]int  `json:"formats"`
}

func readVersions() versionReport {
	library, program := version.Read()
	return versionReport{
		Module: library, Program: program,
		Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
		Simulation: physics.SimulationVersion, Protocol: wire.Protocol,
		Formats: map[string]int{
			"scene": formats.SceneFile, "settings": formats.SettingsFile, "token": formats.Token,
			"world_keyframe": formats.WorldKeyframe, "match_keyframe": formats.MatchKeyframe, "stage": formats.Stage,
			"records": formats.Records, "save_page": formats.SavePage, "disk_store": formats.DiskStore, "cluster_store": formats.ClusterStore,
		},
	}
}

func (r versionReport) String() string {
	var text strings.Builder
	if r.Program != nil {
		fmt.Fprintln(&text, r.Program.Path, describeRelease(*r.Program))
	}
	fmt.Fprintln(&text, "entrain", describeRelease(r.Module))
	fmt.Fprintln(&text, r.Go, r.Platform)
	fmt.Fprintf(&text, "simulation %d, protocol %d\n", r.Simulation, r.Protocol)
	var stored []string
	for _, name := range slices.Sorted(maps.Keys(r.Formats)) {
		stored = append(stored, fmt.Sprint(name, " ", r.Formats[name]))
	}
	fmt.Fprintln(&text, "formats:", strings.Join(stored, ", "))
	return text.String()
}

func describeRelease(m version.Module) string {
	text := m.Release
	if m.Commit != "" {
		text += fmt.Sprintf(", commit %.12s", m.Commit)
	}
	if m.Modified {
		text += ", with changes"
	}
	if m.ReplacedBy != "" {
		text += ", replaced by " + m.ReplacedBy
	}
	return text
}

func (p Program) versionCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "version",
		Short: "Print the release, and the versions of the simulation, protocol and stored formats",
		Args:  cobra.NoArgs,
	}
	var asJSON bool
	addJSONFlag(command, &asJSON)
	command.RunE = action(func(context.Context, []string) error {
		if asJSON {
			return p.printJSON(readVersions())
		}
		_, err := fmt.Fprint(p.Stdout, readVersions())
		return err
	})
	return command
}

// addVersionFlag makes --version print what the command does.
func addVersionFlag(root *cobra.Command) {
	root.Version = readVersions().String()
	root.SetVersionTemplate("{{.Version}}")
}
