package traffic

import (
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

var goodLink = netsim.Conditions{Delay: 50 * ms, Loss: 0.02}

const defaultBudget = 64_000

func ballCount() int {
	if *long {
		return 500
	}
	return 60
}

func motorYard(balls int) *scene.Scene {
	sc := yard(balls)
	for i := range balls {
		hinge := physics.HingeJoint(0, firstBall+physics.BodyID(i), place(i), vec.XYZ(0, 1, 0))
		sc.Joints = append(sc.Joints, hinge.WithMotor(physics.AngularX, 0, 100))
	}
	return sc
}

// rates returns the bytes a second that each client receives over a span.
func (b bed) rates(span time.Duration) (rates []float64) {
	var before []uint64
	for _, n := range b.Nodes {
		before = append(before, n.Stats().BytesReceived)
	}
	b.run(span)
	for i, n := range b.Nodes {
		rates = append(rates, float64(n.Stats().BytesReceived-before[i])/span.Seconds())
	}
	return rates
}

func TestCostlyCausesFallBackToState(t *testing.T) {
	for name, a := range map[string]activity{
		"velocities": setVelocities, "poses": setPoses, "colours": recolour, "motors": editMotors, "brief spawns": spawnBriefly, "spawns": spawnMany,
	} {
		t.Run(name, func(t *testing.T) {
			if !*long && (a == setPoses || a == spawnMany || a == editMotors) {
				t.Skip("it needs -long")
			}
			balls := ballCount()
			sc := yard(balls)
			if a == editMotors {
				sc = motorYard(balls)
			}
			b := newBed(t, sc)
			n := b.add(client.Config{}, goodLink)
			b.run(500 * ms)
			b.add(client.Config{Prediction: client.PredictAvatar, Spectate: true, Light: true}, goodLink)
			b.run(1500 * ms)
			w := b.watch(n, balls)
			b.order(a)
			onset := b.rates(time.Second)
			w.handovers = 0
			steady := b.rates(3 * time.Second)
			t.Logf("B/s exact and streamed: %.0f at first, then %.0f; %d balls exact; %+v", onset, steady, countExact(n, balls), *w)
			if steady[1] < 2000 {
				t.Fatal("the rules do too little")
			}
			// The allowance is for the nearest causes, and the packets that carry them.
			if limit := min(1.1*steady[1]+4000, defaultBudget); steady[0] > limit {
				t.Errorf("want at most %.0f B/s", limit)
			}
			if w.ownInexact > 0 || w.handovers > 1 {
				t.Error("the player's ball was streamed, or others came and went")
			}
			if a == setVelocities && !n.Exact(firstBall) {
				t.Error("the nearest ball is streamed")
			}
			b.order(calm)
			if !b.RunUntil(10*time.Second, func() bool { return countExact(n, balls) == balls }) {
				t.Errorf("only %d balls are exact again", countExact(n, balls))
			}
			b.converge()
		})
	}
}

func TestFramesAndDeltasShareTheBudget(t *testing.T) {
	const balls, budget = 100, 4000
	sc := yard(balls)
	sc.Updates.BytesPerSecond = budget
	b := newBed(t, sc)
	n := b.add(client.Config{}, goodLink)
	b.run(time.Second)
	b.order(setVelocities)
	b.run(time.Second)
	w := b.watch(n, balls)
	rate := b.rates(4 * time.Second)[0]
	t.Logf("%.0f B/s; %+v", rate, *w)
	if rate > 1.05*budget || w.ownInexact > 0 {
		t.Errorf("want at most %d B/s, with the player's ball exact", budget)
	}
}

// Deltas of 60 updates a second would cost more than these causes, so only the link calls for them.
func TestACongestedLinkGetsState(t *testing.T) {
	const balls = 60
	sc := yard(balls)
	sc.Updates.Rate = 60
	sc.Physics.NoSleep = true
	b := newBed(t, sc)
	n := b.add(client.Config{}, goodLink)
	b.order(nudge)
	b.run(3 * time.Second)
	if countExact(n, balls) != balls {
		t.Fatalf("%d balls are exact on a good link", countExact(n, balls))
	}
	n.SetLink(netsim.Conditions{Delay: 50 * ms, BytesPerSecond: 6000})
	b.run(6 * time.Second)
	w := b.watch(n, balls)
	b.run(4 * time.Second)
	t.Logf("%d balls exact; %+v", countExact(n, balls), *w)
	if countExact(n, balls) == balls || w.longestLag > time.Second || w.ownInexact > 0 {
		t.Error("the client is not keeping up, with its own ball exact")
	}
	n.SetLink(goodLink)
	if *long && !b.RunUntil(time.Minute, func() bool { return countExact(n, balls) == balls }) {
		t.Errorf("only %d balls are exact again", countExact(n, balls))
	}
	b.converge()
}

func TestASlowJoinBringsTheNearestFirst(t *testing.T) {
	balls := 2000
	if *long {
		balls = 10_000
	}
	// The balls are added by the rules, so that the client is sent their definitions too.
	sc := yard(0)
	sc.Physics.NoSleep = true
	b := newBed(t, sc)
	b.must(b.Sector.Feed(order{Add: int32(balls)}))
	b.run(100 * ms)
	var ids []physics.BodyID // the nearest first
	for body := range b.Sector.Match().World().Bodies() {
		if body.Kind == "prop" {
			ids = append(ids, body.ID)
		}
	}
	n := b.add(client.Config{}, netsim.Conditions{Delay: 50 * ms, BytesPerSecond: 32_000})
	w := b.watch(n, 0)
	b.RunUntil(5*time.Second, func() bool { return ownIsExact(n) && n.Exact(ids[0]) })
	joined := b.Now
	if joined > 1200*ms || n.Exact(ids[balls-1]) {
		t.Errorf("its own ball came at %v, or the farthest came with it", joined)
	}
	if !b.RunUntil(time.Duration(balls)*8*ms, func() bool { return n.Exact(ids[balls-1]) }) {
		t.Error("the farthest ball did not come")
	}
	t.Logf("own ball at %v, all at %v, in %d bytes; %+v", joined, b.Now, n.Stats().BytesReceived, *w)
	if w.longestLag > time.Second {
		t.Error("the server's word came over a second late")
	}
}

// slowClient is a client whose stopwatch charges for each body that it simulates.
type slowClient struct {
	bed
	node    *testbed.Node
	perBody time.Duration
	spent   time.Duration
	charged int64
	longest time.Duration // of its frames
}

func (c *slowClient) stopwatch() time.Duration {
	if c.node != nil {
		simulated := c.node.Stats().Simulated
		c.spent += time.Duration(simulated-c.charged) * c.perBody
		c.charged = simulated
	}
	return c.spent
}

// play returns the share of the time that went on simulating.
func (c *slowClient) play(perBody, span time.Duration) float64 {
	c.stopwatch()
	c.perBody = perBody
	c.node.Suspended = true
	start, spent := c.Now, c.spent
	for c.Now < start+span {
		before := c.spent
		c.node.Frame()
		c.longest = max(c.longest, c.spent-before)
		c.run(max(c.spent-before, time.Second/60))
	}
	c.node.Suspended = false
	return (c.spent - spent).Seconds() / (c.Now - start).Seconds()
}

func TestASlowClientIsStreamedTheFarthestIslands(t *testing.T) {
	const balls = 60
	sc := yard(balls)
	sc.Physics.NoSleep = true
	c := &slowClient{bed: newBed(t, sc)}
	n := c.add(client.Config{Stopwatch: c.stopwatch}, goodLink)
	c.node = n
	c.run(time.Second)
	if load := c.play(10*time.Microsecond, 2*time.Second); countExact(n, balls) != balls {
		t.Fatalf("at a load of %.2f, %d balls are exact", load, countExact(n, balls))
	}
	const slow = 300 * time.Microsecond // all the balls would take more time than there is
	c.play(slow, 6*time.Second)
	w := c.watch(n, balls)
	load := c.play(slow, 6*time.Second)
	t.Logf("load %.2f, %d balls exact, longest frame %v; %+v", load, countExact(n, balls), c.longest, *w)
	if load > 0.4 || w.ownInexact > 0 || w.handovers > 1 || w.longestLag > time.Second || !n.Exact(firstBall) || n.Exact(firstBall+balls-1) {
		t.Error("want a steady load under 0.4, with the nearest balls exact")
	}
	c.play(10*time.Microsecond, 7*time.Second)
	if countExact(n, balls) != balls {
		t.Errorf("only %d balls are exact again", countExact(n, balls))
	}
	if stats := n.Stats(); stats.Simulated == 0 || stats.Reused == 0 || stats.Work < c.spent*9/10 || stats.Work > c.spent {
		t.Errorf("%d simulated and %d reused in %v, of %v", stats.Simulated, stats.Reused, stats.Work, c.spent)
	}
	c.converge()
}

func TestOneAdvanceCatchesUpOnlySoFar(t *testing.T) {
	sc := yard(3)
	sc.Physics.NoSleep = true
	b := newBed(t, sc)
	n := b.add(client.Config{}, goodLink)
	b.wander(n)
	b.run(2 * time.Second)
	n.Suspended = true
	b.run(4 * time.Second)
	before := n.Stats()
	n.Frame()
	if after := n.Stats(); after.Confirmed == before.Confirmed || after.Confirmed > before.Confirmed+60 || after.Tick > before.Tick+90 {
		t.Errorf("it confirmed %d ticks, and went on by %d", after.Confirmed-before.Confirmed, after.Tick-before.Tick)
	}
	n.Suspended = false
	b.run(500 * ms)
	if behind := b.Sector.Match().World().Tick() - n.Stats().Confirmed; behind > 40 {
		t.Errorf("it is still %d ticks behind", behind)
	}
	b.converge()
}
