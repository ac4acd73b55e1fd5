package determinism

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// exactMath lists what is safe in package math, so that any new function is reported.
var exactMath = strings.Fields(`Abs Ceil Copysign Dim FMA Float32bits Float32frombits Float64bits
	Float64frombits Floor Frexp Ilogb Inf IsInf IsNaN Ldexp Logb Max Min Mod Modf NaN Nextafter
	Nextafter32 Remainder Round RoundToEven Signbit Sqrt Trunc`)

var clocks = strings.Fields("After AfterFunc NewTicker NewTimer Now Since Sleep Tick Until")

const (
	inexact   = " differs between machines: use package vec"
	unordered = " yields in random order: sort it with slices.Sorted, or keep a slice"
	unseeded  = " is a global random source: keep a seeded generator in the game's state"
)

// checkUse reports a name from the standard library that is not deterministic,
// whether it is called or passed on.
func (c *checker) checkUse(at inspector.Cursor, name *ast.Ident) {
	object := c.TypesInfo.Uses[name]
	if object == nil || object.Pkg() == nil {
		return
	}
	problem := problemOf(object)
	if problem == "" || problem == unordered && c.isSortedImmediately(at) {
		return
	}
	c.report(name, object.Pkg().Name()+"."+object.Name()+problem)
}

func problemOf(object types.Object) string {
	path, name := object.Pkg().Path(), object.Name()
	if path == "crypto/rand" {
		return unseeded
	}
	function, ok := object.(*types.Func)
	if !ok {
		return ""
	}
	isRand := path == "math/rand" || path == "math/rand/v2"
	if function.Signature().Recv() != nil {
		switch function.FullName() {
		case "(reflect.Value).MapKeys", "(reflect.Value).MapRange", "(*sync.Map).Range":
			return unordered
		case "(*sync.WaitGroup).Go":
			return " starts a goroutine, and those run in no fixed order: call the function directly"
		}
		if isRand && (name == "NormFloat64" || name == "ExpFloat64") {
			return inexact
		}
		return ""
	}
	switch {
	case path == "math" && !slices.Contains(exactMath, name), path == "math/cmplx":
		return inexact
	case path == "time" && slices.Contains(clocks, name):
		return " reads the wall clock: count ticks"
	case isRand && !strings.HasPrefix(name, "New"), path == "hash/maphash":
		return unseeded
	case (path == "maps" || path == "golang.org/x/exp/maps") && (name == "Keys" || name == "Values" || name == "All"):
		return unordered
	}
	return ""
}

// isSortedImmediately reports whether the function named here is called as the argument of
// slices.Sorted, SortedFunc or SortedStableFunc.
func (c *checker) isSortedImmediately(name inspector.Cursor) bool {
	for call := range name.Enclosing((*ast.CallExpr)(nil)) {
		outer, ok := call.Parent().Node().(*ast.CallExpr)
		if !ok {
			return false
		}
		callee := typeutil.StaticCallee(c.TypesInfo, outer)
		return callee != nil && strings.HasPrefix(callee.FullName(), "slices.Sorted")
	}
	return false
}
