package delta

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/vec"
)

const (
	testRate     = 60
	testOverhead = 25 // the link's 19 bytes, and the sector's header
)

// testLink joins a sender to a receiver through two pipes, and checks every update against the frames sent.
type testLink struct {
	t        testing.TB
	sender   *Sender
	receiver *Receiver
	frame    *Frame
	view     View
	room     int
	down, up *netsim.Pipe
	// carry, if set, stands between the sender and the pipe.
	carry func(datagram []byte)
	// unchecked saves the time of comparing each update with its frame.
	unchecked bool

	tick      int64
	items     snapshot // all that the frame has
	history   map[int64]snapshot
	received  map[uint64]Change
	changedAt map[uint64]int64 // the tick of each body's latest change
	mentions  map[uint64]int64
	complete  int64 // the last tick reported complete
	bytes     []int // of each update
}

// snapshot holds the items in interest at one tick.
type snapshot map[uint64]Item

func newTestLink(t testing.TB, conditions netsim.Conditions, seed uint64) *testLink {
	return &testLink{
		t: t, sender: NewSender(), receiver: NewReceiver(Precision{}, testRate), frame: NewFrame(Precision{}, testRate), room: 1150,
		down: netsim.NewPipe(conditions, seed), up: netsim.NewPipe(conditions, seed+1),
		history: map[int64]snapshot{}, received: map[uint64]Change{}, changedAt: map[uint64]int64{}, mentions: map[uint64]int64{},
	}
}

func (s *testLink) now() time.Duration { return time.Duration(s.tick) * time.Second / testRate }

func (s *testLink) set(conditions netsim.Conditions) {
	s.down.Set(conditions)
	s.up.Set(conditions)
}

// step sends one update, and delivers what is due. The client acknowledges once an update.
func (s *testLink) step(items []Item) {
	s.tick++
	for ack, ok := s.up.Receive(s.now()); ok; ack, ok = s.up.Receive(s.now()) {
		if err := s.sender.Ack(s.now(), ack); err != nil {
			s.t.Fatal(err)
		}
	}
	s.send(items)
	for datagram, ok := s.down.Receive(s.now()); ok; datagram, ok = s.down.Receive(s.now()) {
		s.receive(s.tick-int64(uint16(s.tick)-uint16(datagram[0])<<8-uint16(datagram[1])), datagram[2:])
	}
	s.up.Send(s.now(), s.receiver.AppendAck(nil))
}

func (s *testLink) send(items []Item) {
	s.frame.Begin(s.tick)
	last := s.items
	s.items = make(snapshot, len(items))
	for _, item := range items {
		if old, known := last[item.ID]; !known || !sameItem(&old, &item) {
			if err := s.frame.Set(item); err != nil {
				s.t.Fatal(err)
			}
		}
		item.Points = slices.Clone(item.Points)
		s.items[item.ID] = item
	}
	for _, id := range slices.Sorted(maps.Keys(last)) {
		if _, stays := s.items[id]; !stays {
			s.frame.Remove(id)
		}
	}
	bytes := 0
	s.sender.Write(s.now(), s.frame, s.view, s.room, testOverhead, func(part []byte) {
		bytes += len(part) + testOverhead
		if len(part) > s.room {
			s.t.Fatalf("a part of %d bytes in a room of %d", len(part), s.room)
		}
		if datagram := append([]byte{byte(s.tick >> 8), byte(s.tick)}, part...); s.carry != nil {
			s.carry(datagram)
		} else {
			s.down.Send(s.now(), datagram)
		}
	})
	s.bytes = append(s.bytes, bytes)
	if bytes == 0 {
		s.t.Fatal("an update without a part")
	}
	if s.unchecked {
		return
	}
	sent := make(snapshot, len(s.sender.Interest()))
	for _, item := range items {
		if _, found := slices.BinarySearch(s.sender.Interest(), item.ID); found {
			sent[item.ID] = item
		}
	}
	s.history[s.tick] = sent
	delete(s.history, s.tick-4*testRate)
}

func sameItem(a, b *Item) bool {
	return a.State == b.State && a.Acceleration == b.Acceleration && a.Radius == b.Radius && a.Group == b.Group &&
		a.MinDetail == b.MinDetail && slices.Equal(a.Points, b.Points)
}

func (s *testLink) receive(tick int64, part []byte) {
	u, err := s.receiver.Read(tick, part)
	if err != nil {
		s.t.Fatalf("tick %d: %v", tick, err)
	}
	if s.unchecked {
		for _, change := range u.Changed {
			s.received[change.ID] = change
		}
		for _, id := range u.Gone {
			delete(s.received, id)
		}
		return
	}
	sent, groups := s.history[tick], map[uint64]int{}
	for _, change := range u.Changed {
		item, found := sent[change.ID]
		if !found || !matches(change, item) || change.Detail < item.MinDetail {
			s.t.Fatalf("tick %d: got %+v, sent %+v", tick, change, item)
		}
		s.changedAt[change.ID] = tick
		s.mentions[change.ID]++
		change.Points = slices.Clone(change.Points)
		s.received[change.ID] = change
		if item.Group != 0 {
			groups[item.Group]++
		}
	}
	for _, id := range u.Gone {
		_, wanted := sent[id]
		if _, known := s.received[id]; wanted || !known {
			s.t.Fatalf("tick %d: body %d is gone, though in interest: %v, known: %v", tick, id, wanted, known)
		}
		delete(s.received, id)
	}
	if len(groups) > 0 {
		for _, item := range sent {
			if _, listed := groups[item.Group]; listed {
				groups[item.Group]--
			}
		}
	}
	for group, lacking := range groups {
		if lacking != 0 {
			s.t.Fatalf("tick %d: group %d is torn", tick, group)
		}
	}
	if u.Complete {
		s.complete = tick
		s.requireReceived(tick)
	}
}

func (s *testLink) requireReceived(tick int64) {
	sent := s.history[tick]
	if len(s.received) != len(sent) {
		s.t.Fatalf("tick %d: the client has %d bodies, of %d in interest", tick, len(s.received), len(sent))
	}
	for id, item := range sent {
		if !matches(s.received[id], item) {
			s.t.Fatalf("tick %d: the client has %+v for %+v", tick, s.received[id], item)
		}
	}
}

func matches(change Change, item Item) bool {
	if len(item.Points) > 0 {
		item.Pose = vec.At(vec.Vec3{})
	}
	want := received(Precision{}, item, change.Detail)
	return change.ID == item.ID && change.State == want.State && change.Acceleration == want.Acceleration &&
		slices.EqualFunc(change.Points, item.Points, func(got, sent vec.Vec3) bool {
			return got == toIntVec(sent, 1.0/512).times(1.0/512)
		})
}

// received returns an item's motion as a receiver should report it at some detail.
func received(p Precision, item Item, detail Detail) (change Change) {
	p = p.withDefaults()
	q := p.quantize(item.State, item.Acceleration).limitedTo(detail)
	change.State, change.Acceleration = p.dequantize(&q)
	return change
}
