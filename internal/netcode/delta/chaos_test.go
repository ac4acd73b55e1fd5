package delta

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/vec"
)

// randomWorld is a made-up world whose bodies do all that a body can.
type randomWorld struct {
	random *rand.Rand
	items  []Item
	lastID uint64
}

func newRandomWorld(seed uint64, count int) *randomWorld {
	w := &randomWorld{random: rand.New(rand.NewPCG(seed, 0))}
	for range count {
		w.spawn()
	}
	return w
}

func (w *randomWorld) fraction() float32 { return float32(float32(w.random.IntN(1<<24)) / (1 << 24)) }

func (w *randomWorld) vector(size float32) vec.Vec3 {
	return vec.XYZ(w.fraction()-0.5, w.fraction()-0.5, w.fraction()-0.5).Scale(size + size)
}

func (w *randomWorld) spawn() {
	w.lastID += 1 + w.random.Uint64N(1<<w.random.IntN(3)<<(w.random.IntN(8)/7*45))
	item := Item{ID: w.lastID, Radius: float32(w.fraction() * 5), MinDetail: Detail(w.random.IntN(8) / 3)}
	item.Pose = vec.Pose{Position: w.vector(20), Rotation: vec.AxisAngle(w.vector(1).Unit(), float32(w.fraction()*7))}
	item.Velocity, item.AngularVelocity = w.vector(3), w.vector(8)
	if w.random.IntN(3) == 0 {
		item.Group = 1 + w.random.Uint64N(4)
	}
	if w.random.IntN(25) == 0 {
		for range 1 + w.random.IntN(120) {
			item.Points = append(item.Points, item.Pose.Position.Add(w.vector(1)))
		}
	}
	w.items = append(w.items, item)
}

func (w *randomWorld) move() []Item {
	for i := range w.items {
		if item := &w.items[i]; !item.Asleep {
			step := item.Velocity.Scale(1.0 / testRate)
			item.Velocity = item.Velocity.AddScaled(item.Acceleration, 1.0/testRate)
			item.Pose.Position = item.Pose.Position.Add(step)
			item.Pose.Rotation = vec.AxisAngle(item.AngularVelocity.Unit(), float32(item.AngularVelocity.Len()/testRate)).Mul(item.Pose.Rotation).Unit()
			item.Points = slices.Clone(item.Points)
			for j := range item.Points {
				item.Points[j] = item.Points[j].Add(step).Add(w.vector(0.01))
			}
		}
	}
	return w.items
}

func (w *randomWorld) disturb() []Item {
	at := w.random.IntN(len(w.items))
	switch item := &w.items[at]; w.random.IntN(12) {
	case 0:
		w.spawn()
	case 1:
		if len(w.items) > 1 {
			w.items = slices.Delete(w.items, at, at+1)
		}
	case 2:
		item.Pose.Position, item.Teleports = w.vector(20), item.Teleports-1
	case 3:
		item.Group = w.random.Uint64N(5)
	case 4:
		item.Acceleration, item.AngularVelocity = w.vector(10), w.vector(30)
	case 5:
		item.Points = item.Points[:len(item.Points)/2]
	case 6:
		item.Pose.Position, item.Velocity = w.vector(math.MaxFloat32/4), w.vector(1e12)
	default:
		item.Asleep = !item.Asleep
	}
	return w.move()
}

func (w *randomWorld) view() View {
	view := View{Detail: Detail(w.random.IntN(3)), Near: []Region{{w.vector(10), 10}}, BytesPerSecond: w.random.IntN(2) * (4000 + w.random.IntN(40000))}
	for range w.random.IntN(4) {
		view.Regions = append(view.Regions, Region{w.vector(15), w.random.Float32() * 20})
	}
	view.Always = []uint64{w.items[w.random.IntN(len(w.items))].ID, 0}
	return view
}

func (w *randomWorld) conditions() netsim.Conditions {
	chance := func(most float64) float64 { return float64(w.random.IntN(2)) * w.random.Float64() * most }
	c := netsim.Conditions{
		Delay: time.Duration(chance(float64(300 * time.Millisecond))),
		Loss:  chance(0.6), Duplicate: chance(0.3), Reorder: chance(0.4),
		LateShare: chance(0.2), LateMin: 50 * time.Millisecond, LateMax: 900 * time.Millisecond,
	}
	if w.random.IntN(6) == 0 {
		c.Loss = 1
	}
	return c
}

func TestAnyLinkHealsToTheExactState(t *testing.T) {
	for seed := range uint64(15) {
		w := newRandomWorld(seed, 40)
		s := newTestLink(t, netsim.Conditions{}, seed)
		s.room = []int{MinRoom, 200, 1150}[seed%3]
		for range 6 {
			s.down.Set(w.conditions())
			s.up.Set(w.conditions())
			for i := range w.random.IntN(240) {
				if i%40 == 0 {
					s.view = w.view()
				}
				s.step(w.disturb())
			}
		}
		s.set(netsim.Conditions{Delay: 30 * time.Millisecond})
		broken := s.tick
		for s.complete <= broken {
			s.step(w.items)
			if s.tick > broken+10*testRate {
				t.Fatalf("seed %d: no complete update in 10 s: %+v", seed, s.sender.Stats())
			}
		}
		s.requireReceived(s.tick)
	}
}
