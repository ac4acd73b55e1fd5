package bench

import (
	"syscall/js"
	"time"
)

// cpuTime asks Node, which is where WebAssembly is measured.
func cpuTime() time.Duration {
	usage := js.Global().Get("process").Call("cpuUsage")
	return time.Duration(usage.Get("user").Float()+usage.Get("system").Float()) * time.Microsecond
}
