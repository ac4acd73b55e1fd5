package builder

import (
	"os"
	"path/filepath"
	"time"
)

// packagesName begins the names of the cache's directories of installed npm packages.
const packagesName = "packages"

// loan lends installed packages to one build, so that an edit to a script need not wait for npm.
// They are moved and not shared, so processes need no lock, and a build that is killed or finds them damaged leaves none.
type loan struct {
	shelf   string // in the cache
	project string // holds package.json
}

func (l loan) installed() string { return filepath.Join(l.project, "node_modules") }

func (l loan) borrow() bool { return os.Rename(l.shelf, l.installed()) == nil }

// shelve fails harmlessly if another build has put its own there.
func (l loan) shelve() {
	now := time.Now()
	_ = os.Chtimes(l.installed(), now, now)
	_ = os.Rename(l.installed(), l.shelf)
}
