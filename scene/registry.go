package scene

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/entrain/entrain/internal/cli/gamesource"
)

var registry = struct {
	sync.Mutex
	makers map[string]func() *Scene
}{makers: map[string]func() *Scene{}}

// Register gives a scene a name, usually from an init function. Every call of
// newScene must return a fresh Scene with the same content, on any machine.
// Register panics if the name is empty or taken, or newScene is nil.
func Register(name string, newScene func() *Scene) {
	registry.Lock()
	defer registry.Unlock()
	switch {
	case name == "" || newScene == nil:
		panic("scene.Register needs a name and a function")
	case registry.makers[name] != nil:
		panic(fmt.Sprintf("scene.Register: the name %q is taken", name))
	}
	registry.makers[name] = newScene
	gamesource.AddScene(name)
}

// Lookup returns a fresh copy of a registered scene, which the caller may change.
func Lookup(name string) (*Scene, bool) {
	registry.Lock()
	newScene := registry.makers[name]
	registry.Unlock()
	if newScene == nil {
		return nil, false
	}
	s := newScene()
	s.Name = name
	return s, true
}

// Names returns the names of the registered scenes, sorted.
func Names() []string {
	registry.Lock()
	defer registry.Unlock()
	return slices.Sorted(maps.Keys(registry.makers))
}
