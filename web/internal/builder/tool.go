package builder

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// maxErrorOutput is how many bytes of a failed tool's output are quoted.
const maxErrorOutput = 4000

var installHints = map[string]string{
	"go":  "install Go 1.26 or later",
	"npm": "install Node.js 20 or later, which includes it",
}

func requireTool(name string) error {
	if _, err := exec.LookPath(name); err != nil {
		return fmt.Errorf("%s is needed to build the page, but is not on the PATH: %s", name, installHints[name])
	}
	return nil
}

// run returns the standard output of a tool run in dir, with env added to the environment.
func run(ctx context.Context, dir string, env []string, tool string, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, tool, args...)
	command.Dir = dir
	command.Env = append(command.Environ(), env...)
	command.Stdout, command.Stderr = &stdout, &stderr
	command.WaitDelay = time.Second // the tool's own children may hold its output open
	if err := command.Run(); err != nil {
		message := strings.TrimSpace(cmp.Or(stderr.String(), stdout.String()))
		if len(message) > maxErrorOutput {
			message = strings.ToValidUTF8(message[:maxErrorOutput], "") + "..."
		}
		return nil, fmt.Errorf("%s %s: %w\n%s", tool, args[0], err, message)
	}
	return stdout.Bytes(), nil
}
