package main

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
)

// runTool returns the standard output of a program run in dir, with env added to the environment.
func runTool(ctx context.Context, dir string, env []string, program string, args ...string) (string, error) {
	var stderr strings.Builder
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = dir
	command.Stderr = &stderr
	command.Env = append(command.Environ(), env...)
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", program, args[0], err, &stderr)
	}
	return strings.TrimSpace(string(output)), nil
}
