package gamesource

import "testing"

func TestInitializerOf(t *testing.T) {
	for function, want := range map[string]string{
		"main.init":                     "main",
		"mygame/rules.init.0":           "mygame/rules",
		"example.com/a/b%2ev2.init":     "example.com/a/b.v2",
		"example.com/a.b/c.init.12":     "example.com/a.b/c",
		"example.com/a.b/c.init.func1":  "",
		"example.com/a/rules.map.init0": "",
		"example.com/a/rules.Game.init": "",
		"example.com/a/rules.initGame":  "",
		"example.com/a.init/rules.Play": "",
	} {
		if got := initializerOf(function); got != want {
			t.Errorf("initializerOf(%q) = %q, want %q", function, got, want)
		}
	}
}
