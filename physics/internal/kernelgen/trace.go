package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
)

// tracer runs the statements of a kernel, and of all that it calls, on symbols.
type tracer struct {
	*source
	*graph
	variables map[types.Object]*value // of the function now running
	elements  map[[2]*location]*value // by slice and index
	item      *value
}

// traceError is the panic that unwinds a trace.
type traceError struct{ error }

func (t *tracer) unsupported(at ast.Node, why string) traceError {
	return traceError{fmt.Errorf("%s: a kernel cannot %s", t.positions.Position(at.Pos()), why)}
}

// catchTraceError must be deferred.
func catchTraceError(err *error) {
	switch r := recover().(type) {
	case nil:
	case traceError:
		*err = r.error
	default:
		panic(r)
	}
}

// pointees returns what the parameters that are pointers point at.
func pointees(signature *types.Signature) (targets []types.Type) {
	for p := range signature.Params().Variables() {
		if pointer, ok := p.Type().(*types.Pointer); ok {
			targets = append(targets, pointer.Elem())
		}
	}
	return targets
}

func typeName(t types.Type) string {
	return types.TypeString(t, func(*types.Package) string { return "" })
}

func trace(src *source, decl *ast.FuncDecl) (k *kernel, err error) {
	defer catchTraceError(&err)
	t := &tracer{source: src, graph: newGraph(), elements: map[[2]*location]*value{}}
	params := pointees(src.info.Defs[decl.Name].(*types.Func).Signature()) // step, item, row
	if len(params) < 2 || len(params) > 3 || decl.Type.Params.NumFields() != len(params) {
		panic(t.unsupported(decl, "take anything but pointers to a step, an item and perhaps a row"))
	}
	k = &kernel{name: decl.Name.Name, step: typeName(params[0]), item: typeName(params[1]), itemSize: sizes.Sizeof(params[1])}
	t.item = memory(params[1], uniformSpace, nil)
	args := []*value{{target: memory(params[0], uniformSpace, nil)}, {target: t.item}}
	if len(params) == 3 {
		k.row, k.rowSize = typeName(params[2]), sizes.Sizeof(params[2])
		args = append(args, &value{target: memory(params[2], rowSpace, nil)})
	}
	t.call(decl, args)
	for _, p := range t.stored {
		switch {
		case p.space == uniformSpace:
			panic(t.unsupported(decl, "write to the step or the item"))
		case t.final[p] == nil:
			panic(t.unsupported(decl, "store anything but float32"))
		case t.readsAfterWrite(p):
			panic(t.unsupported(decl, "read "+p.aliasClass()+" by one index after writing it by another"))
		}
	}
	k.code = t.schedule()
	return k, nil
}

// call inlines a function. Its receiver, if any, is the first argument.
func (t *tracer) call(decl *ast.FuncDecl, args []*value) []*value {
	caller := t.variables
	defer func() { t.variables = caller }()
	t.variables = map[types.Object]*value{}
	signature := t.info.Defs[decl.Name].(*types.Func).Signature()
	if signature.Recv() != nil {
		t.variables[signature.Recv()] = args[0]
		args = args[1:]
	}
	for i, arg := range args {
		t.variables[signature.Params().At(i)] = arg
	}
	for result := range signature.Results().Variables() {
		t.variables[result] = t.zero(result.Type())
	}
	return t.run(decl.Body)
}

// run executes a statement. It gives results if the statement returned.
func (t *tracer) run(stmt ast.Stmt) []*value {
	switch s := stmt.(type) {
	case nil:
	case *ast.BlockStmt:
		for _, inner := range s.List {
			if results := t.run(inner); results != nil {
				return results
			}
		}
	case *ast.ExprStmt:
		t.evalAll([]ast.Expr{s.X})
	case *ast.DeclStmt:
		t.declare(s)
	case *ast.AssignStmt:
		t.runAssignment(s)
	case *ast.ReturnStmt:
		if len(s.Results) == 0 {
			panic(t.unsupported(s, "use a bare return"))
		}
		return t.evalAll(s.Results)
	case *ast.IfStmt:
		t.run(s.Init)
		if t.evalConstant(s.Cond) != 0 {
			return t.run(s.Body)
		}
		return t.run(s.Else)
	case *ast.RangeStmt:
		return t.unroll(s)
	default:
		panic(t.unsupported(s, "use this statement"))
	}
	return nil
}

func (t *tracer) declare(s *ast.DeclStmt) {
	decl := s.Decl.(*ast.GenDecl)
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		values := t.evalAll(spec.Values)
		for i, name := range spec.Names {
			if len(values) == i {
				values = append(values, t.zero(t.info.TypeOf(name)))
			}
			t.variables[t.info.Defs[name]] = values[i]
		}
	}
}

var compound = map[token.Token]op{token.ADD_ASSIGN: opAdd, token.SUB_ASSIGN: opSub}

func (t *tracer) runAssignment(s *ast.AssignStmt) {
	values := t.evalAll(s.Rhs)
	if o, ok := compound[s.Tok]; ok {
		values[0] = &value{node: t.apply(o, t.evalNode(s.Lhs[0]), values[0].node)}
	} else if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		panic(t.unsupported(s, "use "+s.Tok.String()))
	}
	for i, left := range s.Lhs {
		name, isName := left.(*ast.Ident)
		switch {
		case isName && name.Name == "_":
		case isName && t.info.Defs[name] != nil:
			t.variables[t.info.Defs[name]] = values[i]
		default:
			t.assign(t.eval(left), values[i])
		}
	}
}

func (t *tracer) unroll(s *ast.RangeStmt) []*value {
	key, ok := s.Key.(*ast.Ident)
	if !ok || s.Value != nil || s.Tok != token.DEFINE {
		panic(t.unsupported(s, "loop other than by `for i := range`"))
	}
	count := len(deref(t.eval(s.X)).fields)
	if count == 0 {
		count = t.evalConstant(s.X)
	}
	for i := range count {
		t.variables[t.info.Defs[key]] = &value{constant: i}
		if results := t.run(s.Body); results != nil {
			return results
		}
	}
	return nil
}
