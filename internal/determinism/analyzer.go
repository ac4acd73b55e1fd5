// Package determinism finds code whose result may differ between machines or runs.
package determinism

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"
)

// Analyzer checks every file of a package but its tests.
var Analyzer = &analysis.Analyzer{
	Name: "determinism",
	Doc: `report code that may give different bits on different machines

It finds float products and quotients that the compiler may fuse with an
addition, inexact math functions, map iteration order, clocks, global random
sources, goroutines and select. Test files are not checked.

"` + allowPrefix + ` REASON" excuses the line that it ends, or the line below it,
or a function if it is in that function's comment, or a file if it stands
above the package clause.`,
	Requires: []*analysis.Analyzer{inspect.Analyzer},
	Run:      run,
}

// checker checks one file.
type checker struct {
	*analysis.Pass
	exemptions []*exemption
}

func run(pass *analysis.Pass) (any, error) {
	for file := range pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root().Children() {
		syntax := file.Node().(*ast.File)
		if strings.HasSuffix(pass.Fset.File(syntax.Pos()).Name(), "_test.go") {
			continue
		}
		c := checker{pass, findExemptions(pass, syntax)}
		for at := range file.Preorder() {
			c.check(at)
		}
		c.reportUnusedExemptions()
	}
	return nil, nil
}

func (c *checker) check(at inspector.Cursor) {
	switch node := at.Node().(type) {
	case *ast.BinaryExpr:
		if node.Op == token.MUL || node.Op == token.QUO {
			c.checkProduct(at, node)
		}
	case *ast.AssignStmt:
		if node.Tok == token.MUL_ASSIGN || node.Tok == token.QUO_ASSIGN {
			c.checkProductAssignment(node)
		}
	case *ast.Ident:
		c.checkUse(at, node)
	case *ast.RangeStmt:
		if bindsVariable(node) && mayBe(c.TypesInfo.TypeOf(node.X), isMap) {
			c.report(node, "map order is random: range over slices.Sorted(maps.Keys(m)), or keep a slice")
		}
	case *ast.GoStmt:
		c.report(node, "goroutines run in no fixed order: call the function directly")
	case *ast.SelectStmt:
		c.report(node, "select depends on timing: pass outside data in through a feed")
	}
}

func (c *checker) report(node ast.Node, message string, edits ...analysis.TextEdit) {
	if c.isExempt(node.Pos()) {
		return
	}
	diagnostic := analysis.Diagnostic{Pos: node.Pos(), Message: message}
	if len(edits) > 0 {
		diagnostic.SuggestedFixes = []analysis.SuggestedFix{{Message: "Add the cast", TextEdits: edits}}
	}
	c.Report(diagnostic)
}

func bindsVariable(loop *ast.RangeStmt) bool {
	binds := func(e ast.Expr) bool {
		name, ok := e.(*ast.Ident)
		return e != nil && (!ok || name.Name != "_")
	}
	return binds(loop.Key) || binds(loop.Value)
}

// mayBe reports whether t, or a type that it admits as a type parameter, passes the test.
func mayBe(t types.Type, test func(underlying types.Type) bool) bool {
	if t == nil {
		return false
	}
	switch t := t.Underlying().(type) {
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			if mayBe(embedded, test) {
				return true
			}
		}
		return false
	case *types.Union:
		for term := range t.Terms() {
			if mayBe(term.Type(), test) {
				return true
			}
		}
		return false
	default:
		return test(t)
	}
}

func isMap(t types.Type) bool {
	_, ok := t.(*types.Map)
	return ok
}

func isBasic(kinds types.BasicInfo) func(types.Type) bool {
	return func(t types.Type) bool {
		basic, ok := t.(*types.Basic)
		return ok && basic.Info()&kinds != 0
	}
}
