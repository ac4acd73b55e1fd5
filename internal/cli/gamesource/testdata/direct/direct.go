// Package direct registers scenes in its init functions.
package direct

import "github.com/entrain/entrain/internal/cli/gamesource"

func init() { gamesource.AddScene("first init") }

func init() {
	register := func() { gamesource.AddScene("closure") }
	register()
}
