package save

import (
	"slices"

	"github.com/zeebo/xxh3"
)

// maxEarlier limits the versions of its scene that a save remembers.
const maxEarlier = 64

// Version names a scene with its game.
type Version uint64

// VersionOf returns the version of an encoded stage's hash and a game's name.
func VersionOf(sceneHash uint64, game string) Version {
	return Version(xxh3.HashStringSeed(game, sceneHash))
}

// History lists the other versions of its scene that a save has had. It decides whether a server that holds one of them
// merges it.
type History struct {
	// Earlier holds the versions that the save has had, oldest first.
	Earlier []Version `json:"earlier,omitempty"`
	// Reloads holds, for each other server of the cluster, how often it had reloaded a scene when the save took its own.
	Reloads map[string]int `json:"reloads,omitempty"`
	// Restored marks a save that comes from a backup, and has not taken another scene since.
	Restored bool `json:"restored,omitzero"`
	// Declined is the version that such a save replaced, and must not merge again, or 0.
	Declined Version `json:"declined,omitzero"`
}

// After returns the history of a save that has left a version behind.
func (h History) After(left Version, reloads map[string]int) History {
	earlier := slices.DeleteFunc(slices.Clone(h.Earlier), func(v Version) bool { return v == left })
	earlier = append(earlier, left)
	return History{Earlier: earlier[max(len(earlier)-maxEarlier, 0):], Reloads: reloads}
}
