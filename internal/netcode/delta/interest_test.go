package delta

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

func itemAt(id uint64, x float32) Item {
	return Item{ID: id, State: worldsync.State{Pose: vec.At(vec.XYZ(x, 0, 0))}}
}

func TestRegionsHaveHysteresisAndOverlap(t *testing.T) {
	s := newTestLink(t, netsim.Conditions{}, 1)
	here, there := Region{Radius: 10}, Region{vec.XYZ(15, 0, 0), 10}
	for i, c := range []struct {
		x       float32
		regions []Region
		visible bool
	}{
		{10.5, []Region{here}, false},
		{9.9, []Region{here}, true},
		{10.9, []Region{here}, true},
		{11.1, []Region{here}, false},
		{10.5, []Region{here}, false},
		{8, []Region{here, there}, true},
		{20, []Region{here, there}, true},
		{20, []Region{}, false},
		{1e6, nil, true},
	} {
		s.view.Regions = c.regions
		s.step([]Item{itemAt(1, c.x)})
		if _, visible := s.received[1]; visible != c.visible || s.complete != s.tick {
			t.Errorf("step %d: at %v the body is visible: %v", i, c.x, visible)
		}
	}
}

// TestInterestMatchesAFullSearch checks the grid and the groups' rings against the definition.
func TestInterestMatchesAFullSearch(t *testing.T) {
	w, s := newRandomWorld(3, 150), newTestLink(t, netsim.Conditions{}, 1)
	w.items = slices.DeleteFunc(w.items, func(item Item) bool { return item.Points != nil })
	var before []uint64
	for range 300 {
		s.view = w.view()
		s.view.Regions = append(s.view.Regions, Region{w.vector(30), 2}, Region{vec.XYZ(1e6, 0, -3e6), float32(w.random.IntN(2)) * 2e6})
		for i := range w.items {
			w.items[i].Pose.Position, w.items[i].Group = w.vector(40), w.random.Uint64N(60)*w.random.Uint64N(2)
		}
		inside, groups := map[uint64]bool{}, map[uint64]bool{}
		for _, item := range w.items {
			scale := float32(1)
			if slices.Contains(before, item.ID) {
				scale += Hysteresis
			}
			at := received(Precision{}, item, Poses).Pose.Position
			if slices.Contains(s.view.Always, item.ID) || slices.ContainsFunc(s.view.Regions, func(r Region) bool {
				return at.Sub(r.Center).Len() <= float32(r.Radius*scale)+item.Radius
			}) {
				inside[item.ID], groups[item.Group] = true, item.Group != 0
			}
		}
		before = before[:0]
		for _, item := range w.items {
			if inside[item.ID] || groups[item.Group] {
				before = append(before, item.ID)
			}
		}
		s.step(w.items)
		if !slices.Equal(s.sender.Interest(), before) {
			t.Fatalf("tick %d: the interest is %v, want %v", s.tick, s.sender.Interest(), before)
		}
	}
}

func TestDetailFollowsTheView(t *testing.T) {
	s := newTestLink(t, netsim.Conditions{}, 1)
	s.view = View{Regions: []Region{{Radius: 50}}, Near: []Region{{Radius: 5}}, Always: []uint64{4, 99}}
	items := []Item{itemAt(1, 1), itemAt(2, 20), itemAt(3, 20), itemAt(4, 500), itemAt(5, 500)}
	items[2].MinDetail = Accelerations
	s.step(items)
	want := map[uint64]Detail{1: Velocities, 2: Poses, 3: Accelerations, 4: Velocities}
	for id, detail := range want {
		if got, found := s.received[id]; !found || got.Detail != detail || len(s.received) != len(want) {
			t.Errorf("body %d: got %+v among %d, want detail %d", id, got, len(s.received), detail)
		}
	}
}

func TestHiddenBodiesLeaveNoTrace(t *testing.T) {
	stream := func(hidden int) (all []byte) {
		w, s := newRandomWorld(1, 20), newTestLink(t, netsim.Conditions{Delay: 40 * time.Millisecond}, 1)
		s.view.Regions = []Region{{Radius: 100}}
		s.carry = func(datagram []byte) {
			all = append(all, datagram...)
			s.down.Send(s.now(), datagram)
		}
		for range 40 {
			items := slices.Clone(w.move())
			for i := range hidden {
				items = append(items, itemAt(math.MaxUint64-uint64(hidden-i), 200+float32(s.tick)))
			}
			s.step(items)
		}
		return all
	}
	if !slices.Equal(stream(0), stream(30)) {
		t.Error("bodies outside the interest changed the bytes sent")
	}
}

func TestAGroupEntersAndLeavesTogether(t *testing.T) {
	const members = 30
	s := newTestLink(t, netsim.Conditions{Delay: 30 * time.Millisecond, Loss: 0.2, Reorder: 0.2}, 1)
	s.room, s.view = MinRoom, View{Regions: []Region{{Radius: 10}}, BytesPerSecond: 5000}
	w, seen := newRandomWorld(1, 0), map[int]int{}
	for tick := range 20 * testRate {
		var items []Item
		for id := range uint64(members) {
			item := itemAt(id, float32(tick%100)/4+float32(id)+w.fraction())
			item.Group = 7
			items = append(items, item)
		}
		s.step(items)
		seen[len(s.received)]++
	}
	if len(seen) != 2 || seen[0] < 200 || seen[members] < 200 {
		t.Errorf("the updates after which the client held each number of members: %v", seen)
	}
}
