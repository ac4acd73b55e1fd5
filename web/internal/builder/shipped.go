package builder

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"strings"
)

// shipped holds the cache entries of a page that was built into the program. It is nil in all but a release's binary.
var shipped fs.FS

// readShipped returns the files of every entry in entries, at any depth.
func readShipped(entries fs.FS) (map[string]File, error) {
	page := map[string]File{}
	err := fs.WalkDir(entries, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(entries, path)
		if err != nil {
			return err
		}
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return err
		}
		key := fmt.Sprintf("%.12x", sha256.Sum256(data))
		for _, member := range archive.File {
			packed, err := fs.ReadFile(archive, member.Name)
			if err != nil {
				return err
			}
			page[strings.TrimSuffix(member.Name, ".gz")] = File{Gzip: packed, Key: key}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("the page within this program is damaged: %w", err)
	}
	return page, nil
}
