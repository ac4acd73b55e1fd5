package testbed_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/cli/bot"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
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

// BenchmarkPlaza gives the share of a core that the server and its light clients take
// together, and the bytes of the busiest client.
func BenchmarkPlaza(b *testing.B) {
	for _, players := range []int{1, 26, 256} {
		b.Run(fmt.Sprint(players), func(b *testing.B) {
			bed, err := testbed.New(builtIn("plaza", scene.Authoritative), sector.Config{}, 1)
			for i := 0; i < players && err == nil; i++ {
				var n *testbed.Node
				n, err = bed.Add(client.Config{Light: true}, roundTrip(100*ms))
				if err == nil {
					n.Bot, err = bot.New(uint64(i), 5), bed.Run(10*ms)
				}
			}
			err = errors.Join(err, bed.Run(3*time.Second))
			if err != nil {
				b.Fatal(err)
			}
			before := make([]client.Stats, players)
			for i, n := range bed.Nodes {
				before[i] = n.Stats()
				if n.Status() != client.Playing {
					b.Fatalf("client %d is %v: %v", i, n.Status(), n.Err())
				}
			}
			start := bed.Now
			for b.Loop() {
				if err := bed.Run(time.Second); err != nil {
					b.Fatal(err)
				}
			}
			var most uint64
			for i, n := range bed.Nodes {
				most = max(most, n.Stats().BytesReceived-before[i].BytesReceived)
			}
			span := (bed.Now - start).Seconds()
			b.ReportMetric(b.Elapsed().Seconds()/span, "cores")
			b.ReportMetric(float64(most)*8/1000/span, "kbit/s")
		})
	}
}
