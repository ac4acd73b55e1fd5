package bridge

import "time"

var loaded = time.Now()

// stopwatch times the client's work.
func stopwatch() time.Duration { return time.Since(loaded) }
