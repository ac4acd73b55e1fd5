package builder

import (
	"os"
	"path/filepath"
	"time"
)

// packagesName begins the names of the cache's directories of installed npm packages.
const packagesName = "packages"

// packageCache keeps a project's node_modules between builds, so that an edit to a script need not wait for npm.
// A build moves the directory out of the cache and back, so processes need no lock. A build that is killed, or
// that finds the packages damaged, does not move it back.
type packageCache struct {
	cached  string // the directory in the cache
	project string // holds package.json
}

func (p packageCache) installed() string { return filepath.Join(p.project, "node_modules") }

// checkOut moves the cached packages into the project, and reports whether there were any.
func (p packageCache) checkOut() bool { return os.Rename(p.cached, p.installed()) == nil }

// checkIn moves the packages back. It fails harmlessly if another build has put its own there.
func (p packageCache) checkIn() {
	now := time.Now()
	_ = os.Chtimes(p.installed(), now, now)
	_ = os.Rename(p.installed(), p.cached)
}
