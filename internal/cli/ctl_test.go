package cli

import (
	"bufio"
	"context"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// serving runs a server's command line until the test ends, and returns what first matches a pattern in its output.
func serving(t *testing.T, line, pattern string) []string {
	ctx, stop := context.WithCancel(t.Context())
	reader, writer := io.Pipe()
	go func() {
		Program{Name: "entrain", Stdout: writer, Stderr: io.Discard}.Run(ctx, strings.Fields(line))
		_ = writer.Close()
	}()
	t.Cleanup(func() { stop(); _, _ = io.Copy(io.Discard, reader) })
	for lines, text := bufio.NewScanner(reader), ""; lines.Scan(); {
		text += lines.Text() + "\n"
		if found := regexp.MustCompile(pattern).FindStringSubmatch(text); found != nil {
			return found
		}
	}
	t.Fatalf("%s never printed %s", line, pattern)
	return nil
}

func TestCtlWithTokens(t *testing.T) {
	t.Parallel()
	address := serving(t, "serve yard --mode authoritative --no-guests --listen 127.0.0.1:0", `127\.0\.0\.1:\d+`)[0]
	as := func(flags string, more ...string) string {
		return " --token " + run(t.Context(), "token --json "+flags, more...).object(t, exitOK, "token", "expires")["token"].(string)
	}
	admin, member := as("Ada --role admin"), as("Bo --sector yard")
	if got := run(t.Context(), "ctl "+address+" describe --json").object(t, exitOK, "tick"); got["engine"] != "native" ||
		got["mode"] != "authoritative" || got["tick_rate"] != 60.0 || got["guests"] != false {
		t.Errorf("got %v", got)
	}
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"get sector", exitFailed, "admits no guests"},
		{"request spawn name=it position=0,-50,.5 shape=sphere" + admin, exitOK, "the body is"},
		{"set bodies/it/gravity_scale -0.5" + member, exitFailed, "has no right to edit"},
		{"set bodies/it/gravity_scale -0.5" + admin, exitOK, "Granted on tick"},
		{"set bodies/it/color #f80" + admin, exitOK, "Granted on tick"},
		{"get bodies/it/color" + member, exitOK, "#ff8800"},
		{"set bodies/it/static_friction 0" + admin, exitFailed, "cannot be less than friction"},
		{"get bodies/it/static_friction" + member, exitOK, "0.5"},
		{"set bodies/it/mass heavy" + admin, exitFailed, `the value is "heavy", but`},
		{"get sector --seconds 1", exitUsage, "is for watch"},
		{"set bodies/it/motion static" + admin, exitOK, "Granted on tick"},
		{"get bodies/it/gravity_scale --json" + member, exitOK, `"value":-0.5}`},
		{"get bodies" + member, exitOK, `"name":"it"`},
		{"watch bodies/nothing" + member, exitFailed, "there is no body"},
		{"grant it Cy" + admin, exitFailed, `no player is named "Cy"`},
		{"get sector" + as("Cy --sector arena"), exitFailed, `not "yard"`},
		{"get sector" + as("Cy --server-key", filepath.Join(t.TempDir(), "other.key")), exitFailed, "key"},
		{"request impulse it vector=1,2", exitUsage, "[x, y, z]"},
		{"request spawn position=0,0,0 mass=heavy", exitUsage, "mass cannot be that string"},
		{"request teleport it", exitUsage, "needs position"},
		{"set bodies/it/mass", exitUsage, "set PATH VALUE"},
		{"", exitUsage, "after the address"},
	} {
		if got := run(t.Context(), "ctl "+address+" "+c.line); got.status != c.status || !strings.Contains(got.stdout+got.stderr, c.want) {
			t.Errorf("%.60s: got %+v, want status %d and %q", c.line, got, c.status, c.want)
		}
	}
	if got := run(t.Context(), "bot --count 1 --seconds 0 --json "+address+member).object(t, exitOK); got["joined"] != 1.0 {
		t.Errorf("got %v", got)
	}
}

func TestTokensAreSignedWithTheKeyThatServeWouldUse(t *testing.T) {
	file := filepath.Join(t.TempDir(), "server.key")
	first := run(t.Context(), "token --show-secret --server-key", file)
	t.Setenv("ENTRAIN_SERVER_KEY", file)
	if again := run(t.Context(), "token --show-secret"); again.stdout != first.stdout || again.stderr != "" || !strings.Contains(first.stderr, "a new key") {
		t.Errorf("got %+v, and then %+v", first, again)
	}
	expires, _ := time.Parse(time.RFC3339, run(t.Context(), "token Ada --expires 7d --json").object(t, exitOK, "expires")["expires"].(string))
	if life := time.Until(expires).Round(time.Hour); life != 7*24*time.Hour {
		t.Errorf("a week's token lasts %v", life)
	}
}

func TestLabKeepsItsOutputsApart(t *testing.T) {
	file := filepath.Join(t.TempDir(), "out")
	if got := run(t.Context(), "lab leap --csv", file, "--record", file); got.status != exitUsage || !strings.Contains(got.stderr, "two outputs") {
		t.Errorf("got %+v", got)
	}
}
