package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/mod/semver"

	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/store"
)

const (
	formatKey = "entrain.format"
	// oldestNATS is the first release that keeps a stream's metadata.
	oldestNATS = "2.10"
	// setUpTime allows for NATS nodes that have only just started.
	setUpTime = 30 * time.Second

	defaultReplicas = 3
	// These sizes, in bytes, are for an account that requires one.
	defaultStreamSize = 1 << 30
	defaultBucketSize = 4 << 20
	leastSize         = 256 << 10
)

// setUp tries open until it works, or is refused.
func (c *connection) setUp(ctx context.Context, config Config) error {
	if enabled, _ := c.ConnectedServerJetStream(); !enabled {
		if _, err := c.js.AccountInfo(ctx); errors.Is(err, jetstream.ErrJetStreamNotEnabled) {
			return unusable("it runs without JetStream; start it with --jetstream")
		}
	}
	for end := time.Now().Add(setUpTime); ; time.Sleep(retryDelay) {
		err := c.open(ctx, config)
		if err == nil {
			err = c.reconfigure(ctx, config)
		}
		if hasCode(err, noPeers) {
			err = fmt.Errorf("%w; it may have fewer nodes than the store needs replicas, which --nats-replicas sets", err)
		}
		// If the name is in use, another server has just made the stream.
		mayPass := isTemporary(err) || hasCode(err, noPeers, jetstream.JSErrCodeStreamNameInUse)
		if err == nil || !mayPass || ctx.Err() != nil || time.Now().After(end) {
			return err
		}
	}
}

// open finds the stream and the bucket, and makes those that are missing. It changes nothing in a NATS that it cannot use.
func (c *connection) open(ctx context.Context, config Config) (err error) {
	ctx, cancel := context.WithTimeout(ctx, 3*requestTimeout)
	defer cancel()
	version := c.ConnectedServerVersion() // "" while there is no connection
	if version != "" && semver.Compare(semver.MajorMinor("v"+version), "v"+oldestNATS) < 0 {
		return unusable("it is nats-server %s, and a cluster needs %s or later", version, oldestNATS)
	}
	c.logs, err = c.js.Stream(ctx, streamName)
	isNew := errors.Is(err, jetstream.ErrStreamNotFound)
	if err == nil {
		err = c.checkFormat(ctx)
	}
	if err != nil && !isNew {
		return err
	}
	// The bucket comes first, since the stream may take all the room that is left.
	c.members, err = c.js.KeyValue(ctx, bucketName)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		err = c.createBucket(ctx, config)
	}
	if err != nil || !isNew {
		return err
	}
	return c.createStream(ctx, config)
}

func (c *connection) createBucket(ctx context.Context, config Config) error {
	return create(Config{Replicas: config.Replicas}, defaultBucketSize, func(try Config) (err error) {
		// The time to live is the bucket's: renewing a key that has its own would silently remove it.
		c.members, err = c.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: bucketName, TTL: store.LeaseTime, Replicas: try.Replicas, MaxBytes: try.MaxBytes})
		return err
	})
}

func (c *connection) createStream(ctx context.Context, config Config) error {
	return create(config, defaultStreamSize, func(try Config) (err error) {
		c.logs, err = c.js.CreateStream(ctx, jetstream.StreamConfig{ // with no direct reads, so the leader answers them all
			Name: streamName, Subjects: []string{logPrefix + "*"}, Replicas: try.Replicas, MaxBytes: try.MaxBytes, Discard: jetstream.DiscardNew,
			Metadata: map[string]string{formatKey: strconv.Itoa(formats.ClusterStore)},
		})
		return err
	})
}

// create fits the settings that were not given to what NATS says that it allows.
func create(given Config, sizeIfRequired int64, attempt func(Config) error) error {
	try := Config{Replicas: cmp.Or(given.Replicas, defaultReplicas), MaxBytes: given.MaxBytes}
	for {
		err := attempt(try)
		isTooLarge := hasCode(err, sizeUnavailable, sizeOverLimit) || hasReason(err, noPeers, "insufficient storage")
		switch {
		case hasCode(err, notClustered, noTier) && given.Replicas == 0 && try.Replicas > 1:
			try = Config{Replicas: 1, MaxBytes: given.MaxBytes} // one replica may have room for more
		case hasCode(err, sizeRequired) && try.MaxBytes == 0:
			try.MaxBytes = sizeIfRequired
		case isTooLarge && given.MaxBytes == 0 && try.MaxBytes > leastSize:
			try.MaxBytes /= 2
		default:
			return err
		}
	}
}

// checkFormat also gives its format back to a stream of ours whose metadata nats-server 2.9 has dropped.
func (c *connection) checkFormat(ctx context.Context) error {
	const untouched = "the stream " + streamName + " has been left as it is"
	stream := c.logs.CachedInfo().Config
	text, hasFormat := stream.Metadata[formatKey]
	if !hasFormat && isOurs(stream) {
		stream.Metadata = map[string]string{formatKey: "1"} // no later format was ever made on 2.9
		_, err := c.js.UpdateStream(ctx, stream)
		return err
	}
	found, _ := strconv.Atoi(text)
	switch {
	case found > formats.ClusterStore:
		return unusable("%s: %w", untouched, formats.Check(found, formats.ClusterStore))
	case found < 1:
		return unusable("%s: it is not a store of sectors", untouched)
	}
	return nil
}

// isOurs reports whether a stream has the subjects that createStream gives it, and never drops a message.
func isOurs(s jetstream.StreamConfig) bool {
	keepsAll := s.Retention == jetstream.LimitsPolicy && s.Discard == jetstream.DiscardNew && s.MaxAge == 0 && s.MaxMsgsPerSubject <= 0
	return slices.Equal(s.Subjects, []string{logPrefix + "*"}) && keepsAll && s.Storage == jetstream.FileStorage && !s.AllowDirect
}

// reconfigure applies the settings that were given to a stream and a bucket that had others.
func (c *connection) reconfigure(ctx context.Context, config Config) error {
	ctx, cancel := context.WithTimeout(ctx, 3*requestTimeout)
	defer cancel()
	if err := c.update(ctx, streamName, config); err != nil {
		return err
	}
	return c.update(ctx, "KV_"+bucketName, Config{Replicas: config.Replicas})
}

func (c *connection) update(ctx context.Context, name string, config Config) error {
	if config == (Config{}) {
		return nil
	}
	stream, err := c.js.Stream(ctx, name)
	if err != nil {
		return err
	}
	old, used := stream.CachedInfo().Config, stream.CachedInfo().State.Bytes
	wanted := old
	wanted.Replicas = cmp.Or(config.Replicas, old.Replicas)
	wanted.MaxBytes = cmp.Or(config.MaxBytes, old.MaxBytes)
	shrinks := wanted.MaxBytes != old.MaxBytes && (old.MaxBytes < 0 || wanted.MaxBytes < old.MaxBytes)
	switch {
	case wanted.Replicas == old.Replicas && wanted.MaxBytes == old.MaxBytes:
		return nil
	case shrinks && uint64(wanted.MaxBytes) < 2*used: // NATS deletes the oldest messages to meet a new limit, and other servers are writing
		return unusable("the saves take %d bytes, so their limit can be lowered to twice that, but not to %d", used, wanted.MaxBytes)
	}
	_, err = c.js.UpdateStream(ctx, wanted)
	return err
}
