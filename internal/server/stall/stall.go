// Package stall deals with calls that may never return, such as a write to a disk that hangs or to a pipe that
// nobody reads. It lets their callers go on, and tells the operator.
package stall

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// Limit is how long a call may take before it counts as stalled.
const Limit = 3 * time.Second

// Call returns what call does or, if ctx ends first, its cause. The call then goes on, and its result is dropped.
func Call[T any](ctx context.Context, call func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := call()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		return *new(T), context.Cause(ctx)
	}
}

// Run is [Call] for a function with no value.
func Run(ctx context.Context, call func() error) error {
	_, err := Call(ctx, func() (struct{}, error) { return struct{}{}, call() })
	return err
}

// After returns a context that ends, with a cause, some time after ctx does. Cancel frees it.
func After(ctx context.Context, grace time.Duration, cause error) (later context.Context, cancel func()) {
	later, end := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-time.After(grace):
			end(cause)
		case <-later.Done():
		}
	})
	return later, func() {
		stop()
		end(nil)
	}
}

// Watch logs when the calls to one thing stall, and when they return again. It is safe for concurrent use.
type Watch struct {
	// Name is what is called, such as "the store".
	Name string
	// Log is called with the watch's lock held, so if it may block, nothing that must go on may call Err: see [NewLog].
	Log *slog.Logger

	mutex   sync.Mutex
	stalled int       // calls
	since   time.Time // when the first of them began
}

// Begin notes the start of a call, and returns the function that notes its end. The attributes say what it does.
func (w *Watch) Begin(attributes ...any) (end func()) {
	began := time.Now()
	noted := make(chan struct{})
	timer := time.AfterFunc(Limit, func() {
		defer close(noted)
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.stalled++
		if w.stalled == 1 {
			w.since = began
			w.Log.With(attributes...).Error(w.Name+" does not answer", "waited", Limit)
		}
	})
	return func() {
		if timer.Stop() {
			return
		}
		<-noted
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.stalled--
		if w.stalled == 0 {
			w.Log.Warn(w.Name+" answers again", "after", w.waited())
		}
	}
}

// Err is nil unless a call is stalled now.
func (w *Watch) Err() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.stalled == 0 {
		return nil
	}
	return fmt.Errorf("%s has not answered for %v", w.Name, w.waited())
}

func (w *Watch) waited() time.Duration { return time.Since(w.since).Round(100 * time.Millisecond) }
