package netsim

import (
	"testing"
	"time"
)

func TestBurstsLoseTheShareAskedFor(t *testing.T) {
	const sent = 200_000 // one a millisecond
	pipe := NewPipe(Conditions{Loss: 0.1, Burst: 50 * time.Millisecond}, 1)
	lost, bursts, arrived := 0, 0, true
	for now := range time.Duration(sent) {
		pipe.Send(now*time.Millisecond, []byte{1})
		before := arrived
		_, arrived = pipe.Receive(now * time.Millisecond)
		if !arrived {
			lost++
			if before {
				bursts++
			}
		}
	}
	if lost < sent*9/100 || lost > sent*11/100 || lost/bursts < 45 || lost/bursts > 55 {
		t.Errorf("%d of %d were lost, in %d bursts; want a tenth, 50 at a time", lost, sent, bursts)
	}
}

func TestACapQueuesAndThenDrops(t *testing.T) {
	pipe := NewPipe(Conditions{BytesPerSecond: 10_000}, 1)
	for range 100 {
		pipe.Send(0, make([]byte, 100))
	}
	arrived := 0
	for ; pipe.Deadline() < time.Hour; arrived++ {
		if want := time.Duration(arrived+1) * 10 * time.Millisecond; pipe.Deadline() != want {
			t.Fatalf("datagram %d arrives at %v, want %v", arrived, pipe.Deadline(), want)
		}
		pipe.Receive(pipe.Deadline())
	}
	if arrived != 26 {
		t.Errorf("%d arrived, want the 26 that wait at most 250 ms", arrived)
	}
}
