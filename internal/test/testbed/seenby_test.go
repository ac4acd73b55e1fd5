package testbed_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var (
	shotCount = flag.Int("shots", 60, "how many shots each test of SeenBy fires")
	allAims   = flag.Bool("all-aims", false, "fire at a predicted player at more round trips and blend times")
)

// aimInput walks along X, and fires at Aim whenever Shot changes.
type aimInput struct {
	X    game.Axis
	Aim  vec.Vec3
	Shot uint16
}

// aimScore counts shots, and those that hit a moving body in the world that was seen and in the present one.
type aimScore struct{ Shots, Seen, Present int }

var (
	aiming = game.NewScheme("aiming", func(m *game.Match, c game.Control[aimInput]) error {
		return m.World().MoveAvatar(c.Body, physics.AvatarIntent{Velocity: vec.XYZ(5*float32(c.Input.X), 0, 0)})
	})
	lastShot = game.NewPerBody[uint16]("last")
	aimTotal = game.NewServerOnly[aimScore]("score")
	_        = game.Register(game.Rules{Name: "gallery", Version: 1, Uses: []game.Part{aiming, lastShot, aimTotal}, Tick: tickGallery})
)

func tickGallery(m *game.Match) (err error) {
	for player := range m.Joined() {
		body, addErr := m.World().Add(physics.BodyDef{
			Shape: shape.Capsule(0.35, 0.55), Position: m.SpawnPoint(player.ID).Position, Mass: 80, Owner: player.ID, Avatar: &physics.AvatarDef{},
		})
		err = errors.Join(err, addErr, aiming.Give(m, player.ID, body))
	}
	for body, player := range aiming.Bodies(m) {
		input, _ := aiming.Input(m, body)
		if input.Shot == lastShot.Get(m, body) {
			continue
		}
		lastShot.Set(m, body, input.Shot)
		hits := func(w *physics.World) int {
			gun, _ := w.Pose(body)
			hit, _ := w.CastRay(gun.Position, input.Aim.Sub(gun.Position), physics.Query{Ignore: body})
			if hit.Body == 0 {
				return 0
			}
			return 1
		}
		score := aimTotal.Get(m)
		aimTotal.Set(m, aimScore{score.Shots + 1, score.Seen + hits(m.SeenBy(player)), score.Present + hits(m.World())})
	}
	return err
}

// aimTrial has one player shoot at where they draw something, at 2% loss, while another strafes.
type aimTrial struct {
	draw     client.Draw
	blend    time.Duration
	rtt      time.Duration // 0 is 150 ms
	distance float32
	shots    int            // at least
	more     string         // of the scene, with ids from 2 on
	target   physics.BodyID // 0 is the other player
	height   float32        // of the spawn points above the ground
}

func (trial aimTrial) run(t *testing.T) (seen, present float64) {
	sc := onPlane(t, `game = "gallery"`, trial.more)
	sc.Spawns = []vec.Pose{vec.At(vec.XYZ(0, trial.height+0.9, 0)), vec.At(vec.XYZ(0, trial.height+0.9, trial.distance))}
	r, random := newRig(t, sc), rand.New(rand.NewPCG(1, uint64(trial.distance)))
	link := netsim.Conditions{Delay: cmp.Or(trial.rtt, 150*ms) / 2, Jitter: 5 * ms, Loss: 0.02}
	shooter, runner := r.joinAs(client.Config{Draw: trial.draw, Blend: trial.blend}, link), r.join(link)
	r.run(time.Second)
	target := trial.target
	if target == 0 {
		target = r.ball(runner)
	}
	shots := max(trial.shots, *shotCount)
	var turnAt time.Duration
	direction := game.Axis(1)
	for shot := range shots {
		for range 5 + random.IntN(4) {
			if r.Now >= turnAt {
				direction = -direction
				if x := r.position(r.ball(runner)).X; x*float32(direction) > 2 {
					direction = -direction
				}
				r.must(runner.SetInput(r.ball(runner), aimInput{X: direction}))
				runner.Frame()
				turnAt = r.Now + 250*ms + time.Duration(random.IntN(500))*ms
			}
			r.run(time.Second / 61)
			shooter.Frame()
		}
		drawn, _ := shooter.Drawn(target)
		if own, _ := shooter.Drawn(r.ball(shooter)); shot > 20 && trial.target == 0 && vec.Abs(own.Position.Y-drawn.Position.Y) > 0.03 {
			t.Fatalf("two players on one floor are drawn at the heights %v and %v", own.Position.Y, drawn.Position.Y)
		}
		r.must(shooter.SetInput(r.ball(shooter), aimInput{Aim: drawn.Position, Shot: uint16(shot + 1)}))
		shooter.Frame()
	}
	r.run(time.Second)
	score := aimTotal.Get(r.Sector.Match())
	if score.Shots < shots*95/100 {
		t.Fatalf("%d of %d shots were fired", score.Shots, shots)
	}
	seen = float64(score.Seen) / float64(score.Shots)
	present = float64(score.Present) / float64(score.Shots)
	t.Logf("%.1f%% hit what was seen, and %.1f%% the present", 100*seen, 100*present)
	return seen, present
}

func TestAPerfectAimerHitsAStrafingPlayer(t *testing.T) {
	for _, distance := range []float32{3, 8, 40} {
		t.Run(fmt.Sprint(distance, "m"), func(t *testing.T) {
			// Without lag compensation the same shots must miss, or the trial proves nothing.
			if seen, present := (aimTrial{distance: distance}).run(t); seen < 0.98 || present > 0.6 {
				t.Errorf("%v of the shots hit, and %v would have without lag compensation", seen, present)
			}
		})
	}
}

func TestSeenByFollowsAPredictionOfAnotherPlayer(t *testing.T) {
	trials := []aimTrial{{rtt: 200 * ms, blend: 300 * ms}}
	if *allAims {
		trials = append(trials, aimTrial{rtt: 150 * ms}, aimTrial{rtt: 200 * ms}, aimTrial{rtt: 200 * ms, blend: -1})
	}
	for _, trial := range trials {
		t.Run(fmt.Sprint(trial.rtt, " blend ", trial.blend), func(t *testing.T) {
			trial.draw = client.DrawPresent
			trial.distance = 10
			trial.shots = 300
			if seen, present := trial.run(t); seen < 0.98 || present > 0.96 {
				t.Errorf("%v of the shots hit, and %v would have without lag compensation", seen, present)
			}
		})
	}
}

func TestSeenByHasEachPropAtItsOwnTime(t *testing.T) {
	for name, trial := range map[string]aimTrial{
		"near": {distance: 1.5}, "between": {distance: 6}, "far": {distance: 20}, "far, at the present": {distance: 20, draw: client.DrawPresent},
	} {
		t.Run(name, func(t *testing.T) {
			// A ball of radius 0.25 m circles the shooter at 6 m/s.
			trial.more = fmt.Sprintf(`[[body]]
name = "ball"
shape = { type = "sphere", radius = 0.25 }
position = [%[1]v, 1.5, 0]
velocity = [0, 0, 6]
gravity_scale = 0
[[joint]]
type = "distance"
b = "ball"
at_a = [0, 1.5, 0]
at_b = [%[1]v, 1.5, 0]`, trial.distance)
			trial.target = 2
			trial.distance = 60
			if seen, _ := trial.run(t); seen < 0.98 {
				t.Errorf("%v of the shots hit", seen)
			}
		})
	}
}

func TestSeenByHasARiderWhereItsPlatformIsDrawn(t *testing.T) {
	const deck = `[[body]]
motion = "kinematic"
shape = { type = "box", size = [40, 0.2, 40] }
position = [0, 0.9, 0]
velocity = [0, 3, 0]`
	if seen, _ := (aimTrial{distance: 8, height: 12, more: deck}).run(t); seen < 0.98 {
		t.Errorf("%v of the shots hit", seen)
	}
}
