//go:build tutorial

package starter_test

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"go/format"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// block matches a fenced block, and the file that the sentence before it says to replace.
var block = regexp.MustCompile("(?s)(?:Replace `([^`]+)`:\n\n)?```(\\w+)\n(.*?)```")

// reader does what the tutorial says, in the working directory.
type reader struct {
	t       *testing.T
	program string
	modes   map[string][]string // by command
}

func TestTutorialWordForWord(t *testing.T) {
	text, err := os.ReadFile("../../../docs/tutorial.md")
	must(t, err)
	r := reader{t: t, program: filepath.Join(t.TempDir(), "game.exe"), modes: map[string][]string{}}
	t.Setenv("ENTRAIN_HOME", t.TempDir())
	t.Setenv("ENTRAIN_CACHE", t.TempDir())
	t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -mod=readonly") // go.mod and go.sum must be right as written
	t.Chdir(t.TempDir())
	for _, b := range block.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r\n", "\n"), -1) {
		if file, language, content := b[1], b[2], b[3]; language == "sh" {
			for line := range strings.Lines(content) {
				r.execute(strings.Fields(line))
			}
		} else {
			r.replace(file, content)
		}
	}
	for _, command := range []string{"serve", "lab"} {
		if want := []string{"rollback", "authoritative", "relay"}; !slices.Equal(r.modes[command], want) {
			t.Errorf("%s ran in the modes %q, want %q", command, r.modes[command], want)
		}
	}
	if lines := r.countLines(); lines >= 100 {
		t.Errorf("the game has %d lines of Go, want under 100", lines)
	} else {
		t.Logf("the game has %d lines of Go", lines)
	}
}

func (r reader) replace(file, content string) {
	if _, err := os.Stat(file); err != nil {
		r.t.Fatalf("no file is named to be replaced by this (%v):\n%s", err, content)
	}
	if formatted, _ := format.Source([]byte(content)); filepath.Ext(file) == ".go" && string(formatted) != content {
		r.t.Errorf("%s is not as gofmt has it, so its lines cannot be counted", file)
	}
	must(r.t, os.WriteFile(file, []byte(content), 0o600))
}

func (r reader) execute(words []string) {
	r.t.Log("$", strings.Join(words, " "))
	switch line := strings.Join(words, " "); {
	case words[0] == "entrain":
		if status, output := runEntrain(r.t, words[1:]...); status != 0 {
			r.t.Fatal(output)
		}
	case words[0] == "cd": // into the new game, which must be sound wherever it is moved
		moved := filepath.Join(r.t.TempDir(), "moved here")
		must(r.t, os.Rename(words[1], moved))
		r.t.Chdir(moved)
		r.run("go", "vet", "./...")
		r.run("go", "test", "./...")
	case strings.HasPrefix(line, "go run . "): // "go run" would not pass on the order to stop
		r.run("go", "build", "-o", r.program, ".")
		r.runGame(words[3:])
	case words[0] == "go":
		r.run(words...)
	default:
		r.t.Fatalf("this test cannot run %q", line)
	}
}

func (r reader) run(words ...string) string {
	output, err := exec.CommandContext(r.t.Context(), words[0], words[1:]...).CombinedOutput()
	if err != nil {
		r.t.Fatalf("%q: %v\n%s", words, err, output)
	}
	return string(output)
}

func (r reader) runGame(args []string) {
	var mode string
	switch args[0] {
	case "demo":
		mode = r.serve(append(args, "--no-open"))
	case "serve":
		mode = r.serve(args)
	default: // the lab, which fails unless its match converges
		output := r.run(append([]string{r.program}, args...)...)
		match := regexp.MustCompile(`sumo, (\w+), 2 players`).FindStringSubmatch(output)
		if match == nil {
			r.t.Fatalf("this was no match of sumo for two:\n%s", output)
		}
		mode = match[1]
	}
	r.modes[args[0]] = append(r.modes[args[0]], mode)
}

// serve returns the mode of the one sector that a server must offer. With no PATH, it builds no page.
func (r reader) serve(args []string) string {
	ctx, stop := context.WithCancel(r.t.Context())
	server := exec.CommandContext(ctx, r.program, append(args, "--listen", "127.0.0.1:0")...)
	server.Env, server.Stderr = append(os.Environ(), "PATH="), r.t.Output()
	output, err := server.StdoutPipe()
	must(r.t, cmp.Or(err, server.Start()))
	defer func() { stop(); _ = server.Wait() }()
	for lines := bufio.NewScanner(output); lines.Scan(); {
		url, ok := strings.CutPrefix(lines.Text(), "Play at ")
		if !ok {
			continue
		}
		response, err := http.Get(url + "sectors")
		must(r.t, err)
		defer response.Body.Close()
		var sectors []struct{ Name, Mode string }
		if err := json.NewDecoder(response.Body).Decode(&sectors); err != nil || len(sectors) != 1 || sectors[0].Name != "sumo" {
			r.t.Fatalf("%q serves %v (%v), want sumo alone", args, sectors, err)
		}
		return sectors[0].Mode
	}
	r.t.Fatalf("%q ended before it served", args)
	return ""
}

// countLines counts every line of the game's Go, blank or not, but for its test's.
func (r reader) countLines() (lines int) {
	for _, name := range list(r.t, ".") {
		if filepath.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") && !strings.HasPrefix(name, "third_party/") {
			text, err := os.ReadFile(name)
			must(r.t, err)
			lines += strings.Count(string(text), "\n")
		}
	}
	return lines
}
