package bench

import (
	"syscall"
	"time"
)

// cpuTime is what the process has used so far, on all its threads.
func cpuTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess()
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user) // it fails only on a bad handle
	span := func(t syscall.Filetime) time.Duration {
		return (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)) * 100 * time.Nanosecond
	}
	return span(kernel) + span(user)
}
