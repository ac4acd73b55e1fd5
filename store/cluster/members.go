package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/entrain/entrain/store"
)

// Renew implements [store.Cluster].
func (s *Store) Renew(ctx context.Context, member string, note []byte) error {
	_, err := ask(ctx, func(ctx context.Context) (uint64, error) { return s.members.Put(ctx, member, note) })
	if err = explain(err); errors.Is(err, store.ErrUnavailable) && s.conn.IsConnected() && s.conn.FlushTimeout(patience/2) == nil {
		return fmt.Errorf("%w: %w", store.ErrElecting, err)
	}
	return err
}

// Resign implements [store.Cluster].
func (s *Store) Resign(ctx context.Context, member string) error {
	_, err := ask(ctx, func(ctx context.Context) (any, error) { return nil, s.members.Delete(ctx, member) })
	return explain(err)
}

// Members implements [store.Cluster]. It does without a watcher, which could not be made during an election.
func (s *Store) Members(ctx context.Context) (map[string][]byte, error) {
	const keyPrefix = "$KV." + bucketName + "."
	info, err := ask(ctx, func(ctx context.Context) (*jetstream.StreamInfo, error) {
		stream, err := s.js.Stream(ctx, "KV_"+bucketName)
		if err != nil {
			return nil, err
		}
		return stream.Info(ctx, jetstream.WithSubjectFilter(keyPrefix+">"))
	})
	if err != nil {
		return nil, explain(err)
	}
	notes := map[string][]byte{}
	for subject := range info.State.Subjects {
		member := strings.TrimPrefix(subject, keyPrefix)
		entry, err := ask(ctx, func(ctx context.Context) (jetstream.KeyValueEntry, error) { return s.members.Get(ctx, member) })
		if err == nil {
			notes[member] = entry.Value()
		} else if !errors.Is(err, jetstream.ErrKeyNotFound) {
			return nil, explain(err)
		}
	}
	return notes, nil
}

// Answer implements [store.Cluster].
func (s *Store) Answer(member string, reply func(call []byte) []byte) (stop func(), err error) {
	calls, err := s.conn.Subscribe(callPrefix+member, func(call *nats.Msg) {
		if answer := reply(call.Data); answer != nil {
			_ = call.Respond(answer) // the caller asks again
		}
	})
	return func() { _ = calls.Unsubscribe() }, explain(err)
}

// Call implements [store.Cluster].
func (s *Store) Call(ctx context.Context, member string, call []byte) ([]byte, error) {
	answer, err := ask(ctx, func(ctx context.Context) (*nats.Msg, error) {
		return s.conn.RequestWithContext(ctx, callPrefix+member, call)
	})
	switch {
	case err == nil:
		return answer.Data, nil
	case errors.Is(err, nats.ErrNoResponders) || errors.Is(err, context.DeadlineExceeded) && s.conn.IsConnected():
		return nil, store.ErrNoAnswer
	}
	return nil, explain(err)
}
