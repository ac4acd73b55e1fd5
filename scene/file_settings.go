package scene

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/scenefile/tomlfile"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

func (r *reader) readSettings(root *tomlfile.Value) {
	s := r.scene
	if name := root.Get("name"); name != nil {
		s.Name = readName(name, maxNameSize)
	}
	s.Game = readName(root.Get("game"), maxNameSize)
	s.Engine = readName(root.Get("engine"), maxNameSize)
	s.Mode = Mode(root.Get("mode").Word(string(Rollback), string(Authoritative), string(Relay)))
	s.MaxPlayers = root.Get("max_players").Int(1, maxPlayers)
	if spectators := root.Get("max_spectators"); spectators != nil {
		s.MaxSpectators = cmp.Or(spectators.Int(0, maxSpectators), -1)
	}
	s.Workers = root.Get("workers").Int(1, limits.MaxWorkers)
	s.Updates = readUpdates(root.Get("updates"))
	s.Clients = readClients(root.Get("clients"))
	s.LateWindow = readDuration(root.Get("late_window"), time.Millisecond, maxLateWindow)
	s.InputDelay = readDuration(root.Get("input_delay"), 0, maxInputDelay)
	s.Physics = physics.Settings{
		TickRate: root.Get("tick_rate").Int(1, limits.MaxTickRate),
		Gravity:  optional(root.Get("gravity"), func(v *tomlfile.Value) vec.Vec3 { return readVectorIn(v, limits.MaxGravity) }),
		NoSleep:  isOff(root.Get("sleep")),
	}
	var err error
	r.world, err = physics.NewWorld(s.Physics)
	root.Check(err)
}

// nameOfFile turns "levels/Yard.TOML" into "Yard".
func nameOfFile(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	name = strings.ToValidUTF8(name[:min(len(name), maxNameSize)], "")
	if name == "" {
		return "scene"
	}
	return name
}

func readName(v *tomlfile.Value, maxSize int) string {
	name := v.Text()
	if name == "" || len(name) > maxSize {
		v.Fail("is %d bytes long, but must be from 1 to %d", len(name), maxSize)
	}
	return name
}

// readDuration reads text such as "250ms", or a number of seconds.
func readDuration(v *tomlfile.Value, least, most time.Duration) time.Duration {
	if v.Is(tomlfile.Number) {
		microseconds := vec.Round(vec.Clamp(v.Float(), -1e6, 1e6) * 1e6)
		return checkDuration(v, time.Duration(microseconds)*time.Microsecond, least, most)
	}
	d, err := time.ParseDuration(strings.ReplaceAll(v.Text(), " ", ""))
	if err != nil {
		v.Fail(`must be a time such as "250ms", or a number of seconds`)
	}
	return checkDuration(v, d, least, most)
}

func checkDuration(v *tomlfile.Value, d, least, most time.Duration) time.Duration {
	if d < least || d > most {
		v.Fail(`is %v, but must be from %v to %v, written as "250ms" or in seconds`, d, least, most)
	}
	return d
}
