package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// source is a type-checked package, with the functions that its kernels may call.
type source struct {
	name      string
	positions *token.FileSet
	info      *types.Info
	functions map[types.Object]*ast.FuncDecl
	kernels   []*ast.FuncDecl
	wide      []*ast.FuncDecl
	dir       string
	imported  map[string]*types.Package
}

func load(dir string) (*source, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := &source{
		positions: token.NewFileSet(),
		info: &types.Info{
			Types:      map[ast.Expr]types.TypeAndValue{},
			Defs:       map[*ast.Ident]types.Object{},
			Uses:       map[*ast.Ident]types.Object{},
			Selections: map[*ast.SelectorExpr]*types.Selection{},
		},
		functions: map[types.Object]*ast.FuncDecl{},
		dir:       dir,
		imported:  map[string]*types.Package{},
	}
	pkg, err := s.Import(".")
	if err != nil {
		return nil, err
	}
	if len(s.kernels)+len(s.wide) == 0 {
		return nil, fmt.Errorf("no function in %s is marked //kernel:lanes or //kernel:wide", dir)
	}
	s.name = pkg.Name()
	return s, nil
}

// Import implements types.Importer. It leaves out other modules, which
// kernels cannot call, and generated files, which may be stale. Type errors are
// therefore expected, and left to the compiler.
func (s *source) Import(path string) (*types.Package, error) {
	if pkg := s.imported[path]; pkg != nil {
		return pkg, nil
	}
	if path != "." && !strings.HasPrefix(path, module) {
		return nil, fmt.Errorf("kernels cannot use %s", path)
	}
	dir := s.dir
	if path != "." {
		dir = filepath.Join(moduleRoot(s.dir), strings.TrimPrefix(path, module))
	}
	target := build.Default
	target.GOOS, target.GOARCH = "js", "wasm" // the same files on every host
	found, err := target.ImportDir(dir, 0)
	if err != nil {
		return nil, err
	}
	var files []*ast.File
	for _, name := range found.GoFiles {
		f, err := parser.ParseFile(s.positions, filepath.Join(found.Dir, name), nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		if !ast.IsGenerated(f) {
			files = append(files, f)
		}
	}
	config := types.Config{Importer: s, Error: func(error) {}}
	pkg, _ := config.Check(path, s.positions, files, s.info)
	s.imported[path] = pkg
	for _, f := range files {
		for _, decl := range f.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok {
				s.functions[s.info.Defs[fn.Name]] = fn
				if path == "." && isMarked(fn, "//kernel:lanes") {
					s.kernels = append(s.kernels, fn)
				}
				if path == "." && isMarked(fn, "//kernel:wide") {
					s.wide = append(s.wide, fn)
				}
			}
		}
	}
	return pkg, nil
}

func moduleRoot(dir string) string {
	if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil || dir == filepath.Dir(dir) {
		return dir
	}
	return moduleRoot(filepath.Dir(dir))
}

func isMarked(fn *ast.FuncDecl, mark string) bool {
	return fn.Doc != nil && slices.ContainsFunc(fn.Doc.List, func(c *ast.Comment) bool {
		return c.Text == mark
	})
}
