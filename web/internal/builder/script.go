package builder

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
)

// scriptDir is the npm package, within the module.
const scriptDir = "web/page"

var scriptFiles = []string{Index, "page.js", "page.css"}

func scriptPart(source fs.FS) (part, error) {
	files, err := readTree(source, scriptDir, func(name string) bool {
		return path.Base(name) == "node_modules" || path.Base(name) == "dist"
	})
	if err != nil {
		return part{}, err
	}
	build := func(ctx context.Context, scratch string) (string, error) {
		if err := files.write(scratch); err != nil {
			return "", err
		}
		dir := filepath.Join(scratch, filepath.FromSlash(scriptDir))
		if _, err := run(ctx, dir, nil, "npm", "ci", "--omit=dev", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"); err != nil {
			return "", err
		}
		_, err := run(ctx, dir, nil, "npm", "run", "build")
		return filepath.Join(dir, "dist"), err
	}
	return part{key: files.key("script"), tool: "npm", files: scriptFiles, build: build}, nil
}
