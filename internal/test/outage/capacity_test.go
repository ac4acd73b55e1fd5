//go:build outage && linux

package outage

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
)

var (
	sectors = flag.Int("sectors", 200, "how many to run in one process")
	crowd   = flag.Int("players", 4, "in each busy sector")
	span    = flag.Duration("span", 10*time.Second, "of each measurement")
)

// usage is what a server has used so far.
type usage struct {
	at                time.Time
	cpu, ticks        float64 // seconds; run by all its sectors
	resident, written float64 // bytes
	sent              float64 // bytes that its clients have received
}

func (p *process) usage(players []*player) usage {
	read := func(file string) string {
		return string(must(os.ReadFile(fmt.Sprint("/proc/", p.Process.Pid, "/", file))))
	}
	number := func(text string) float64 { return must(strconv.ParseFloat(text, 64)) }
	named := func(file, name string) float64 {
		return number(regexp.MustCompile(name + `:\s*(\d+)`).FindStringSubmatch(read(file))[1])
	}
	stat := strings.Fields(read("stat"))
	u := usage{at: time.Now(), cpu: (number(stat[13]) + number(stat[14])) / 100, resident: 1024 * named("status", "VmRSS"), written: named("io", "wchar")}
	for _, l := range p.sectors() {
		u.ticks += float64(l.Tick)
	}
	for _, p := range players {
		u.sent += float64(p.Stats().BytesReceived)
	}
	return u
}

// measure reports costs for each second that a sector has simulated, so that a machine which cannot keep up does not flatter them.
func measure(b *testing.B, server *process, players []*player, bare usage) {
	time.Sleep(3 * time.Second) // for things to settle
	before := server.usage(players)
	time.Sleep(*span)
	after := server.usage(players)
	simulated, wanted := (after.ticks-before.ticks)/tickRate, after.at.Sub(before.at).Seconds()*float64(*sectors)
	if simulated == 0 { // they are unloaded
		simulated = wanted
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1000*(after.cpu-before.cpu)/simulated, "cpu-ms/s")
	b.ReportMetric((after.resident-bare.resident)/1000/float64(*sectors), "kB-memory")
	b.ReportMetric((after.written-before.written)/1000/simulated, "kB/s-disk")
	b.ReportMetric((after.sent-before.sent)/1000/simulated, "kB/s-sent")
	b.ReportMetric(100*simulated/wanted, "%-of-real-time")
}

// BenchmarkSectors gives the cost of one small sector among many in one process, with a store.
func BenchmarkSectors(b *testing.B) {
	alone := serve(b, pen, "--data", b.TempDir())
	bare := alone.usage(nil)
	alone.end(syscall.SIGKILL)
	many := func(b *testing.B, idle string) *process {
		return serve(b, pen, "--data", b.TempDir(), "--copies", fmt.Sprint(*sectors), "--idle", idle)
	}
	b.Run("put-away", func(b *testing.B) { measure(b, many(b, "1s"), nil, bare) })
	b.Run("idle", func(b *testing.B) { measure(b, many(b, "0"), nil, bare) })
	b.Run("busy", func(b *testing.B) {
		server := many(b, "0")
		listings, players := server.sectors(), make([]*player, *sectors**crowd)
		var joining sync.WaitGroup
		for i := range players {
			joining.Go(func() { players[i] = join(b, server, client.Config{Sector: listings[i%*sectors].Name, Light: true}) })
			time.Sleep(10 * time.Millisecond) // well within the limit on handshakes
		}
		joining.Wait()
		if b.Failed() {
			return
		}
		measure(b, server, players, bare)
	})
}
