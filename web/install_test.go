//go:build browser && install && linux

package web_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
)

// installedTag is given to a copy of the checkout, which stands in for the published repository.
const installedTag = "v1.0.0"

// shell runs programs in a directory, with more in the environment.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func (s shell) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir = s.dir
	command.Stderr = s.t.Output()
	command.Env = append(command.Environ(), s.env...)
	return command
}

func (s shell) run(program string, args ...string) string {
	s.t.Helper()
	output, err := s.command(program, args...).Output()
	if err != nil {
		s.t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, output)
	}
	return strings.TrimSpace(string(output))
}

// publish commits and tags a copy of the checkout as it is now, and returns a shell in it.
func publish(t *testing.T) shell {
	requireTool(t, "git")
	checkout := shell{t: t}
	checkout.dir = checkout.run(requireTool(t, "go"), "list", "-m", "-f", "{{.Dir}}")
	checkout.run("go", "mod", "download")
	clone := shell{t, t.TempDir(), []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file"}}
	checkout.run("sh", "-c", `git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$0"`, clone.dir)
	clone.run("git", "init", "--quiet", "--initial-branch=main")
	clone.run("git", "add", "--all")
	clone.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message=Release")
	clone.run("git", "tag", installedTag)
	return clone
}

// newUserShell returns a shell in an empty directory, whose go command takes the library from the clone.
// It has a module cache of its own, so that the user's never holds a false release, and fills it from theirs.
func newUserShell(clone shell) shell {
	downloads := filepath.Join(clone.run("go", "env", "GOMODCACHE"), "cache", "download")
	return shell{clone.t, clone.t.TempDir(), slices.Concat(clone.env, []string{
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + clone.dir + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
		"GOPRIVATE=" + module, "GOPROXY=file://" + downloads, "GOSUMDB=off", "GOWORK=off",
		"GOMODCACHE=" + clone.t.TempDir(), "GOFLAGS=-modcacherw -trimpath",
	})}
}

type installedVersion struct {
	Module, Release, Commit string
	Modified                bool
	Program                 struct{ Module string }
}

func checkVersion(s shell, program string, want installedVersion) {
	s.t.Helper()
	want.Module, want.Release = module, installedTag
	var got installedVersion
	if err := json.Unmarshal([]byte(s.run(program, "version", "--json")), &got); err != nil || got != want {
		s.t.Errorf("the version is %+v (%v), want %+v", got, err, want)
	}
}

// awaitPage waits for as long as the page is being built, which the builder limits.
func awaitPage(t *testing.T, address string) {
	for ; ; time.Sleep(200 * time.Millisecond) {
		response, err := http.Get(address)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		err = errors.Join(err, response.Body.Close())
		if err == nil && response.StatusCode == http.StatusOK {
			return
		}
		if !strings.Contains(string(body), "Building the page") {
			t.Fatalf("the page answers %s (%v):\n%s", response.Status, err, body)
		}
	}
}

// playDemo runs a program's demo with a new user's cache and settings, and rolls into the arena's crates.
// It returns what the program left in that cache.
func playDemo(s shell, program string) []os.DirEntry {
	t := s.t
	cache := s.t.TempDir()
	s.env = slices.Concat(s.env, []string{"ENTRAIN_CACHE=" + cache, "ENTRAIN_HOME=" + t.TempDir()})
	demo := s.command(program, "demo", "--no-open", "--listen", "127.0.0.1:0")
	stdout, err := demo.StdoutPipe()
	if err == nil {
		err = demo.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = demo.Process.Signal(syscall.SIGTERM) // Wait reports one that has ended already
		if err := demo.Wait(); err != nil {
			t.Errorf("the demo ended with %v", err)
		}
	})
	var address string
	for lines, found := bufio.NewScanner(stdout), false; !found; {
		if !lines.Scan() {
			t.Fatal("the demo printed no address")
		}
		address, found = strings.CutPrefix(lines.Text(), "Play at ")
	}
	awaitPage(t, address)

	p := openTab(startChromium(t), t, address+"?sector=arena&quality=low")
	p.await(`entrain.client.status.phase === "playing" && entrain.client.pose(entrain.client.match.controls[0].body)`)
	evaluate[bool](p, `
		window.here = () => Array.from(entrain.client.pose(entrain.client.match.controls[0].body).subarray(0, 3));
		window.start = here();
		window.checks = 0;
		entrain.client.on("check", () => { checks++; });
		entrain.client.on("stats", (stats) => { window.stats = stats; });
		entrain.view.camera.yaw = Math.atan2(start[0], start[2]); // toward the middle
		true`)
	p.key("KeyW", input.DispatchKeyEventTypeKeyDown)
	p.await("Math.hypot(start[0], start[2]) - Math.hypot(here()[0], here()[2]) > 3 && checks > 1 && stats")
	p.key("KeyW", input.DispatchKeyEventTypeKeyUp)
	if desyncs := evaluate[int](p, "stats.desyncs"); desyncs != 0 {
		t.Errorf("the page had %d desyncs", desyncs)
	}
	built, _ := os.ReadDir(filepath.Join(cache, "page"))
	return built
}

func TestInstalledFromTheArchive(t *testing.T) {
	requireTool(t, "npm")
	clone := publish(t)
	clone.run(requireTool(t, "make"), "dist", "TARGETS=linux/"+runtime.GOARCH)
	folder := "entrain_" + installedTag + "_linux_" + runtime.GOARCH
	downloads := shell{t: t, dir: filepath.Join(clone.dir, "dist")}
	downloads.run("sha256sum", "--check", "--strict", "SHA256SUMS")
	user := shell{t, t.TempDir(), []string{"PATH=" + t.TempDir()}}
	downloads.run("tar", "-xzf", folder+".tar.gz", "-C", user.dir)
	program := filepath.Join(user.dir, folder, "entrain")
	checkVersion(user, program, installedVersion{Commit: clone.run("git", "rev-parse", "HEAD")})

	notices, err := os.ReadFile(filepath.Join(user.dir, folder, "THIRD-PARTY-LICENSES.txt"))
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"Go 1.", "npm three "}
	for line := range strings.Lines(clone.run("go", "version", "-m", program)) {
		if words := strings.Fields(line); words[0] == "dep" {
			want = append(want, words[1]+" "+words[2])
		}
	}
	for _, name := range want {
		if !strings.Contains(string(notices), "=\n"+name) || len(want) < 10 {
			t.Errorf("the licences lack %s, of %d", name, len(want))
		}
	}
	if err := os.RemoveAll(clone.dir); err != nil {
		t.Fatal(err)
	}
	if built := playDemo(user, program); len(built) > 0 {
		t.Errorf("the release built %v", built)
	}
}

const importingProgram = `package main

import (
	"fmt"
	"os"

	"` + module + `"
	"` + module + `/physics"
	"` + module + `/shape"
)

func main() {
	if len(os.Args) > 1 {
		entrain.Main()
	}
	w, err := physics.NewWorld(physics.Settings{TickRate: 60})
	if err != nil {
		panic(err)
	}
	id, _ := w.Add(physics.BodyDef{Shape: shape.Sphere(1)})
	for range 60 {
		w.Step()
	}
	ball, _ := w.Body(id)
	fmt.Printf("%.1f", ball.Position.Y)
}
`

func TestInstalledByGo(t *testing.T) {
	requireTool(t, "npm")
	user := newUserShell(publish(t))
	t.Run("the command", func(t *testing.T) {
		user := shell{t, t.TempDir(), slices.Concat(user.env, []string{"GOBIN=" + user.dir})}
		user.run("go", "install", module+"/cmd/entrain@"+installedTag)
		program := filepath.Join(user.run("go", "env", "GOBIN"), "entrain")
		checkVersion(user, program, installedVersion{})
		if built := playDemo(user, program); len(built) == 0 {
			t.Error("the page was not built from the embedded source")
		}
	})
	t.Run("the library", func(t *testing.T) {
		user := shell{t, t.TempDir(), user.env}
		if err := os.WriteFile(filepath.Join(user.dir, "main.go"), []byte(importingProgram), 0o600); err != nil {
			t.Fatal(err)
		}
		user.run("go", "mod", "init", "example.com/fall")
		user.run("go", "get", module+"@"+installedTag)
		user.run("go", "build")
		if height := user.run("./fall"); height != "-4.9" {
			t.Errorf("after a second the ball is at %s m", height)
		}
		var want installedVersion
		want.Program.Module = "example.com/fall"
		checkVersion(user, "./fall", want)
	})
}
