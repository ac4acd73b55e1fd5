package testbed_test

import (
	"testing"
	"time"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func TestMoreMotionThanTheBudgetCarriesStillConverges(t *testing.T) {
	sc := penIn(scene.Authoritative)
	sc.Updates.BytesPerSecond = 2000
	sc.Clients.Predict = "avatar"
	for i := range 60 {
		at := vec.XYZ(float32(i), 9, 9)
		bob := sc.Add(physics.BodyDef{Shape: shape.Sphere(0.1), Position: at})
		sc.Joints = append(sc.Joints, physics.BallJoint(0, bob, at.Add(vec.XYZ(0, 0, 1)), vec.XYZ(0, 0, 1)))
	}
	r := newRig(t, sc)
	n := r.join(roundTrip(50 * ms))
	r.converge()
	if stats := n.Stats(); stats.Confirmed > stats.Tick-60 {
		t.Errorf("the update of tick %d was whole, so the budget is too large for this test", stats.Confirmed)
	}
}

func TestTheRulesSetTheVelocityOfAnOwnedBody(t *testing.T) {
	height := func(mode scene.Mode) (top float32) {
		r := newRig(t, penIn(mode))
		n := r.join(roundTrip(100 * ms))
		r.run(time.Second)
		r.must(r.Sector.Feed(puppetCommand{Verb: throw, Body: r.ball(n), Vector: vec.XYZ(0, 6, 0)}))
		r.OnTick = func() {
			pose, _ := n.Match().World().Pose(r.ball(n))
			top = max(top, pose.Position.Y)
		}
		r.run(2 * time.Second)
		return top
	}
	if got, want := height(scene.Relay), height(scene.Authoritative); want < 2 || vec.Abs(got-want) > 0.01 {
		t.Errorf("the owner's ball rose to %v, and one that the server simulates to %v", got, want)
	}
}
