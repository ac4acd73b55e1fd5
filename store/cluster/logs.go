package cluster

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/entrain/entrain/store"
)

// A page goes as one message or, if it is large, as several. Each names the owner, and the first and the
// last say that they are. Each is refused unless its subject's last message is the one before.
const (
	ownerHeader = "Entrain-Owner"
	firstHeader = "Entrain-First" // "fresh" or "more"
	lastHeader  = "Entrain-Last"

	maxPart    = 256 << 10 // bytes
	headerRoom = 1024
)

func subject(log string) string { return logPrefix + base64.RawURLEncoding.EncodeToString([]byte(log)) }

// Tail implements [store.Store].
func (s *Store) Tail(ctx context.Context, log string) (store.Tail, error) {
	last, err := ask(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return s.logs.GetLastMsgForSubject(ctx, subject(log))
	})
	switch {
	case errors.Is(err, jetstream.ErrMsgNotFound):
		return store.Tail{}, nil
	case err != nil:
		return store.Tail{}, explain(err)
	}
	return store.Tail{Revision: last.Sequence, Owner: last.Header.Get(ownerHeader)}, nil
}

// Read implements [store.Store]. It passes over a page whose writer did not finish it.
func (s *Store) Read(ctx context.Context, log string) (pages [][]byte, err error) {
	var page []byte
	kind := "" // of the page under way
	for next := uint64(1); ; {
		part, err := ask(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
			return s.logs.GetMsg(ctx, next, jetstream.WithGetMsgSubject(subject(log)))
		})
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return pages, nil
		} else if err != nil {
			return nil, explain(err)
		}
		if first := part.Header.Get(firstHeader); first != "" {
			page, kind = nil, first
		}
		if page, next = append(page, part.Data...), part.Sequence+1; part.Header.Get(lastHeader) == "" || kind == "" {
			continue
		}
		if kind == "fresh" {
			pages = nil
		}
		pages, kind = append(pages, page), ""
	}
}

// Append implements [store.Store].
func (s *Store) Append(ctx context.Context, log string, revision uint64, page store.Page) (uint64, error) {
	parts := slices.Collect(slices.Chunk(page.Data, min(maxPart, max(int(s.conn.MaxPayload())-headerRoom, headerRoom))))
	if len(parts) == 0 {
		parts = [][]byte{nil}
	}
	var start uint64
	for i, data := range parts {
		part := &nats.Msg{Subject: subject(log), Data: data, Header: nats.Header{ownerHeader: {page.Owner}}}
		if i == 0 {
			part.Header.Set(firstHeader, map[bool]string{true: "fresh", false: "more"}[page.Fresh])
		}
		if i == len(parts)-1 {
			part.Header.Set(lastHeader, "yes")
		}
		ack, err := ask(ctx, func(ctx context.Context) (*jetstream.PubAck, error) {
			return s.js.PublishMsg(ctx, part, jetstream.WithExpectLastSequencePerSubject(revision), jetstream.WithRetryAttempts(0))
		})
		if err != nil {
			return 0, explain(err)
		}
		if revision = ack.Sequence; i == 0 {
			start = revision
		}
	}
	if page.Fresh { // if this fails, the next fresh page makes up for it
		_, _ = ask(ctx, func(ctx context.Context) (any, error) {
			return nil, s.logs.Purge(ctx, jetstream.WithPurgeSubject(subject(log)), jetstream.WithPurgeSequence(start))
		})
	}
	return revision, nil
}
