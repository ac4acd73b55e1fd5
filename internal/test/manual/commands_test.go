package manual

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/entrain/entrain/internal/cli"
)

var (
	shellComment = regexp.MustCompile(`(^|\s)#.*`)
	shellWord    = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s'"|&;()<>])+|[|&;()<>]`)
	placeholder  = regexp.MustCompile(`^[A-Z][A-Z+:_-]*(\.\w+)?$|\$|\.\.\.`)
	assignment   = regexp.MustCompile(`^\w+=`)
	testFunction = regexp.MustCompile(`(?m)^func ((?:Test|Benchmark|Fuzz|Example)\w*)`)
)

func commands() *cobra.Command {
	root := cli.Program{Name: "entrain", Stdout: io.Discard, Stderr: io.Discard}.Commands()
	root.InitDefaultVersionFlag()
	return root
}

// shellLines returns the page's code spans and the lines of its shell blocks, and those that follow a prompt in any other.
func (p page) shellLines() (lines []passage) {
	for _, line := range p.prose {
		for _, span := range codeSpan.FindAllStringSubmatch(line.text, -1) {
			lines = append(lines, passage{p.path, line.line, strings.ReplaceAll(span[1], `\|`, "|")})
		}
	}
	for _, b := range p.blocks {
		for i, line := range strings.Split(strings.ReplaceAll(b.text, "\\\n", ""), "\n") {
			if line, prompted := strings.CutPrefix(line, "$ "); prompted || b.language == "sh" {
				lines = append(lines, passage{p.path, b.line + i, line})
			}
		}
	}
	return lines
}

// splitCommands returns the words of each simple command in a line.
func splitCommands(line string) [][]string {
	all := [][]string{nil}
	for _, word := range shellWord.FindAllString(shellComment.ReplaceAllString(line, ""), -1) {
		switch last := &all[len(all)-1]; {
		case len(word) == 1 && strings.ContainsAny(word, "|&;()<>"):
			all = append(all, nil)
		case len(*last) > 0 || !assignment.MatchString(word):
			*last = append(*last, strings.Trim(word, `'"[]`))
		}
	}
	return slices.DeleteFunc(all, func(words []string) bool { return len(words) < 2 })
}

func checkCommand(t *testing.T, words []string) error {
	isProgram := func(word string) bool { return word == "." || word == "./cmd/entrain" }
	isCommand := func(c *cobra.Command) bool { return c.Name() == words[0] }
	switch program := slices.IndexFunc(words, isProgram); {
	case words[0] == "entrain" || words[0] == "./entrain":
		return checkEntrain(words[1:])
	case words[0] == "go" && words[1] == "run" && program > 0:
		return checkEntrain(words[program+1:])
	case slices.ContainsFunc(commands().Commands(), isCommand) && strings.HasPrefix(words[1], "--"):
		return checkEntrain(words)
	case words[0] == "go" && words[1] == "test":
		return checkGoTest(t, words[2:])
	case words[0] == "make":
		return checkMake(t, words[1:])
	}
	return nil
}

// checkEntrain requires a real command and real flags, and parses each value that is no placeholder.
func checkEntrain(words []string) error {
	if len(words) == 0 || placeholder.MatchString(words[0]) {
		return nil
	}
	command, words, err := commands().Find(words)
	if err != nil {
		return err
	}
	command.InitDefaultHelpFlag()
	for i, word := range words {
		name, isFlag := strings.CutPrefix(word, "--")
		if !isFlag {
			continue
		}
		name, value, hasValue := strings.Cut(name, "=")
		flag := command.Flags().Lookup(name)
		if flag == nil {
			return fmt.Errorf("%s has no flag --%s", command.CommandPath(), name)
		}
		if !hasValue && flag.NoOptDefVal == "" && i+1 < len(words) {
			value, hasValue = words[i+1], true
		}
		needsTag := name == "engine" && (value == "bullet" || value == "ode")
		if hasValue && !needsTag && !placeholder.MatchString(value) {
			if err := flag.Value.Set(value); err != nil {
				return fmt.Errorf("--%s %s: %w", name, value, err)
			}
		}
	}
	return nil
}

// checkGoTest requires that the packages exist, and that each alternative of a pattern matches a test of theirs.
func checkGoTest(t *testing.T, words []string) error {
	var tests, patterns []string
	for i, word := range words {
		switch {
		case strings.HasPrefix(word, "./") && !strings.HasSuffix(word, "..."):
			if _, err := os.Stat(filepath.Join(root, word)); err != nil {
				return err
			}
			files, _ := filepath.Glob(filepath.Join(root, word, "*_test.go"))
			for _, file := range files {
				for _, match := range testFunction.FindAllStringSubmatch(readFile(t, file), -1) {
					tests = append(tests, match[1])
				}
			}
		case i > 0 && slices.Contains([]string{"-run", "-bench", "-fuzz"}, words[i-1]) && word != "^$":
			top, _, _ := strings.Cut(word, "/")
			patterns = append(patterns, strings.Split(top, "|")...)
		}
	}
	for _, pattern := range patterns {
		expression, err := regexp.Compile(pattern)
		if err != nil || len(tests) > 0 && !slices.ContainsFunc(tests, expression.MatchString) {
			return fmt.Errorf("no test matches %q", pattern)
		}
	}
	return nil
}

func checkMake(t *testing.T, words []string) error {
	makefile := "\n" + readFile(t, filepath.Join(root, "Makefile"))
	for _, word := range words {
		if variable, _, isVariable := strings.Cut(word, "="); isVariable && !strings.Contains(makefile, "$("+variable+")") {
			return fmt.Errorf("the Makefile has no variable %s", variable)
		} else if !isVariable && !strings.Contains(makefile, "\n"+word+":") {
			return fmt.Errorf("the Makefile has no target %s", word)
		}
	}
	return nil
}

func TestCommandLinesAreReal(t *testing.T) {
	for _, p := range readPages(t) {
		for _, line := range p.shellLines() {
			for _, words := range splitCommands(line.text) {
				if err := checkCommand(t, words); err != nil {
					t.Errorf("%s: %s: %v", line.place(), line.text, err)
				}
			}
		}
	}
	planted := parsePage("a.md", "`entrain play` `serve --date x` `make it`\n```sh\nA=$(entrain lab a --mode lockstep)\n"+
		"go run ./cmd/entrain demo --open\ngo test ./vec -run XXX\n```")
	faults := 0
	for _, line := range planted.shellLines() {
		if slices.ContainsFunc(splitCommands(line.text), func(words []string) bool { return checkCommand(t, words) != nil }) {
			faults++
		}
	}
	if faults != 6 {
		t.Errorf("found %d of the 6 planted faults", faults)
	}
}

func TestTheReferenceListsEveryCommand(t *testing.T) {
	reference := readFile(t, filepath.Join(root, "docs", "cli.md"))
	for _, command := range commands().Commands() {
		if !strings.Contains(reference, "| [`"+command.Name()) {
			t.Errorf("the table in docs/cli.md lacks %s", command.Name())
		}
	}
}
