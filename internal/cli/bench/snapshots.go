package bench

import (
	"time"

	"github.com/entrain/entrain/physics"
)

// snapshotMeter times a save and a restore after each tick of a match, and leaves the world as it found it.
// A CPU clock is too slow to read for these, so it takes elapsed time, and the lesser of two tries,
// which leaves out the moments when the process was not running.
type snapshotMeter struct {
	world                    *physics.World
	previous, current, spare *physics.Snapshot
	ticks, bytes             int
	saving, restoring        time.Duration
}

func newSnapshotMeter(world *physics.World) *snapshotMeter {
	m := &snapshotMeter{world: world, previous: new(physics.Snapshot), current: new(physics.Snapshot), spare: new(physics.Snapshot)}
	world.Save(m.previous)
	return m
}

func (m *snapshotMeter) sample() {
	timed := func(action func(*physics.Snapshot), s *physics.Snapshot) time.Duration {
		start := time.Now()
		action(s)
		return time.Since(start)
	}
	m.saving += min(timed(m.world.Save, m.current), timed(m.world.Save, m.spare))
	m.restoring += min(timed(m.world.Restore, m.previous), timed(m.world.Restore, m.current))
	m.bytes += m.current.Size()
	m.ticks++
	m.previous, m.current = m.current, m.previous
}

func (m *snapshotMeter) means() (bytes int, saveSeconds, restoreSeconds float64) {
	return m.bytes / m.ticks, m.saving.Seconds() / float64(m.ticks), m.restoring.Seconds() / float64(m.ticks)
}
