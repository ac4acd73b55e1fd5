package testbed_test

import (
	"flag"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

// onPlane parses an authoritative scene, given its top-level keys and its sections. Body 1 is the ground.
func onPlane(t *testing.T, keys, sections string) *scene.Scene {
	t.Helper()
	sc, err := scene.Parse("plane.toml", []byte(keys+"\n[[body]]\nmotion = \"static\"\nshape = { type = \"plane\" }\n"+sections))
	if err != nil {
		t.Fatal(err)
	}
	sc.Mode = scene.Authoritative
	return sc
}

func cratesAt(x float32) (text string) {
	for i := range 3 {
		text += fmt.Sprintf("[[body]]\nshape = { type = \"box\", size = [1, 1, 8] }\nposition = [%v, 0.5, 0]\nmass = 10\n", x+1.2*float32(i))
	}
	return text
}

// ropeBridge is 5 planks from an x on, hinged end to end, between two points 1 m above the ground.
func ropeBridge(x float32) string {
	var text strings.Builder
	for i := range 6 {
		a, b := fmt.Sprintf("a = \"plank%d\"\n", i-1), i
		if i < 5 {
			fmt.Fprintf(&text, "[[body]]\nname = \"plank%d\"\nshape = { type = \"box\", size = [0.9, 0.1, 3] }\nposition = [%v, 1, 0]\nmass = 10\n", i, x+float32(i)+0.5)
		}
		if i == 0 || i == 5 {
			a, b = "", min(i, 4)
		}
		fmt.Fprintf(&text, "[[joint]]\ntype = \"hinge\"\n%sb = \"plank%d\"\nat = [%v, 1, 0]\naxis = [0, 0, 1]\n", a, b, x+float32(i))
	}
	return text.String()
}

func mattress(x float32) string {
	return fmt.Sprintf("[[soft]]\ntype = \"box\"\nsize = [3, 0.9, 3]\nposition = [%v, 0.47, 0]\npoints = 4\nstiffness = 10000\n", x+1.5)
}

// ledge is a static walk, 1 m high, that ends at an x.
func ledge(x float32) string {
	return fmt.Sprintf("[[body]]\nmotion = \"static\"\nshape = { type = \"box\", size = [40, 1, 3] }\nposition = [%v, 0.55, 0]\n", x-20.1)
}

const (
	nearOnly = "[updates]\ninterest_radius = 10\n"
	onFoot   = "[player]\n"
	inCar    = "[player]\ncontrol = \"driving\"\n"
	liftAt   = "[[lift]]\nbody = \"deck\"\nto = [%[1]v, 0.9, 0]\ntime = \"600ms\"\npause = \"500ms\"\n" +
		"[[body]]\nname = \"deck\"\nmotion = \"kinematic\"\nshape = { type = \"box\", size = [8, 0.2, 8] }\nposition = [%[1]v, 0, 0]\n"
)

var allWalks = flag.Bool("all-walks", false, "take each of a lone player's walks at every round trip, and through rebases")

// loneWalk is a player who heads along X from the origin, and stops at a place.
type loneWalk struct {
	sections string
	stop     float32
	// did reports whether the walk has met its subject, given the server's world and the player's body.
	did func(w *physics.World, own physics.Body) bool
}

func movesCrate(w *physics.World, own physics.Body) bool {
	for other := range w.Bodies() {
		if other.ID != own.ID && other.Velocity.X > 0.5 {
			return true
		}
	}
	return false
}

func standsHigh(from float32) func(*physics.World, physics.Body) bool {
	return func(_ *physics.World, own physics.Body) bool {
		return own.Position.X > from+1 && own.Position.Y > 1.1 && own.Velocity.Len() < 0.5
	}
}

func isLifted(_ *physics.World, own physics.Body) bool {
	return own.Velocity.Y > 1.4 && own.Position.Y > 1.3
}

var loneWalks = map[string]loneWalk{
	"crates":         {onFoot + cratesAt(3), 9, movesCrate},
	"distant crates": {onFoot + nearOnly + cratesAt(16), 20, movesCrate},
	"driving":        {inCar + nearOnly + cratesAt(25), 35, movesCrate},
	"lift":           {onFoot + ledge(2) + fmt.Sprintf(liftAt, 6), 4, isLifted},
	"distant lift":   {onFoot + nearOnly + ledge(16) + fmt.Sprintf(liftAt, 20), 18, isLifted},
	"bridge":         {onFoot + ledge(2) + ropeBridge(2), 4, standsHigh(2)},
	"distant bridge": {onFoot + nearOnly + ledge(16) + ropeBridge(16), 18, standsHigh(16)},
	"soft":           {onFoot + ledge(2) + mattress(2), 3.3, standsHigh(2)},
	"distant soft":   {onFoot + nearOnly + ledge(16) + mattress(16), 17.3, standsHigh(16)},
}

// loneResult is what a player saw, from a second after they joined. Distances are in metres.
type loneResult struct {
	corrections    int
	wrong, overlap float32
}

func (walk loneWalk) run(t *testing.T, config client.Config, rtt time.Duration, eachFrame func(*rig)) (result loneResult) {
	r := newRig(t, onPlane(t, "spawn = [{ position = [0, 2.1, 0] }]", walk.sections))
	n := r.joinAs(config, roundTrip(rtt))
	r.run(time.Second)
	own, server := r.ball(n), r.Sector.Match().World()
	predicted, did := map[physics.Tick]vec.Vec3{}, false
	r.OnTick = func() {
		body, _ := server.Body(own)
		if position, found := predicted[server.Tick()]; found {
			result.wrong = max(result.wrong, position.Sub(body.Position).Len())
		}
		did = did || walk.did(server, body)
	}
	lastPoints := map[physics.SoftID][]vec.Vec3{}
	result.corrections = -n.Stats().Corrections
	for range 8 * 60 {
		world := n.Match().World()
		pose, _ := world.Pose(own)
		stick := control.Stick{}
		if pose.Position.X < walk.stop-0.1 {
			stick.X = 1
		}
		r.must(n.SetInput(own, stick))
		n.Frame()
		if _, found := predicted[world.Tick()]; !found {
			pose, _ = world.Pose(own)
			predicted[world.Tick()] = pose.Position
		}
		result.overlap = max(result.overlap, drawnOverlap(n, own), softOffset(n, own, lastPoints))
		if eachFrame != nil {
			eachFrame(r)
		}
		r.run(time.Second / 60)
	}
	result.corrections += n.Stats().Corrections
	if !did {
		t.Errorf("the player ended at %v, and never met the walk's subject", r.position(own))
	}
	return result
}

func drawnOverlap(n *testbed.Node, own physics.BodyID) (deepest float32) {
	world := (*match.Match)(n.Match()).World()
	pose, _ := n.Drawn(own)
	for body := range world.Bodies() {
		if other, _ := n.Drawn(body.ID); body.ID != own {
			deepest = max(deepest, worldsync.Of(world).OverlapDepth(uint64(own), uint64(body.ID), pose, other))
		}
	}
	return deepest
}

// softOffset returns how far a soft body beside the player is drawn from the one that bears them, beyond its motion since the last frame.
func softOffset(n *testbed.Node, own physics.BodyID, lastPoints map[physics.SoftID][]vec.Vec3) (farthest float32) {
	world := n.Match().World()
	pose, _ := world.Pose(own)
	for soft := range world.Softs() {
		last, points, drawn := lastPoints[soft.ID], world.AppendSoftPoints(nil, soft.ID), n.AppendDrawnPoints(nil, soft.ID)
		for i, before := range last {
			if points[i].Sub(pose.Position).Len() < 1.5 {
				farthest = max(farthest, drawn[i].Sub(points[i]).Len()-before.Sub(points[i]).Len())
			}
		}
		lastPoints[soft.ID] = points
	}
	return farthest
}

func TestALonePlayerIsNeverCorrected(t *testing.T) {
	for name, walk := range loneWalks {
		for _, rtt := range []time.Duration{100 * ms, 300 * ms} {
			if !*allWalks && strings.HasPrefix(name, "distant") != (rtt == 300*ms) {
				continue
			}
			t.Run(fmt.Sprint(name, " ", rtt), func(t *testing.T) {
				if got := walk.run(t, client.Config{}, rtt, nil); got.corrections > 0 || got.wrong > 0 || got.overlap > 0.03 {
					t.Errorf("the player saw %+v", got)
				}
			})
		}
	}
}

func TestALonePlayerIsCorrectedAgainstStreamedCrates(t *testing.T) {
	if got := loneWalks["crates"].run(t, client.Config{Prediction: client.PredictAvatar}, 100*ms, nil); got.corrections == 0 || got.wrong == 0 || got.overlap <= 0.03 {
		t.Errorf("the checks found only %+v", got)
	}
}

func TestARebaseDoesNotShowToALonePlayer(t *testing.T) {
	names := []string{"crates", "driving", "lift"}
	if *allWalks {
		names = append(names, "bridge", "soft")
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			frame := 0
			got := loneWalks[name].run(t, client.Config{}, 100*ms, func(r *rig) {
				frame++
				if frame%70 == 0 { // a recording starts with a rebase, as each save does
					stop, err := r.Sector.Record(io.Discard)
					r.must(err)
					r.run(50 * ms)
					r.must(stop())
				}
			})
			t.Logf("%+v", got)
			if got.wrong > 0.01 || got.overlap > 0.03 {
				t.Errorf("the player saw %+v", got)
			}
		})
	}
}
