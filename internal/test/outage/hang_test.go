//go:build outage && linux

package outage

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/store/disk"
)

// stopLimit is the longest that the manual lets a server take to stop.
const stopLimit = 25 * time.Second

// slowSyncs are strace's arguments for making every fdatasync take 50 s.
func slowSyncs(t *testing.T, more ...string) []string {
	if _, err := exec.LookPath("strace"); err != nil {
		lacks(t, "strace")
	}
	return append([]string{"-f", "-o", os.DevNull, "-e", "trace=fdatasync", "-e", "inject=fdatasync:delay_enter=50s"}, more...)
}

// hangDisk lasts until the process that it returns is ended.
func hangDisk(t *testing.T, server *process) *process {
	tracer := start(t, "strace", slowSyncs(t, "-p", fmt.Sprint(server.Process.Pid))...)
	await(t, "strace", waitLimit, func() bool { return strings.Contains(tracer.log(), "ttach") })
	if !strings.Contains(tracer.log(), "attached") {
		lacks(t, "the right to trace a process")
	}
	return tracer
}

// wantExit waits for the exit of a process's main thread. The kernel keeps the process until a call that hangs has returned.
func (p *process) wantExit(t *testing.T) time.Duration {
	t.Helper()
	p.signal(syscall.SIGTERM)
	return await(t, "the process to end", stopLimit, func() bool {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
		return err != nil || strings.Contains(string(status), "zombie")
	}).Round(100 * time.Millisecond)
}

func TestADiskThatHangs(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	server := serve(t, pen, "--data", folder)
	walker, admin := join(t, server, client.Config{Light: true}), console(t, server)
	admin.save(t, 0)

	tracer := hangDisk(t, server)
	waiting := admin.put(spawn(1))
	t.Log("/healthz answered 503 after", server.awaitHealth(t, http.StatusServiceUnavailable))
	server.awaitLog(t, "the store does not answer")
	if _, answered := admin.answer(waiting); answered {
		t.Error("a change was answered before it was saved")
	}
	tracer.end(syscall.SIGKILL)
	server.awaitLog(t, "the store answers again")
	server.awaitHealth(t, http.StatusOK)
	admin.save(t, 2)
	if walker.Stats().Disconnects > 0 {
		t.Error("play was cut short")
	}

	tracer = hangDisk(t, server)
	t.Log("SIGTERM took", server.wantExit(t))
	tracer.end(syscall.SIGKILL)
	if status := server.end(0); status != 1 || !strings.Contains(server.log(), `entrain: sector "pen" is not saved from tick`) {
		t.Errorf("the server ended with status %d", status)
	}
	console(t, serve(t, pen, "--data", folder)).wantBoxes(t, 0, 1, 2)
}

func TestADiskThatHangsAtTheStart(t *testing.T) {
	t.Parallel()
	made := t.TempDir()
	_ = must(disk.Open(made)).Close()
	for name, folder := range map[string]string{"making the store": t.TempDir(), "starting a sector": made} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// With -D the server is the test's child, and strace ends with it.
			server := start(t, "strace", slowSyncs(t, "-D", entrain, "serve", pen, "--listen", "127.0.0.1:0", "--data", folder)...)
			server.awaitLog(t, "does not answer")
			status := string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid))))
			var tracer int
			_, status, _ = strings.Cut(status, "TracerPid:")
			must(fmt.Sscan(status, &tracer))
			t.Log("SIGTERM took", server.wantExit(t))
			if tracer > 0 {
				_ = syscall.Kill(tracer, syscall.SIGKILL)
			}
			if status := server.end(0); status != 1 || !strings.Contains(server.log(), "nothing is lost") {
				t.Errorf("the server ended with status %d", status)
			}
		})
	}
}

// fullPipe returns a named pipe that takes nothing more once fill is called.
func fullPipe(t *testing.T) (path string, fill func()) {
	path = filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	descriptor := must(unix.Open(path, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0))
	t.Cleanup(func() { _ = unix.Close(descriptor) })
	return path, func() {
		for err := error(nil); err == nil; {
			_, err = unix.Write(descriptor, []byte{0})
		}
	}
}

func TestALogThatBlocks(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	pipe, fill := fullPipe(t)
	fill()
	server := start(t, "sh", "-c", `exec "$@" 2>"$0"`, pipe, entrain, "serve", pen, "--listen", "127.0.0.1:0", "--data", folder)
	server.awaitLog(t, "Play at")
	server.address = serving.FindStringSubmatch(server.log())[1]
	console(t, server).save(t, 0)
	t.Log("SIGTERM took", server.wantExit(t))
	if status := server.end(0); status != 0 {
		t.Errorf("the server ended with status %d", status)
	}
}

func TestARecordingThatHangs(t *testing.T) {
	t.Parallel()
	pipe, fill := fullPipe(t)
	server := serve(t, pen, "--record", pipe)
	fill()
	join(t, server, client.Config{Light: true})
	server.awaitLog(t, "the recording's file does not answer")
	t.Log("SIGTERM took", server.wantExit(t))
	if status := server.end(0); status != 1 || !strings.Contains(server.log(), "is cut short") {
		t.Errorf("the server ended with status %d", status)
	}
}

func TestJoiningDuringAnOutage(t *testing.T) {
	t.Parallel()
	address := freeAddress()
	gateway := start(t, entrain, "join", "--no-open", address)
	joined := make(chan error, 1)
	go func() {
		player, err := host.Join(t.Context(), address, host.ClientConfig{})
		if err == nil {
			err = player.Close()
		}
		joined <- err
	}()
	gateway.awaitLog(t, "No answer yet")
	time.Sleep(2 * time.Second)
	serve(t, pen, "--listen", address)
	gateway.awaitLog(t, "Connected directly")
	if err := <-joined; err != nil {
		t.Error(err)
	}
}
