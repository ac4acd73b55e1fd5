// Package gamesource remembers which packages register games and scenes, so that
// the browser client can be compiled with the same ones as the server.
package gamesource

import (
	"maps"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// Package is a package that registered something while it was initialised.
type Package struct {
	Path string // import path, or "main"
	Dir  string // where its source was when the program was compiled
}

// maxDepth is how many calls may lie between a package's initialisation and Note.
const maxDepth = 64

var (
	mutex    sync.Mutex
	packages = map[string]Package{}
)

// AddPackage records the package that is being initialised. At any other time it does
// nothing, because importing the caller would not repeat the registration.
func AddPackage() {
	if p, ok := initialising(); ok {
		mutex.Lock()
		defer mutex.Unlock()
		packages[p.Path] = p
	}
}

// initialising finds the package whose initialisation led to this call. Tests' files do not count.
func initialising() (Package, bool) {
	var callers [maxDepth]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
	var callee runtime.Frame
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasPrefix(frame.Function, "runtime.doInit") {
			return Package{Path: importPath(callee.Function), Dir: filepath.Dir(callee.File)}, !strings.HasSuffix(callee.File, "_test.go")
		}
		callee = frame
	}
	return Package{}, false
}

// importPath reads a symbol such as "example.com/a/b%2ev2.init.0". The linker
// escapes dots in the path's last element, so the first one there ends the path.
func importPath(symbol string) string {
	last := strings.LastIndexByte(symbol, '/') + 1
	name, _, _ := strings.Cut(symbol[last:], ".")
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	return symbol[:last] + name
}

// Packages returns the recorded packages, ordered by import path.
func Packages() []Package {
	mutex.Lock()
	defer mutex.Unlock()
	return slices.SortedFunc(maps.Values(packages), func(a, b Package) int { return strings.Compare(a.Path, b.Path) })
}
