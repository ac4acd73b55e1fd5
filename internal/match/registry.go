package match

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
)

var registry = struct {
	sync.Mutex
	games []*Rules // newest version first
}{games: []*Rules{{}}}

// Register makes a game known to this process.
func Register(r *Rules) {
	registry.Lock()
	defer registry.Unlock()
	if r.name == "" {
		return
	}
	for i, other := range registry.games {
		if other.name == r.name && other.version == r.version {
			r.err = fmt.Errorf("game %q version %d is registered twice", r.name, r.version)
			registry.games[i] = r
			return
		}
	}
	registry.games = append(registry.games, r)
	slices.SortStableFunc(registry.games, func(a, b *Rules) int { return cmp.Compare(b.version, a.version) })
}

// Newest asks [Lookup] for the highest version.
const Newest = -1

// Lookup finds a registered game.
func Lookup(name string, version int) (*Rules, error) {
	registry.Lock()
	defer registry.Unlock()
	var known []string
	for _, r := range registry.games {
		if r.name == name && (r.version == version || version == Newest) {
			return r, r.err
		}
		if r.name != "" {
			known = append(known, fmt.Sprintf("%s version %d", r.name, r.version))
		}
	}
	if version == Newest {
		return nil, fmt.Errorf("this program has no game %q; it has %q", name, known)
	}
	return nil, fmt.Errorf("this program lacks version %d of the game %q; it has %q", version, name, known)
}
