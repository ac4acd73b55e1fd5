package cli

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/physics"
)

func TestTheShellIsOfferedWhatFits(t *testing.T) {
	const files, noFiles, folders = ":0", ":4", ":16" // cobra's directives
	t.Chdir(t.TempDir())
	if err := os.WriteFile("level.glb", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string][]string{
		"":                         {"serve", "version", "completion", noFiles},
		"serve":                    {"arena", "drop", "level.glb", files},
		"serve arena --mode":       {"rollback", "authoritative", "relay", noFiles},
		"simulate drop --engine":   {"native", "walker", "none", noFiles},
		"lab drop --remote":        {"snap", "simulate", noFiles},
		"lab drop --predict":       {"avatar", "off", noFiles},
		"lab drop --csv":           {files},
		"lab drop --rtt":           {noFiles},
		"serve arena --data":       {folders},
		"replay":                   {files},
		"token":                    {noFiles},
		"ctl here --sector a":      {"describe", "revoke", noFiles},
		"completion":               {"bash", "zsh", "fish", "powershell", noFiles},
		"serve arena --log-format": {"text", "json", noFiles},
	} {
		got := strings.Fields(run(t.Context(), "__completeNoDesc "+line, "").stdout)
		for _, word := range want {
			if !slices.Contains(got, word) {
				t.Errorf("%q completes to %q, which lacks %q", line, got, word)
			}
		}
	}
}

func TestEachShellHasAScript(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		if got := run(t.Context(), "completion "+shell); got.status != exitOK || !strings.Contains(got.stdout, "__complete") {
			t.Errorf("%s: %+v", shell, got)
		}
	}
	if got := run(t.Context(), "completion csh"); got.status != exitUsage || got.stdout != "" || !strings.Contains(got.stderr, `"csh"`) {
		t.Errorf("an unknown shell gave %+v", got)
	}
}

func TestVersion(t *testing.T) {
	report := run(t.Context(), "version --json").object(t, exitOK, "release", "commit", "go", "platform", "protocol", "formats")
	if report["simulation"] != float64(physics.SimulationVersion) {
		t.Errorf("the simulation's version is given as %v", report["simulation"])
	}
	if command, flag := run(t.Context(), "version"), run(t.Context(), "--version"); command != flag || !strings.HasPrefix(command.stdout, "entrain ") {
		t.Errorf("version gives %+v, and --version %+v", command, flag)
	}
}
