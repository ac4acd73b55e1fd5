package web

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/cli/gamesource"
	"github.com/entrain/entrain/web/internal/builder"
)

// retryAfter is how long a failed build is reported before a request tries again.
const retryAfter = 5 * time.Second

var errClosed = errors.New("the page is closed")

// Config says how the page is built.
type Config struct {
	// Source is the library's own source, from entrain.Source.
	Source fs.FS
	// CacheDir keeps built pages. Empty means $ENTRAIN_CACHE or, failing that,
	// "entrain" in the user's cache directory.
	CacheDir string
	// Log records the build's progress and failure. Nil means slog.Default.
	Log *slog.Logger
	// Cluster lets the page connect to other servers than its own, since it may be sent on to any.
	Cluster bool
}

// Page is an http.Handler for the browser client. It is safe for concurrent use.
type Page struct {
	config Config

	mutex  sync.Mutex
	latest *attempt
	closed bool
}

// attempt is one run of the builder. Its results may be read once done is closed.
type attempt struct {
	cancel      context.CancelFunc
	done        chan struct{}
	fingerprint string                  // of the games' scripts, as the attempt began
	files       map[string]builder.File // after a failure, those of the last success
	err         error
	ended       time.Time
}

func (a *attempt) finished() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}

func (a *attempt) outdated(lookForEdits bool) bool {
	return a.err != nil && time.Since(a.ended) >= retryAfter || lookForEdits && a.fingerprint != builder.Fingerprint(gamesource.Scripts())
}

// Handler returns the page. Nothing is built until a request or Prepare asks for it.
func Handler(config Config) *Page {
	if config.Log == nil {
		config.Log = slog.Default()
	}
	return &Page{config: config}
}

// Prepare starts building the page in the background, unless it is built or being built.
func (p *Page) Prepare() { p.current(true) }

// Wait builds the page if need be, and returns when it is ready or has failed, or when ctx ends.
func (p *Page) Wait(ctx context.Context) error {
	build := p.current(true)
	select {
	case <-build.done:
		return build.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close stops a running build, and waits until its temporary files are gone.
func (p *Page) Close() {
	p.mutex.Lock()
	p.closed = true
	build := p.latest
	p.mutex.Unlock()
	if build != nil {
		build.cancel()
		<-build.done
	}
}

// current returns the latest attempt, starting one if there is none or it failed a while ago,
// or if it is asked to look for edits to a game's script and finds some.
func (p *Page) current(lookForEdits bool) *attempt {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var previous map[string]builder.File
	if last := p.latest; last != nil {
		if !last.finished() || !last.outdated(lookForEdits) {
			return last
		}
		previous = last.files
	}
	ctx, cancel := context.WithCancel(context.Background())
	p.latest = &attempt{cancel: cancel, done: make(chan struct{}), files: previous}
	if p.closed {
		cancel()
	}
	go p.run(ctx, p.latest)
	return p.latest
}

func (p *Page) run(ctx context.Context, build *attempt) {
	defer close(build.done)
	defer build.cancel()
	build.fingerprint = builder.Fingerprint(gamesource.Scripts())
	files, err := builder.Build(ctx, builder.Config{
		Source:   p.config.Source,
		Packages: gamesource.Packages(),
		Scripts:  gamesource.Scripts(),
		Previous: build.files,
		CacheDir: p.config.CacheDir,
		Log:      p.config.Log,
	})
	build.err = err
	build.ended = time.Now()
	switch {
	case err == nil:
		build.files = files
	case ctx.Err() != nil:
		build.err = errClosed
	default:
		p.config.Log.Error("cannot build the browser page", "error", build.err)
	}
}

// ServeHTTP serves the page, or while there is none a notice that says why, with status 503.
func (p *Page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	if name == "" {
		name = builder.Index
	}
	if !builder.MayContain(name) {
		http.NotFound(w, r)
		return
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "the page answers only GET and HEAD", http.StatusMethodNotAllowed)
		return
	}
	build := p.current(name == builder.Index)
	select {
	case <-build.done:
	case <-time.After(noticeDelay):
		serveNotice(w, nil)
		return
	}
	if build.err != nil {
		serveNotice(w, build.err)
		return
	}
	file, ok := build.files[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Security-Policy", contentPolicy)
	if p.config.Cluster {
		w.Header().Set("Content-Security-Policy", clusterPolicy)
	}
	serveFile(w, r, name, file)
}
