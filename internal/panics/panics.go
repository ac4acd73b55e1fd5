// Package panics turns a panic in a game's code into an error, so that it ends one sector or one
// client and not the program around it.
package panics

import (
	"fmt"
	"runtime/debug"
)

// Panic is a panic that was caught.
type Panic struct {
	Value any
	Stack string
}

func (p *Panic) Error() string { return fmt.Sprint("panic: ", p.Value) }

// Catch passes a panic in progress, if there is one, to handle. Call it directly with defer.
func Catch(handle func(*Panic)) {
	if value := recover(); value != nil {
		handle(&Panic{Value: value, Stack: string(debug.Stack())})
	}
}
