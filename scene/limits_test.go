package scene_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
)

// A file's limits are copies of the sector's, which this package cannot import.
func TestFilesHaveTheLimitsOfASector(t *testing.T) {
	parse := func(s scene.Scene) error {
		_, err := scene.Parse("limits.toml", fmt.Appendf(nil,
			"name = %q\nmax_players = %d\nlate_window = '%v'\ninput_delay = '%v'\nbody = { shape = { type = 'sphere', radius = 1 } }",
			s.Name, s.MaxPlayers, s.LateWindow, s.InputDelay))
		return err
	}
	for i, raise := range []func(*scene.Scene){
		func(*scene.Scene) {},
		func(s *scene.Scene) { s.Name += "x" },
		func(s *scene.Scene) { s.MaxPlayers++ },
		func(s *scene.Scene) { s.LateWindow += time.Millisecond },
		func(s *scene.Scene) { s.InputDelay += time.Millisecond },
	} {
		s := scene.Scene{Name: strings.Repeat("x", 64), MaxPlayers: 1024, LateWindow: 2 * time.Second, InputDelay: 500 * time.Millisecond}
		raise(&s)
		server, err := sector.NewServer(sector.Config{})
		if err != nil {
			t.Fatal(err)
		}
		_, err = server.Open(0, &s)
		if parseErr := parse(s); (err == nil) != (i == 0) || (parseErr == nil) != (i == 0) {
			t.Errorf("case %d: the sector says %v, and the file reader %v", i, err, parseErr)
		}
	}
}
