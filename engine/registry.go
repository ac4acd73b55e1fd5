package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/entrain/entrain/internal/cli/gamesource"
)

// The engines that every program has.
const (
	// Native is Entrain's own solver. It has every feature.
	Native = "native"
	// None has no physics: nothing falls or collides, and bodies keep the velocities that they are given.
	None = "none"
	// Walker has no dynamics: bodies fall, slide along walls and take steps, but never tumble, bounce or push each other.
	Walker = "walker"
)

const maxNameSize = 64 // bytes, of a name or a version

var registry = struct {
	sync.RWMutex
	engines map[string]Engine
}{engines: map[string]Engine{Native: native{}, None: none{}, Walker: walker{}}}

// Register makes an engine available by a name of lower-case letters, digits
// and hyphens. Call it from init. It panics if the name is taken or malformed.
// The browser page is built with the package that registers an exact engine.
func Register(name string, e Engine) {
	registry.Lock()
	defer registry.Unlock()
	switch {
	case name == "" || len(name) > maxNameSize || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "":
		panic(fmt.Sprintf("engine: the name %q must be 1 to %d lower-case letters, digits and hyphens", name, maxNameSize))
	case e == nil:
		panic(fmt.Sprintf("engine: %q is nil", name))
	case len(e.Info().Version) > maxNameSize:
		panic(fmt.Sprintf("engine: the version of %q is over %d bytes", name, maxNameSize))
	case registry.engines[name] != nil:
		panic(fmt.Sprintf("engine: %q is registered twice", name))
	}
	registry.engines[name] = e
	if e.Info().Exact { // one that is not may well need cgo, which the browser's client cannot have
		gamesource.AddPackage()
	}
}

// Lookup returns a registered engine. The name "" means [Native].
func Lookup(name string) (Engine, error) {
	registry.RLock()
	e := registry.engines[cmp.Or(name, Native)]
	registry.RUnlock()
	switch {
	case e != nil:
		return e, nil
	case name == "bullet" || name == "ode":
		return nil, fmt.Errorf("this program was built without the engine %q: install lib%[1]s-dev, and build with cgo and -tags %[1]s", name)
	}
	return nil, fmt.Errorf("there is no such engine as %.64q; this program has %s", name, strings.Join(Names(), ", "))
}

// Names returns the registered engines' names, sorted.
func Names() []string {
	registry.RLock()
	defer registry.RUnlock()
	return slices.Sorted(maps.Keys(registry.engines))
}
