package physics_test

import (
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// BenchmarkHistory times what rollback does on every tick, with the ring of
// snapshots as cold as it is in use.
func BenchmarkHistory(b *testing.B) {
	crowd := room()
	for i := range 100_000 {
		crowd = append(crowd, physics.BodyDef{Shape: cube, Position: vec.XYZ(float32(20+i%316*2), 0.5, float32(i/316*2)), Asleep: true})
	}
	for _, c := range []struct {
		name string
		defs []physics.BodyDef
		ring int
	}{{"room", room(), 400}, {"room and 100000 sleepers", crowd, 400}, {"pyramid", pyramid(14), 120}} {
		for i := range c.defs {
			c.defs[i].NoSleep = !c.defs[i].Asleep
		}
		w, ring := newWorld(b, physics.Settings{}, c.defs...), make([]physics.Snapshot, c.ring)
		for i := range ring {
			w.Step()
			w.Save(&ring[i])
		}
		for _, op := range []struct {
			name string
			call func(i int)
		}{
			{"step", func(int) { w.Step() }},
			{"save", func(i int) { w.Save(&ring[i%len(ring)]) }},
			{"restore", func(i int) { w.Restore(&ring[i%len(ring)]) }},
			{"hash", func(int) { w.Hash() }},
		} {
			b.Run(c.name+"/"+op.name, func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					op.call(i)
				}
				b.ReportMetric(float64(ring[0].Size()), "snapshot-bytes")
			})
		}
	}
}
