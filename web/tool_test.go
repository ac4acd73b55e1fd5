package web_test

import (
	"os"
	"os/exec"
	"testing"
)

// requireTool returns the first of the programs that is installed. With none, the test skips, or in CI fails.
func requireTool(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is not on the PATH", names[0])
	}
	t.Skipf("%s is not on the PATH", names[0])
	return ""
}
