package stall

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

const (
	// maxLines is how many may wait for a log that blocks.
	maxLines = 1024
	// flushLimit is how long a flush waits for them.
	flushLimit = time.Second
)

// NewLog returns a log that never blocks. It passes lines on in order. Those that find too many waiting are
// left out, and counted as "skipped" on the next. Flush waits for the lines so far, for up to a second.
func NewLog(to *slog.Logger) (log *slog.Logger, flush func()) {
	queue := &lineQueue{}
	return slog.New(queuedHandler{to.Handler(), queue}), queue.flush
}

type queuedHandler struct {
	slog.Handler
	queue *lineQueue
}

func (h queuedHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return queuedHandler{h.Handler.WithAttrs(attrs), h.queue}
}

func (h queuedHandler) WithGroup(name string) slog.Handler {
	return queuedHandler{h.Handler.WithGroup(name), h.queue}
}

func (h queuedHandler) Handle(_ context.Context, record slog.Record) error {
	h.queue.add(line{h.Handler, record.Clone()})
	return nil
}

type line struct {
	handler slog.Handler
	record  slog.Record
}

// lineQueue has a goroutine only while it has lines.
type lineQueue struct {
	mutex   sync.Mutex
	lines   []line
	skipped int
	emptied chan struct{} // nil while there is no goroutine
}

func (q *lineQueue) add(l line) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.lines) >= maxLines {
		q.skipped++
		return
	}
	if q.skipped > 0 {
		l.record.Add("skipped", q.skipped)
		q.skipped = 0
	}
	q.lines = append(q.lines, l)
	if q.emptied == nil {
		q.emptied = make(chan struct{})
		go q.write()
	}
}

func (q *lineQueue) write() {
	for l, ok := q.take(); ok; l, ok = q.take() {
		_ = l.handler.Handle(context.Background(), l.record) // there is nowhere to report a log's failure
	}
}

func (q *lineQueue) take() (line, bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.lines) == 0 {
		close(q.emptied)
		q.lines = nil
		q.emptied = nil
		return line{}, false
	}
	l := q.lines[0]
	q.lines = q.lines[1:]
	return l, true
}

func (q *lineQueue) flush() {
	q.mutex.Lock()
	emptied := q.emptied
	q.mutex.Unlock()
	if emptied == nil {
		return
	}
	select {
	case <-emptied:
	case <-time.After(flushLimit):
	}
}
