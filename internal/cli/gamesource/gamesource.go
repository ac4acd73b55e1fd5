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

// maxDepth is how many calls may lie between a package's initialisation and its registration.
const maxDepth = 64

var (
	mutex    sync.Mutex
	packages = map[string]Package{}
)

// AddPackage records the package that is being initialised. At any other time it does
// nothing, because importing the caller would not repeat the registration.
func AddPackage() {
	if p, ok := initializingPackage(); ok {
		mutex.Lock()
		defer mutex.Unlock()
		packages[p.Path] = p
	}
}

// initializingPackage finds the package whose initialisation led to this call. Test files do not count.
// The language lets no program call an init function, so one is on the stack only at that time.
func initializingPackage() (Package, bool) {
	var callers [maxDepth]uintptr
	count := runtime.Callers(1, callers[:])
	frames := runtime.CallersFrames(callers[:count])
	for {
		frame, more := frames.Next()
		if path := initializerOf(frame.Function); path != "" {
			return Package{Path: path, Dir: filepath.Dir(frame.File)}, !strings.HasSuffix(frame.File, "_test.go")
		}
		if !more {
			return Package{}, false
		}
	}
}

// initializerOf returns the import path of the package that a function initialises, or "".
// Stack traces call a package's init functions "init.0" and so on, and the code that sets its variables "init".
// Dots in the path's last element are escaped, as in "example.com/a/b%2ev2.init.0".
func initializerOf(function string) string {
	last := strings.LastIndexByte(function, '/') + 1
	pkg, name, _ := strings.Cut(function[last:], ".")
	if name != "init" && strings.TrimRight(name, "0123456789") != "init." {
		return ""
	}
	if plain, err := url.PathUnescape(pkg); err == nil {
		pkg = plain
	}
	return function[:last] + pkg
}

// Packages returns the recorded packages, ordered by import path.
func Packages() []Package {
	mutex.Lock()
	defer mutex.Unlock()
	return slices.SortedFunc(maps.Values(packages), func(a, b Package) int { return strings.Compare(a.Path, b.Path) })
}
