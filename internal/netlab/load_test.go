//go:build load

package netlab_test

import (
	"crypto/rand"
	"flag"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"runtime"
	"strconv"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/internal/link"
	"github.com/entrain/entrain/internal/netlab"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/vec"
)

var span = flag.Duration("load", 10*time.Minute, "how long each crowd plays")

// The server runs in this process, so that its memory and goroutines can be counted, and the bots in another.
func TestLoad(t *testing.T) {
	t.Run("plaza", func(t *testing.T) { load(t, "plaza", scene.Authoritative, 256, "--light") })
	t.Run("arena", func(t *testing.T) { load(t, "arena", scene.Rollback, 16, "") })
}

func load(t *testing.T, name, mode string, count int, flags string) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	level, _ := scene.Lookup(name)
	level.Mode = mode
	server, err := host.Serve(host.ServerConfig{Listen: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)}, level)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	watcher, err := host.Join(t.Context(), server.Addr().String(), host.ClientConfig{Client: client.Config{Spectate: true}})
	if err != nil {
		t.Fatal(err)
	}
	defer watcher.Close()
	_ = watcher.Do(func(_ time.Duration, c *client.Client) { _ = c.Look(vec.Vec3{}) })

	bots := netlab.Local(t).Start(fmt.Sprintf("bot %v --count %d --seconds %v --json %s", server.Addr(), count, span.Seconds(), flags))
	for info, _ := look(server); info.Players < count && !bots.HasEnded(); info, _ = look(server) {
		time.Sleep(100 * time.Millisecond)
	}
	began := time.Now()
	at := func(share float64) { time.Sleep(time.Until(began.Add(time.Duration(share * float64(*span))))) }
	_, err = host.Join(t.Context(), server.Addr().String(), host.ClientConfig{})
	if t.Logf("one player too many is told, after %v: %v", time.Since(began).Round(time.Millisecond), err); err == nil || time.Since(began) > time.Second {
		t.Error("the refusal is missing or slow")
	}
	at(0.3)
	early, goroutines := liveBytes(), runtime.NumGoroutine()
	t.Logf("%d handshakes were left half open", pester(t, server.Addr().String()))
	at(0.9)
	late := liveBytes()
	if t.Logf("live heap %.1f MB, then %.1f MB; %d goroutines, then %d", early/1e6, late/1e6, goroutines, runtime.NumGoroutine()); late > 1.1*early+4e6 || runtime.NumGoroutine() > goroutines+4 {
		t.Error("the server grows")
	}

	report := bots.Report()
	info, stats := look(server)
	t.Logf("bots: %+v; the server took %d inputs, and dropped %d datagrams", report, stats.Inputs, stats.Dropped())
	if inFlight := 2 * count; report.Joined != count || report.Desyncs != 0 || report.LongestSilence >= 1 || stats.Inputs < report.InputChanges-inFlight || mode == scene.Rollback && report.HashChecks < count {
		t.Error("the bots were disturbed")
	}
	work, delay := percentile99(server, "entrain_tick_seconds"), percentile99(server, "entrain_tick_delay_seconds")
	if t.Logf("99%% of ticks took at most %.1f ms of their %.1f, and started at most %.1f ms late", 1e3*work, 1e3/float64(info.TickRate), 1e3*delay); work > 1/float64(info.TickRate) {
		t.Error("the ticks are too slow")
	}
	requireConvergence(t, server, watcher)
}

func look(server *host.Server) (info sector.Info, stats sector.Stats) {
	_ = server.Do(func(_ time.Duration, s *sector.Server) { info, stats = s.Sectors()[0].Info(), s.Stats() })
	return info, stats
}

func liveBytes() float64 {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return float64(memory.HeapAlloc)
}

// pester sends 20,000 datagrams of junk and starts 1,000 handshakes and 100 HTTP requests, over about two seconds.
func pester(t *testing.T, address string) (halfOpen int) {
	socket, err := net.Dial("udp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	buffer, end := make([]byte, 1400), time.Now().Add(10*time.Second)
	for i := 0; i < 1000 && time.Now().Before(end); i++ {
		for j := range 20 {
			junk := buffer[:1+(i*20+j)%len(buffer)]
			_, _ = rand.Read(junk)
			junk[0] = byte(j) // each of the link's kinds, and STUN's
			_, _ = socket.Write(junk)
		}
		conn, _ := link.Dial(link.Config{Protocol: wire.Protocol, Random: rand.Reader})
		for range 2 {
			_, _ = socket.Write(conn.Poll(0, nil))
			_ = socket.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
			for drops := uint64(math.MaxUint64); drops != conn.Drops().Total(); { // past the answers to the junk
				drops = conn.Drops().Total()
				if size, err := socket.Read(buffer); err == nil {
					conn.Receive(0, buffer[:size])
				}
			}
		}
		if conn.Established() {
			halfOpen++
		}
		if i%10 == 0 {
			if request, err := net.Dial("tcp", address); err == nil {
				fmt.Fprint(request, "GET /ws HTTP/1.1\r\n")
				defer request.Close()
			}
		}
		time.Sleep(time.Millisecond)
	}
	return halfOpen
}

// percentile99 returns the bound of the first bucket that holds 99% of a histogram.
func percentile99(server *host.Server, name string) float64 {
	page := httptest.NewRecorder()
	server.Metrics().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/", nil))
	number := func(text string) float64 { n, _ := strconv.ParseFloat(text, 64); return n }
	buckets := regexp.MustCompile(name+`_bucket\{le="(.+)"\} (.+)`).FindAllStringSubmatch(page.Body.String(), -1)
	for _, bucket := range buckets {
		if number(bucket[2]) >= 0.99*number(buckets[len(buckets)-1][2]) {
			return number(bucket[1])
		}
	}
	return math.Inf(1)
}

// requireConvergence waits until a spectator who saw it all has the bodies near the middle where the server has.
func requireConvergence(t *testing.T, server *host.Server, watcher *host.Client) {
	var worst float32
	for range 100 {
		places := map[physics.BodyID]vec.Vec3{}
		_ = server.Do(func(_ time.Duration, s *sector.Server) {
			world := s.Sectors()[0].Match().World()
			for body := range world.Bodies() {
				if body.Position.Len() < 13 {
					places[body.ID] = body.Position
				}
			}
		})
		worst = 0
		err := watcher.Do(func(_ time.Duration, c *client.Client) {
			for body, place := range places {
				pose, _ := c.Match().World().Pose(body)
				worst = max(worst, pose.Position.Sub(place).Len())
			}
		})
		if err == nil && len(places) > 10 && worst < 0.005 && watcher.Stats().Desyncs == 0 {
			t.Logf("a spectator has %d bodies within %.1f mm of the server's", len(places), 1e3*worst)
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Errorf("a spectator is still %v m out", worst)
}
