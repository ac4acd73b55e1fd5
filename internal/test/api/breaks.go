package api

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/txtar"
)

// Breaks lists what would stop a program that was written against one outline of a
// module from working with another. Outside gives the packages of other modules.
func Breaks(module string, before, after *txtar.Archive, outside types.Importer) (breaks []string, err error) {
	var versions [2]*apidiff.Module
	for i, archive := range []*txtar.Archive{before, after} {
		versions[i] = &apidiff.Module{Path: module}
		r := reader{archive, outside, map[string]*types.Package{}}
		for _, file := range archive.Files {
			p, err := r.Import(file.Name)
			if err != nil {
				return nil, err
			}
			versions[i].Packages = append(versions[i].Packages, p)
		}
	}
	for _, change := range apidiff.ModuleChanges(versions[0], versions[1]).Changes {
		// That constant is there to change.
		if !change.Compatible && !strings.Contains(change.Message, "SimulationVersion: value changed") {
			breaks = append(breaks, change.Message)
		}
	}
	now := jsonKeys(versions[1])
	for field, key := range jsonKeys(versions[0]) {
		if other, kept := now[field]; kept && other != key {
			breaks = append(breaks, fmt.Sprintf("%s: its JSON key changed from %q to %q", field, key, other))
		}
	}
	slices.Sort(breaks)
	return breaks, nil
}

// jsonKeys returns the key that each field's tag gives it, since apidiff ignores tags.
func jsonKeys(m *apidiff.Module) map[string]string {
	keys := map[string]string{}
	for _, p := range m.Packages {
		for _, name := range p.Scope().Names() {
			s, _ := p.Scope().Lookup(name).Type().Underlying().(*types.Struct)
			for i := 0; s != nil && i < s.NumFields(); i++ {
				key, _, _ := strings.Cut(reflect.StructTag(s.Tag(i)).Get("json"), ",")
				keys[p.Name()+"."+name+"."+s.Field(i).Name()] = key
			}
		}
	}
	return keys
}

// reader imports packages from their outlines.
type reader struct {
	archive *txtar.Archive
	outside types.Importer
	read    map[string]*types.Package
}

func (r reader) Import(path string) (*types.Package, error) {
	if p := r.read[path]; p != nil {
		return p, nil
	}
	i := slices.IndexFunc(r.archive.Files, func(f txtar.File) bool { return f.Name == path })
	if i < 0 {
		return r.outside.Import(path)
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, r.archive.Files[i].Data, 0)
	if err != nil {
		return nil, err
	}
	for _, declaration := range file.Decls {
		if f, ok := declaration.(*ast.FuncDecl); ok {
			f.Body = &ast.BlockStmt{} // a generic function must have one
		}
	}
	config := types.Config{Importer: r, IgnoreFuncBodies: true}
	r.read[path], err = config.Check(path, files, []*ast.File{file}, nil)
	return r.read[path], err
}
