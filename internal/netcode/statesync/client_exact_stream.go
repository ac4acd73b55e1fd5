package statesync

import (
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

const (
	// gapInterval is the least time between reports of a missing frame.
	gapInterval = 50 * time.Millisecond
	// maxWaitingBytes bounds the frames that a client has not applied. No honest server comes near it.
	maxWaitingBytes = 256 << 20
	maxCheckpoints  = 256
)

// frameReceiver puts the server's frames in order.
type frameReceiver struct {
	waiting      map[int64][]byte // by the count of frames before each
	waitingBytes int
	applied      int64        // the count of frames that have been taken
	received     int64        // the count up to the first that is missing
	announced    int64        // the count that the server is known to have sent
	checkpoints  []checkpoint // by tick
}

// checkpoint says that a count of frames bring the neighbourhood to a tick.
type checkpoint struct {
	tick    physics.Tick
	frames  int64
	applied uint16 // the number of the first input that acts from then on
}

func (r *frameReceiver) count(number uint16) int64 {
	return wire.Expand(number-frameNumber(0), r.received)
}

func (r *frameReceiver) addFrame(count int64, data []byte) error {
	if _, has := r.waiting[count]; has || count < r.received {
		return nil
	}
	if r.waiting == nil {
		r.waiting = map[int64][]byte{}
	}
	r.waiting[count] = data
	r.waitingBytes += len(data) + itemOverhead
	for r.has(r.received) {
		r.received++
	}
	if r.waitingBytes > maxWaitingBytes {
		return fmt.Errorf("its frames that wait to be applied are over the limit of %d MiB", maxWaitingBytes>>20)
	}
	return nil
}

func (r *frameReceiver) has(count int64) bool {
	_, found := r.waiting[count]
	return found
}

func (r *frameReceiver) addProgress(tick physics.Tick, p *wire.Progress) error {
	count := r.count(p.First)
	for _, data := range p.Frames {
		if err := r.addFrame(count, data); err != nil {
			return err
		}
		count++
	}
	r.announced = max(r.announced, count)
	if last := len(r.checkpoints) - 1; last >= 0 && (r.checkpoints[last].tick > tick || r.checkpoints[last].frames > count) {
		return nil
	}
	if len(r.checkpoints) >= maxCheckpoints {
		r.checkpoints = r.checkpoints[:maxCheckpoints-1]
	}
	r.checkpoints = append(r.checkpoints, checkpoint{tick, count, p.Applied})
	return nil
}

// missed returns the length of the first gap in the frames.
func (r *frameReceiver) missed() (count int) {
	for r.received+int64(count) < r.announced && !r.has(r.received+int64(count)) {
		count++
	}
	return count
}

// ready counts the checkpoints whose frames have all come.
func (r *frameReceiver) ready() (count int) {
	for count < len(r.checkpoints) && r.checkpoints[count].frames <= r.received {
		count++
	}
	return count
}

// takeCheckpoint returns the latest checkpoint that is ready, if it is news. The caller must then take its frames.
func (r *frameReceiver) takeCheckpoint() (checkpoint, bool) {
	ready := r.ready()
	if ready == 0 {
		return checkpoint{}, false
	}
	latest := r.checkpoints[ready-1]
	r.checkpoints = slices.Delete(r.checkpoints, 0, ready)
	return latest, latest.frames >= r.applied
}

// putBack returns a checkpoint whose operations were not all applied.
func (r *frameReceiver) putBack(c checkpoint) { r.checkpoints = slices.Insert(r.checkpoints, 0, c) }

func (r *frameReceiver) takeFrame() []byte {
	data := r.waiting[r.applied]
	delete(r.waiting, r.applied)
	r.waitingBytes -= len(data) + itemOverhead
	r.applied++
	return data
}

// discard takes all that is ready, for a client that does not simulate.
func (r *frameReceiver) discard() (physics.Tick, bool) {
	latest, found := r.takeCheckpoint()
	for r.applied < latest.frames {
		r.takeFrame()
	}
	return latest.tick, found
}
