package gamesource

import (
	"maps"
	"slices"
	"strings"
)

// Script is a game's own part of the browser page.
type Script struct {
	Game    string
	Package Package // which registered the game
	Dir     string  // with slashes, and relative to the package's
}

var scripts = map[string]Script{}

// AddScript records the directory of a game's script. Like AddPackage, it works only during initialisation.
func AddScript(game, dir string) {
	if p, ok := initializingPackage(); ok && dir != "" {
		mutex.Lock()
		defer mutex.Unlock()
		scripts[game] = Script{game, p, dir}
	}
}

// HasScript reports whether one is recorded for a game.
func HasScript(game string) bool {
	mutex.Lock()
	defer mutex.Unlock()
	_, ok := scripts[game]
	return ok
}

// Scripts returns those recorded, ordered by game.
func Scripts() []Script {
	mutex.Lock()
	defer mutex.Unlock()
	return slices.SortedFunc(maps.Values(scripts), func(a, b Script) int { return strings.Compare(a.Game, b.Game) })
}
