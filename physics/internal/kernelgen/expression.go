package main

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// eval returns the value of an expression: the variable itself, if it names one.
func (t *tracer) eval(expr ast.Expr) *value {
	if c := t.info.Types[expr]; c.Value != nil {
		return t.literal(c)
	}
	switch e := expr.(type) {
	case *ast.ParenExpr:
		return t.eval(e.X)
	case *ast.Ident:
		if v := t.variables[t.info.Uses[e]]; v != nil {
			return v
		}
		panic(t.unsupported(e, "use "+e.Name+", which is not a local variable"))
	case *ast.StarExpr:
		return deref(t.eval(e.X))
	case *ast.SelectorExpr:
		if selection := t.info.Selections[e]; selection != nil {
			return selectPath(t.eval(e.X), selection.Index())
		}
	case *ast.IndexExpr:
		return t.index(e)
	case *ast.SliceExpr:
		if e.Low == nil && e.High == nil {
			return &value{target: deref(t.eval(e.X))}
		}
	case *ast.CompositeLit:
		return t.composite(e)
	case *ast.UnaryExpr:
		switch e.Op {
		case token.AND:
			return &value{target: t.eval(e.X)}
		case token.SUB:
			return &value{node: t.apply(opNeg, t.evalNode(e.X))}
		case token.NOT:
			return boolValue(t.evalConstant(e.X) == 0)
		}
	case *ast.BinaryExpr:
		return t.binary(e)
	case *ast.CallExpr:
		return t.evalCall(e)[0]
	}
	panic(t.unsupported(expr, "use this expression"))
}

// evalAll returns copies of the expressions' values, or of all results of one call.
func (t *tracer) evalAll(exprs []ast.Expr) []*value {
	var values []*value
	for _, e := range exprs {
		if call, ok := e.(*ast.CallExpr); ok && t.info.Types[e].Value == nil {
			values = append(values, t.evalCall(call)...)
		} else {
			values = append(values, t.copyOf(t.eval(e)))
		}
	}
	return values
}

func (t *tracer) evalNode(e ast.Expr) *node {
	n := t.read(t.eval(e))
	if n == nil || t.info.TypeOf(e) != types.Typ[types.Float32] {
		panic(t.unsupported(e, "compute with anything but float32"))
	}
	return n
}

func (t *tracer) evalConstant(e ast.Expr) int {
	v := t.eval(e)
	if t.read(v) != nil {
		panic(t.unsupported(e, "branch, loop or index on what differs by lane; use lane.Pick"))
	}
	return v.constant
}

func (t *tracer) literal(c types.TypeAndValue) *value {
	switch info := c.Type.Underlying().(*types.Basic).Info(); {
	case info&types.IsFloat != 0:
		x, _ := constant.Float32Val(c.Value)
		return &value{node: t.constant(x)}
	case info&types.IsBoolean != 0:
		return boolValue(constant.BoolVal(c.Value))
	default:
		x, _ := constant.Int64Val(c.Value)
		return &value{constant: int(x)}
	}
}

func boolValue(b bool) *value {
	if b {
		return &value{constant: 1}
	}
	return &value{}
}

func selectPath(v *value, path []int) *value {
	for _, i := range path {
		v = deref(v).fields[i]
	}
	return v
}

func (t *tracer) index(e *ast.IndexExpr) *value {
	slice := deref(t.eval(e.X))
	if slice.elementType == nil {
		return slice.fields[t.evalConstant(e.Index)]
	}
	index := t.eval(e.Index)
	if !slices.Contains(t.item.fields, index) {
		panic(t.unsupported(e, "index a slice of the step by anything but a field of the item"))
	}
	key := [2]*location{slice.location, index.location}
	if t.elements[key] == nil {
		size := sizes.Sizeof(slice.elementType)
		if size < quadSize {
			panic(t.unsupported(e, "use a slice whose elements are under 16 bytes"))
		}
		t.elements[key] = memory(slice.elementType, elementSpace, &element{
			slice: slice.location.path, sliceOffset: slice.location.offset,
			index: index.location.path, indexOffset: index.location.offset,
			size: size, padding: map[int64]bool{},
		})
	}
	return t.elements[key]
}

func (t *tracer) composite(e *ast.CompositeLit) *value {
	v := t.zero(t.info.TypeOf(e))
	for i, part := range e.Elts {
		if pair, ok := part.(*ast.KeyValueExpr); ok {
			fields, ok := t.info.TypeOf(e).Underlying().(*types.Struct)
			if !ok {
				panic(t.unsupported(e, "give keys in an array"))
			}
			i = slices.IndexFunc(slices.Collect(fields.Fields()), func(f *types.Var) bool {
				return f.Name() == pair.Key.(*ast.Ident).Name
			})
			part = pair.Value
		}
		v.fields[i] = t.copyOf(t.eval(part))
	}
	return v
}

var arithmetic = map[token.Token]op{token.ADD: opAdd, token.SUB: opSub, token.MUL: opMul, token.QUO: opDiv, token.LSS: opLess}

func (t *tracer) binary(e *ast.BinaryExpr) *value {
	if t.info.TypeOf(e.X) == types.Typ[types.Int] {
		a := constant.MakeInt64(int64(t.evalConstant(e.X)))
		b := constant.MakeInt64(int64(t.evalConstant(e.Y)))
		if t.info.TypeOf(e) == types.Typ[types.Int] {
			panic(t.unsupported(e, "compute with anything but float32"))
		}
		return boolValue(constant.Compare(a, e.Op, b))
	}
	a, b := t.evalNode(e.X), t.evalNode(e.Y)
	if e.Op == token.GTR {
		return &value{node: t.apply(opLess, b, a)}
	}
	o, ok := arithmetic[e.Op]
	if !ok {
		panic(t.unsupported(e, "use "+e.Op.String()))
	}
	return &value{node: t.apply(o, a, b)}
}

// intrinsics are the functions that become one operation. Others are inlined.
var intrinsics = map[string]op{"Min": opMin, "Max": opMax, "Abs": opAbs, "Sqrt": opSqrt, "Pick": opPick, "pick": opPick}

func (t *tracer) evalCall(e *ast.CallExpr) []*value {
	if t.info.Types[e.Fun].IsType() {
		return []*value{{node: t.convert(e)}}
	}
	var args []*value
	name, _ := e.Fun.(*ast.Ident)
	if selector, ok := e.Fun.(*ast.SelectorExpr); ok {
		name = selector.Sel
		if method := t.info.Selections[selector]; method != nil {
			args = append(args, t.receiver(selector.X, method))
		}
	}
	args = append(args, t.evalAll(e.Args)...)
	callee := t.info.Uses[name]
	if callee == types.Universe.Lookup("len") {
		return []*value{{constant: len(deref(args[0]).fields)}}
	}
	decl := t.functions[callee]
	if decl == nil {
		panic(t.unsupported(e, "call this function"))
	}
	if o, ok := intrinsics[decl.Name.Name]; ok && decl.Recv == nil {
		var nodes []*node
		for _, arg := range args {
			if arg.node == nil {
				panic(t.unsupported(e, "pick on what is the same on every run; use if"))
			}
			nodes = append(nodes, arg.node)
		}
		return []*value{{node: t.apply(o, nodes...)}}
	}
	return t.call(decl, args)
}

func (t *tracer) receiver(e ast.Expr, method *types.Selection) *value {
	path := method.Index()
	v := deref(selectPath(t.eval(e), path[:len(path)-1]))
	if _, byPointer := method.Obj().(*types.Func).Signature().Recv().Type().(*types.Pointer); byPointer {
		return &value{target: v}
	}
	return t.copyOf(v)
}

func (t *tracer) convert(e *ast.CallExpr) *node {
	if t.info.TypeOf(e) != types.Typ[types.Float32] {
		panic(t.unsupported(e, "convert to anything but float32"))
	}
	if v := t.eval(e.Args[0]); t.info.TypeOf(e.Args[0]) == types.Typ[types.Int32] && v.location != nil && v.location.space == elementSpace {
		return t.apply(opConvert, t.read(v))
	}
	return t.evalNode(e.Args[0])
}
