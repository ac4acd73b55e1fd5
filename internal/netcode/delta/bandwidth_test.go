package delta

import (
	"testing"
	"time"

	"github.com/entrain/entrain/internal/net/netsim"
)

// shake shakes every body at every update, so that there is always more to send than a budget allows.
func (w *randomWorld) shake() []Item {
	for i := range w.items {
		w.items[i].Velocity = w.vector(3)
	}
	return w.move()
}

// bottleneck is a link's narrowest hop: a queue that drains at a fixed rate and drops what overflows it.
type bottleneck struct {
	bytesPerSecond int
	depth          time.Duration
	free           time.Duration // when it will be empty
	wait           time.Duration // of the latest datagram
	sent, dropped  int
}

func (b *bottleneck) install(s *testLink) {
	s.carry = func(datagram []byte) {
		b.free = max(b.free, s.now())
		b.sent, b.wait = b.sent+1, b.free-s.now()
		if b.wait > b.depth {
			b.dropped++
			return
		}
		b.free += time.Duration(len(datagram)-2+testOverhead) * time.Second / time.Duration(b.bytesPerSecond)
		s.down.Send(b.free, datagram)
	}
}

// run returns the mean bytes a second.
func (s *testLink) run(seconds int, items func() []Item) int {
	before := s.sender.Stats().Bytes
	for range seconds * testRate {
		s.step(items())
	}
	return int(s.sender.Stats().Bytes-before) / seconds
}

func TestBudgetHoldsAndStarvesNone(t *testing.T) {
	const budget = 8000
	w, s := newRandomWorld(1, 100), newTestLink(t, steadyLink, 1)
	w.items[0].Group, w.items[0].Points = 0, nil
	always := w.items[0].ID
	s.view = View{BytesPerSecond: budget, Always: []uint64{always}, Near: []Region{{Radius: 12}}}
	s.run(2, w.shake)
	for range 5 {
		start := s.tick
		if rate := s.run(2, w.shake); rate > budget*105/100 || rate < budget*90/100 {
			t.Errorf("%d bytes a second on a budget of %d", rate, budget)
		}
		for _, item := range w.items {
			if s.changedAt[item.ID] < start {
				t.Fatalf("body %d was not sent for 2 s", item.ID)
			}
		}
	}
	if missed := s.tick - 3 - s.mentions[always]; missed > 3 {
		t.Errorf("the body marked always was missing from %d updates", missed)
	}
}

func TestTheSmallestBudgetStillDelivers(t *testing.T) {
	s, items := newTestLink(t, steadyLink, 1), []Item{itemAt(1, 1), itemAt(2, 2), itemAt(3, 4)}
	s.view.BytesPerSecond = 1
	s.repeat(items, 10*testRate)
	s.requireReceived(s.tick)
}

func TestBudgetBacksOffAndRecovers(t *testing.T) {
	const budget, narrow = 30_000, 8000
	for name, depth := range map[string]time.Duration{"deep queue": 3 * time.Second, "shallow queue": 10 * time.Millisecond} {
		w, s := newRandomWorld(1, 60), newTestLink(t, steadyLink, 1)
		for i := range w.items {
			w.items[i].Points = nil
		}
		s.view, s.unchecked = View{BytesPerSecond: budget, Detail: Velocities}, true
		link := bottleneck{bytesPerSecond: 10 * budget, depth: depth}
		link.install(s)
		s.run(1, w.shake)
		link.bytesPerSecond = narrow
		s.run(8, w.shake)
		link.sent, link.dropped = 0, 0
		var worst time.Duration
		rate := s.run(40, func() []Item {
			worst = max(worst, link.wait)
			return w.shake()
		})
		t.Logf("%s: %d B/s through %d, %d of %d dropped, queued for at most %v", name, rate, narrow, link.dropped, link.sent, worst)
		if rate < narrow*3/4 || rate > narrow*5/4 || link.dropped > link.sent/5 || worst > 250*time.Millisecond {
			t.Errorf("%s: it did not settle near the link's rate", name)
		}
		link.bytesPerSecond = 10 * budget
		s.run(5, w.shake)
		if got := s.sender.Stats().BytesPerSecond; got != budget {
			t.Errorf("%s: 5 s after the link widened the budget is %d", name, got)
		}
	}
}

func TestNoiseIsNotCongestion(t *testing.T) {
	const budget = 8000
	for name, conditions := range map[string]netsim.Conditions{
		"loss":         {Delay: 50 * time.Millisecond, Loss: 0.1},
		"jitter":       {Delay: 50 * time.Millisecond, Jitter: 30 * time.Millisecond},
		"longer route": {Delay: 150 * time.Millisecond},
	} {
		w, s := newRandomWorld(1, 30), newTestLink(t, steadyLink, 1)
		s.view.BytesPerSecond, s.unchecked = budget, true
		s.run(1, w.shake)
		s.set(conditions)
		s.run(10, w.shake)
		if rate := s.run(10, w.shake); rate < budget*85/100 {
			t.Errorf("%s: %d bytes a second on a budget of %d", name, rate, budget)
		}
	}
}
