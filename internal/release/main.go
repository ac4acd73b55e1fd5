// Command release makes the archives of a release, for make dist. Run it in the repository's root.
//
// Each holds the command, built without cgo and with the page inside, the manual, and the licences of all
// that is linked or bundled. The same commit and toolchains give the same bytes.
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/entrain/entrain/internal/cli/toolchain"
)

const (
	commandPackage = "./cmd/entrain"
	checksumFile   = "SHA256SUMS"
	noticesFile    = "THIRD-PARTY-LICENSES.txt"
	archivePrefix  = "entrain_"
)

var allTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	log.SetFlags(0)
	output := flag.String("out", "dist", "the directory for the archives; those of an earlier run are removed")
	flag.Usage = func() {
		log.Printf("usage: release [flags] [TARGET...]\nThe targets are %s, and all by default.", strings.Join(allTargets, ", "))
		flag.PrintDefaults()
	}
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = allTargets
	}
	for _, target := range targets {
		if !slices.Contains(allTargets, target) {
			log.Printf("release: there is no target %q", target)
			flag.Usage()
			os.Exit(2)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *output, targets)
	stop()
	if err != nil {
		log.Fatal("release: ", err)
	}
}

func run(ctx context.Context, output string, targets []string) error {
	revision, err := readRevision(ctx, ".")
	if err != nil {
		return err
	}
	manual, err := readManual()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "entrain-release")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	page, err := buildPage(ctx, scratch, toolchain.SIMD)
	if err != nil {
		return err
	}
	if err := clean(output); err != nil {
		return err
	}
	var checksums []byte
	for _, target := range targets {
		files, err := buildCommand(ctx, scratch, target, revision, page)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		folder := archivePrefix + revision.label() + "_" + strings.ReplaceAll(target, "/", "_")
		name, pack := folder+".tar.gz", packTar
		if isWindows(target) {
			name = folder + ".zip"
			pack = packZip
		}
		archive, err := pack(folder, slices.Concat(files, manual), revision.time)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(output, name), archive, 0o644); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
		log.Printf("%s: %.1f MB", filepath.Join(output, name), float64(len(archive))/1e6)
	}
	return os.WriteFile(filepath.Join(output, checksumFile), checksums, 0o644)
}

func isWindows(target string) bool { return strings.HasPrefix(target, "windows/") }

// buildCommand returns a target's binary, and the licences of all that is in it.
func buildCommand(ctx context.Context, scratch, target string, revision revision, page page) ([]archiveFile, error) {
	system, processor, _ := strings.Cut(target, "/")
	env := []string{"GOOS=" + system, "GOARCH=" + processor, "GOAMD64=v1", "GOARM64=v8.0", "CGO_ENABLED=0"}
	flags := []string{"-tags=entrain_release", "-overlay=" + page.overlay}
	linked, err := goComponents(ctx, env, append(flags, commandPackage)...)
	if err != nil {
		return nil, err
	}
	notices, err := writeNotices(slices.Concat(linked, page.components))
	if err != nil {
		return nil, err
	}
	name := "entrain"
	if isWindows(target) {
		name += ".exe"
	}
	path := filepath.Join(scratch, name)
	flags = append(flags, "-trimpath", "-buildvcs=false", "-ldflags=-s -w "+revision.linkerFlags(), "-o", path, commandPackage)
	if _, err := runTool(ctx, ".", env, "go", append([]string{"build"}, flags...)...); err != nil {
		return nil, err
	}
	binary, err := os.ReadFile(path)
	return []archiveFile{{name, 0o755, binary}, {noticesFile, 0o644, notices}}, err
}

func readManual() (files []archiveFile, err error) {
	for _, root := range []string{"LICENSE", "README.md", "CHANGELOG.md", "CONTRIBUTING.md", "physics/README.md", "docs"} {
		err = errors.Join(err, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := os.ReadFile(path)
			files = append(files, archiveFile{filepath.ToSlash(path), 0o644, content})
			return err
		}))
	}
	return files, err
}

// clean makes the directory, and removes from it only what this program writes.
func clean(output string) error {
	if err := os.MkdirAll(output, 0o755); err != nil {
		return err
	}
	entries, err := os.ReadDir(output)
	for _, entry := range entries {
		name := entry.Name()
		isArchive := strings.HasSuffix(name, ".tar.gz") || strings.HasSuffix(name, ".zip")
		if name == checksumFile || isArchive && strings.HasPrefix(name, archivePrefix) {
			err = errors.Join(err, os.Remove(filepath.Join(output, name)))
		}
	}
	return err
}
