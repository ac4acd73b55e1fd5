package builder

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	scratchPrefix = "scratch-"
	entrySuffix   = ".zip"
	maxScratchAge = 4 * timeLimit       // an older one was left by a killed process
	maxEntryAge   = 30 * 24 * time.Hour // since its last use
)

// cache holds each built part as one archive of gzipped files. An archive is written
// to a temporary file and renamed, so processes need no lock and never see half of one;
// its checksums turn any other damage into a rebuild.
type cache struct{ dir string }

func openCache(root string) (cache, error) {
	if root == "" {
		root = os.Getenv("ENTRAIN_CACHE")
	}
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return cache{}, fmt.Errorf("there is no cache directory for the page; name one in ENTRAIN_CACHE: %w", err)
		}
		root = filepath.Join(user, "entrain")
	}
	dir, err := filepath.Abs(filepath.Join(root, "page"))
	if err == nil {
		err = os.MkdirAll(dir, 0o750)
	}
	if err != nil {
		return cache{}, fmt.Errorf("cannot make the page's cache; name another directory in ENTRAIN_CACHE: %w", err)
	}
	return cache{dir}, nil
}

func (c cache) entry(p part) string { return filepath.Join(c.dir, p.key+entrySuffix) }

// names lists a part's required files, and the optional ones that dir holds with suffix appended.
func (p part) names(dir fs.FS, suffix string) []string {
	names := slices.Clone(p.files)
	for _, pattern := range p.extras {
		found, _ := fs.Glob(dir, pattern+suffix) // fails only on a bad pattern
		for _, name := range found {
			names = append(names, strings.TrimSuffix(name, suffix))
		}
	}
	return names
}

func (c cache) load(p part) (map[string]File, error) {
	data, err := os.ReadFile(c.entry(p))
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	files := map[string]File{}
	for _, name := range p.names(archive, ".gz") {
		packed, err := fs.ReadFile(archive, name+".gz")
		if err != nil {
			return nil, err
		}
		files[name] = File{Gzip: packed, Key: p.key}
	}
	now := time.Now()
	_ = os.Chtimes(c.entry(p), now, now) // only delays pruning
	return files, nil
}

// buildAndStore builds a part, stores it, and returns its files.
func (c cache) buildAndStore(ctx context.Context, p part) (map[string]File, error) {
	scratch, err := os.MkdirTemp(c.dir, scratchPrefix)
	if err != nil {
		return nil, fmt.Errorf("cannot write to the page's cache: %w", err)
	}
	defer func() { _ = os.RemoveAll(scratch) }() // prune removes any remains
	output, err := p.build(ctx, scratch)
	if err != nil {
		return nil, err
	}
	data, err := pack(os.DirFS(output), p.names(os.DirFS(output), ""))
	if err != nil {
		return nil, fmt.Errorf("cannot read what %s built: %w", p.tool, err)
	}
	temporary := filepath.Join(scratch, "entry")
	if err := os.WriteFile(temporary, data, 0o600); err != nil {
		return nil, fmt.Errorf("cannot write to the page's cache: %w", err)
	}
	// Windows refuses to replace an entry that another process has just made and is reading.
	renameErr := os.Rename(temporary, c.entry(p))
	files, err := c.load(p)
	if err != nil && renameErr != nil {
		return nil, fmt.Errorf("cannot write to the page's cache: %w", renameErr)
	}
	return files, err
}

func pack(output fs.FS, names []string) ([]byte, error) {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for _, name := range names {
		content, err := fs.ReadFile(output, name)
		if err != nil {
			return nil, err
		}
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".gz", Method: zip.Store})
		if err != nil {
			return nil, err
		}
		packer := gzip.NewWriter(member)
		if _, err := packer.Write(content); err != nil {
			return nil, err
		}
		if err := packer.Close(); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return buffer.Bytes(), err
}

// prune removes abandoned builds and long unused entries, as far as it can.
func (c cache) prune(now time.Time) {
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			continue
		}
		name := entry.Name()
		age := now.Sub(info.ModTime())
		isKept := strings.HasSuffix(name, entrySuffix) || strings.HasPrefix(name, packagesName+"-")
		if strings.HasPrefix(name, scratchPrefix) && age > maxScratchAge || isKept && age > maxEntryAge {
			_ = os.RemoveAll(filepath.Join(c.dir, name))
		}
	}
}
