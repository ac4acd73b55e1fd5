// Package builder makes the browser page from source and caches it by content.
//
// The page has two parts, built in parallel and cached separately: the client, which
// go compiles to WebAssembly, and the script, which npm and esbuild bundle.
package builder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/cli/gamesource"
)

// Index is the name of the page's HTML file.
const Index = "index.html"

// timeLimit ends a build whose tools hang, on an unreachable registry for instance.
const timeLimit = 15 * time.Minute

// Config says what to build, and where.
type Config struct {
	Source   fs.FS                // the library's module
	Packages []gamesource.Package // the games and scenes to compile in
	Scripts  []gamesource.Script  // the games' page scripts
	// Previous is a page that this program has built. Its client is reused, since only that is sure to match the running server.
	Previous map[string]File
	CacheDir string // empty: the default
	Log      *slog.Logger
}

// File is one file of the page.
type File struct {
	Gzip []byte
	Key  string // changes whenever the content may have
}

// part is a set of files that one tool makes.
type part struct {
	key    string   // the part's name, and a hash of all its inputs
	tool   string   // must be on the PATH
	files  []string // what build leaves in the directory that it returns
	extras []string // glob patterns of optional outputs
	build  func(ctx context.Context, scratch string) (string, error)
}

// MayContain reports whether the page may have a file of that name.
func MayContain(name string) bool {
	return slices.Contains(scriptFiles, name) || slices.Contains(clientFiles, name) || name == sourceMap || strings.HasPrefix(name, assetDir+"/")
}

// Build returns the page's files by name, building those that are not in the cache.
func Build(ctx context.Context, config Config) (map[string]File, error) {
	if shipped != nil {
		return readShipped(shipped)
	}
	if config.Source == nil {
		return nil, errors.New("there is no source to build from: set Source to entrain.Source()")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	store, err := openCache(config.CacheDir)
	if err != nil {
		return nil, err
	}
	script, scriptErr := scriptPart(config.Source, config.Scripts)
	if config.Previous != nil && scriptErr == nil {
		page, err := assemble(ctx, store, config.Log, script)
		if err != nil {
			return nil, err
		}
		for _, name := range clientFiles {
			page[name] = config.Previous[name]
		}
		return page, nil
	}
	client, clientErr := chooseClient(ctx, config, store)
	if err := errors.Join(scriptErr, clientErr); err != nil {
		return nil, err
	}
	return assemble(ctx, store, config.Log, script, client)
}

func assemble(ctx context.Context, store cache, log *slog.Logger, parts ...part) (map[string]File, error) {
	page := map[string]File{}
	var missing []part
	var toolErr error
	for _, p := range parts {
		if files, err := store.load(p); err == nil {
			maps.Copy(page, files)
			continue
		}
		missing = append(missing, p)
		toolErr = errors.Join(toolErr, requireTool(p.tool))
	}
	if toolErr != nil {
		return nil, toolErr
	}
	if len(missing) == 0 {
		return page, nil
	}

	log.Info("building the browser page; it is kept until its source changes", "cache", store.dir)
	started := time.Now()
	store.prune(started)
	built := make([]map[string]File, len(missing))
	errs := make([]error, len(missing))
	var group sync.WaitGroup
	for i, p := range missing {
		group.Go(func() { built[i], errs[i] = store.buildAndStore(ctx, p) })
	}
	group.Wait()
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil, fmt.Errorf("the build did not end within %v: %w", timeLimit, errors.Join(errs...))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	for _, files := range built {
		maps.Copy(page, files)
	}
	log.Info("the browser page is ready", "took", time.Since(started).Round(100*time.Millisecond))
	return page, nil
}
