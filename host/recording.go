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
//
// A recording is of one scene and one run. If the sector is reloaded, or starts
// again after it was put away, the recording ends with a warning in the log.
func (s *Server) Record(name string, w io.Writer) (stop func() error, err error) {
	out := newSpool(w, s.recordingFailed(name))
	return s.record(name, out, nil, out.close)
}

// RecordRuns is like [Server.Record], but writes a file for each run of the sector.
// It calls create at once, and again after it has finished and closed each file but the last.
func (s *Server) RecordRuns(name string, create func() (io.WriteCloser, error)) (stop func() error, err error) {
	first, err := create()
	if err != nil {
		return nil, err
	}
	finish := func() error { return nil } // all the files so far
	spoolTo := func(open func() (io.WriteCloser, error)) io.Writer {
		earlier := finish
		file := lateFile(sync.OnceValues(func() (io.WriteCloser, error) {
			_ = earlier() // finish returns its error
			return open()
		}))
		out := newSpool(file, s.recordingFailed(name))
		finish = sync.OnceValue(func() error { return cmp.Or(out.close(), file.Close(), earlier()) })
		return out
	}
	out := spoolTo(func() (io.WriteCloser, error) { return first, nil })
	return s.record(name, out, func() io.Writer { return spoolTo(create) }, func() error { return finish() })
}

// lateFile is opened by its first use, which is off the loop.
type lateFile func() (io.WriteCloser, error)

func (open lateFile) Write(data []byte) (int, error) {
	file, err := open()
	if err != nil {
		return 0, err
	}
	return file.Write(data)
}

func (open lateFile) Close() error {
	file, err := open()
	if err != nil {
		return err
	}
	return file.Close()
}

func (s *Server) recordingFailed(name string) func(error) {
	return func(err error) { s.config.Log.Error("the recording has stopped", "sector", name, "error", err) }
}

func (s *Server) record(name string, out io.Writer, next func() io.Writer, finish func() error) (stop func() error, err error) {
	var end func() error
	stopped := s.Do(func(_ time.Duration, core *sector.Server) {
		if open, ok := core.Sector(name); ok {
			end, err = open.RecordRuns(out, next)
		} else {
			err = fmt.Errorf("there is no sector %q", name)
		}
	})
	if err = cmp.Or(stopped, err); err != nil {
		_ = finish() // nothing was written, or err says why not
		return nil, err
	}
	return func() (err error) {
		if s.loop.do(func(time.Duration) { err = end() }) != nil {
			err = end() // the loop has gone, and left the sector to us
		}
		return cmp.Or(finish(), err)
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
