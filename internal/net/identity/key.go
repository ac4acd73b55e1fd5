// Package identity stores a server's private key, and the public keys that a client has pinned.
package identity

import (
	"crypto/ecdh"
	"crypto/rand"
	"encoding/base32"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/entrain/entrain/internal/net/link"
)

const maxFileSize = 1 << 20

var encoding = base32.StdEncoding.WithPadding(base32.NoPadding)

// Format encodes a key in lower-case base32, which is safe in shells, URLs and chat programs.
func Format(key []byte) string { return strings.ToLower(encoding.EncodeToString(key)) }

// Parse reads what Format wrote, in either case.
func Parse(text string) ([]byte, error) {
	key, err := encoding.DecodeString(strings.ToUpper(text))
	if err != nil || len(key) != link.KeySize {
		return nil, fmt.Errorf("a key is %d letters and digits; this has %d characters, or others", encoding.EncodedLen(link.KeySize), len(text))
	}
	return key, nil
}

// Public returns the public half of a private key, which has link.KeySize bytes.
func Public(private []byte) []byte {
	key, _ := ecdh.X25519().NewPrivateKey(private) // any bytes of that length are a key
	return key.PublicKey().Bytes()
}

// File returns where the user's file of this name belongs: in $ENTRAIN_HOME, or with their other settings.
func File(name string) (string, error) {
	if home := os.Getenv("ENTRAIN_HOME"); home != "" {
		return filepath.Join(home, name), nil
	}
	settings, err := os.UserConfigDir()
	return filepath.Join(settings, "entrain", name), err
}

// LoadKey reads a private key, first making one if there is no such file. It never replaces a file.
func LoadKey(file string) ([]byte, error) {
	text, err := readText(file)
	if errors.Is(err, fs.ErrNotExist) {
		if err := createKey(file); err != nil {
			return nil, fmt.Errorf("cannot make the server's key: %w", err)
		}
		text, err = readText(file)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the server's key: %w", err)
	}
	key, err := Parse(strings.TrimSpace(text))
	if err != nil {
		return nil, fmt.Errorf("%s does not hold a server's key: %w", file, err)
	}
	return key, nil
}

// createKey hard-links a complete file into place, so that servers which start together get the same key.
func createKey(file string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(file), ".key-*") // for its owner only
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	key := make([]byte, link.KeySize)
	_, _ = rand.Read(key) // it never fails
	_, err = fmt.Fprintln(temp, Format(key))
	err = errors.Join(err, temp.Sync(), temp.Close())
	if err != nil {
		return err
	}
	if err := os.Link(temp.Name(), file); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return os.Rename(temp.Name(), file) // on a file system that has no links
}

func readText(file string) (string, error) {
	opened, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer opened.Close()
	data, err := io.ReadAll(io.LimitReader(opened, maxFileSize+1))
	if len(data) > maxFileSize {
		return "", fmt.Errorf("%s is over the limit of 1 MiB", file)
	}
	if err != nil {
		return "", err
	}
	// Not UTF-16, since KnownServers.Add appends UTF-8.
	return unicode.UTF8BOM.NewDecoder().String(string(data))
}
