//go:build outage && linux

package outage

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/store/disk"
)

var kills = flag.Int("kills", 4, "how often to kill the server, in each mode")

var started = regexp.MustCompile(`sector started.* tick=(\d+)`)

func TestKillAtRandomMoments(t *testing.T) {
	t.Parallel()
	for _, mode := range []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay} {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			args := []string{pen, "--mode", string(mode), "--data", t.TempDir()}
			server, asked, saved, worst := serve(t, args...), 0, 0, 0.0
			for range *kills {
				admin, walker := console(t, server), join(t, server, client.Config{})
				boxes := map[uint64]int{}
				for end := time.Now().Add(200*time.Millisecond + rand.N(3*time.Second)); time.Now().Before(end); time.Sleep(rand.N(150 * time.Millisecond)) {
					asked++
					boxes[admin.put(spawn(asked))] = asked
				}
				looked := time.Now()
				tick := float64(server.sectors()[0].Tick)
				server.signal(syscall.SIGKILL)
				tick += time.Since(looked).Seconds() * tickRate // at most
				<-server.ended

				server = serve(t, args...)
				await(t, "the log", waitLimit, func() bool { return started.MatchString(server.log()) })
				behind := (tick - must(strconv.ParseFloat(started.FindStringSubmatch(server.log())[1], 64))) / tickRate
				worst = max(worst, behind)
				if behind > 1 {
					t.Errorf("the sector came back %.2f s behind", behind)
				}
				checker := console(t, server)
				for number, box := range boxes {
					if answer, _ := admin.answer(number); answer.Saved {
						saved++
						checker.wantBoxes(t, box)
					}
				}
				_, _, _ = admin.Close(), walker.Close(), checker.Close()
			}
			t.Logf("%d kills: at most %.2f s behind; %d of %d requests were answered as saved", *kills, worst, saved, asked)
			if saved == 0 {
				t.Error("nothing was saved")
			}
		})
	}
}

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	if err := syscall.Mount("tmpfs", folder, "tmpfs", 0, "size=256k"); err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("a small disk takes the right to mount one: ", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(folder, syscall.MNT_DETACH) })
	server := serve(t, pen, "--data", folder)
	admin := console(t, server)
	admin.save(t, 0)
	filler := filepath.Join(folder, "filler")
	if os.WriteFile(filler, make([]byte, 1<<20), 0o600) == nil {
		t.Fatal("the disk is not full")
	}
	boxes := map[uint64]int{}
	await(t, "the error", waitLimit, func() bool {
		boxes[admin.put(spawn(len(boxes)+1))] = len(boxes) + 1
		return strings.Contains(server.log(), "no space left on device")
	})
	if status := server.end(syscall.SIGTERM); status != 0 && !strings.Contains(server.log(), "is not saved") || status > 1 {
		t.Errorf("the server ended with status %d", status)
	}

	if err := os.Remove(filler); err != nil {
		t.Fatal(err)
	}
	checker := console(t, serve(t, pen, "--data", folder))
	checker.wantBoxes(t, 0)
	for number, box := range boxes {
		if answer, _ := admin.answer(number); answer.Saved {
			checker.wantBoxes(t, box)
		}
	}
}

func TestADamagedStore(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	server := serve(t, pen, "--data", folder)
	console(t, server).save(t, 0)
	if response := must(http.Get("http://" + server.address + "/healthz")); response.Body.Close() != nil || response.StatusCode != http.StatusOK || server.end(syscall.SIGTERM) != 0 {
		t.Fatal("the server was not well")
	}
	path := filepath.Join(folder, disk.FileName)
	damaged := bytes.ReplaceAll(must(os.ReadFile(path)), []byte(`"sector":"pen"`), []byte(`"sector":"pan"`))
	if err := os.WriteFile(path, damaged, 0o600); err != nil {
		t.Fatal(err)
	}
	again := start(t, entrain, "serve", pen, "--listen", "127.0.0.1:0", "--data", folder)
	<-again.ended
	if again.ProcessState.ExitCode() != 1 || !strings.Contains(again.log(), "is damaged") || !bytes.Equal(damaged, must(os.ReadFile(path))) {
		t.Error("the store was opened, or changed")
	}
}
