package scene

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/entrain/entrain/internal/tomlfile"
)

// Open returns the registered scene of that name, or else reads the file at that path.
func Open(nameOrFile string) (*Scene, error) {
	if s, ok := Lookup(nameOrFile); ok {
		return s, nil
	}
	data, err := readFile(nameOrFile)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(nameOrFile, `./\`) {
		return nil, fmt.Errorf("unknown scene %q: it is neither built in nor a file%s", nameOrFile, tomlfile.Hint(nameOrFile, Names()))
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the scene %q: %w", nameOrFile, err)
	}
	return Parse(nameOrFile, data)
}

// readFile reads at most one byte more than Parse accepts.
func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // A pipe or a device could block for ever.
		return nil, errors.New("it is not a regular file")
	}
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".gltf" || extension == ".glb" {
		return nil, errors.New("glTF is not supported; scene files are TOML")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, tomlfile.MaxBytes+1))
}
