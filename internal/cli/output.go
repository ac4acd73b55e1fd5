package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// checkApart refuses outputs that would overwrite one another.
func checkApart(paths ...string) error {
	seen := map[string]bool{}
	for _, path := range paths {
		whole, _ := filepath.Abs(path) // with no working directory, writing fails anyway
		if path != "" && path != os.DevNull && seen[whole] {
			return fmt.Errorf("two outputs would go to %s", forTerminal(path))
		}
		seen[whole] = path != ""
	}
	return nil
}

// writeWhole runs work that fills a file, or with no path gives it a nil writer. A path that
// cannot be written fails before the work, and work that fails leaves an older file as it was.
func writeWhole(path, what string, work func(io.Writer) error) error {
	if path == "" {
		return work(nil)
	}
	cannot := func(err error) error {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err // whose path may be the temporary one
		}
		return fmt.Errorf("cannot write %s to %s: %w", what, forTerminal(path), err)
	}
	temporary := filepath.Join(filepath.Dir(path), fmt.Sprintf(".%s.%d", filepath.Base(path), os.Getpid()))
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		temporary = path // a device, a pipe or a link is written through
	} else {
		defer func() { _ = os.Remove(temporary) }() // it is gone already if all went well
	}
	file, err := os.Create(temporary)
	if err != nil {
		return cannot(err)
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	if err := work(out); err != nil {
		return err
	}
	if err = errors.Join(out.Flush(), file.Close()); err == nil && temporary != path {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		return cannot(err)
	}
	return nil
}
