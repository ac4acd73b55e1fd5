package host

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/entrain/entrain/internal/server/stall"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/store"
)

// hungStore returns from nothing before the test ends.
type hungStore struct {
	store.Cluster
	t *testing.T
}

func (s hungStore) hang() error {
	<-s.t.Context().Done()
	return nil
}

func (s hungStore) Tail(context.Context, string) (store.Tail, error)     { return store.Tail{}, s.hang() }
func (s hungStore) Read(context.Context, string) ([][]byte, error)       { return nil, s.hang() }
func (s hungStore) Renew(context.Context, string, []byte) error          { return s.hang() }
func (s hungStore) Resign(context.Context, string) error                 { return s.hang() }
func (s hungStore) Members(context.Context) (map[string][]byte, error)   { return nil, s.hang() }
func (s hungStore) Call(context.Context, string, []byte) ([]byte, error) { return nil, s.hang() }
func (s hungStore) Append(context.Context, string, uint64, store.Page) (uint64, error) {
	return 0, s.hang()
}

func errorOf[T any](_ T, err error) error { return err }

func TestEveryCallToAStoreThatHangsIsReportedAndLeft(t *testing.T) {
	for name, call := range map[string]func(context.Context, store.Cluster) error{
		"Tail": func(ctx context.Context, s store.Cluster) error { return errorOf(s.Tail(ctx, "log")) },
		"Read": func(ctx context.Context, s store.Cluster) error { return errorOf(s.Read(ctx, "log")) },
		"Append": func(ctx context.Context, s store.Cluster) error {
			return errorOf(s.Append(ctx, "log", 0, store.Page{}))
		},
		"Renew":   func(ctx context.Context, s store.Cluster) error { return s.Renew(ctx, "member", nil) },
		"Resign":  func(ctx context.Context, s store.Cluster) error { return s.Resign(ctx, "member") },
		"Members": func(ctx context.Context, s store.Cluster) error { return errorOf(s.Members(ctx)) },
		"Call":    func(ctx context.Context, s store.Cluster) error { return errorOf(s.Call(ctx, "member", nil)) },
	} {
		synctest.Test(t, func(t *testing.T) {
			var text strings.Builder
			hung := hungStore{t: t}
			w := &watchedStore{store: hung, watch: stall.Watch{Name: "the store", Log: slog.New(slog.NewTextHandler(&text, nil))}}
			began := time.Now()
			err := call(context.WithValue(t.Context(), callLimitKey{}, startLimit), watchedCluster{w, hung})
			if err == nil || time.Since(began) != startLimit || w.watch.Err() == nil || !strings.Contains(text.String(), "the store does not answer") {
				t.Errorf("%s gave %v after %v, and the log has %q", name, err, time.Since(began), &text)
			}
		})
	}
}

func TestADesyncsFolderThatHangsHoldsUpNeitherTheLogNorStopping(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var text strings.Builder
		j := newEventLog(slog.New(slog.NewTextHandler(&text, nil)), "")
		j.save = func([]byte) string {
			<-t.Context().Done()
			return ""
		}
		j.add(0, sector.Event{Kind: sector.Diagnosed, Value: []byte{1}})
		for range 100 {
			j.add(0, sector.Event{Kind: sector.Refused})
		}
		j.add(0, sector.Event{Kind: sector.Trouble, Reason: "the store is full"})
		j.close()
		if before, _, found := strings.Cut(text.String(), "the disk does not answer"); !found || !strings.Contains(before, "the store is full") {
			t.Errorf("the log has:\n%s", &text)
		}
	})
}

type hungFile struct{ hungStore }

func (f hungFile) Write(data []byte) (int, error) { return len(data), f.hang() }

func TestARecordingWhoseFileHangsIsReportedAndLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var text strings.Builder
		began := time.Now()
		out := newSpool(hungFile{hungStore{t: t}}, func() error { return nil }, slog.New(slog.NewTextHandler(&text, nil)))
		_, _ = out.Write([]byte("header"))
		err := out.close()
		if err == nil || time.Since(began) > stall.Limit+time.Second || !strings.Contains(text.String(), "file does not answer") {
			t.Errorf("closing gave %v after %v, and the log has %q", err, time.Since(began), &text)
		}
	})
}
