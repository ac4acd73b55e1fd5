// Package storetest checks that a store keeps the promises of package store.
package storetest

import (
	"bytes"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/entrain/entrain/store"
)

// Logs checks a store's logs.
func Logs(t *testing.T, s store.Store) {
	const log = "sector/a b.*>é"
	ctx, large := t.Context(), bytes.Repeat([]byte("0123456789"), 150_000)
	var tail store.Tail
	var want [][]byte
	for _, page := range []store.Page{
		{Owner: "a/1", Fresh: true, Data: []byte("one")}, {Owner: "a/1", Data: large}, {Owner: "b"},
		{Owner: "b/1", Fresh: true, Data: large}, {Data: []byte("two")},
	} {
		if got, err := s.Tail(ctx, log); got != tail || err != nil {
			t.Fatalf("the tail is %v, %v; want %v", got, err, tail)
		}
		if _, err := s.Append(ctx, log, tail.Revision+1, page); !errors.Is(err, store.ErrConflict) {
			t.Fatalf("an append after the wrong revision gave %v", err)
		}
		revision, err := s.Append(ctx, log, tail.Revision, page)
		if page.Fresh {
			want = nil
		}
		tail, want = store.Tail{Revision: revision, Owner: page.Owner}, append(want, page.Data)
		if got, readErr := s.Read(ctx, log); !slices.EqualFunc(got, want, bytes.Equal) || err != nil || readErr != nil {
			t.Fatalf("the log has %d pages, and should have %d: %v, %v", len(got), len(want), err, readErr)
		}
	}

	var rivals sync.WaitGroup
	var winners atomic.Int32
	for range 8 {
		rivals.Go(func() {
			if _, err := s.Append(ctx, "contested", 0, store.Page{Fresh: true}); err == nil {
				winners.Add(1)
			}
		})
	}
	rivals.Wait()
	if winners.Load() != 1 {
		t.Errorf("%d writers claimed one log", winners.Load())
	}
}
