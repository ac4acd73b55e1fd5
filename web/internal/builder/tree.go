package builder

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// tree is a set of source files, by slash-separated path.
type tree map[string][]byte

// readTree reads the files under root, leaving out the files and directories that skip names.
func readTree(source fs.FS, root string, skip func(path string) bool) (tree, error) {
	files := tree{}
	err := fs.WalkDir(source, root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && skip(path):
			return fs.SkipDir
		case !entry.IsDir() && !skip(path):
			files[path], err = fs.ReadFile(source, path)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read the page's source: %w", err)
	}
	return files, nil
}

// key names the files' paths and contents, and the recipe that builds them.
func (t tree) key(name string, recipe ...string) string {
	summary := fmt.Appendf(nil, "%q\n", recipe)
	for _, path := range slices.Sorted(maps.Keys(t)) {
		summary = fmt.Appendf(summary, "%q %x\n", path, sha256.Sum256(t[path]))
	}
	sum := sha256.Sum256(summary)
	return fmt.Sprintf("%s-%x", name, sum[:12])
}

func (t tree) write(dir string) error {
	for path, content := range t {
		target := filepath.Join(dir, filepath.FromSlash(path))
		if err := os.MkdirAll(filepath.Dir(target), 0o750); err != nil {
			return fmt.Errorf("cannot unpack the page's source: %w", err)
		}
		if err := os.WriteFile(target, content, 0o600); err != nil {
			return fmt.Errorf("cannot unpack the page's source: %w", err)
		}
	}
	return nil
}
