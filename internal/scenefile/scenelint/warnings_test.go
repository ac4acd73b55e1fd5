package scenelint_test

import (
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/scenefile/scenelint"
	"github.com/entrain/entrain/scene"
)

func TestWarnings(t *testing.T) {
	const floor = "[[body]]\nname = 'floor'\nmotion = 'static'\nshape = { type = 'box', size = [10, 1, 10] }\nposition = [0, -0.5, 0]\n"
	cube := func(name, size, height, more string) string {
		return "[[body]]\nname = '" + name + "'\nshape = { type = 'box', size = [" + size + "," + size + "," + size + "] }\nposition = [0, " + height + ", 0]\n" + more + "\n"
	}
	const weld = "[[joint]]\ntype = 'fixed'\na = 'a'\nb = 'b'\nat = [0, 0, 0]\n"
	for text, want := range map[string]string{
		floor + cube("a", "1", "0.5", "") + cube("b", "1", "1.5", ""):               "",
		floor + cube("a", "1", "0.2", ""):                                           `"a" and "floor" overlap by 0.3 m`,
		floor + cube("a", "1", "0.2", "filter = { mask = [] }"):                     "",
		floor + cube("a", "1", "0.5", "") + cube("b", "1", "1", ""):                 `"a" and "b" overlap by 0.5 m`,
		floor + cube("a", "1", "0.5", "") + cube("b", "1", "1", "") + weld:          "",
		floor + cube("a", "1", "0.5", "mass = 1") + cube("b", "1", "1.5", ""):       `"b" (1000 kg) touches "a" (1 kg)`,
		floor + cube("a", "1", "0.5", "mass = 1") + cube("b", "1", "5", "") + weld:  "",
		floor + cube("a", "1", "0.5", "mass=0.5") + cube("b", "1", "5", "") + weld:  "mass ratio of 2000 to 1",
		floor + cube("a", "100", "50", ""):                                          "centimetres, include it with scale = 0.01",
		floor + cube("a", "0.01", "1", ""):                                          "scale = 100",
		cube("a", "1", "0", ""):                                                     "falls for ever",
		floor + "[[spawn]]\nposition = [0, 0.9, 0]":                                 "",
		floor + "[[spawn]]\nposition = [0, 0, 0]":                                   `spawn point 1 would overlap "floor"`,
		floor + "[[spawn]]\nposition = [0, 1, 0]\n[[spawn]]\nposition = [20, 1, 0]": "spawn point 2 has nothing under it",
		floor + cube("a", "1", "9", "") + cube("b", "1", "5", "") + "[[joint]]\ntype = 'general'\na = 'a'\nb = 'b'\nlocked = 'linear'": "starts 4 m open",
	} {
		s, err := scene.Parse("test.toml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		w, _ := s.Build()
		warnings := scenelint.Warnings(w, scenelint.PlayerOf(nil), s.Spawns)
		if len(warnings) != min(len(want), 1) || !strings.Contains(strings.Join(warnings, ""), want) {
			t.Errorf("%s\ngives %q, not %q", text, warnings, want)
		}
	}
}
