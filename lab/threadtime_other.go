//go:build !linux && !darwin && !freebsd

package lab

import "time"

var started = time.Now()

// threadTime falls back on elapsed time, where a thread has no clock fine enough for a tick.
func threadTime() time.Duration { return time.Since(started) }
