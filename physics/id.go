package physics

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/mirror"
)

// Tick counts the steps that a world has run.
type Tick int64

// PlayerID names a player; 0 is none. A world only carries it, and draws the ids of
// what a player adds from it.
type PlayerID uint16

// BodyID names a body, alike on every node, and is never reused. 0 is none.
//
// Bodies added before the first step get 1, 2, 3 and so on. Later ids come from
// the tick, the owner and the count of that owner's bodies in the tick, so one
// player's spawn does not rename another's.
type BodyID uint64

// An id is a tick, above either a count or the owned bit, an owner and a count.
const (
	serialBits     = 30
	ownedBit       = 1 << (serialBits - 1)
	ownedCountBits = 13
	maxTick        = 1<<(mirror.KindShift-serialBits) - 1
)

// spawnCounts holds how many ids each owner has drawn in this tick, sorted by owner.
type spawnCounts []spawnCount

type spawnCount struct{ owner, count uint32 }

func spawnLimit(owner uint32) uint32 {
	if owner == 0 {
		return ownedBit - 1
	}
	return 1<<ownedCountBits - 1
}

// next draws an id.
func (s *spawnCounts) next(tick Tick, owner PlayerID) (uint64, error) {
	if tick > maxTick {
		return 0, fmt.Errorf("ids ran out at tick %d", int64(maxTick))
	}
	key := uint32(owner)
	if tick == 0 {
		key = 0
	}
	i, found := slices.BinarySearchFunc(*s, key, func(c spawnCount, key uint32) int { return cmp.Compare(c.owner, key) })
	if !found {
		*s = slices.Insert(*s, i, spawnCount{owner: key})
	}
	c := &(*s)[i]
	if c.count >= spawnLimit(key) {
		return 0, fmt.Errorf("owner %d has added %d in this tick, which is the limit", owner, c.count)
	}
	c.count++
	serial := c.count
	if key != 0 {
		serial |= ownedBit | key<<ownedCountBits
	}
	return uint64(tick)<<serialBits | uint64(serial), nil
}
