// Package later registers scenes in functions that only look like initialisers.
package later

import "github.com/entrain/entrain/internal/cli/gamesource/testdata/helper"

type game struct{}

func (game) init() { helper.Register("method") }

// Register is a closure that the package's initialiser makes.
var Register = func() { game{}.init() }

func init() {
	done := make(chan bool)
	go func() { done <- helper.Register("goroutine") }()
	<-done
}
