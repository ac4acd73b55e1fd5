//go:build load

package netlab_test

import (
	"cmp"
	"crypto/rand"
	"flag"
	"fmt"
	"log/slog"
	"math"
	"net"
	"runtime"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/test/netlab"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/vec"
)

var (
	plazaSpan = flag.Duration("plaza", 10*time.Minute, "how long 256 light bots play")
	arenaSpan = flag.Duration("arena", 10*time.Minute, "how long 16 full bots play")
)

// The server runs in this process, so that its memory and goroutines can be counted, and the bots in another.
func TestLoad(t *testing.T) {
	t.Run("plaza", func(t *testing.T) { load(t, "plaza", scene.Authoritative, 256, "--light", *plazaSpan) })
	t.Run("arena", func(t *testing.T) { load(t, "arena", scene.Rollback, 16, "", *arenaSpan) })
}

// check logs a figure, and fails the test unless it is good.
func check(t *testing.T, isGood bool, format string, args ...any) {
	t.Helper()
	if isGood {
		t.Logf(format, args...)
	} else {
		t.Errorf("FAILED "+format, args...)
	}
}

func load(t *testing.T, name string, mode scene.Mode, count int, flags string, span time.Duration) {
	others := goleak.IgnoreCurrent()
	defer func() {
		err := goleak.Find(others)
		check(t, err == nil, "goroutines left once the server has closed: %v", cmp.Or[any](err, "none"))
	}()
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
	_ = watcher.Do(func(_ time.Duration, c *client.Client) { _ = c.SetViewpoint(vec.Vec3{}) })

	bots := netlab.Local(t).Start(fmt.Sprintf("bot %v --count %d --seconds %v --json %s", server.Addr(), count, span.Seconds(), flags))
	for info, _ := look(server); info.Players < count && !bots.HasEnded(); info, _ = look(server) {
		time.Sleep(100 * time.Millisecond)
	}
	began, first := time.Now(), scrape(server)
	at := func(share float64) { time.Sleep(time.Until(began.Add(time.Duration(share * float64(span))))) }
	_, err = host.Join(t.Context(), server.Addr().String(), host.ClientConfig{})
	check(t, err != nil && time.Since(began) < time.Second, "refusal of one player too many, after %v: %v", time.Since(began).Round(time.Millisecond), err)

	at(0.3)
	early, goroutines, calm := liveBytes(), runtime.NumGoroutine(), scrape(server)
	halfOpen := pester(t, server.Addr().String())
	pestered := scrape(server)
	_, stats := look(server)
	check(t, halfOpen > 0 && stats.Dropped() > 0, "junk: %d handshakes left half open, %d datagrams dropped; ticks meanwhile: %v",
		halfOpen, stats.Dropped(), pestered.histogram(tickTimes).since(calm.histogram(tickTimes)))

	at(0.9)
	late := liveBytes()
	check(t, late <= 1.1*early+4e6, "live heap: %.1f MB at 30%% of the time, %.1f MB at 90%%", early/1e6, late/1e6)
	check(t, runtime.NumGoroutine() <= goroutines+4, "goroutines: %d, then %d", goroutines, runtime.NumGoroutine())

	report, last, played := bots.Report(), scrape(server), time.Since(began).Seconds()
	info, stats := look(server)
	check(t, report.Joined == count && report.LongestSilence < 1, "bots: %d joined, %d disconnects, longest silence %.2f s", report.Joined, report.Disconnects, report.LongestSilence)
	behind := int(info.Tick) - report.Confirmed
	check(t, behind < 2*info.TickRate, "progress: every bot had all of tick %d, and the server ran %d more until their process had ended", report.Confirmed, behind)
	inFlight := 2 * count
	check(t, stats.Inputs >= report.InputChanges-inFlight, "inputs: %d sent, %d taken, %d late", report.InputChanges, stats.Inputs, stats.LateInputs)
	if mode == scene.Rollback {
		check(t, report.Desyncs == 0 && report.HashChecks >= count*int(span.Seconds()), "hash checks: %d, with %d desyncs", report.HashChecks, report.Desyncs)
	}
	work, period := last.histogram(tickTimes), 1/float64(info.TickRate)
	check(t, work.percentile(99) <= period, "ticks, whose period is %.1f ms: %v", 1e3*period, work)
	t.Logf("their lateness: %v", last.histogram("entrain_tick_delay_seconds"))
	const used = "process_cpu_seconds_total"
	t.Logf("cores: %.2f for the server and the spectator, %.2f for the bots", (last.value(used)-first.value(used))/played, bots.ProcessorTime().Seconds()/played)
	requireSpectatorAgrees(t, server, watcher, level.Updates.InterestRadius)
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

// requireSpectatorAgrees waits until a spectator who saw it all has the loose bodies in its interest where the server has.
func requireSpectatorAgrees(t *testing.T, server *host.Server, watcher *host.Client, radius float32) {
	var worst float32
	for range 100 {
		places := map[physics.BodyID]vec.Vec3{}
		_ = server.Do(func(_ time.Duration, s *sector.Server) {
			world := s.Sectors()[0].Match().World()
			for body := range world.Bodies() {
				if body.Motion == physics.Dynamic && (radius == 0 || body.Position.Len() < radius) {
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
		if err == nil && len(places) >= 5 && worst < 0.005 && watcher.Stats().Desyncs == 0 {
			t.Logf("a spectator has %d bodies within %.1f mm of the server's", len(places), 1e3*worst)
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Errorf("a spectator is still %v m out", worst)
}
