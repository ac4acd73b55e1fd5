// Package helper registers scenes for other packages.
package helper

import "github.com/entrain/entrain/internal/cli/gamesource"

// Register registers a scene.
func Register(name string) bool {
	gamesource.AddScene(name)
	return true
}
