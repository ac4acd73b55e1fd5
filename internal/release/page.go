package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/cli/gamesource"
	"github.com/entrain/entrain/web"
)

const (
	clientPackage = "./web/wasm"
	scriptDir     = "web/page"
	shippedDir    = "web/internal/builder/_shipped" // which the build tag "entrain_release" embeds
)

// page is the browser page, built.
type page struct {
	overlay    string // a file for go build's -overlay, which puts it in shippedDir
	components []component
}

// buildPage builds the page into an empty cache, as a first run would. The cache's entries are what is shipped.
func buildPage(ctx context.Context, scratch, toolchain string) (p page, err error) {
	cache := filepath.Join(scratch, "cache")
	if err := fillCache(ctx, cache, toolchain); err != nil {
		return p, err
	}
	entries, err := os.ReadDir(filepath.Join(cache, "page"))
	if err != nil {
		return p, err
	}
	replace := map[string]string{}
	for _, entry := range entries {
		if !entry.IsDir() { // a directory holds npm's packages
			replace[filepath.Join(shippedDir, entry.Name())] = filepath.Join(cache, "page", entry.Name())
		}
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replace}) // strings cannot fail
	p.overlay = filepath.Join(scratch, "overlay.json")
	if err := os.WriteFile(p.overlay, overlay, 0o600); err != nil {
		return p, err
	}

	packages := []string{clientPackage}
	for _, game := range gamesource.Packages() {
		packages = append(packages, game.Path)
	}
	compiled, goErr := goComponents(ctx, []string{"GOOS=js", "GOARCH=wasm", "GOTOOLCHAIN=" + toolchain}, packages...)
	bundled, npmErr := npmComponents(ctx, filepath.Join(scratch, "npm"))
	p.components = slices.Concat(compiled, bundled)
	return p, errors.Join(goErr, npmErr)
}

func fillCache(ctx context.Context, cache, toolchain string) error {
	// The builder's go command takes it from the environment. Empty is the same as unset.
	former := os.Getenv("GOTOOLCHAIN")
	if err := os.Setenv("GOTOOLCHAIN", toolchain); err != nil {
		return err
	}
	handler := web.Handler(web.Config{Source: entrain.Source(), CacheDir: cache})
	err := handler.Wait(ctx)
	handler.Close()
	return errors.Join(err, os.Setenv("GOTOOLCHAIN", former))
}
