package netsim

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

const ms = time.Millisecond

type arrival struct {
	number int
	delay  time.Duration
}

// run sends 10,000 numbered datagrams 25 ms apart.
func run(conditions Conditions, seed uint64) (arrivals []arrival) {
	const gap = 25 * ms
	pipe, buffer := NewPipe(conditions, seed), make([]byte, 2)
	collect := func(until time.Duration) {
		for at := pipe.Deadline(); at < until; at = pipe.Deadline() {
			data, _ := pipe.Receive(at)
			number := int(binary.BigEndian.Uint16(data))
			arrivals = append(arrivals, arrival{number, at - time.Duration(number)*gap})
		}
	}
	for i := range uint16(10_000) {
		collect(time.Duration(i) * gap)
		binary.BigEndian.PutUint16(buffer, i)
		pipe.Send(time.Duration(i)*gap, buffer)
	}
	collect(math.MaxInt64)
	return arrivals
}

func TestConditionsHaveTheirEffect(t *testing.T) {
	for name, test := range map[string]struct {
		conditions        Conditions
		count, overtaken  int
		least, mean, most time.Duration
	}{
		"perfect":   {Conditions{}, 10_000, 0, 0, 0, 0},
		"jitter":    {Conditions{Delay: 50 * ms, Jitter: 10 * ms}, 10_000, 0, 40 * ms, 50 * ms, 60 * ms},
		"loss":      {Conditions{Loss: 0.2}, 8000, 0, 0, 0, 0},
		"duplicate": {Conditions{Duplicate: 0.2}, 12_000, 0, 0, 0, 0},
		"reorder":   {Conditions{Reorder: 0.1}, 10_000, 500, 0, 2550 * time.Microsecond, 50 * ms},
		"late":      {Conditions{LateShare: 0.1, LateMin: 50 * ms, LateMax: 150 * ms}, 10_000, 1000, 0, 10 * ms, 150 * ms},
	} {
		arrivals := run(test.conditions, 1)
		overtaken, newest, sum := 0, 0, time.Duration(0)
		for _, a := range arrivals {
			if a.delay < test.least || a.delay > test.most {
				t.Fatalf("%s: a datagram took %v", name, a.delay)
			}
			if a.number < newest {
				overtaken++
			}
			newest, sum = max(newest, a.number), sum+a.delay
		}
		near := func(got, want int, share float64) bool { return math.Abs(float64(got-want)) <= share*float64(want) }
		mean := sum / time.Duration(len(arrivals))
		if !near(len(arrivals), test.count, 0.02) || !near(overtaken, test.overtaken, 0.15) || (mean-test.mean).Abs() > ms {
			t.Errorf("%s: %d arrived, %d overtaken, mean delay %v", name, len(arrivals), overtaken, mean)
		}
	}
}

func TestOneSeedGivesOneResult(t *testing.T) {
	c := Conditions{Jitter: 30 * ms, Loss: 0.1, Duplicate: 0.1, Reorder: 0.1}
	if first := run(c, 1); !slices.Equal(first, run(c, 1)) || slices.Equal(first, run(c, 2)) {
		t.Error("the arrivals do not follow from the seed")
	}
}

func TestSetKeepsOrderAndTheQueueIsBounded(t *testing.T) {
	pipe := NewPipe(Conditions{Delay: time.Second}, 1)
	pipe.Send(0, []byte("first"))
	pipe.Set(Conditions{})
	for range 2 * MaxQueued {
		pipe.Send(0, nil)
	}
	if _, ok := pipe.Receive(time.Second - 1); ok {
		t.Error("a datagram came early")
	}
	if data, _ := pipe.Receive(time.Second); string(data) != "first" || len(pipe.queue) != MaxQueued-1 {
		t.Errorf("got %q, with %d left", data, len(pipe.queue))
	}
}

func TestValidate(t *testing.T) {
	for want, c := range map[string]Conditions{
		"delay is -1ns": {Delay: -1}, "jitter is 1h": {Jitter: time.Hour}, "loss is 2": {Loss: 2},
		"reordering is NaN": {Reorder: math.NaN()}, "more than the most": {LateMin: ms},
	} {
		if err := c.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := (Conditions{Delay: MaxDelay, Loss: 1}).Validate(); err != nil {
		t.Error(err)
	}
}
