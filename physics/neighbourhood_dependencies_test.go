package physics_test

import (
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// Each scene has a way for one body to act on another that random scenes seldom take.
func TestAPartOfAWorldCanLoseAnyBodyAtAnyTick(t *testing.T) {
	const ticks = 8
	for name, scene := range map[string]struct {
		build func() *physics.World
		edit  func(*physics.World)
	}{
		"the warm start from a tile that is taken away": {
			build: func() *physics.World {
				tile := func(x float32) physics.BodyDef {
					return physics.BodyDef{Motion: physics.Kinematic, Shape: cube, Position: vec.XYZ(x, 0.5, 0)}
				}
				return newWorld(t, physics.Settings{}, tile(-0.5), tile(0.5), at(cube, 0.1, 1.5, 0))
			},
			edit: func(w *physics.World) {
				if w.Tick() == 5 {
					must(t, w.Teleport(1, vec.At(vec.XYZ(50, 0, 0))))
				}
			},
		},
		"two columns of tiles that pile up as they land": {build: func() *physics.World {
			w := newWorld(t, physics.Settings{TickRate: 30}, floor)
			for place, count := range []int{2, 6} {
				for i, def := range column(shape.Box(vec.XYZ(0.08, 0.004, 0.08)), count) {
					def.Position = def.Position.Add(vec.XYZ(30*float32(place), 0.5+0.02*float32(i), 0))
					def.Velocity.Y = -6
					add(t, w, def)
				}
			}
			return w
		}},
		"a spinning bar that has a filter joint with a far body": {build: func() *physics.World {
			bar := physics.BodyDef{Shape: shape.Box(vec.XYZ(2, 0.2, 0.2)), Mass: 1000, Velocity: vec.XYZ(0, 0, -10), AngularVelocity: vec.XYZ(0, 10, 0)}
			w := newWorld(t, weightless, bar, at(ball, 0, 0, -1.5), at(cube, 50, 0, 0))
			join(t, w, physics.FilterJoint(1, 3))
			return w
		}},
	} {
		t.Run(name, func(t *testing.T) {
			for lost := range scene.build().Bodies() {
				for lostAt := 1; lostAt < ticks && lost.Motion != physics.Static; lostAt++ {
					c := newPartialCopy(scene.build)
					for b := range c.source.Bodies() {
						c.entering = append(c.entering, uint64(b.ID))
					}
					for tick := range ticks {
						if tick == lostAt {
							delete(c.held, uint64(lost.ID))
							c.part.Remove([]uint64{uint64(lost.ID)})
						}
						if scene.edit != nil {
							scene.edit(c.source)
						}
						c.source.Step()
					}
					if c.err != nil || c.compared == 0 {
						t.Fatalf("without body %d from tick %d, after %d comparisons: %v", lost.ID, lostAt, c.compared, c.err)
					}
				}
			}
		})
	}
}
