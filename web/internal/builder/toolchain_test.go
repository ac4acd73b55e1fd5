//go:build unix

package builder

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/entrain/entrain/internal/cli/toolchain"
)

// fakeGo is a go command of a version, whose other toolchains can be fetched or not. Its client is the GOTOOLCHAIN that built it.
const fakeGo = `#!/bin/sh
case "$1 $2" in
"env GOVERSION") echo %s; echo "$GOTOOLCHAIN" ;;
"env GOROOT") echo "${0%%/*}" ;;
"version ") %t || { echo "toolchain not available" >&2; exit 1; } ;;
*) while [ "$1" != -o ]; do shift; done; printf %%s "$GOTOOLCHAIN" >"$2" ;;
esac
`

func TestTheClientIsBuiltWithSIMDOrSaysWhyNot(t *testing.T) {
	keys := map[bool]string{}
	for _, c := range []struct {
		installed, setting string
		online             bool
		builtWith, warning string
	}{
		{"go1.26.8", "auto", true, toolchain.SIMD, ""},
		{"go1.26.8", "local", true, toolchain.SIMD, ""},
		{"go1.26.8", "local", false, "local", "toolchain not available"},
		{"go1.26.8", "go1.26.8", true, "go1.26.8", "GOTOOLCHAIN is go1.26.8"},
		{"go1.27rc1", "auto", false, "auto", ""},
		{"go1.28.1-X:nodwarf5", "auto", false, "auto", ""},
	} {
		root := t.TempDir()
		if err := (fileSet{"lib/wasm/" + loaderFile: nil}).write(root); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(root, "go"), fmt.Appendf(nil, fakeGo, c.installed, c.online), 0o700); err != nil {
			t.Fatal(err)
		}
		t.Setenv("PATH", root)
		t.Setenv("GOTOOLCHAIN", c.setting)
		var log bytes.Buffer
		config := Config{Source: fstest.MapFS{"go.mod": {}}, Log: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelWarn}))}
		client, err := chooseClient(t.Context(), config, cache{t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		output, err := client.build(t.Context(), t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		builtWith, _ := os.ReadFile(filepath.Join(output, wasmFile))
		if string(builtWith) != c.builtWith || !strings.Contains(log.String(), c.warning) || (log.Len() == 0) != (c.warning == "") {
			t.Errorf("%+v: built with %q, and logged %q", c, builtWith, &log)
		}
		if c.setting == "local" {
			keys[c.online] = client.key
		}
	}
	if keys[true] == keys[false] {
		t.Error("a client without SIMD would be taken from the cache for one with it")
	}
}
