// Package netlab lets tests run the command line as real processes, in Linux network namespaces with
// real NATs between them. The tests themselves are behind the build tags netns and load.
package netlab

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

const (
	waitLimit  = 2 * time.Minute // only a failing test waits this long
	commandEnv = "ENTRAIN_TEST_MAIN"
)

// RunIfChild runs main, and never returns, if this test binary was started by [Machine.Start]. Call it from TestMain.
func RunIfChild(main func()) {
	if os.Getenv(commandEnv) != "" {
		main()
	}
}

// Machine is a place to run things.
type Machine struct {
	IP        string
	t         *testing.T
	namespace string // empty for the test's own
	home      string
}

// Local is the test's own machine, with a home of its own.
func Local(t *testing.T) *Machine { return &Machine{IP: "127.0.0.1", t: t, home: t.TempDir()} }

func (m *Machine) command(ctx context.Context, args ...string) *exec.Cmd {
	if m.namespace != "" {
		args = append([]string{"ip", "netns", "exec", m.namespace}, args...)
	}
	return exec.CommandContext(ctx, args[0], args[1:]...)
}

// Shell runs a script, which must succeed, and returns its output.
func (m *Machine) Shell(script string) string {
	m.t.Helper()
	output, err := m.command(m.t.Context(), "sh", "-ec", script).CombinedOutput()
	if err != nil {
		m.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// Process is a running command. It ends with the test at the latest.
type Process struct {
	t              *testing.T
	command        *exec.Cmd
	stdout, stderr transcript
	done           chan struct{}
	err            error
}

// Start runs the program with the words of line as its arguments.
func (m *Machine) Start(line string) *Process {
	m.t.Helper()
	self, _ := os.Executable()
	p := &Process{t: m.t, command: m.command(m.t.Context(), append([]string{self}, strings.Fields(line)...)...), done: make(chan struct{})}
	p.command.Env = append(os.Environ(), commandEnv+"=1", "ENTRAIN_HOME="+m.home)
	p.command.Stdout, p.command.Stderr, p.command.WaitDelay = &p.stdout, &p.stderr, 10*time.Second
	p.command.Cancel = func() error { return p.command.Process.Signal(syscall.SIGTERM) }
	if err := p.command.Start(); err != nil {
		m.t.Fatal(err)
	}
	go func() {
		p.err = p.command.Wait()
		close(p.done)
	}()
	m.t.Cleanup(func() {
		<-p.done
		if m.t.Failed() {
			m.t.Logf("%s:\n%.4000s", line, p.Output())
		}
	})
	return p
}

// Output is what the process has written so far.
func (p *Process) Output() string { return p.stdout.String() + p.stderr.String() }

// Await returns the last group of a pattern, once that matches the output.
func (p *Process) Await(pattern string) string {
	p.t.Helper()
	compiled := regexp.MustCompile(pattern)
	for deadline, hasEnded := time.Now().Add(waitLimit), false; ; time.Sleep(20 * time.Millisecond) {
		if match := compiled.FindStringSubmatch(p.Output()); match != nil {
			return match[len(match)-1]
		}
		if hasEnded || time.Now().After(deadline) {
			p.t.Fatalf("the output never matched %s", pattern)
		}
		hasEnded = p.HasEnded()
	}
}

// HasEnded does not wait.
func (p *Process) HasEnded() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// ProcessorTime is what a process that has ended used.
func (p *Process) ProcessorTime() time.Duration {
	return p.command.ProcessState.UserTime() + p.command.ProcessState.SystemTime()
}

// Stop asks the process to end, and requires that it does so cleanly.
func (p *Process) Stop() {
	p.t.Helper()
	_ = p.command.Cancel()
	<-p.done
	if p.err != nil {
		p.t.Fatal(p.err)
	}
}

// BotReport is what the command bot prints.
type BotReport struct {
	Joined, Desyncs, Disconnects, Relayed int

	HashChecks     int     `json:"hash_checks"`
	InputChanges   int     `json:"input_changes"`
	LongestSilence float64 `json:"longest_silence_seconds"`
	Confirmed      int     `json:"confirmed_tick"`
}

// Report waits for bots, and requires that they all played to the end without losing their connections.
func (p *Process) Report() (report BotReport) {
	p.t.Helper()
	<-p.done
	if err := json.Unmarshal([]byte(p.stdout.String()), &report); err != nil || p.err != nil || report.Disconnects != 0 {
		p.t.Fatalf("the bots ended with %v: %s", p.err, p.Output())
	}
	return report
}

type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(data)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
