//go:build linux || darwin || freebsd

package lab

import (
	"time"

	"golang.org/x/sys/unix"
)

// threadTime is the processor time that this thread has used, which a loaded machine does not stretch.
func threadTime() time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &used) // it fails only on bad arguments
	return time.Duration(used.Nano())
}
