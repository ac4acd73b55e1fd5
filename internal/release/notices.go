package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const noticesHeading = `Entrain's program and its browser page contain the following work of others, each under its own licence.
`

// credits are words that a component's licence asks for, beyond a copy of itself.
var credits = map[string]string{
	"github.com/golang/freetype": "Portions of this software are copyright The FreeType Project (www.freetype.org). All rights reserved.\nThey are used under the FreeType License.",
}

var (
	// licenceName matches a licence, or a directory of them, and noticeName what must go along with one.
	licenceName = regexp.MustCompile(`(?i)^((un)?licen[cs]es?|copying)([-._].*)?$`)
	noticeName  = regexp.MustCompile(`(?i)^(notice|patents|copyright|authors)(\.txt|\.md)?$`)
)

// writeNotices returns the licences of the components as one text. It fails if any has none.
func writeNotices(components []component) ([]byte, error) {
	texts := map[string]map[string][]byte{} // by component, then by file
	for _, c := range components {
		if texts[c.name] == nil {
			texts[c.name] = map[string][]byte{}
		}
		if err := c.readLicences(texts[c.name]); err != nil {
			return nil, fmt.Errorf("%s: %w", c.name, err)
		}
	}
	names := slices.Sorted(maps.Keys(texts))
	notices := fmt.Appendf(nil, "%s\n  %s\n", noticesHeading, strings.Join(names, "\n  "))
	for _, name := range names {
		notices = fmt.Appendf(notices, "\n%[1]s\n%[2]s\n%[1]s\n", strings.Repeat("=", 80), name)
		if credit, ok := credits[strings.Fields(name)[0]]; ok {
			notices = fmt.Appendf(notices, "\n%s\n", credit)
		}
		for _, file := range slices.Sorted(maps.Keys(texts[name])) {
			notices = fmt.Appendf(notices, "\n--- %s ---\n\n%s\n", file, texts[name][file])
		}
	}
	return notices, nil
}

// readLicences adds to texts the licences in the used directory and those above it, up to the root.
func (c component) readLicences(texts map[string][]byte) error {
	used, err := filepath.Rel(c.root, c.used)
	if err != nil || !filepath.IsLocal(used) {
		return fmt.Errorf("%s is not within %s", c.used, c.root)
	}
	files := os.DirFS(c.root)
	licensed := false
	for dir := filepath.ToSlash(used); ; dir = path.Dir(dir) {
		entries, err := fs.ReadDir(files, dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			isLicence := licenceName.MatchString(entry.Name())
			if !isLicence && !noticeName.MatchString(entry.Name()) {
				continue
			}
			found, err := readTexts(files, path.Join(dir, entry.Name()), texts)
			if err != nil {
				return err
			}
			licensed = licensed || found && isLicence
		}
		if dir == "." {
			break
		}
	}
	if !licensed {
		return errors.New("it has no licence file in " + c.root)
	}
	return nil
}

// readTexts adds a file, or those in a directory, and reports whether any was not blank.
func readTexts(files fs.FS, root string, texts map[string][]byte) (found bool, err error) {
	err = fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(name) == ".go" {
			return err
		}
		text, err := fs.ReadFile(files, name)
		text = bytes.TrimRight(text, " \t\r\n")
		if len(text) > 0 {
			texts[name] = bytes.ToValidUTF8(text, []byte("?"))
			found = true
		}
		return err
	})
	return found, err
}
