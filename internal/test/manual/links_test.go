package manual

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	link       = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading    = regexp.MustCompile(`^#+ (.*)`)
	notInSlugs = regexp.MustCompile(`[^\p{L}\p{N}_ -]`)
)

// anchors returns each page's path, and that path with each of its headings as GitHub names them.
func anchors(pages []page) map[string]bool {
	known := map[string]bool{}
	for _, p := range pages {
		known[p.path] = true
		for _, line := range p.prose {
			title := heading.FindStringSubmatch(link.ReplaceAllString(line.text, ""))
			if title == nil {
				continue
			}
			first := p.path + "#" + strings.ReplaceAll(notInSlugs.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-")
			anchor := first
			for n := 1; known[anchor]; n++ {
				anchor = fmt.Sprintf("%s-%d", first, n)
			}
			known[anchor] = true
		}
	}
	return known
}

// targets returns where the page's relative links lead, from the root.
func (p page) targets() (targets []passage) {
	for _, line := range p.prose {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(line.text, ""), -1) {
			switch target := match[1]; {
			case strings.HasPrefix(target, "#"):
				targets = append(targets, passage{p.path, line.line, p.path + target})
			case !strings.Contains(target, "://"):
				targets = append(targets, passage{p.path, line.line, path.Join(path.Dir(p.path), target)})
			}
		}
	}
	return targets
}

func brokenLinks(pages []page) (broken []passage) {
	known := anchors(pages)
	for _, p := range pages {
		for _, target := range p.targets() {
			if _, err := os.Stat(filepath.Join(root, target.text)); err != nil && !known[target.text] {
				broken = append(broken, target)
			}
		}
	}
	return broken
}

func TestLinksResolve(t *testing.T) {
	for _, target := range brokenLinks(readPages(t)) {
		t.Errorf("%s: there is no %s", target.place(), target.text)
	}
	planted := parsePage("docs/a.md", "# A `b`, c\n[fine](#a-b-c) [fine](../go.mod) [wrong](#a) [wrong](b.md)")
	if broken := brokenLinks([]page{planted}); len(broken) != 2 {
		t.Errorf("want the 2 planted faults, found %v", broken)
	}
}

func TestTheReadmeLeadsToEveryPage(t *testing.T) {
	linked := map[string]bool{"README.md": true}
	for _, target := range parsePage("README.md", readFile(t, filepath.Join(root, "README.md"))).targets() {
		linked[target.text] = true
	}
	for _, p := range readPages(t) {
		if !linked[p.path] {
			t.Errorf("README.md has no link to %s", p.path)
		}
	}
}
