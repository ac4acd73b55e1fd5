package builder

import (
	"cmp"
	"context"
	"fmt"
	"go/version"
	"strings"
	"time"

	"github.com/entrain/entrain/internal/cli/toolchain"
)

// fetchLimit ends the download of a toolchain in time for a build without it.
const fetchLimit = 5 * time.Minute

// simdEnvironment returns what makes the go command assemble wasm SIMD, or an error that says why nothing does.
// It fetches a toolchain if the installed one is too old, unless GOTOOLCHAIN names a version.
func simdEnvironment(ctx context.Context, config Config, dir string) ([]string, error) {
	output, err := run(ctx, dir, nil, "go", "env", "GOVERSION", "GOTOOLCHAIN")
	if err != nil {
		return nil, err
	}
	installed, setting, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
	installed, _, _ = strings.Cut(strings.TrimPrefix(installed, "devel "), " ")
	if version.Compare(version.Lang(installed), toolchain.FirstSIMD) >= 0 {
		return nil, nil
	}
	if version.IsValid(setting) {
		return nil, fmt.Errorf("GOTOOLCHAIN is %s", setting)
	}
	config.Log.Info("the page needs a later Go for SIMD; go downloads that once", "toolchain", toolchain.SIMD)
	ctx, cancel := context.WithTimeout(ctx, fetchLimit)
	defer cancel()
	env := []string{"GOTOOLCHAIN=" + toolchain.SIMD}
	if _, err := run(ctx, dir, env, "go", "version"); err != nil {
		return nil, fmt.Errorf("%s cannot be fetched: %w", toolchain.SIMD, err)
	}
	return env, nil
}

// chooseClient returns the client with SIMD, or else warns and returns the one without. They are cached
// apart, so that each start tries for SIMD until it has been built.
func chooseClient(ctx context.Context, config Config, store cache) (part, error) {
	plan, err := planClient(ctx, config)
	if err != nil {
		return part{}, err
	}
	simd, scalar := plan.part("simd", nil), plan.part("scalar", nil)
	if _, err := store.load(simd); err == nil {
		return simd, nil
	}
	env, err := simdEnvironment(ctx, config, cmp.Or(plan.module, store.dir))
	if err == nil {
		return plan.part("simd", env), nil
	}
	if _, uncached := store.load(scalar); ctx.Err() == nil && (uncached == nil || requireTool("go") == nil) {
		config.Log.Warn("the browser page has no SIMD, so its physics is slower: install Go 1.27 or later", "cause", err)
	}
	return scalar, ctx.Err()
}
