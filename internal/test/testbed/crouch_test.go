package testbed_test

import (
	"testing"
	"time"

	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func TestAPlayerCrouchesThroughATunnel(t *testing.T) {
	inEachMode(t, func(t *testing.T, pen *scene.Scene) {
		sc := &scene.Scene{Name: "tunnel", Game: "walk", Mode: pen.Mode, Spawns: []vec.Pose{vec.At(vec.XYZ(0, 0.9, 0)), vec.At(vec.XYZ(0, 0.9, 5))}}
		sc.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Plane()})
		sc.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(6, 0.2, 4)), Position: vec.XYZ(4, 1.3, 0)})
		r := newRig(t, sc)
		link := netsim.Conditions{Delay: 75 * ms, Loss: 0.02}
		player, watcher := r.join(link), r.join(link)
		r.run(2 * time.Second)
		avatar := r.ball(player)
		crouches := func(w *physics.World) bool {
			a, _ := w.Avatar(avatar)
			return a.Crouching
		}
		hold := func(stick control.Stick, span time.Duration) {
			r.must(player.SetInput(avatar, stick))
			r.run(span)
		}
		everyoneSees := func(want bool) {
			t.Helper()
			server, own, other := crouches(r.Sector.Match().World()), crouches(player.Match().World()), crouches(watcher.Match().World())
			if server != want || own != want || other != want {
				t.Fatalf("at %v it crouches on the server: %v, for its player: %v, for another: %v", r.position(avatar), server, own, other)
			}
		}
		corrections := player.Stats().Corrections
		hold(control.Stick{X: 1, Crouch: true}, 60*ms)
		if !crouches(player.Match().World()) {
			t.Error("the crouch is not predicted")
		}
		r.run(600 * ms)
		hold(control.Stick{}, time.Second)
		everyoneSees(true)

		// The server's word on each of these comes when the player has long since done the next.
		hold(control.Stick{X: -1}, 1200*ms)
		hold(control.Stick{X: 1, Crouch: true}, 1200*ms)
		hold(control.Stick{}, time.Second)
		everyoneSees(true)

		hold(control.Stick{X: 1}, 3*time.Second)
		hold(control.Stick{}, time.Second)
		everyoneSees(false)
		if at := r.position(avatar); at.X < 7 || vec.Abs(at.Y-0.9) > 0.005 || player.Stats().Corrections != corrections {
			t.Errorf("it ends at %v, after %d corrections", at, player.Stats().Corrections-corrections)
		}
		r.converge()
	})
}
