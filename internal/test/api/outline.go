// Package api holds the record of the last release's Go API, and finds the changes that would break a program written against it.
//
// The record, released.txt, is an outline of each public package but the examples: its exported
// declarations, as Go with no bodies. An alias of an internal type is spelled out,
// since a program sees that type's fields and methods too.
package api

import (
	"fmt"
	"go/constant"
	"go/format"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"
)

func isInternal(p *types.Package) bool {
	return p != nil && slices.Contains(strings.Split(p.Path(), "/"), "internal")
}

// hidden returns the internal type that a declaration is an alias of, or nil.
func hidden(object types.Object) *types.Named {
	if name, ok := object.(*types.TypeName); ok && name.Exported() && name.IsAlias() {
		if named, ok := types.Unalias(name.Type()).(*types.Named); ok && isInternal(named.Obj().Pkg()) {
			return named
		}
	}
	return nil
}

// Outline returns an archive with a file for each package, named by its path.
func Outline(public []*types.Package) (*txtar.Archive, error) {
	aliases := map[string]types.Object{}
	for _, p := range public {
		for _, name := range p.Scope().Names() {
			if named := hidden(p.Scope().Lookup(name)); named != nil {
				aliases[named.String()] = p.Scope().Lookup(name)
			}
		}
	}
	archive := new(txtar.Archive)
	for _, p := range public {
		source, err := (&outliner{pkg: p, aliases: aliases, imports: map[string]bool{}}).source()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Path(), err)
		}
		archive.Files = append(archive.Files, txtar.File{Name: p.Path(), Data: source})
	}
	return archive, nil
}

type outliner struct {
	pkg     *types.Package
	aliases map[string]types.Object // the public names of internal types
	imports map[string]bool
	body    strings.Builder
}

func (o *outliner) source() ([]byte, error) {
	for _, name := range o.pkg.Scope().Names() {
		if object := o.pkg.Scope().Lookup(name); object.Exported() {
			o.declare(object)
		}
	}
	for line := range strings.Lines(o.body.String()) {
		if strings.Contains(line, "/internal/") {
			return nil, fmt.Errorf("a program cannot name the internal type in %q", strings.TrimSpace(line))
		}
	}
	head := "package " + o.pkg.Name() + "\n"
	for _, path := range slices.Sorted(maps.Keys(o.imports)) {
		head += fmt.Sprintf("import %q\n", path)
	}
	return format.Source([]byte(head + o.body.String()))
}

func (o *outliner) line(layout string, args ...any) { fmt.Fprintf(&o.body, layout+"\n", args...) }

func (o *outliner) qualify(p *types.Package) string {
	switch {
	case p == o.pkg:
		return ""
	case isInternal(p):
		return p.Path()
	}
	o.imports[p.Path()] = true
	return p.Name()
}

func (o *outliner) spell(t types.Type) string {
	text := types.TypeString(t, o.qualify)
	// In reverse order, a name comes before any that is a prefix of it.
	for _, internal := range slices.Backward(slices.Sorted(maps.Keys(o.aliases))) {
		if strings.Contains(text, internal) {
			text = strings.ReplaceAll(text, internal, types.TypeString(o.aliases[internal].Type(), o.qualify))
		}
	}
	return text
}

func (o *outliner) signature(f types.Object) string {
	return f.Name() + strings.TrimPrefix(o.spell(f.Type()), "func")
}

func (o *outliner) declare(object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		typ, value := o.spell(object.Type()), object.Val().ExactString()
		if strings.HasPrefix(typ, "untyped ") {
			typ = ""
		}
		if object.Val().Kind() == constant.Float { // its exact form is a fraction
			approximation, _ := constant.Float64Val(object.Val())
			value = fmt.Sprintf("%.16e", approximation)
		}
		o.line("const %s %s = %s", object.Name(), typ, value)
	case *types.Var:
		o.line("var %s %s", object.Name(), o.spell(object.Type()))
	case *types.Func:
		o.line("func %s", o.signature(object))
	case *types.TypeName:
		if named := hidden(object); named != nil {
			o.declareType(object.Name(), named)
		} else if object.IsAlias() {
			o.line("type %s = %s", object.Name(), o.spell(types.Unalias(object.Type())))
		} else {
			o.declareType(object.Name(), object.Type().(*types.Named))
		}
	}
}

func (o *outliner) declareType(name string, t *types.Named) {
	declared, receiver := name, name
	if t.TypeParams().Len() > 0 {
		var names, constrained []string
		for p := range t.TypeParams().TypeParams() {
			names, constrained = append(names, p.String()), append(constrained, p.String()+" "+o.spell(p.Constraint()))
		}
		declared, receiver = name+"["+strings.Join(constrained, ", ")+"]", name+"["+strings.Join(names, ", ")+"]"
	}
	switch underlying := t.Underlying().(type) {
	case *types.Interface:
		o.line("type %s interface {", declared)
		for method := range underlying.Methods() {
			o.line("%s", o.method(method))
		}
		o.line("}")
		return
	case *types.Struct:
		o.line("type %s struct {", declared)
		o.fields(underlying)
		o.line("}")
	default:
		o.line("type %s %s", declared, o.spell(underlying))
	}
	onValue := types.NewMethodSet(t)
	for selection := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		method, star := selection.Obj(), "*"
		if onValue.Lookup(method.Pkg(), method.Name()) != nil {
			star = ""
		}
		if method.Exported() || o.seals(method) {
			o.line("func (%s%s) %s", star, receiver, o.method(method))
		}
	}
}

// fields lists those that are exported, and one for the rest that keeps whether == applies.
func (o *outliner) fields(s *types.Struct) {
	rest := ""
	for i := range s.NumFields() {
		switch field := s.Field(i); {
		case field.Exported() && s.Tag(i) != "":
			o.line("%s %s `%s`", field.Name(), o.spell(field.Type()), s.Tag(i))
		case field.Exported():
			o.line("%s %s", field.Name(), o.spell(field.Type()))
		case !types.Comparable(field.Type()):
			rest = "_ func()"
		case rest == "":
			rest = "_ bool"
		}
	}
	if rest != "" {
		o.line("%s", rest)
	}
}

func (o *outliner) method(m types.Object) string {
	if m.Exported() {
		return o.signature(m)
	}
	return m.Name() + "()"
}

// seals reports whether an unexported method is one that an exported interface asks for.
func (o *outliner) seals(method types.Object) bool {
	return slices.ContainsFunc(o.pkg.Scope().Names(), func(name string) bool {
		object := o.pkg.Scope().Lookup(name)
		return object.Exported() && types.IsInterface(object.Type()) &&
			types.NewMethodSet(object.Type()).Lookup(method.Pkg(), method.Name()) != nil
	})
}
