package delta

import (
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/vec"
)

var steadyLink = netsim.Conditions{Delay: 50 * time.Millisecond}

func (s *testLink) repeat(items []Item, updates int) {
	for range updates {
		s.step(items)
	}
}

func TestLostLastUpdatesAreRepeatedAndThenNothingIsSent(t *testing.T) {
	s := newTestLink(t, steadyLink, 1)
	s.repeat([]Item{itemAt(1, 0), itemAt(2, 0)}, 10)
	s.step([]Item{itemAt(1, 1), itemAt(2, 1)})
	// The second body returns to its acknowledged place, but the client has seen it leave.
	rest := []Item{itemAt(1, 2), itemAt(2, 0)}
	s.down.Set(netsim.Conditions{Loss: 1})
	s.repeat(rest, 20)
	s.set(steadyLink)
	s.repeat(rest, 10)
	s.requireReceived(s.tick)
	if size := s.bytes[len(s.bytes)-1] - testOverhead; size != shortHeaderSize || len(s.receiver.AppendAck(nil)) != 2 {
		t.Errorf("at rest an update has %d bytes and its acknowledgement %d", size, len(s.receiver.AppendAck(nil)))
	}
}

func TestNothingChangesAtTheWraps(t *testing.T) {
	s := newTestLink(t, netsim.Conditions{Delay: 50 * time.Millisecond, Loss: 0.1, Duplicate: 0.1, Reorder: 0.1}, 1)
	s.tick = math.MaxUint32 - 1000
	sleeper, mover := itemAt(0, 3), itemAt(math.MaxUint64, 0)
	sleeper.Asleep = true
	for i := range 1<<16 + 1000 {
		mover.Pose.Position.X, mover.Teleports = float32(i%100), mover.Teleports+1
		s.step([]Item{sleeper, mover})
		if i > 60 && s.tick-s.complete > 20 {
			t.Fatalf("update %d: none was complete for 20 ticks", i)
		}
	}
	if bodies := s.sender.Stats().Bodies; bodies > 1<<16+1020 {
		t.Errorf("%d records were sent, so the sleeper was sent again", bodies)
	}
}

func TestUpdatesMayShareATick(t *testing.T) {
	sender, receiver, frame := NewSender(), NewReceiver(Precision{}, testRate), NewFrame(Precision{}, testRate)
	var first []byte
	for i := range 100 {
		frame.Begin(7)
		if err := frame.Set(itemAt(1, float32(i))); err != nil {
			t.Fatal(err)
		}
		sender.Write(0, frame, View{}, 1000, 0, func(part []byte) {
			if u, err := receiver.Read(7, part); err != nil || !u.Complete || u.Changed[0].Pose.Position.X != float32(i) {
				t.Fatalf("update %d: %+v, %v", i, u, err)
			}
			if first == nil {
				first = slices.Clone(part)
			}
		})
		if u, err := receiver.Read(7, first); err != nil || len(u.Changed) > 0 {
			t.Fatalf("after update %d, a repeat of the first gave %+v, %v", i, u, err)
		}
		if err := sender.Ack(0, receiver.AppendAck(nil)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheLargestSoftBodyArrivesWholeInAnyOrder(t *testing.T) {
	w, s := newRandomWorld(1, 0), newTestLink(t, netsim.Conditions{}, 1)
	cloth := Item{ID: 1, Group: 1}
	for range MaxPoints {
		cloth.Points = append(cloth.Points, w.vector(2))
	}
	pin := itemAt(9, 0)
	pin.Group = 1
	items := []Item{cloth, itemAt(5, 0), pin}
	var parts [][]byte
	s.carry = func(datagram []byte) { parts = append(parts, datagram[2:]) }
	s.step(items)
	w.random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	largest := slices.IndexFunc(parts, func(part []byte) bool { return len(part) > 1000 })
	for i, part := range append(parts, parts...) {
		if i%len(parts) != largest {
			s.receive(s.tick, part)
		}
	}
	if _, alone := s.received[5]; !alone || len(s.received) != 1 || s.complete != 0 {
		t.Fatalf("with one of %d parts missing the client has %d bodies", len(parts), len(s.received))
	}
	s.receive(s.tick, parts[largest])
	if s.complete != s.tick {
		t.Fatal("the last part did not complete the update")
	}
}

func TestClothIsCodedAgainstItsAcknowledgedShape(t *testing.T) {
	const side = 20
	s, start := newTestLink(t, steadyLink, 1), 0
	for tick := range 2 * testRate {
		cloth := Item{ID: 1}
		for i := range side * side {
			x, z := float32(i%side)/10, float32(i/side)/10
			cloth.Points = append(cloth.Points, vec.XYZ(x+float32(tick)/50, vec.Sin(3*x+z+float32(tick)/10)/5, z))
		}
		s.step([]Item{cloth})
		if tick == testRate-1 {
			start = int(s.sender.Stats().Bytes)
		}
	}
	bits := float64(8*(int(s.sender.Stats().Bytes)-start)) / (testRate * side * side)
	t.Logf("%.1f bits a point", bits)
	if bits > 12 {
		t.Error("a waving cloth should cost under 12 bits a point")
	}
}

func TestMemoryStaysFlatWithoutAcknowledgements(t *testing.T) {
	w, s := newRandomWorld(1, 30), newTestLink(t, steadyLink, 1)
	s.unchecked = true
	churn := func(updates int) (heap int64) {
		for range updates {
			w.items = slices.Delete(w.items, 0, 1)
			w.spawn()
			s.step(w.move())
		}
		s.bytes = s.bytes[:0]
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	churn(30)
	s.up.Set(netsim.Conditions{Loss: 1})
	if early, late := churn(5*testRate), churn(55*testRate); late-early > 100_000 {
		t.Errorf("the heap grew by %d bytes in 55 s", late-early)
	}
	s.set(steadyLink)
	s.repeat(w.items, testRate/4)
	if len(s.received) != len(w.items) || !matches(s.received[w.lastID], w.items[len(w.items)-1]) {
		t.Errorf("250 ms after waking the client has %d bodies of %d", len(s.received), len(w.items))
	}
}

func TestAFullWindowHoldsChangesBackAndStarvesNone(t *testing.T) {
	w, s := newRandomWorld(1, 0), newTestLink(t, netsim.Conditions{Delay: 400 * time.Millisecond}, 1)
	s.room = MinRoom
	items, waited := make([]Item, 400), false
	for range 4 * testRate {
		for i := range items {
			items[i] = itemAt(uint64(i), 0)
			items[i].Pose.Position = w.vector(1000).Add(vec.XYZ(0, 1, 0))
		}
		s.step(items)
		waited = waited || s.sender.Stats().Waiting > 0
	}
	if !waited || len(s.received) != len(items) {
		t.Errorf("held back: %v; the client has %d bodies", waited, len(s.received))
	}
}
