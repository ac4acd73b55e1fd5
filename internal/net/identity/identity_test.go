package identity

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/entrain/entrain/internal/net/link"
)

func TestServersThatStartTogetherShareAKey(t *testing.T) {
	file := filepath.Join(t.TempDir(), "new", "server.key")
	var keys [8][]byte
	var starting sync.WaitGroup
	for i := range keys {
		starting.Go(func() { keys[i], _ = LoadKey(file) })
	}
	starting.Wait()
	for _, key := range keys {
		if len(key) != link.KeySize || !bytes.Equal(key, keys[0]) {
			t.Fatalf("got %x and %x", key, keys[0])
		}
	}
	listener, _ := link.Listen(link.Config{Key: keys[0], Random: bytes.NewReader(make([]byte, 32))})
	if !bytes.Equal(listener.PublicKey(), Public(keys[0])) {
		t.Error("Public is not the key that the link shows")
	}
}

func TestAnotherFileIsLeftAlone(t *testing.T) {
	file := filepath.Join(t.TempDir(), "notes")
	_ = os.WriteFile(file, []byte("my notes"), 0o600)
	_, err := LoadKey(file)
	if kept, _ := os.ReadFile(file); err == nil || !strings.Contains(err.Error(), "does not hold a server's key") || string(kept) != "my notes" {
		t.Errorf("%v, and the file holds %q", err, kept)
	}
}

func FuzzKnown(f *testing.F) {
	f.Add("# mine\na:1 " + Format(make([]byte, link.KeySize)) + "\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		if key, _ := findKey(text, "a:1"); key != nil && len(key) != link.KeySize {
			t.Fatalf("got %x", key)
		}
	})
}
