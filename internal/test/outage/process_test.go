//go:build outage && linux

package outage

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/internal/cli/bot"
	_ "github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/internal/server/supervisor"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/vec"
)

const (
	pen      = "testdata/pen.toml"
	tickRate = 60
	// waitLimit is for what has no limit of its own, on a busy machine.
	waitLimit = time.Minute
)

var entrain, adminToken string

func TestMain(m *testing.M) {
	folder := must(os.MkdirTemp("", "outage"))
	defer func() { _ = os.RemoveAll(folder) }()
	entrain = filepath.Join(folder, "entrain")
	_ = os.Setenv("ENTRAIN_HOME", folder) // one key for every server
	output("go", "build", "-o", entrain, "../../../cmd/entrain")
	adminToken = output(entrain, "token", "Admin", "--role", "admin")
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func output(name string, args ...string) string {
	command := exec.Command(name, args...)
	command.Stderr = os.Stderr
	return strings.TrimSpace(string(must(command.Output())))
}

// lacks skips a test for want of a tool, or fails it in CI.
func lacks(t *testing.T, tool string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal("this test needs ", tool)
	}
	t.Skip("this test needs ", tool)
}

// await returns how long it took.
func await(t testing.TB, what string, limit time.Duration, done func() bool) time.Duration {
	t.Helper()
	began := time.Now()
	for ; !done(); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > limit {
			t.Fatalf("waited %v for %s", limit, what)
		}
	}
	return time.Since(began)
}

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

type process struct {
	*exec.Cmd
	address string
	logFile string
	ended   chan struct{}
}

func start(t testing.TB, name string, args ...string) *process {
	p := &process{Cmd: exec.Command(name, args...), logFile: filepath.Join(t.TempDir(), "log"), ended: make(chan struct{})}
	log := must(os.Create(p.logFile))
	defer log.Close()
	p.Stdout, p.Stderr, p.SysProcAttr = log, log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { _ = p.Wait(); close(p.ended) }()
	t.Cleanup(func() {
		p.end(syscall.SIGKILL)
		if t.Failed() {
			text := p.log()
			t.Logf("%s %s:\n%s", filepath.Base(name), p.address, text[max(len(text)-2000, 0):])
		}
	})
	return p
}

func (p *process) log() string { return string(must(os.ReadFile(p.logFile))) }

func (p *process) awaitLog(t testing.TB, words string) time.Duration {
	t.Helper()
	return await(t, "the log to say "+words, waitLimit, func() bool { return strings.Contains(p.log(), words) }).Round(10 * time.Millisecond)
}

func (p *process) awaitHealth(t testing.TB, status int) time.Duration {
	t.Helper()
	return await(t, fmt.Sprint("/healthz to answer ", status), waitLimit, func() bool {
		response := must(http.Get("http://" + p.address + "/healthz"))
		defer response.Body.Close()
		return response.StatusCode == status
	}).Round(10 * time.Millisecond)
}

func (p *process) signal(s syscall.Signal) { _ = p.Process.Signal(s) }

// end returns the exit status.
func (p *process) end(s syscall.Signal) int {
	p.signal(s)
	<-p.ended
	return p.ProcessState.ExitCode()
}

var serving = regexp.MustCompile(` on (\S+) \(TCP and UDP\)`)

func serve(t testing.TB, args ...string) *process {
	t.Helper()
	p := start(t, entrain, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	await(t, "the server to start", waitLimit, func() bool { return serving.MatchString(p.log()) })
	p.address = serving.FindStringSubmatch(p.log())[1]
	return p
}

func (p *process) sectors() (listings []supervisor.Listing) {
	response := must(http.Get("http://" + p.address + "/sectors"))
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&listings); err != nil {
		panic(err)
	}
	return listings
}

// player is a client that wanders, or a console.
type player struct {
	*host.Client
	first   string
	mutex   sync.Mutex
	answers map[uint64]manager.Answer
}

func join(t testing.TB, server *process, config client.Config) *player {
	t.Helper()
	p, wanderer := &player{first: server.address, answers: map[uint64]manager.Answer{}}, bot.New(uint64(time.Now().UnixNano()), 3)
	step := func(now time.Duration, c *client.Client) (time.Duration, error) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		for _, e := range c.Events() {
			if answer, ok := e.Value.(manager.Answer); ok {
				p.answers[e.ID] = answer
			}
		}
		err := wanderer.Step(now, c)
		return wanderer.Deadline(), err
	}
	ctx, cancel := context.WithTimeout(t.Context(), waitLimit)
	defer cancel()
	var err error
	p.Client, err = host.Join(ctx, server.address, host.ClientConfig{Client: config, Step: step})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close() })
	return p
}

func console(t *testing.T, server *process) *player {
	t.Helper()
	return join(t, server, client.Config{Console: true, Token: adminToken})
}

// server returns the address at which the client plays, or "" while it does not.
func (p *player) server() (address string) {
	_ = p.Do(func(_ time.Duration, c *client.Client) {
		if c.Status() == client.Playing {
			address = cmp.Or(c.Server(), p.first)
		}
	})
	return address
}

func (p *player) put(r manager.Request) (number uint64) {
	_ = p.Do(func(_ time.Duration, c *client.Client) { number, _ = c.Ask(r) })
	return number
}

func (p *player) answer(number uint64) (manager.Answer, bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	answer, ok := p.answers[number]
	return answer, ok
}

func (p *player) ask(t *testing.T, r manager.Request) (answer manager.Answer) {
	t.Helper()
	number := p.put(r)
	await(t, "an answer", waitLimit, func() (ok bool) { answer, ok = p.answer(number); return ok })
	return answer
}

func spawn(n int) manager.Request {
	return manager.Request{Action: manager.Spawn, Name: fmt.Sprint("box", n), Position: vec.XYZ(float32(20+n%50*2), 0.5, float32(n/50*2))}
}

func find(n int) manager.Request {
	return manager.Request{Action: manager.Read, Path: fmt.Sprint("bodies/box", n, "/position")}
}

// save spawns a box, and wants to be told that it is saved.
func (p *player) save(t *testing.T, n int) {
	t.Helper()
	if answer := p.ask(t, spawn(n)); !answer.Saved {
		t.Fatalf("the answer to a spawn is %+v", answer)
	}
}

func (p *player) wantBoxes(t *testing.T, numbers ...int) {
	t.Helper()
	for _, n := range numbers {
		if answer := p.ask(t, find(n)); !answer.Granted {
			t.Errorf("box %d was answered as saved, and is lost: %s", n, answer.Reason)
		}
	}
}
