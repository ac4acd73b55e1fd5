package host

import (
	"cmp"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/entrain/entrain/sector"
)

// maxSpooled limits the bytes of a recording that wait for a slow disk.
const maxSpooled = 256 << 20

// Record writes a sector's confirmed ticks to w, as a file for "entrain replay".
// A goroutine does the writing, so a slow disk holds up no tick; a failure is
// logged, and ends only the recording. Stop finishes the file and returns that
// failure. Call it once, before or after Close.
func (s *Server) Record(name string, w io.Writer) (stop func() error, err error) {
	var end func() error
	out := newSpool(w, func(err error) { s.config.Log.Error("the recording has stopped", "sector", name, "error", err) })
	stopped := s.Do(func(_ time.Duration, core *sector.Server) {
		if open, ok := core.Sector(name); ok {
			end, err = open.Record(out)
		} else {
			err = fmt.Errorf("there is no sector %q", name)
		}
	})
	if err = cmp.Or(stopped, err); err != nil {
		_ = out.close() // nothing was written, or err says why not
		return nil, err
	}
	return func() (err error) {
		if s.loop.do(func(time.Duration) { err = end() }) != nil {
			err = end() // the loop has gone, and left the sector to us
		}
		return cmp.Or(out.close(), err)
	}, nil
}

// spool is a writer that never blocks. It passes on what it is given as soon as it can.
type spool struct {
	mutex   sync.Mutex
	waiting []byte
	err     error
	wake    chan struct{}
	done    chan struct{}
}

func newSpool(w io.Writer, failed func(error)) *spool {
	s := &spool{wake: make(chan struct{}, 1), done: make(chan struct{})}
	go func() {
		defer close(s.done)
		var batch []byte
		for range s.wake {
			s.mutex.Lock()
			batch, s.waiting = s.waiting, batch[:0]
			s.mutex.Unlock()
			_, err := w.Write(batch)
			s.mutex.Lock()
			s.err = cmp.Or(s.err, err)
			err = s.err
			s.mutex.Unlock()
			if err != nil {
				failed(err)
				return
			}
		}
	}()
	return s
}

func (s *spool) Write(data []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	select {
	case s.wake <- struct{}{}:
	default:
	}
	if s.err == nil && len(s.waiting) > maxSpooled {
		s.err = fmt.Errorf("over %d MiB are waiting to be written", maxSpooled>>20)
	}
	if s.err != nil {
		return 0, s.err
	}
	s.waiting = append(s.waiting, data...)
	return len(data), nil
}

// close waits until all is written. No Write may follow.
func (s *spool) close() error {
	close(s.wake)
	<-s.done
	return s.err
}
