package physics

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/worldsync"
)

// Tick counts the steps that a world has run.
type Tick int64

// PlayerID names a player; 0 is none. A world only stores it, and uses it in the ids of what the player adds.
type PlayerID uint16

// BodyID names a body, alike on every node, and is never reused. 0 is none.
//
// Bodies added before the first step get 1, 2, 3 and so on. Later ids come from
// the tick, the owner and the count of that owner's bodies in the tick, so one
// player's spawn does not rename another's. The ids of one owner ascend.
type BodyID uint64

// idLayout numbers the bodies, joints and soft bodies of a range of ticks.
//
// An id is base plus a tick, counted from first, in the bits above a serial number. For owner 0 the
// serial is a count; otherwise it is a set bit, the owner and a count.
type idLayout struct {
	base       uint64
	first, end Tick
	countBits  int    // of an owner other than 0
	firstCount uint32 // the count in an owner's first id of a tick
}

const (
	ownerBits = 16

	// The early layout. Keyframes split every id at these bits.
	ownedCountBits = 13
	serialBits     = 1 + ownerBits + ownedCountBits
	ownedBit       = 1 << (serialBits - 1)

	firstLateTick = 1 << 32
	firstLateID   = firstLateTick << serialBits
	lateCountBits = 4
	lateTicks     = (worldsync.IDLimit - firstLateID) >> (1 + ownerBits + lateCountBits) // 2^39: 36 years at 480 Hz
)

// The early layout has room for all that an owner may add in a tick. The late one has room
// for fewer, so that it lasts: an owner who adds more takes their own ids of the next ticks.
var (
	earlyIDs = idLayout{end: firstLateTick, countBits: ownedCountBits, firstCount: 1}
	lateIDs  = idLayout{base: firstLateID, first: firstLateTick, end: firstLateTick + lateTicks, countBits: lateCountBits}
)

func layoutAt(tick Tick) *idLayout {
	if tick < firstLateTick {
		return &earlyIDs
	}
	return &lateIDs
}

func (l *idLayout) ownedBit() uint64 { return 1 << (ownerBits + l.countBits) }
func (l *idLayout) serialBits() int  { return 1 + ownerBits + l.countBits }

// perTick returns how many counts an owner has in each tick.
func (l *idLayout) perTick(owner uint32) uint32 {
	if owner == 0 {
		return uint32(l.ownedBit())
	}
	return 1 << l.countBits
}

// id returns an owner's id number n, counted from 0 at the start of a tick.
func (l *idLayout) id(tick Tick, owner, n uint32) (uint64, error) {
	count, perTick := n+l.firstCount, l.perTick(owner)
	tick += Tick(count / perTick)
	if tick >= l.end {
		return 0, fmt.Errorf("ids ran out at tick %d", l.end)
	}
	serial := uint64(count % perTick)
	if owner != 0 {
		serial |= l.ownedBit() | uint64(owner)<<l.countBits
	}
	return l.base + uint64(tick-l.first)<<l.serialBits() + serial, nil
}

// split returns the fields of an id, which must not be below the base.
func (l *idLayout) split(id uint64) (tick Tick, owner, count uint32) {
	tick = l.first + Tick((id-l.base)>>l.serialBits())
	serial := uint32(id & (l.ownedBit() - 1))
	if id&l.ownedBit() == 0 {
		return tick, 0, serial
	}
	return tick, serial >> l.countBits, serial & (1<<l.countBits - 1)
}

// spawnCounts holds how many ids each owner has used, of this tick's and later ones. It is sorted by owner.
type spawnCounts []spawnCount

type spawnCount struct{ owner, count uint32 }

func spawnLimit(owner uint32) uint32 { return earlyIDs.perTick(owner) - 1 }

func (s spawnCounts) search(owner uint32) (int, bool) {
	return slices.BinarySearchFunc(s, owner, func(c spawnCount, owner uint32) int { return cmp.Compare(c.owner, owner) })
}

// next allocates an id.
func (s *spawnCounts) next(tick Tick, owner PlayerID) (uint64, error) {
	key := uint32(owner)
	if tick == 0 {
		key = 0
	}
	var used uint32
	i, found := s.search(key)
	if found {
		used = (*s)[i].count
	}
	layout := layoutAt(tick)
	if used >= spawnLimit(key) {
		return 0, layout.limitError(key)
	}
	id, err := layout.id(tick, key, used)
	if err != nil {
		return 0, err
	}
	if !found {
		*s = slices.Insert(*s, i, spawnCount{owner: key})
	}
	(*s)[i].count++
	return id, nil
}

func (l *idLayout) limitError(owner uint32) error {
	limit := spawnLimit(owner)
	if l.perTick(owner) > limit {
		return fmt.Errorf("owner %d has added %d in this tick, which is the limit", owner, limit)
	}
	return fmt.Errorf("owner %d has added %d at once, which is the limit; each tick allows %d more", owner, limit, l.perTick(owner))
}

// advance sets s to the counts with which the next tick starts, given those at the end of a tick. They may be s itself.
func (s *spawnCounts) advance(tick Tick, ended spawnCounts) {
	layout := layoutAt(tick)
	*s = (*s)[:0]
	for _, c := range ended {
		if perTick := layout.perTick(c.owner); c.count > perTick {
			*s = append(*s, spawnCount{c.owner, c.count - perTick})
		}
	}
}

// isSpent reports whether no later call of next can return an id.
func (s spawnCounts) isSpent(now Tick, id uint64) bool {
	layout := layoutAt(now)
	if id < layout.base {
		return true
	}
	tick, owner, count := layout.split(id)
	if tick >= layout.end {
		return false
	}
	if tick < now {
		return true
	}
	i, found := s.search(owner)
	n := int64(tick-now)*int64(layout.perTick(owner)) + int64(count) - int64(layout.firstCount)
	return found && n < int64(s[i].count)
}
