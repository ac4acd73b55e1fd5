package cluster

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

// Logs returns the name of every log, in order.
func (s *Store) Logs(ctx context.Context) (logs []string, err error) {
	info, err := request(ctx, s, func(ctx context.Context, c *connection) (*jetstream.StreamInfo, error) {
		stream, err := c.js.Stream(ctx, streamName) // Info writes to its handle, so it needs one of its own
		if err != nil {
			return nil, err
		}
		return stream.Info(ctx, jetstream.WithSubjectFilter(logPrefix+"*"))
	})
	if err != nil {
		return nil, err
	}
	for subject := range info.State.Subjects {
		if log, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(subject, logPrefix)); err == nil {
			logs = append(logs, string(log))
		}
	}
	slices.Sort(logs)
	return logs, nil
}
