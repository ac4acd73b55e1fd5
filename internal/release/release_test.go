package main

import (
	"archive/zip"
	"bytes"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/cli/version"
)

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, tree := t.TempDir(), fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestNoticesHoldTheLicencesOfWhatIsUsed(t *testing.T) {
	root := folderOf(t, map[string]string{
		"LICENSE.md": "wanted 1", "NOTICE": "wanted 2", "licenses/ftl.txt": "wanted 3", "a/COPYING": "wanted 4",
		"a/b/license.go": "stray", "c/LICENSE": "stray",
	})
	notices, err := writeNotices([]component{{"lib v1", root, filepath.Join(root, "a", "b")}, {"lib v1", root, root}})
	if text := string(notices); err != nil || strings.Count(text, "wanted") != 4 || strings.Contains(text, "stray") {
		t.Errorf("%v:\n%s", err, text)
	}
}

func TestAMissingLicenceFailsTheBuild(t *testing.T) {
	for _, files := range []map[string]string{{"README": "words"}, {"LICENSE": "\n"}, {"NOTICE": "words"}, {"license.go": "package lib"}} {
		root := folderOf(t, files)
		if _, err := writeNotices([]component{{"lib v1", root, root}}); err == nil || !strings.Contains(err.Error(), "lib v1: it has no licence") {
			t.Errorf("%v gave %v", files, err)
		}
	}
}

func TestZipHoldsItsMembersInOneFolder(t *testing.T) {
	packed, err := packZip("folder", []archiveFile{{"docs/a.md", 0o644, []byte("text")}}, time.Unix(1e9, 0))
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		t.Fatal(err)
	}
	if text, err := fs.ReadFile(archive, "folder/docs/a.md"); string(text) != "text" {
		t.Errorf("read %q, %v", text, err)
	}
}

func TestCleaningKeepsOtherFiles(t *testing.T) {
	dir := folderOf(t, map[string]string{checksumFile: "", "entrain_v1_a.zip": "", "entrain_v1_a.tar.gz": "", "entrain_notes.md": "", "other.zip": ""})
	err := clean(dir)
	if left, _ := fs.Glob(os.DirFS(dir), "*"); err != nil || !slices.Equal(left, []string{"entrain_notes.md", "other.zip"}) {
		t.Errorf("left %q, %v", left, err)
	}
}

func TestNoExampleHasNpmPackages(t *testing.T) {
	err := fs.WalkDir(entrain.Source(), "examples", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "package-lock.json" {
			t.Errorf("the packages of %s would be shipped without their licences: list them in npmComponents", name)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

// The shipped page has the games that this program has, which are the root package's.
func TestTheCommandAddsNoGameOfItsOwn(t *testing.T) {
	command, err := build.ImportDir(filepath.Join("..", "..", commandPackage), 0)
	if err != nil || !slices.Equal(command.Imports, []string{version.Library}) {
		t.Errorf("%s imports %q (%v): import its games here too", commandPackage, command.Imports, err)
	}
}
