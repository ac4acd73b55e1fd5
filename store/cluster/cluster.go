package cluster

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/store"
)

const (
	streamName, logPrefix  = "ENTRAIN_SECTORS", "entrain.log."
	bucketName, callPrefix = "entrain_members", "entrain.call."
	formatKey              = "entrain.format"

	// patience is how long one request waits. One that a dead leader has swallowed is never answered.
	patience = time.Second
	// setUpTime allows for NATS nodes that have only just started.
	setUpTime = 30 * time.Second
)

var errForeign = errors.New("the stream " + streamName + " has been left as it is")

// Store is a connection to NATS. It implements [store.Cluster].
type Store struct {
	conn    *nats.Conn
	js      jetstream.JetStream
	logs    jetstream.Stream
	members jetstream.KeyValue
}

// Connect joins the NATS at one or more URLs, parted by commas, and sets it up if no server has yet.
// Options bring credentials and certificates. A lost connection is made again, to any node.
func Connect(ctx context.Context, urls string, options ...nats.Option) (*Store, error) {
	conn, err := nats.Connect(urls, append([]nats.Option{
		nats.Name("entrain"), nats.MaxReconnects(-1), nats.ReconnectWait(200 * time.Millisecond), nats.Timeout(patience),
		nats.PingInterval(500 * time.Millisecond), nats.MaxPingsOutstanding(3),
		nats.ReconnectBufSize(-1), // a write that waited for a connection would land long after it was given up
	}, options...)...)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to NATS: %w", err)
	}
	s := &Store{conn: conn}
	if s.js, err = jetstream.New(conn); err == nil {
		err = s.setUp(ctx)
	}
	if err != nil {
		defer conn.Close()
		return nil, fmt.Errorf("cannot use the NATS at %s: %w", conn.ConnectedUrlRedacted(), err)
	}
	return s, nil
}

// Close ends the connection.
func (s *Store) Close() error {
	s.conn.Close()
	return nil
}

func (s *Store) setUp(ctx context.Context) error {
	if enabled, _ := s.conn.ConnectedServerJetStream(); !enabled {
		if _, err := s.js.AccountInfo(ctx); errors.Is(err, jetstream.ErrJetStreamNotEnabled) {
			return errors.New("it runs without JetStream; start it with --jetstream")
		}
	}
	for end := time.Now().Add(setUpTime); ; time.Sleep(200 * time.Millisecond) {
		err := s.find(ctx)
		if !errors.Is(explain(err), store.ErrUnavailable) && !hasCode(err, noPeers) || ctx.Err() != nil || time.Now().After(end) {
			return err
		}
	}
}

func (s *Store) find(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, 3*patience)
	defer cancel()
	replicas := 3
	if s.conn.ConnectedClusterName() == "" {
		replicas = 1
	}
	if s.logs, err = s.js.Stream(ctx, streamName); errors.Is(err, jetstream.ErrStreamNotFound) {
		s.logs, err = s.js.CreateStream(ctx, jetstream.StreamConfig{ // with no direct reads, so the leader answers them all
			Name: streamName, Subjects: []string{logPrefix + "*"}, Replicas: replicas, Discard: jetstream.DiscardNew,
			Metadata: map[string]string{formatKey: strconv.Itoa(formats.ClusterStore)},
		})
	}
	if err != nil {
		return err
	}
	switch found, _ := strconv.Atoi(s.logs.CachedInfo().Config.Metadata[formatKey]); {
	case found > formats.ClusterStore:
		return fmt.Errorf("%w: %w", errForeign, formats.Check(found, formats.ClusterStore))
	case found < 1:
		return fmt.Errorf("%w: it is not a store of sectors", errForeign)
	}
	if s.members, err = s.js.KeyValue(ctx, bucketName); errors.Is(err, jetstream.ErrBucketNotFound) {
		// The time to live is the bucket's: renewing a key that has its own would silently remove it.
		s.members, err = s.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: bucketName, TTL: store.LeaseTime, Replicas: replicas})
	}
	return err
}

// Codes of JetStream's errors that the library does not name.
const (
	noPeers               jetstream.ErrorCode = 10005
	wrongSequenceInFlight jetstream.ErrorCode = 10164
)

func hasCode(err error, code jetstream.ErrorCode) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && refusal.ErrorCode == code
}

// explain sorts an error into those of package store. What is not a considered refusal may pass.
func explain(err error) error {
	const busy, offline = 10008, 10118
	_, refused := errors.AsType[*jetstream.APIError](err)
	switch {
	case err == nil:
		return nil
	case hasCode(err, jetstream.JSErrCodeStreamWrongLastSequence) || hasCode(err, wrongSequenceInFlight):
		return store.ErrConflict
	case refused && !hasCode(err, busy) && !hasCode(err, offline) || errors.Is(err, errForeign):
		return err
	}
	return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
}

// ask makes one request.
func ask[T any](ctx context.Context, request func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return request(ctx)
}
