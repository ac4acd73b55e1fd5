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

// checkOutputs refuses an output that would overwrite an input, or another output. An empty path is neither.
func checkOutputs(inputs []string, outputs ...string) error {
	for i, output := range outputs {
		for _, input := range inputs {
			if overwrites(output, input) {
				return fmt.Errorf("the output %s would overwrite %s, which this command reads; name another file", forTerminal(output), forTerminal(input))
			}
		}
		for _, earlier := range outputs[:i] {
			if overwrites(output, earlier) {
				return fmt.Errorf("two outputs would go to %s", forTerminal(output))
			}
		}
	}
	return nil
}

// overwrites reports whether two paths lead to one regular file, or will once it is made, whatever links lie on the way.
func overwrites(output, other string) bool {
	if output == "" || other == "" {
		return false
	}
	if info, err := os.Stat(output); err == nil {
		return info.Mode().IsRegular() && sameFile(output, other)
	}
	return filepath.Base(output) == filepath.Base(other) && sameFile(filepath.Dir(output), filepath.Dir(other))
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// writeAtomically runs work to fill a file, or with no path gives it a nil writer. A path that cannot be
// written fails before the work, and work that fails leaves an older file as it was.
func writeAtomically(path, what string, mode fs.FileMode, work func(io.Writer) error) error {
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
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return cannot(err)
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	if err := work(out); err != nil {
		return err
	}
	err = errors.Join(out.Flush(), file.Close())
	if err == nil && temporary != path {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		return cannot(err)
	}
	return nil
}
