package cli

import (
	"runtime/debug"
	"strings"

	"github.com/entrain/entrain/internal/cli/gamesource"
	"github.com/entrain/entrain/internal/cli/version"
)

// ownScenes returns the scenes that this program adds to the library's.
func ownScenes() []string {
	var main string
	if info, ok := debug.ReadBuildInfo(); ok {
		main = info.Path
	}
	return scenesOf(main, gamesource.Scenes())
}

// scenesOf picks those from outside the library or, if the main package is one of its examples, from that example.
func scenesOf(main string, registered []gamesource.Scene) (names []string) {
	example := func(path string) string {
		_, rest, _ := strings.Cut(path, version.Library+"/examples/")
		name, _, _ := strings.Cut(rest, "/")
		return name
	}
	for _, s := range registered {
		if !strings.HasPrefix(s.Package, version.Library+"/") || example(main) != "" && example(main) == example(s.Package) {
			names = append(names, s.Name)
		}
	}
	return names
}
