package host

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/server/stall"
)

const (
	// maxSpooled limits the bytes of a recording that wait for a slow disk.
	maxSpooled = 256 << 20
	// spoolChunk is the most bytes in one write, so that a slow disk is not taken for one that hangs.
	spoolChunk = 256 << 10
)

// spool is a recording's writer, which never blocks. It passes on what it is given as soon as it can.
type spool struct {
	log   *slog.Logger
	watch stall.Watch
	wake  chan struct{}
	done  chan struct{}

	mutex   sync.Mutex
	waiting []byte
	err     error
}

// newSpool calls closeFile after its last write. The log must not block.
func newSpool(w io.Writer, closeFile func() error, log *slog.Logger) *spool {
	s := &spool{log: log, watch: stall.Watch{Name: "the recording's file", Log: log}, wake: make(chan struct{}, 1), done: make(chan struct{})}
	go func() {
		defer close(s.done)
		_ = s.fail(s.drain(w)) // close returns it
		defer s.watch.Begin()()
		_ = s.fail(closeFile())
	}()
	return s
}

func (s *spool) drain(w io.Writer) error {
	var batch []byte
	for range s.wake {
		s.mutex.Lock()
		batch, s.waiting = s.waiting, batch[:0]
		s.mutex.Unlock()
		for chunk := range slices.Chunk(batch, spoolChunk) {
			end := s.watch.Begin()
			_, err := w.Write(chunk)
			end()
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// fail stores and logs the first error that is not nil, and returns that.
func (s *spool) fail(err error) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.err == nil && err != nil {
		s.log.Error("the recording has stopped", "error", err)
	}
	s.err = cmp.Or(s.err, err)
	return s.err
}

func (s *spool) Write(data []byte) (int, error) {
	if err := s.fail(s.add(data)); err != nil {
		return 0, err
	}
	return len(data), nil
}

func (s *spool) add(data []byte) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case s.err != nil:
		return s.err
	case len(s.waiting) > maxSpooled:
		return fmt.Errorf("over %d MiB are waiting to be written", maxSpooled>>20)
	}
	s.waiting = append(s.waiting, data...)
	select {
	case s.wake <- struct{}{}:
	default:
	}
	return nil
}

// close waits until all is written, or the file has stalled. No Write may follow.
func (s *spool) close() error {
	close(s.wake)
	for {
		if stalled := s.watch.Err(); stalled != nil {
			return s.fail(stalled)
		}
		select {
		case <-s.done:
			return s.fail(nil)
		case <-time.After(100 * time.Millisecond):
		}
	}
}
