package testbed_test

import (
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/cli/bot"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/sector"
)

// slowMachine runs a client at up to 60 frames a second, and charges it virtual time for each body that it simulates.
type slowMachine struct {
	*rig
	node    *testbed.Node
	perTick time.Duration
	spent   time.Duration
	charged int64

	delays  []time.Duration
	skips   int
	longest time.Duration // of the frames
}

const slowBodies = 7 // three crates and four balls

func newSlowMachine(t *testing.T) *slowMachine {
	sc := pen()
	sc.Physics.TickRate, sc.Physics.NoSleep = 60, true
	m := &slowMachine{rig: newRig(t, sc)}
	for i := range 3 {
		m.joinAs(client.Config{Light: true}, roundTrip(150*ms)).Bot = bot.New(uint64(i), 15)
	}
	m.node = m.joinAs(client.Config{FullRollback: true, Stopwatch: m.stopwatch}, roundTrip(150*ms))
	m.node.OnEvent = func(e client.Event) {
		switch e.Kind {
		case client.Slowed:
			m.delays = append(m.delays, e.Value.(time.Duration))
		case client.Skipping:
			m.skips++
		}
	}
	return m
}

func (m *slowMachine) stopwatch() time.Duration {
	if m.node != nil {
		simulated := m.node.Stats().Simulated
		m.spent, m.charged = m.spent+time.Duration(simulated-m.charged)*m.perTick/slowBodies, simulated
	}
	return m.spent
}

// play returns the share of the time that went on simulating.
func (m *slowMachine) play(perTick, span time.Duration) float64 {
	m.stopwatch()
	m.perTick, m.node.Suspended = perTick, true
	start, spent := m.Now, m.spent
	for m.Now < start+span {
		before := m.spent
		m.node.Frame()
		m.longest = max(m.longest, m.spent-before)
		m.run(max(m.spent-before, time.Second/60))
	}
	m.node.Suspended = false
	return (m.spent - spent).Seconds() / (m.Now - start).Seconds()
}

func (m *slowMachine) behind() time.Duration {
	return time.Duration(m.Sector.Match().World().Tick()-m.node.Stats().Tick) * time.Second / 60
}

func TestASlowClientAddsInputDelayAndGivesItBack(t *testing.T) {
	m := newSlowMachine(t)
	m.play(500*time.Microsecond, 3*time.Second)
	if len(m.delays) > 0 {
		t.Fatalf("a client that keeps up added the delays %v", m.delays)
	}
	first := m.play(3*ms, time.Second/2)
	m.play(3*ms, 4*time.Second)
	if last := m.play(3*ms, 3*time.Second); first < 0.6 || last > 0.42 || m.node.Stats().AddedDelay == 0 || m.skips > 0 {
		t.Errorf("the load went from %.2f to %.2f, with the delays %v and %d skips", first, last, m.delays, m.skips)
	}
	m.play(0, 20*time.Second)
	if len(m.delays) < 2 || m.delays[len(m.delays)-1] != 0 {
		t.Errorf("the delays were %v; they should end at 0", m.delays)
	}
	m.converge()
}

func TestAClientSlowerThanRealTimeSkipsAndNeverSpirals(t *testing.T) {
	for _, perTick := range []time.Duration{25 * ms, 60 * ms} {
		m := newSlowMachine(t)
		var farthest time.Duration
		for range 30 {
			m.play(perTick, time.Second)
			farthest = max(farthest, m.behind())
		}
		stats := m.node.Stats()
		if m.skips < 2 || stats.Skips != m.skips || stats.Disconnects > 0 || farthest > 4500*ms || m.longest > 16*perTick {
			t.Errorf("at %v a tick: %d skips, %d disconnects, up to %v behind, frames of up to %v", perTick, m.skips, stats.Disconnects, farthest, m.longest)
		}
		if alarms := m.kind(sector.Desynced); len(alarms) > 0 {
			t.Errorf("the server took a skip for a desync: %v", alarms)
		}
		m.perTick = 0
		m.converge()
	}
}
