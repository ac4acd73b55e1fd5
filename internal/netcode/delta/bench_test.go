package delta

import (
	"fmt"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

// BenchmarkPens times a server's update, at 30 a second, for clients who each see one of 64 pens.
// Every body of every pen is shaken about, with velocities, and acknowledgements come three updates late.
func BenchmarkPens(b *testing.B) {
	const pens, lag = 64, 3
	for _, c := range []struct{ clients, perPen, kbit int }{{26, 20, 0}, {256, 20, 0}, {256, 60, 64}, {256, 60, 0}} {
		b.Run(fmt.Sprintf("clients=%d/interest=%d/budget=%d", c.clients, c.perPen, c.kbit), func(b *testing.B) {
			center := func(pen int) vec.Vec3 { return vec.XYZ(float32(pen%8*20), 0, float32(pen/8%8*20)) }
			w, frame, items := newRandomWorld(1, 0), NewFrame(Precision{}, testRate), make([]Item, pens*c.perPen)
			for i := range items {
				items[i] = Item{ID: uint64(i), Radius: 0.5, State: worldsync.State{Pose: vec.At(center(i / c.perPen).Add(w.vector(3)))}}
			}
			senders, views := make([]*Sender, c.clients), make([]View, c.clients)
			for i := range senders {
				senders[i], views[i] = NewSender(), View{Regions: []Region{{center(i), 10}}, Detail: Velocities, BytesPerSecond: c.kbit * 1000 / 8}
			}
			var update, bytes int
			w.items = items
			for b.Loop() {
				b.StopTimer()
				for i := range items {
					pull := center(i / c.perPen).Sub(items[i].Pose.Position).Scale(0.01)
					items[i].Velocity, items[i].AngularVelocity = items[i].Velocity.Scale(0.95).Add(w.vector(0.3)).Add(pull), items[i].AngularVelocity.Lerp(w.vector(9), 0.1)
				}
				w.move()
				w.move()
				b.StartTimer()
				update++
				frame.Begin(int64(2 * update))
				for _, item := range items {
					if err := frame.Set(item); err != nil {
						b.Fatal(err)
					}
				}
				now, acked := time.Duration(update)*time.Second/30, max(update-lag, 0)
				for i, s := range senders {
					if err := s.Ack(now, []byte{byte(acked), byte(acked >> 8)}); err != nil {
						b.Fatal(err)
					}
					s.Write(now, frame, views[i], 4000, testOverhead, func(part []byte) { bytes += len(part) + testOverhead })
				}
			}
			b.ReportMetric(30*b.Elapsed().Seconds()/float64(update), "cores")
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(update*c.clients), "ns/client")
			b.ReportMetric(float64(30*8*bytes)/float64(1000*update*c.clients), "kbit/s/client")
		})
	}
}

// BenchmarkField times both ends of one update.
func BenchmarkField(b *testing.B) {
	f, err := fieldFrames()
	if err != nil {
		b.Fatal(err)
	}
	s := newTestLink(b, netsim.Conditions{Delay: 50 * time.Millisecond}, 1)
	s.unchecked = true
	for b.Loop() {
		s.step(f[int(s.tick)%len(f)])
	}
}
