package builtin

import (
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/scene"
)

// BenchmarkCounty has 1,000 light players each change input 5 times a second, at 100 ms and 2% loss, on virtual time.
// It gives the server's thread CPU time over the last 2 s of 6, by which all have joined.
func BenchmarkCounty(b *testing.B) {
	const length, measured = 6 * time.Second, 2 * time.Second
	s, _ := scene.Lookup("county")
	for b.Loop() {
		var server, first time.Duration
		r := must(lab.Run(b.Context(), lab.Config{
			Scene: s, Players: 1000, Duration: length, ChangesPerSecond: 5, Seed: 1, Client: client.Config{Light: true},
			Links: []lab.Link{lab.Symmetric(lab.Path{Delay: 50 * time.Millisecond, Jitter: 5 * time.Millisecond, Loss: 0.02})},
			Measure: func(i lab.Interval) {
				if i.End > length-measured {
					server += i.ServerCPU
					first += i.ClientCPU
				}
			},
		}))(b)
		if r.ClientsJoined != 1000 || r.Disconnects > 0 {
			b.Fatalf("%d players joined, with %d disconnects", r.ClientsJoined, r.Disconnects)
		}
		b.ReportMetric(server.Seconds()/measured.Seconds(), "server-cores")
		b.ReportMetric(first.Seconds()/measured.Seconds(), "client-cores")
		b.ReportMetric(r.DownBytesPerSecond, "down-B/s")
		b.ReportMetric(r.UpBytesPerSecond, "up-B/s")
	}
}
