package manual

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// pathSpan matches a code span that is a path of two or more parts, with no placeholder in capitals.
var pathSpan = regexp.MustCompile(`^\.?[a-z]+(/[a-z0-9_.*-]+)+$`)

// missingPaths returns the code spans that name a file or folder of the repository which does not exist.
// A span counts if it starts with a folder at the root or is a Go file's path. The tutorial's are in the reader's own game.
func missingPaths(pages []page) (missing []passage) {
	for _, p := range pages {
		if p.path == tutorial {
			continue
		}
		for _, line := range p.prose {
			for _, span := range codeSpan.FindAllStringSubmatch(line.text, -1) {
				name := strings.TrimSuffix(span[1], "/...")
				if !pathSpan.MatchString(name) || !isSourcePath(name) {
					continue
				}
				if found, _ := filepath.Glob(filepath.Join(root, name)); len(found) == 0 {
					missing = append(missing, passage{p.path, line.line, name})
				}
			}
		}
	}
	return missing
}

func isSourcePath(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	_, err := os.Stat(filepath.Join(root, top))
	return path.Ext(name) == ".go" || err == nil
}

func TestSourcePathsExist(t *testing.T) {
	for _, name := range missingPaths(readPages(t)) {
		t.Errorf("%s: there is no %s", name.place(), name.text)
	}
	planted := parsePage("a.md", "`vec/doc.go` `internal/net/...` `vec/*.go` `bodies/crate` `vec/gone.go` `internal/gone` `gone/doc.go`")
	if missing := missingPaths([]page{planted}); len(missing) != 3 {
		t.Errorf("want the 3 planted faults, found %v", missing)
	}
}
