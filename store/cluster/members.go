package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/entrain/entrain/store"
)

// Renew implements [store.Cluster].
func (s *Store) Renew(ctx context.Context, member string, note []byte) error {
	_, err := request(ctx, s, func(ctx context.Context, c *connection) (uint64, error) { return c.members.Put(ctx, member, note) })
	conn := s.current.Load()
	if !errors.Is(err, store.ErrUnavailable) || !conn.IsConnected() || conn.FlushTimeout(requestTimeout/2) != nil {
		s.leaderless.Store(nil)
		return err
	}
	now := time.Now()
	s.leaderless.CompareAndSwap(nil, &now)
	if since := s.leaderless.Load(); since != nil && now.Sub(*since) > electionTime {
		return s.explainLeaderless(ctx, err)
	}
	return fmt.Errorf("%w: %w", store.ErrElecting, err)
}

// electionTime is more than NATS takes to replace a leader.
const electionTime = 12 * time.Second

// explainLeaderless tells a full store from one that has lost most of its nodes. A node that is past its limit on
// storage gives no refusal: it only stops leading streams. But it still helps to choose the leader of JetStream
// as a whole, who alone answers a request about the account.
func (s *Store) explainLeaderless(ctx context.Context, fault error) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout/2)
	defer cancel()
	account, err := s.current.Load().js.AccountInfo(ctx)
	if err != nil {
		return fmt.Errorf("%w: %w", store.ErrElecting, fault)
	}
	return fmt.Errorf("%w, it seems: most NATS nodes are up, but none takes writes, as when they reach max_file_store; the account uses %d bytes", store.ErrFull, account.Store)
}

// Resign implements [store.Cluster].
func (s *Store) Resign(ctx context.Context, member string) error {
	_, err := request(ctx, s, func(ctx context.Context, c *connection) (any, error) { return nil, c.members.Delete(ctx, member) })
	return err
}

// Members implements [store.Cluster]. It does without a watcher, which could not be made during an election.
func (s *Store) Members(ctx context.Context) (map[string][]byte, error) {
	const keyPrefix = "$KV." + bucketName + "."
	info, err := request(ctx, s, func(ctx context.Context, c *connection) (*jetstream.StreamInfo, error) {
		stream, err := c.js.Stream(ctx, "KV_"+bucketName)
		if err != nil {
			return nil, err
		}
		return stream.Info(ctx, jetstream.WithSubjectFilter(keyPrefix+">"))
	})
	if err != nil {
		return nil, err
	}
	notes := map[string][]byte{}
	for subject := range info.State.Subjects {
		member := strings.TrimPrefix(subject, keyPrefix)
		entry, err := request(ctx, s, func(ctx context.Context, c *connection) (jetstream.KeyValueEntry, error) {
			return c.members.Get(ctx, member)
		})
		if err == nil {
			notes[member] = entry.Value()
		} else if !errors.Is(err, jetstream.ErrKeyNotFound) {
			return nil, err
		}
	}
	return notes, nil
}

// answerer is a member's subscription to its calls.
type answerer struct {
	handle nats.MsgHandler
	calls  *nats.Subscription
}

// Answer implements [store.Cluster].
func (s *Store) Answer(member string, reply func(call []byte) []byte) (stop func(), err error) {
	a := &answerer{handle: func(call *nats.Msg) {
		if answer := reply(call.Data); answer != nil {
			_ = call.Respond(answer) // the caller asks again
		}
	}}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	a.calls, err = s.current.Load().Subscribe(callPrefix+member, a.handle)
	if err == nil {
		s.answerers[member] = a
	}
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		delete(s.answerers, member)
		_ = a.calls.Unsubscribe() // it fails only if the subscription has ended
	}, classify(err)
}

// replaceConnection puts a connection in the place of one that is closed.
func (s *Store) replaceConnection(conn *connection) (err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for member, a := range s.answerers {
		a.calls, err = conn.Subscribe(callPrefix+member, a.handle)
		if err != nil {
			conn.Close()
			return err
		}
	}
	s.current.Store(conn)
	return nil
}

// Call implements [store.Cluster].
func (s *Store) Call(ctx context.Context, member string, call []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	conn := s.current.Load()
	answer, err := conn.RequestWithContext(ctx, callPrefix+member, call)
	switch {
	case err == nil:
		return answer.Data, nil
	case errors.Is(err, nats.ErrNoResponders) || errors.Is(err, context.DeadlineExceeded) && conn.IsConnected():
		return nil, store.ErrNoAnswer
	}
	return nil, classify(err)
}
