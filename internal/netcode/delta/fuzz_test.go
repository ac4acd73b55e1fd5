package delta

import (
	"hash/fnv"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/vec"
)

// startedLink returns a link some updates in, and a part that its receiver has yet to read.
func startedLink(t testing.TB, room int) (w *randomWorld, s *testLink, part []byte) {
	w, s = newRandomWorld(5, 12), newTestLink(t, netsim.Conditions{Delay: time.Millisecond}, 1)
	s.room, w.items[0].Points = room, []vec.Vec3{{X: 1}, {Y: 2}}
	for range 5 {
		s.step(w.disturb())
	}
	s.carry = func(datagram []byte) { part = datagram[2:] }
	s.step(w.disturb())
	s.carry = nil
	return w, s, part
}

func FuzzRead(f *testing.F) {
	for _, room := range []int{MinRoom, 1150} {
		_, s, part := startedLink(f, room)
		f.Add(s.tick, part, part[:len(part)/2], room == MinRoom)
	}
	f.Fuzz(func(t *testing.T, tick int64, first, second []byte, narrow bool) {
		_, s, _ := startedLink(t, map[bool]int{true: MinRoom, false: 1150}[narrow])
		for _, part := range [][]byte{first, second} {
			u, err := s.receiver.Read(tick, part)
			if err != nil && (len(u.Changed) > 0 || len(u.Gone) > 0 || u.Complete) {
				t.Fatalf("an update came with the error %v", err)
			}
			for i, c := range u.Changed {
				q := c.Pose.Rotation
				if !c.Pose.Finite() || vec.Abs(q.Dot(q)-1) > 1e-4 || c.Detail > Accelerations || len(c.Points) > MaxPoints || i > 0 && c.ID <= u.Changed[i-1].ID {
					t.Fatalf("read %+v", c)
				}
			}
			if ack := s.receiver.AppendAck(nil); len(ack) > MaxAckSize {
				t.Fatalf("an acknowledgement of %d bytes", len(ack))
			}
		}
	})
}

func FuzzAck(f *testing.F) {
	f.Add([]byte{5, 0}, []byte{6, 0, 1})
	f.Add([]byte{200, 0}, []byte{})
	f.Fuzz(func(t *testing.T, first, second []byte) {
		w, s, _ := startedLink(t, 1150)
		s.view.BytesPerSecond, s.carry = 5000, func([]byte) {}
		for _, ack := range [][]byte{first, second} {
			before := s.sender.Stats()
			if err := s.sender.Ack(s.now(), ack); err != nil && s.sender.Stats() != before {
				t.Fatalf("the refusal %q changed the sender", err)
			}
			s.tick++
			s.send(w.disturb())
		}
	})
}

func TestCutPartsAreRefusedAndCountAsLost(t *testing.T) {
	w, s, part := startedLink(t, 1150)
	for _, bad := range [][]byte{nil, part[:1], part[:len(part)/2], append(slices.Clone(part), 0, 0)} {
		if u, err := s.receiver.Read(s.tick, bad); err == nil {
			t.Errorf("%d bytes of %d gave %+v", len(bad), len(part), u)
		}
	}
	s.repeat(w.items, 3)
	s.requireReceived(s.tick)
}

// TestGoldenStream pins the format. Run on each target, it shows that they all predict alike.
func TestGoldenStream(t *testing.T) {
	const want uint64 = 0x13f7a864691cbcef
	w, s, hash := newRandomWorld(1, 40), newTestLink(t, steadyLink, 1), fnv.New64a()
	s.carry = func(datagram []byte) {
		hash.Write(datagram)
		s.down.Send(s.now(), datagram)
	}
	for range 200 {
		s.step(w.disturb())
	}
	if got := hash.Sum64(); got != want {
		t.Errorf("the stream's hash is %#x. If the format changed on purpose, so must the protocol's version", got)
	}
}
