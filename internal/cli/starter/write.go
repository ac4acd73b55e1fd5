package starter

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// write puts the files in a directory that is new or empty, or is a repository with nothing checked out.
func (f files) write(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%q is a file: name a new or empty directory", dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if entry.Name() != ".git" {
			return fmt.Errorf("%q already holds %q: name a new or empty directory", dir, entry.Name())
		}
	}
	var made createdPaths
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if err := made.file(filepath.Join(dir, filepath.FromSlash(name)), f[name]); err != nil {
			made.undo()
			return fmt.Errorf("cannot write the game: %w", err)
		}
	}
	return nil
}

// createdPaths lists the files and directories that were not there before, parents first. The umask narrows their modes.
type createdPaths []string

func (c *createdPaths) file(name string, content []byte) error {
	if err := c.directory(filepath.Dir(name)); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	*c = append(*c, name)
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func (c *createdPaths) directory(name string) error {
	if _, err := os.Stat(name); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(name) == name {
		return err
	}
	if err := c.directory(filepath.Dir(name)); err != nil {
		return err
	}
	if err := os.Mkdir(name, 0o777); err != nil {
		return err
	}
	*c = append(*c, name)
	return nil
}

func (c createdPaths) undo() {
	for _, name := range slices.Backward(c) {
		_ = os.Remove(name) // the original error is the one to report
	}
}
