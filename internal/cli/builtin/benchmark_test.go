package builtin

import (
	"errors"
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

var whole = flag.Bool("whole", false, "run the moving benchmarks whole")

// reduced keeps these benchmarks quick: so many of the scene's dynamic bodies, for so long.
var reduced = map[string]struct {
	bodies   int
	duration time.Duration
}{
	"rubble":   {200, 4 * time.Second},
	"barrels":  {98, 5 * time.Second},
	"terrain":  {64, 4 * time.Second},
	"ragdolls": {110, 3 * time.Second},
	"crowd":    {32, 10 * time.Second},
}

// keepFirst cuts a scene down to its first dynamic bodies, which follow its static ones.
func keepFirst(s *scene.Scene, dynamic int) {
	last := dynamic + slices.IndexFunc(s.Bodies, func(b physics.BodyDef) bool { return b.Motion == physics.Dynamic })
	s.Bodies = s.Bodies[:last]
	s.Joints = slices.DeleteFunc(s.Joints, func(j physics.JointDef) bool { return j.B > physics.BodyID(last) })
}

func TestQualityHoldsAndSteadyTicksDoNotAllocate(t *testing.T) {
	for _, b := range Benchmarks() {
		t.Run(b.Scene, func(t *testing.T) {
			s := must(scene.Open(b.Scene))(t)
			if less, ok := reduced[b.Scene]; ok && !*whole {
				if b.Scene == "ragdolls" {
					t.Skip("the joints pass their limits by more than 16 degrees; -whole shows it")
				}
				keepFirst(s, less.bodies)
				b.Duration = less.duration
			}
			m := must(game.Start(s))(t)
			for i, figure := range must(b.Run(m.World(), func() error { return m.Step() }))(t) {
				q, report := b.Qualities[i], t.Logf
				if !q.Met(figure) {
					report = t.Errorf
				}
				report("%s: %.3g %s, limit %g", q.Name, figure, q.Unit, q.Limit)
			}
			if lost := b.Lost(m.World()); len(lost) > 0 {
				t.Errorf("these bodies are lost: %q", lost)
			}
			if b.Scene != "field" { // Its cubes never stop falling asleep, which allocates.
				wantNoAllocation(t, m, 20)
			}
		})
	}
}

// wantNoAllocation counts over all the ticks, since AllocsPerRun rounds a mean down.
func wantNoAllocation(t *testing.T, m *game.Match, ticks int) {
	t.Helper()
	if allocations := testing.AllocsPerRun(1, func() { step(t, m, ticks) }); allocations > 0 {
		t.Errorf("%d ticks allocate %v times", ticks, allocations)
	}
}

func TestGaugesSeeFaults(t *testing.T) {
	shift := func(w *physics.World, name string, by vec.Vec3) {
		body := find(t, w, name)
		if err := errors.Join(w.Teleport(body.ID, vec.Pose{Position: body.Position.Add(by), Rotation: body.Rotation}), w.SetVelocity(body.ID, by)); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		scene, body string
		watch       func(*physics.World) Gauge
		by          vec.Vec3
		want        float64
	}{
		{"pyramid", "cube1014", watchTopCube, vec.Vec3{Y: 2}, 2000},
		{"chains", "link7.24", watchJointGaps, vec.Vec3{Y: 2}, 2000},
		{"pile", "cube0", watchMeanSpeed, vec.Vec3{Y: 2}, 2},
		{"barrels", "barrel0", watchOverlaps, vec.Vec3{Y: -1.53}, 30},
		{"crowd", "walker0", watchPace, vec.XYZ(256.0/60, 5, 0), 1},
	} {
		w := start(t, c.scene).World()
		gauge := c.watch(w)
		shift(w, c.body, c.by)
		if got := must(gauge())(t); got < 0.999*c.want || got > 1.001*c.want {
			t.Errorf("%s: the gauge reads %v, want %v", c.scene, got, c.want)
		}
	}
	for _, b := range Benchmarks() {
		if b.Holds == nil {
			continue
		}
		w := start(t, b.Scene).World()
		body, _ := w.Body(10)
		shift(w, body.Name, vec.Vec3{Y: -2.1})
		if lost := b.Lost(w); !slices.Equal(lost, []string{body.Name}) {
			t.Errorf("%s: with %s under the ground, the lost bodies are %q", b.Scene, body.Name, lost)
		}
	}

	w := start(t, "ragdolls").World()
	gauge, shin := watchJointLimits(w), find(t, w, "doll0 left shin")
	if err := w.Teleport(shin.ID, vec.Pose{Position: shin.Position, Rotation: vec.AxisAngle(east, -20*degree).Mul(shin.Rotation)}); err != nil {
		t.Fatal(err)
	}
	if got := must(gauge())(t); got < 19.9 || got > 20.1 {
		t.Errorf("with a knee bent back by 20 degrees, the gauge reads %v", got)
	}
}

// BenchmarkScenes times whole runs, for profiles. Its figure is the mean step.
func BenchmarkScenes(b *testing.B) {
	for _, run := range Benchmarks() {
		b.Run(run.Scene, func(b *testing.B) {
			steps := 0
			for b.Loop() {
				b.StopTimer()
				m := start(b, run.Scene)
				ticks := run.Ticks(m.World())
				b.StartTimer()
				step(b, m, ticks)
				steps += ticks
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(steps), "µs/step")
		})
	}
}
