package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const root = "../../.."

// page is a Markdown file, divided into its fenced blocks and the rest.
type page struct {
	path   string // from the root, with slashes
	prose  []passage
	blocks []block
}

// passage is some text, and the place where it starts.
type passage struct {
	path string
	line int
	text string
}

func (p passage) place() string { return fmt.Sprintf("%s:%d", p.path, p.line) }

type block struct {
	passage
	language string
	given    string // what a comment <!-- given: ... --> on the line above declares
}

var (
	fence        = regexp.MustCompile("^(\\s*)```(\\w*)")
	givenComment = regexp.MustCompile(`^\s*<!-- given: (.*) -->$`)
	codeSpan     = regexp.MustCompile("`([^`]+)`")
)

func parsePage(path, text string) page {
	p := page{path: path}
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i := 0; i < len(lines); i++ {
		opening := fence.FindStringSubmatch(lines[i])
		if opening == nil {
			p.prose = append(p.prose, passage{path, i + 1, lines[i]})
			continue
		}
		b := block{passage: passage{path: path, line: i + 2}, language: opening[2]}
		if given := givenComment.FindStringSubmatch(lines[max(i-1, 0)]); given != nil {
			b.given = given[1]
		}
		for i++; i < len(lines) && !fence.MatchString(lines[i]); i++ {
			b.text += strings.TrimPrefix(lines[i], opening[1]) + "\n"
		}
		p.blocks = append(p.blocks, b)
	}
	return p
}

func readPages(t *testing.T) (pages []page) {
	t.Helper()
	for _, pattern := range []string{"*.md", "physics/README.md", "docs/*.md", "docs/spec/*.md", "examples/*.md"} {
		names, _ := filepath.Glob(filepath.Join(root, pattern))
		if len(names) == 0 {
			t.Fatalf("there is no %s", pattern)
		}
		for _, name := range names {
			path, _ := filepath.Rel(root, name)
			pages = append(pages, parsePage(filepath.ToSlash(path), readFile(t, name)))
		}
	}
	return pages
}

// readBlocks returns the blocks in a language, of which there must be some.
func readBlocks(t *testing.T, language string) (blocks []block) {
	t.Helper()
	for _, p := range readPages(t) {
		for _, b := range p.blocks {
			if b.language == language {
				blocks = append(blocks, b)
			}
		}
	}
	if len(blocks) == 0 {
		t.Fatalf("found no block of %s", language)
	}
	return blocks
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
