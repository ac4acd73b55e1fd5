// Package netsim simulates one direction of a bad network: delay, jitter, loss, duplication, reordering,
// a bandwidth cap and recorded round trips. It has no clock or goroutines, and one seed gives one result.
package netsim

import (
	"fmt"
	"time"
)

// MaxDelay limits each duration in Conditions, and each round trip in a Trace.
const MaxDelay = time.Minute

// Conditions describe one direction of a link. The zero value is a perfect one.
type Conditions struct {
	// Delay is the mean one-way time. Jitter varies it by up to that much either way, without reordering.
	Delay, Jitter time.Duration
	// Loss, Duplicate and Reorder are chances per datagram, from 0 to 1. A reordered datagram
	// is held for 1 to 50 ms, while those behind it pass.
	Loss, Duplicate, Reorder float64
	// Burst, if set, groups the loss into bursts of this mean length, in which every datagram is lost.
	Burst time.Duration
	// BytesPerSecond, if set, caps the rate. Datagrams queue behind it for up to 250 ms, and past that are lost.
	BytesPerSecond int
	// LateShare is the chance of being held, in the same way, for LateMin to LateMax.
	LateShare        float64
	LateMin, LateMax time.Duration
	// Trace, if set, adds half of its round trip to Delay.
	Trace *Trace
}

// Validate names the first setting that is out of range.
func (c Conditions) Validate() error {
	for _, span := range []struct {
		name  string
		value time.Duration
	}{{"one-way delay", c.Delay}, {"jitter", c.Jitter}, {"length of a burst", c.Burst}, {"least lateness", c.LateMin}, {"most lateness", c.LateMax}} {
		if span.value < 0 || span.value > MaxDelay {
			return fmt.Errorf("the %s is %v; it must be from 0 to %v", span.name, span.value, MaxDelay)
		}
	}
	for _, chance := range []struct {
		name  string
		value float64
	}{{"loss", c.Loss}, {"duplication", c.Duplicate}, {"reordering", c.Reorder}, {"share of late packets", c.LateShare}} {
		if inRange := chance.value >= 0 && chance.value <= 1; !inRange {
			return fmt.Errorf("the %s is %v; it must be from 0 to 1 (0.02 is 2%%)", chance.name, chance.value)
		}
	}
	if c.BytesPerSecond < 0 {
		return fmt.Errorf("the bandwidth is %d bytes a second; it must not be negative", c.BytesPerSecond)
	}
	if c.LateMin > c.LateMax {
		return fmt.Errorf("the least lateness, %v, is more than the most, %v", c.LateMin, c.LateMax)
	}
	return nil
}
