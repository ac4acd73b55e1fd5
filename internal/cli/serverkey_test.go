package cli

import (
	"context"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestNoRecordingReplacesTheDefaultServerKey(t *testing.T) {
	home := t.TempDir()
	t.Setenv("ENTRAIN_HOME", home)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	got := run(ctx, "serve yard --listen 127.0.0.1:0 --record", filepath.Join(home, "server.key"))
	if got.status != exitFailed || !strings.Contains(got.stderr, "would overwrite") {
		t.Errorf("got %+v", got)
	}
}
