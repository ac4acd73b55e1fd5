package testbed_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/cli/bot"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

var jumpSeeds = flag.Int("jump-seeds", 2, "how many matches the test of drawn motion plays")

// churn is a scene whose islands keep crossing the edge of a player's interest. Long arms turn, each with a rope on it, and
// sweep crates along. An arm is released whenever it meets a crate that the client lacks, and streamed if the client may not hold that.
func churn(random *rand.Rand) string {
	text := onFoot + "[updates]\ninterest_radius = 8\n"
	for i := range 4 {
		x, z := 12*float32(i%2*2-1)+random.Float32(), 7*float32(i/2*2-1)+random.Float32()
		text += fmt.Sprintf(`[[body]]
name = "arm%[1]d"
shape = { type = "box", size = [12, 0.6, 0.3] }
position = [%[2]v, 0.4, %[3]v]
mass = 200
[[joint]]
type = "hinge"
b = "arm%[1]d"
at = [%[2]v, 0.4, %[3]v]
axis = [0, 1, 0]
drive = { velocity = 0.4, max_force = 1e5 }
[[soft]]
type = "rope"
from = [%[4]v, 0.8, %[3]v]
to = [%[4]v, 2, %[3]v]
points = 5
pins = [{ point = 0, body = "arm%[1]d" }, { point = -1, body = "arm%[1]d" }]
`, i, x, z, x+5)
		for k := range 4 {
			text += fmt.Sprintf("[[body]]\nshape = { type = \"box\", size = [0.6, 0.6, 0.6] }\nmass = 5\nposition = [%v, 0.3, %v]\n",
				x+float32(k%2*2-1)*(1+3*random.Float32()), z+float32(k/2*2-1)*(1+2*random.Float32()))
		}
	}
	return text
}

// motionMeter finds the longest step that anything is drawn to take in a frame, beyond what its recent speed explains.
type motionMeter struct {
	last   map[[2]uint64]vec.Vec3 // by body, or by soft body and point
	next   map[[2]uint64]vec.Vec3
	speeds map[[2]uint64]float32 // on the server: the greatest of late, in m/s
	server map[[2]uint64]vec.Vec3
	excess float32 // m
	worst  string
}

const frameTime = time.Second / 60

func eachPoint(w *physics.World, pose func(physics.BodyID) (vec.Pose, bool), points func([]vec.Vec3, physics.SoftID) []vec.Vec3, visit func([2]uint64, vec.Vec3)) {
	for body := range w.Bodies() {
		at, _ := pose(body.ID)
		visit([2]uint64{uint64(body.ID), 0}, at.Apply(vec.XYZ(0.3, 0, 0)))
	}
	for soft := range w.Softs() {
		for i, point := range points(nil, soft.ID) {
			visit([2]uint64{uint64(soft.ID), uint64(i + 1)}, point)
		}
	}
}

func newMotionMeter() *motionMeter {
	return &motionMeter{speeds: map[[2]uint64]float32{}, server: map[[2]uint64]vec.Vec3{}, next: map[[2]uint64]vec.Vec3{}, last: map[[2]uint64]vec.Vec3{}}
}

func (m *motionMeter) watchServer(w *physics.World) {
	eachPoint(w, w.Pose, w.AppendSoftPoints, func(key [2]uint64, at vec.Vec3) {
		if before, found := m.server[key]; found {
			m.speeds[key] = max(0.98*m.speeds[key], at.Sub(before).Len()/w.TimeStep())
		}
		m.server[key] = at
	})
}

// step allows three times the speed, at which a body's time gains on the present.
func (m *motionMeter) step(now time.Duration, key [2]uint64, at vec.Vec3) {
	m.next[key] = at
	if before, found := m.last[key]; found {
		if excess := at.Sub(before).Len() - 3*m.speeds[key]*float32(frameTime.Seconds()); excess > m.excess {
			m.excess = excess
			m.worst = fmt.Sprintf("%v at %v, at %v m/s", key, now, m.speeds[key])
		}
	}
}

func (m *motionMeter) endFrame() {
	m.last, m.next = m.next, m.last
	clear(m.next)
}

func TestNothingJumpsAsIslandsComeAndGo(t *testing.T) {
	const allowed = 0.1 // m in a frame
	var toExact, toStreamed, slept, woke, entered int
	var unsmoothed float32
	for seed := uint64(1); seed <= uint64(*jumpSeeds); seed++ {
		random := rand.New(rand.NewPCG(seed, 0))
		r := newRig(t, onPlane(t, "spawn = [{ position = [0, 1, 0] }]", churn(random)))
		n := r.join(netsim.Conditions{Delay: 75 * ms, Jitter: 5 * ms, Loss: 0.02})
		own := r.ball(n)
		if seed%2 == 1 { // another player, who pushes what the first has not foreseen
			r.join(roundTrip(100 * ms)).Bot = bot.New(seed, 2)
		}
		drawn, raw := newMotionMeter(), newMotionMeter()
		raw.speeds = drawn.speeds
		r.OnTick = func() { drawn.watchServer(r.Sector.Match().World()) }
		r.run(time.Second)
		exact, asleep := map[physics.BodyID]bool{}, map[physics.BodyID]bool{}
		stick := control.Stick{X: 1}
		for frame := range 15 * 60 {
			if x := r.position(own).X; x*float32(stick.X) > 14 {
				stick.X = -stick.X
			}
			stick.Z = game.Axis(vec.Clamp(-r.position(own).Z, -1, 1))
			r.must(n.SetInput(own, stick))
			switch frame % 240 {
			case 180:
				r.must(n.SetPrediction(client.PredictNearby))
			case 120:
				r.must(n.SetPrediction([]client.Prediction{client.PredictAvatar, client.PredictNothing}[random.IntN(2)]))
			}
			r.run(frameTime)
			n.Frame()
			world := n.Match().World()
			eachPoint(world, n.Drawn, n.AppendDrawnPoints, func(key [2]uint64, at vec.Vec3) {
				if key != [2]uint64{uint64(own)} { // it moves before the server's does
					drawn.step(r.Now, key, at)
				}
			})
			at, _ := n.Drawn(own)
			predicted, _ := world.Body(own)
			drawn.speeds[[2]uint64{}] = max(0.98*drawn.speeds[[2]uint64{}], predicted.Velocity.Len())
			drawn.step(r.Now, [2]uint64{}, at.Position)
			eachPoint(world, world.Pose, world.AppendSoftPoints, func(key [2]uint64, at vec.Vec3) { raw.step(r.Now, key, at) })
			for body := range world.Bodies() {
				_, stayed := drawn.last[[2]uint64{uint64(body.ID)}]
				if is := n.Exact(body.ID); stayed && is && !exact[body.ID] {
					toExact++
				} else if stayed && !is && exact[body.ID] {
					toStreamed++
				}
				switch {
				case !stayed && frame > 0:
					entered++
				case stayed && body.Asleep && !asleep[body.ID]:
					slept++
				case stayed && !body.Asleep && asleep[body.ID]:
					woke++
				}
				exact[body.ID] = n.Exact(body.ID)
				asleep[body.ID] = body.Asleep
			}
			for key := range drawn.last {
				_, still := drawn.next[key]
				if gap := drawn.server[key].Sub(r.position(own)).Len(); !still && key[0] != 0 && gap < 5 {
					t.Errorf("seed %d: %v vanished at %v, %v m from the player, in frame %d", seed, key, r.Now, gap, frame)
				}
			}
			drawn.endFrame()
			raw.endFrame()
		}
		if drawn.excess > allowed {
			t.Errorf("seed %d: %s jumped by %v m", seed, drawn.worst, drawn.excess)
		}
		t.Logf("seed %d: %.3f m drawn, %.3f m unsmoothed", seed, drawn.excess, raw.excess)
		unsmoothed = max(unsmoothed, raw.excess)
	}
	if min(entered, slept, woke) < 3 {
		t.Errorf("the matches prove nothing: %d bodies entered, %d fell asleep and %d woke", entered, slept, woke)
	}
	if toExact < 5 || toStreamed < 5 || unsmoothed <= allowed {
		t.Errorf("the matches prove nothing: %d bodies became exact and %d streamed, and the client's world jumped by %v m", toExact, toStreamed, unsmoothed)
	}
}

// An overloaded client stalls as it knocks crates over. They are released, come to rest and are loaded again, and only then does it work through all that.
func TestNothingVanishesFromAClientThatFallsBehind(t *testing.T) {
	sc, _ := scene.Lookup("arena-authoritative")
	r := newRig(t, sc)
	var spent time.Duration
	stopwatch := func() time.Duration {
		spent += 5 * ms
		return spent
	}
	n := r.joinAs(client.Config{Stopwatch: stopwatch}, roundTrip(200*ms))
	r.run(time.Second)
	r.steer(n, arena.Input{X: -0.08, Z: -1})
	r.run(1500 * ms)
	n.Suspended = true
	r.run(4 * time.Second)
	streamed := false
	for range 120 {
		n.Frame()
		r.run(frameTime)
		for body := range r.Sector.Match().World().Bodies() {
			if _, exists := n.Drawn(body.ID); !exists {
				t.Fatalf("body %d vanished at %v", body.ID, r.Now)
			}
			streamed = streamed || body.Motion == physics.Dynamic && !n.Exact(body.ID)
		}
	}
	if !streamed {
		t.Error("the match proves nothing: no body was released")
	}
}
