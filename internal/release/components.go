package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// component is a piece of others' work that a release contains.
type component struct {
	name string // with its version
	root string // its directory
	used string // the directory, at or below root, of the part that is contained
}

// goComponents lists a component for each package that go build would link, given the same arguments.
func goComponents(ctx context.Context, env []string, args ...string) ([]component, error) {
	listing, err := runTool(ctx, ".", env, "go", append([]string{"list", "-deps", "-json=Dir,Module"}, args...)...)
	if err != nil {
		return nil, err
	}
	toolchain, err := runTool(ctx, ".", env, "go", "env", "GOVERSION", "GOROOT")
	if err != nil {
		return nil, err
	}
	goVersion, goRoot, _ := strings.Cut(toolchain, "\n")
	var components []component
	for decoder := json.NewDecoder(strings.NewReader(listing)); decoder.More(); {
		var p struct {
			Dir    string
			Module *struct {
				Path, Version, Dir string
				Main               bool
			}
		}
		switch err := decoder.Decode(&p); {
		case err != nil:
			return nil, fmt.Errorf("go list: %w", err)
		case p.Module == nil:
			components = append(components, component{"Go " + strings.TrimPrefix(goVersion, "go"), goRoot, p.Dir})
		case !p.Module.Main:
			components = append(components, component{p.Module.Path + " " + p.Module.Version, p.Module.Dir, p.Dir})
		}
	}
	return components, nil
}

// npmComponents installs in dir the packages from which the page is bundled, and lists them.
// The bundler is among them, since it adds code of its own; its optional binaries add none.
func npmComponents(ctx context.Context, dir string) ([]component, error) {
	if err := os.Mkdir(dir, 0o750); err != nil {
		return nil, err
	}
	var lock struct {
		Packages map[string]struct {
			Version       string
			Dev, Optional bool
		}
	}
	for _, name := range []string{"package.json", "package-lock.json"} {
		content, err := os.ReadFile(filepath.Join(scriptDir, name))
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), content, 0o600)
		}
		if err == nil && name == "package-lock.json" {
			err = json.Unmarshal(content, &lock)
		}
		if err != nil {
			return nil, err
		}
	}
	if _, err := runTool(ctx, dir, nil, "npm", "ci", "--omit=dev", "--omit=optional", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"); err != nil {
		return nil, err
	}
	var components []component
	for path, p := range lock.Packages {
		if name, installed := strings.CutPrefix(path, "node_modules/"); installed && !p.Dev && !p.Optional {
			root := filepath.Join(dir, path)
			components = append(components, component{"npm " + name + " " + p.Version, root, root})
		}
	}
	return components, nil
}
