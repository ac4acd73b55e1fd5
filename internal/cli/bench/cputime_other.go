//go:build !unix && !windows && !js

package bench

import "time"

var started = time.Now()

// cpuTime falls back on elapsed time, where there is no CPU clock.
func cpuTime() time.Duration { return time.Since(started) }
