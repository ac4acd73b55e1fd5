package host

import (
	"bytes"
	"errors"
	"log/slog"
	"strings"
	"testing"
)

// disk takes a write only once it is let go.
type disk struct {
	bytes.Buffer
	ready chan struct{}
	err   error
}

func (d *disk) Write(data []byte) (int, error) {
	<-d.ready
	if d.err != nil {
		return 0, d.err
	}
	return d.Buffer.Write(data)
}

func TestAStalledDiskHoldsUpNoWriteAndLosesNone(t *testing.T) {
	stalled := &disk{ready: make(chan struct{})}
	out, want := newSpool(stalled, func() error { return nil }, slog.New(slog.DiscardHandler)), []byte(nil)
	for i := range 1000 {
		if _, err := out.Write([]byte{byte(i)}); err != nil {
			t.Fatal(err)
		}
		want = append(want, byte(i))
	}
	close(stalled.ready)
	if err := out.close(); err != nil || !bytes.Equal(stalled.Bytes(), want) {
		t.Errorf("%d of %d bytes arrived: %v", stalled.Len(), len(want), err)
	}
}

func TestAFullDiskIsReportedAtOnceAndAtTheEnd(t *testing.T) {
	full, closed := &disk{ready: make(chan struct{}), err: errors.New("no space left")}, make(chan struct{})
	close(full.ready)
	var told strings.Builder
	closeFile := func() error {
		close(closed)
		return nil
	}
	out := newSpool(full, closeFile, slog.New(slog.NewTextHandler(&told, nil)))
	_, _ = out.Write([]byte("first"))
	<-closed
	if _, err := out.Write([]byte("second")); !errors.Is(err, full.err) || !strings.Contains(told.String(), "no space left") || !errors.Is(out.close(), full.err) {
		t.Errorf("got %q and %v", &told, err)
	}
}
