package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const settingsFile = `max_connections = 10
max-per-address = 2
rendezvous = "file:1"
no_webrtc = true
tls_cert = "cert.pem"
allow_origin = ["a.example", "b.example"]
`

func TestFlagBeatsEnvironmentBeatsFile(t *testing.T) {
	folder := t.TempDir()
	_ = os.WriteFile(filepath.Join(folder, "s.toml"), []byte(settingsFile), 0o600)
	t.Setenv("ENTRAIN_CONFIG", filepath.Join(folder, "s.toml"))
	t.Setenv("ENTRAIN_RENDEZVOUS", "environment:1")
	t.Setenv("ENTRAIN_MAX_CONNECTIONS", "20")
	command := &cobra.Command{}
	h, s := Program{}.addHostingFlags(command), addSettings(command)
	_ = command.ParseFlags([]string{"--max-connections", "30"})
	err := s.apply()
	c := h.config
	got := fmt.Sprintln(err, c.Sector.MaxConnections, c.Sector.MaxPerAddress, c.Rendezvous, c.NoWebRTC, c.Origins, h.certificate)
	if want := "<nil> 30 2 environment:1 true [a.example b.example] " + filepath.Join(folder, "cert.pem") + "\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "s.toml")
	for text, want := range map[string]string{
		`lisen = ":1"`:                           `"listen"`,
		"\nmax_connections = 0":                  "s.toml:2",
		`trust_proxy = ["x"]`:                    "10.0.0.0/8",
		"log_level = 'info'\nlog-level = 'warn'": "also set on line 1",
		`no_webrtc = "yes"`:                      "true or false",
		`data = 5`:                               "text in quotes",
		"":                                       "name a scene",
	} {
		_ = os.WriteFile(file, []byte(text), 0o600)
		if got := run(t.Context(), "serve --config", file); got.status != exitUsage || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: %+v", text, got)
		}
	}
}

func TestPathsInSettingsAreTakenWhole(t *testing.T) {
	home, err := os.UserHomeDir()
	if err != nil {
		t.Skip(err)
	}
	var names []string
	scenes := list[string]{&names, "scenes", func(name string) (string, error) { return name, nil }}
	err = readSettings("mine, too/s.toml", []byte(`scenes = ["arena", "a, b.toml", "~/c.glb"]`), []*pflag.Flag{{Name: "scenes", Value: scenes}})
	if want := []string{"arena", filepath.Join("mine, too", "a, b.toml"), filepath.Join(home, "c.glb")}; err != nil || !slices.Equal(names, want) {
		t.Errorf("got %q, %v; want %q", names, err, want)
	}
}

func FuzzSettings(f *testing.F) {
	f.Add([]byte(settingsFile))
	f.Fuzz(func(_ *testing.T, data []byte) {
		var flags []*pflag.Flag
		Program{}.serveCommand().Flags().VisitAll(func(f *pflag.Flag) { flags = append(flags, f) })
		_ = readSettings("s.toml", data, flags)
	})
}
