package cli

import (
	"fmt"
	"time"
)

const progressInterval = 2 * time.Second

// progress returns a function that prints a line, if none has been printed for a while.
func (p Program) progress() func(format string, args ...any) {
	last := time.Now()
	return func(format string, args ...any) {
		if time.Since(last) >= progressInterval {
			last = time.Now()
			fmt.Fprintf(p.Stderr, format+"\n", args...)
		}
	}
}
