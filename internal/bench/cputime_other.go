//go:build !unix && !windows

package bench

import "time"

var started = time.Now()

// cpuTime falls back on elapsed time, since WebAssembly has no CPU clock.
func cpuTime() time.Duration { return time.Since(started) }
