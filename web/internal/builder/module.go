package builder

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/entrain/entrain/internal/cli/gamesource"
	"github.com/entrain/entrain/internal/cli/toolchain"
)

// findModule returns the directory of the user's module. It looks above the games'
// source and above the working directory, for the program's own module if that is
// there, else for one that holds a game.
func findModule(games []gamesource.Package) (string, error) {
	var starts []string
	for _, game := range games {
		if filepath.IsAbs(game.Dir) { // it is not, after -trimpath
			starts = append(starts, game.Dir)
		}
	}
	if dir, err := os.Getwd(); err == nil {
		starts = append(starts, dir)
	}
	var found string
	for _, start := range starts {
		dir, name := enclosingModule(start)
		if info, ok := debug.ReadBuildInfo(); ok && name != "" && name != library && name == info.Main.Path {
			return dir, nil
		}
		holdsGame := func(game gamesource.Package) bool { return strings.HasPrefix(game.Path+"/", name+"/") }
		if found == "" && slices.ContainsFunc(games, holdsGame) {
			found = dir
		}
	}
	if found == "" {
		return "", fmt.Errorf("cannot find the source of %s, which the page is compiled from: start the server in that module's directory", games[0].Path)
	}
	return found, nil
}

// packageDir returns where a user's package is now.
func packageDir(p gamesource.Package) (string, error) {
	if _, err := os.Stat(p.Dir); err == nil && filepath.IsAbs(p.Dir) {
		return p.Dir, nil
	}
	module, err := findModule([]gamesource.Package{p})
	if err != nil {
		return "", err
	}
	_, name := enclosingModule(module)
	rest, ok := strings.CutPrefix(p.Path+"/", name+"/")
	if !ok {
		return "", fmt.Errorf("cannot find the source of %s: build the program on this machine, without -trimpath", p.Path)
	}
	return filepath.Join(module, filepath.FromSlash(rest)), nil
}

// enclosingModule returns the directory and path of the module that holds dir, or empty strings.
func enclosingModule(dir string) (root, name string) {
	for {
		text, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
		if path := modfile.ModulePath(text); path != "" {
			return dir, path
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", ""
		}
		dir = parent
	}
}

// readDependencies reads every file outside the standard library that the packages are compiled from.
func readDependencies(ctx context.Context, module string, packages []string) (fileSet, error) {
	if err := requireTool("go"); err != nil {
		return nil, err
	}
	// The tag lists the SIMD kernels, whichever Go this is.
	args := []string{"list", "-deps", "-tags", toolchain.FirstSIMD, "-json=ImportPath,Dir,Standard,GoFiles,SFiles,HFiles,EmbedFiles"}
	listing, err := run(ctx, module, wasmTarget, "go", append(args, packages...)...)
	if err != nil {
		return nil, err
	}
	files := fileSet{}
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var p struct {
			ImportPath, Dir                     string
			Standard                            bool
			GoFiles, SFiles, HFiles, EmbedFiles []string
		}
		if err := decoder.Decode(&p); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		if p.Standard {
			continue
		}
		for _, name := range slices.Concat(p.GoFiles, p.SFiles, p.HFiles, p.EmbedFiles) {
			files[p.ImportPath+"/"+name], err = os.ReadFile(filepath.Join(p.Dir, name))
			if err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}
