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

// fileSet is a set of source files, by slash-separated path.
type fileSet map[string][]byte

// readFileSet reads the files under root, leaving out the files and directories that skip names.
func readFileSet(source fs.FS, root string, skip func(path string) bool) (fileSet, error) {
	files := fileSet{}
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

// key returns a cache key that hashes the files' paths and contents, and the build options.
func (t fileSet) key(name string, options ...string) string {
	summary := fmt.Appendf(nil, "%q\n", options)
	for _, path := range slices.Sorted(maps.Keys(t)) {
		summary = fmt.Appendf(summary, "%q %x\n", path, sha256.Sum256(t[path]))
	}
	sum := sha256.Sum256(summary)
	return fmt.Sprintf("%s-%x", name, sum[:12])
}

func (t fileSet) write(dir string) error {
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
