package statesync

import (
	"maps"
	"time"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Estimates, in bytes.
const (
	operationBytes  = 3  // beside its data
	itemBytes       = 5  // likewise, of a reliable item
	stateBytes      = 5  // of a moving body, in one delta
	pointBytes      = 2  // likewise, of a soft body's point
	definitionBytes = 40 // of a streamed entity
	// The rest are of an entity in an OpLoad.
	spawnLoadBytes   = 10 // more, if it is not as the scene has it
	awakeLoadBytes   = 25
	restingLoadBytes = 10
	pointLoadBytes   = 12
)

const (
	// rateSpan is how far back the rate of an entity's modifications is measured: from one to two times this.
	rateSpan = time.Second
	// briefLife is the age below which a spawned entity costs less to stream than to load.
	briefLife = 500 * time.Millisecond
	// minBriefSpawns is how many must be removed that young, within rateSpan, for later spawns to be taken as brief.
	minBriefSpawns = 10
)

// costTable estimates what entities cost to send as causes, and as state. It covers those that no client
// holds too, so that a streamed one is not tried again while it would cost too much.
type costTable struct {
	server   *Server
	modified map[uint64]*modificationRate
	born     map[uint64]physics.Tick // within briefLife
	sweepAt  physics.Tick
	measured physics.Tick // the count of ticks that it has seen

	spawns, briefSpawns int  // since the last sweep
	spawnsAreBrief      bool // most were, up to then
	points              pointCounter
}

// modificationRate counts an entity's modifications after the tick since. So a single one has no rate.
type modificationRate struct {
	since, last   physics.Tick
	bytes         int
	redefinitions int // those that streaming would send too
}

func newCostTable(s *Server) costTable {
	return costTable{server: s, modified: map[uint64]*modificationRate{}, born: map[uint64]physics.Tick{}}
}

func (c *costTable) record(m *worldsync.Modification, tick physics.Tick) {
	switch m.Kind {
	case worldsync.Added:
		c.born[m.IDs[0]] = tick
		c.spawns++
	case worldsync.Removed:
		if born, found := c.born[m.IDs[0]]; found && tick-born < c.server.rate.Ticks(briefLife) {
			c.briefSpawns++
		}
		c.spawnsAreBrief = c.spawnsAreBrief || c.mostSpawnsWereBrief()
	case worldsync.Caused, worldsync.Edited, worldsync.Replaced, worldsync.JointEdited:
		if len(m.IDs) > 0 {
			c.recordChange(m, tick)
		}
	}
}

func (c *costTable) mostSpawnsWereBrief() bool {
	return c.briefSpawns >= minBriefSpawns && 2*c.briefSpawns >= c.spawns
}

func (c *costTable) recordChange(m *worldsync.Modification, tick physics.Tick) {
	r := c.modified[m.IDs[0]]
	if r == nil {
		r = &modificationRate{since: tick}
		c.modified[m.IDs[0]] = r
	}
	r.last = tick
	if tick == r.since {
		return
	}
	r.bytes += len(m.Data) + operationBytes
	if m.Kind == worldsync.Replaced || m.Kind == worldsync.JointEdited {
		r.redefinitions++
	}
	if age := tick - r.since; age >= 2*c.server.rate.Ticks(rateSpan) {
		r.since += age / 2
		r.bytes /= 2
		r.redefinitions /= 2
	}
}

// sweep follows each tick, and forgets what is too old to count.
func (c *costTable) sweep(tick physics.Tick) {
	c.measured++
	if tick < c.sweepAt {
		return
	}
	span := c.server.rate.Ticks(rateSpan)
	c.sweepAt = tick + span
	maps.DeleteFunc(c.modified, func(_ uint64, r *modificationRate) bool { return tick-r.last > span })
	maps.DeleteFunc(c.born, func(_ uint64, born physics.Tick) bool { return tick-born > span })
	c.spawnsAreBrief = c.mostSpawnsWereBrief()
	c.spawns = 0
	c.briefSpawns = 0
}

// isBrief reports whether an entity is new, and likely to be removed soon.
func (c *costTable) isBrief(id uint64, tick physics.Tick) bool {
	if !c.spawnsAreBrief {
		return false
	}
	born, found := c.born[id]
	return found && tick-born < c.server.rate.Ticks(briefLife)
}

// cost is what some entities take of a link and of a client.
type cost struct {
	causes, state int // bytes a second, if they are held and if they are streamed
	awake         int // entities
}

func (c cost) plus(other cost) cost {
	return cost{c.causes + other.causes, c.state + other.state, c.awake + other.awake}
}

// excess returns how many more bytes a second causes take than state, if they take more.
func (c cost) excess() int { return max(c.causes-c.state, 0) }

// of returns an entity's cost. Its modifications are averaged over at least some ticks.
func (c *costTable) of(id uint64, tick, atLeast physics.Tick) (total cost) {
	s := c.server
	e := s.index.entities[id]
	if e == nil || !e.moves() {
		return total
	}
	if !e.Asleep {
		total.awake = 1
		total.state = s.UpdateRate * (stateBytes + pointBytes*c.points.count(s.world, e))
	}
	if r := c.modified[id]; r != nil {
		perSecond := func(count int) int { return int(int64(count) * int64(s.rate) / int64(max(tick-r.since, atLeast))) }
		total.causes = sendings * perSecond(r.bytes)
		total.state += definitionBytes * min(perSecond(r.redefinitions), s.UpdateRate)
	}
	return total
}

// loadSize estimates the bytes that some entities take to enter.
func (c *costTable) loadSize(ids []uint64) (size int) {
	for _, id := range ids {
		e := c.server.index.entities[id]
		if e == nil {
			size += spawnLoadBytes + awakeLoadBytes
			continue
		}
		if !e.InBase {
			size += spawnLoadBytes
		}
		if e.Asleep {
			size += restingLoadBytes
		} else {
			size += awakeLoadBytes
		}
		size += pointLoadBytes * c.points.count(c.server.world, e)
	}
	return size
}

// pointCounter is scratch memory for counting a soft body's points.
type pointCounter []vec.Vec3

func (p *pointCounter) count(world worldsync.World, e *entity) int {
	if e.Kind != worldsync.SoftBody || !world.Has(e.ID) {
		return 0
	}
	*p = world.AppendPoints((*p)[:0], e.ID)
	return len(*p)
}
