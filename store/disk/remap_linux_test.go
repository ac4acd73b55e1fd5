package disk

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/entrain/entrain/store"
)

// forbidMapping makes this process's descriptor of a file write-only, so that the kernel refuses to map it again.
func forbidMapping(t *testing.T, path string) {
	links, _ := filepath.Glob("/proc/self/fd/*")
	for _, link := range links {
		if target, _ := os.Readlink(link); target != path {
			continue
		}
		writeOnly, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer writeOnly.Close()
		descriptor, _ := strconv.Atoi(filepath.Base(link))
		if err := unix.Dup3(int(writeOnly.Fd()), descriptor, unix.O_CLOEXEC); err != nil {
			t.Fatal(err)
		}
		return
	}
	t.Fatal("the file is not open")
}

func TestTheStoreWorksAgainAfterAFailedRemap(t *testing.T) {
	folder, _ := filepath.EvalSymlinks(t.TempDir())
	ctx, path := context.Background(), filepath.Join(folder, FileName)
	s, err := Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if _, err := s.Append(ctx, "log", 0, store.Page{Fresh: true, Data: []byte("first")}); err != nil {
		t.Fatal(err)
	}
	forbidMapping(t, path)
	large := store.Page{Data: make([]byte, 1<<20)}
	if _, err := s.Append(ctx, "log", 1, large); err == nil || !strings.Contains(err.Error(), "mmap") {
		t.Fatalf("a write that needs a larger mapping gave %v", err)
	}

	// The first attempt to open it again fails too, and makes no empty file.
	if err := os.Rename(path, path+".away"); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Tail(ctx, "log"); !errors.Is(err, os.ErrNotExist) {
		t.Fatalf("with no file, a read gave %v", err)
	}
	if err := os.Rename(path+".away", path); err != nil {
		t.Fatal(err)
	}

	if _, err := s.Append(ctx, "log", 1, large); err != nil {
		t.Fatal(err)
	}
	if pages, err := s.Read(ctx, "log"); len(pages) != 2 || string(pages[0]) != "first" {
		t.Errorf("the log has %d pages: %v", len(pages), err)
	}
	_ = s.Close()
	if _, err := s.Tail(ctx, "log"); err == nil {
		t.Error("a store that was closed has opened again")
	}
}
