package host

import (
	"cmp"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/entrain/entrain/sector"
)

// Record writes a sector's confirmed ticks to w, as a file for "entrain replay".
// A goroutine does the writing, so a slow disk holds up no tick; a failure is
// logged, and ends only the recording. Stop finishes the file and returns that
// failure, or gives up on a write that has taken 3 s. Call it once, before or after Close.
//
// A recording is of one scene and one run. If the sector is reloaded, or starts
// again after it was unloaded, the recording ends with a warning in the log.
func (s *Server) Record(name string, w io.Writer) (stop func() error, err error) {
	out := newSpool(w, func() error { return nil }, s.config.Log.With("sector", name))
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
		file := lazyFile(sync.OnceValues(func() (io.WriteCloser, error) {
			_ = earlier() // finish returns its error
			return open()
		}))
		out := newSpool(file, file.Close, s.config.Log.With("sector", name))
		finish = sync.OnceValue(func() error { return cmp.Or(out.close(), earlier()) })
		return out
	}
	out := spoolTo(func() (io.WriteCloser, error) { return first, nil })
	return s.record(name, out, func() io.Writer { return spoolTo(create) }, func() error { return finish() })
}

// lazyFile is opened by its first use, which is off the loop.
type lazyFile func() (io.WriteCloser, error)

func (open lazyFile) Write(data []byte) (int, error) {
	file, err := open()
	if err != nil {
		return 0, err
	}
	return file.Write(data)
}

func (open lazyFile) Close() error {
	file, err := open()
	if err != nil {
		return err
	}
	return file.Close()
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
	err = cmp.Or(stopped, err)
	if err != nil {
		_ = finish() // nothing was written, or err says why not
		return nil, err
	}
	return func() (err error) {
		stopped := s.loop.do(func(time.Duration) { err = end() })
		if stopped != nil {
			err = end() // the loop has ended, so nothing else touches the sector
		}
		return cmp.Or(finish(), err)
	}, nil
}
