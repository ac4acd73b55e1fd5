package cluster

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/entrain/entrain/store"
)

// Codes of JetStream's errors that the library does not name.
const (
	accountFull           jetstream.ErrorCode = 10002
	noPeers               jetstream.ErrorCode = 10005
	busy                  jetstream.ErrorCode = 10008
	serverFull            jetstream.ErrorCode = 10023
	sizeUnavailable       jetstream.ErrorCode = 10047
	notClustered          jetstream.ErrorCode = 10074
	storeFailed           jetstream.ErrorCode = 10077
	sizeRequired          jetstream.ErrorCode = 10113
	offline               jetstream.ErrorCode = 10118
	noTier                jetstream.ErrorCode = 10120
	sizeOverLimit         jetstream.ErrorCode = 10122
	wrongSequenceInFlight jetstream.ErrorCode = 10164
)

// unusableError says why a NATS cannot be a store until its operator acts.
type unusableError struct{ error }

func (e unusableError) Unwrap() error { return e.error }

func unusable(format string, args ...any) error { return unusableError{fmt.Errorf(format, args...)} }

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, refusal.ErrorCode)
}

// hasReason is for the codes that stand for several causes, which only their text tells apart.
func hasReason(err error, code jetstream.ErrorCode, reason string) bool {
	return hasCode(err, code) && strings.Contains(err.Error(), reason)
}

// isTemporary reports whether an error is anything but a definite refusal.
func isTemporary(err error) bool {
	_, isRefusal := errors.AsType[*jetstream.APIError](err)
	_, isUnusable := errors.AsType[unusableError](err)
	return !isRefusal && !isUnusable || hasCode(err, busy, offline, jetstream.JSErrCodeStreamNotFound)
}

// isMissing reports whether the stream or the bucket may be gone.
func isMissing(err error) bool {
	return errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrNoStreamResponse) || errors.Is(err, nats.ErrNoResponders)
}

// classify maps an error to one of package store.
func classify(err error) error {
	switch {
	case err == nil:
		return nil
	case hasCode(err, jetstream.JSErrCodeStreamWrongLastSequence, wrongSequenceInFlight):
		return store.ErrConflict
	case hasCode(err, accountFull, serverFull) || hasReason(err, storeFailed, "maximum bytes"):
		return fmt.Errorf("%w: %w", store.ErrFull, err)
	case errors.Is(err, nats.ErrReconnectBufExceeded):
		return fmt.Errorf("%w: there is no connection to NATS", store.ErrUnavailable)
	case isTemporary(err):
		return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	return err
}
