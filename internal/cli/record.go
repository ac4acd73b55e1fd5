package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/scene"
)

// recordingMode keeps other users from a recording, which holds server-only state and players' names.
const recordingMode = 0o600

// recordingPaths returns a file for each scene's sector, or none if the path is "".
// The first is the path, and each other lies beside it, under its own name.
func recordingPaths(scenes []*scene.Scene, path string) []string {
	if path == "" {
		return nil
	}
	paths := []string{path}
	extension := filepath.Ext(path)
	for _, s := range scenes[1:] {
		paths = append(paths, strings.TrimSuffix(path, extension)+"-"+url.QueryEscape(s.Name)+extension)
	}
	return paths
}

// record starts to record each scene's sector, unless the path is "". Stop finishes the files.
func (p Program) record(server *host.Server, scenes []*scene.Scene, path string) (stop func() error, err error) {
	var stops []func() error
	stop = func() (err error) {
		for _, stop := range stops {
			err = errors.Join(err, stop())
		}
		return err
	}
	for i, own := range recordingPaths(scenes, path) {
		finish, err := p.recordTo(server, scenes[i].Name, own)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("cannot record: %w", err), stop())
		}
		stops = append(stops, finish)
	}
	return stop, nil
}

// recordTo starts another file at each reload, since a recording holds one scene.
func (p Program) recordTo(server *host.Server, sector, path string) (finish func() error, err error) {
	stop, err := server.RecordRuns(sector, func() (io.WriteCloser, error) {
		if err := p.rotate(path); err != nil {
			return nil, err
		}
		return os.OpenFile(path, os.O_WRONLY|os.O_CREATE, recordingMode)
	})
	if err != nil {
		return nil, err
	}
	return func() error {
		if err := stop(); err != nil {
			return fmt.Errorf("the recording %s is cut short: %w", forTerminal(path), err)
		}
		return nil
	}, nil
}

// rotate renames a non-empty file to PATH.N, so that a server that restarts after a crash keeps the recording of it.
func (p Program) rotate(path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil //nolint:nilerr // opening it will say what is wrong
	}
	for n := 1; ; n++ {
		rotated := fmt.Sprint(path, ".", n)
		if _, err := os.Lstat(rotated); errors.Is(err, fs.ErrNotExist) {
			fmt.Fprintf(p.Stderr, "The earlier %s is now %s.\n", forTerminal(path), forTerminal(rotated))
			return os.Rename(path, rotated)
		} else if err != nil {
			return err
		}
	}
}
