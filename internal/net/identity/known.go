package identity

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// KnownServers names a file like SSH's known_hosts. Each line has a server's address and its public key.
type KnownServers string

// Key returns the key stored for an address, or nil.
func (k KnownServers) Key(address string) ([]byte, error) {
	text, err := readText(string(k))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the known servers: %w", err)
	}
	key, err := findKey(text, address)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", k, err)
	}
	return key, nil
}

// findKey fails on any bad line, because one that was skipped might be the one that matters.
func findKey(text, address string) (found []byte, err error) {
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		if len(fields) != 2 {
			return nil, fmt.Errorf("%d: a line is a server's HOST:PORT, a space and its key", i+1)
		}
		key, err := Parse(fields[1])
		if err != nil {
			return nil, fmt.Errorf("%d: %w", i+1, err)
		}
		if found == nil && strings.EqualFold(fields[0], address) {
			found = key
		}
	}
	return found, nil
}

// Add appends a server to the file.
func (k KnownServers) Add(address string, key []byte) error {
	if err := os.MkdirAll(filepath.Dir(string(k)), 0o700); err != nil {
		return err
	}
	line := address + " " + Format(key) + "\n"
	if text, _ := readText(string(k)); text != "" && !strings.HasSuffix(text, "\n") {
		line = "\n" + line
	}
	file, err := os.OpenFile(string(k), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line)
	return errors.Join(err, file.Close())
}
