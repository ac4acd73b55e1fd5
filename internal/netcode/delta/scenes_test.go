package delta

import (
	"sync"
	"testing"
	"time"

	"github.com/entrain/entrain/game"
	_ "github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

// sceneFrames holds the bodies of a scene, but for the static ones, at each tick.
type sceneFrames [][]Item

var (
	fieldFrames = sync.OnceValues(func() (sceneFrames, error) { return recordScene("field", 20*testRate) })
	pileFrames  = sync.OnceValues(func() (sceneFrames, error) { return recordScene("pile", 4*testRate) })
)

// recordScene takes as a body's acceleration its change of velocity over the last tick, impulses and all.
func recordScene(name string, ticks int) (sceneFrames, error) {
	s, err := scene.Open(name)
	if err != nil {
		return nil, err
	}
	match, err := game.Start(s)
	if err != nil {
		return nil, err
	}
	frames, before := make(sceneFrames, ticks), map[physics.BodyID]vec.Vec3{}
	for tick := range frames {
		if err := match.Step(); err != nil {
			return nil, err
		}
		frames[tick] = make([]Item, 0, len(s.Bodies))
		for b := range match.World().Bodies() {
			if b.Motion != physics.Static {
				frames[tick] = append(frames[tick], Item{ID: uint64(b.ID), State: worldsync.State{
					Pose: b.Pose(), Velocity: b.Velocity, AngularVelocity: b.AngularVelocity, Asleep: b.Asleep, Teleports: b.Teleports,
				}, Acceleration: b.Velocity.Sub(before[b.ID]).Scale(testRate)})
				before[b.ID] = b.Velocity
			}
		}
	}
	return frames, nil
}

// moving counts the bodies whose rounded pose differs from that of the update before.
// Those of the first update, and those that change only in other ways, are paid for but not counted.
func (f sceneFrames) moving() (count int) {
	p := DefaultPrecision()
	for tick := 1; tick < len(f); tick++ {
		for i := range f[tick] {
			if now, before := f[tick][i], f[tick-1][i]; now.Pose != before.Pose && received(p, now, Poses).Pose != received(p, before, Poses).Pose {
				count++
			}
		}
	}
	return count
}

// traffic sends a scene's frames, and returns the bits of the whole and of the worst 60 updates in a row.
func traffic(t *testing.T, f sceneFrames, detail Detail, conditions netsim.Conditions) (total, worstSecond int) {
	s := newTestLink(t, conditions, 1)
	s.view.Detail, s.unchecked = detail, true
	second := 0
	for i, items := range f {
		s.step(items)
		if s.sender.Stats().Waiting > 0 {
			t.Fatalf("update %d held back changes", i)
		}
		total, second = total+8*s.bytes[i], second+8*s.bytes[i]
		if i >= testRate {
			second -= 8 * s.bytes[i-testRate]
		}
		worstSecond = max(worstSecond, second)
	}
	last := f[len(f)-1]
	s.repeat(last, 15)
	for _, item := range last {
		if !matches(s.received[item.ID], item) {
			t.Fatalf("the client ends with %+v for %+v", s.received[item.ID], item)
		}
	}
	return total, worstSecond
}

// TestBandwidthOfScenes holds each figure a little above what was measured, since a change of physics moves it.
func TestBandwidthOfScenes(t *testing.T) {
	// Each end acts only once an update, so a slightly longer delay makes acknowledgements two updates older.
	rough := netsim.Conditions{Delay: 51 * time.Millisecond, Loss: 0.05}
	for _, c := range []struct {
		name       string
		film       func() (sceneFrames, error)
		detail     Detail
		conditions netsim.Conditions
		bits, peak float64 // per moving body and update; kbit in the worst second
	}{
		{"field, poses", fieldFrames, Poses, steadyLink, 32, 128},
		{"field, poses, 133 ms, 5% loss", fieldFrames, Poses, rough, 40, 128},
		{"field, velocities", fieldFrames, Velocities, steadyLink, 60, 200},
		{"field, accelerations", fieldFrames, Accelerations, steadyLink, 80, 280},
		{"pile, poses", pileFrames, Poses, steadyLink, 28, 2500},
		{"pile, velocities", pileFrames, Velocities, steadyLink, 62, 5400},
		{"pile, accelerations", pileFrames, Accelerations, steadyLink, 86, 7200},
	} {
		f, err := c.film()
		if err != nil {
			t.Fatal(err)
		}
		total, worst := traffic(t, f, c.detail, c.conditions)
		moving := float64(f.moving())
		bits, peak := float64(total)/moving, float64(worst)/1000
		t.Logf("%s: %.1f moving bodies an update, %.1f bits each; %.1f kbit/s, %.1f in the worst second",
			c.name, moving/float64(len(f)), bits, float64(total)*testRate/float64(len(f))/1000, peak)
		if bits > c.bits || peak > c.peak {
			t.Errorf("%s: the limits are %v bits and %v kbit", c.name, c.bits, c.peak)
		}
	}
}
