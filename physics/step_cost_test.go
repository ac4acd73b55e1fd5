package physics_test

import (
	"testing"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// A compound that is thrown spinning at a crowd of static bodies costs far less than each part against each body,
// and that cost names the static bodies.
func TestCostOfASpinningCompoundAmongStaticBodies(t *testing.T) {
	const parts, obstacles = 512, 400
	var rods []shape.Part
	rod, cobble := shape.Cylinder(0.1, 0.1), shape.Cylinder(0.125, 0.125)
	for i := range parts {
		rods = append(rods, shape.Part{Shape: rod, Position: vec.XYZ(float32(i%8), float32(i/64), float32(i/8%8)).Scale(0.2)})
	}
	for _, speed := range []float32{0, 900} {
		defs := []physics.BodyDef{{Shape: shape.Compound(rods...), Position: vec.XYZ(0.4, 1.2, 0.4), Velocity: vec.XYZ(0, -speed, 0), AngularVelocity: vec.XYZ(90, 120, 60)}}
		for i := range obstacles {
			place := vec.XYZ(float32(i%10), float32(i/100)+0.5, float32(i/10%10)).Scale(0.2625)
			defs = append(defs, physics.BodyDef{Motion: physics.Static, Shape: cobble, Position: place})
		}
		w := newWorld(t, physics.Settings{}, defs...)
		for range 2 {
			w.Step()
			var total, ofPairs int
			worldsync.Of(w).EachCost(func(_, b uint64, cost int) {
				total += cost
				if b != 0 {
					ofPairs += cost
				}
			})
			if total > 8*parts*obstacles || ofPairs <= total/2 {
				t.Errorf("at %v m/s, tick %d costs %d, of which %d names two bodies", speed, w.Tick(), total, ofPairs)
			}
		}
	}
}
