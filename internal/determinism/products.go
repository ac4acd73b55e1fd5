package determinism

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

const vecPath = "github.com/entrain/entrain/vec"

// roundsArgument holds functions that add nothing to their argument, even when inlined.
var roundsArgument = map[string]bool{
	"math.Sqrt": true, "math.Floor": true, "math.Ceil": true, "math.Trunc": true, "math.Round": true,
	vecPath + ".Sqrt": true, vecPath + ".Floor": true, vecPath + ".Round": true,
}

const complexMessage = "complex products fuse internally: write out the parts, and cast each product"

// checkProduct reports a product or quotient that may reach an addition unrounded.
// A variable, a field or a return is no barrier: the compiler sees through them.
// Quotients count because division by a power of two compiles to a product.
func (c *checker) checkProduct(at inspector.Cursor, product *ast.BinaryExpr) {
	info := c.TypesInfo.Types[product]
	switch {
	case info.Value != nil:
	case mayBe(info.Type, isBasic(types.IsComplex)):
		c.report(product, complexMessage)
	case mayBe(info.Type, isBasic(types.IsFloat)) && !c.rounded(at):
		cast := c.typeName(info.Type)
		edits := []analysis.TextEdit{insert(product.Pos(), cast+"("), insert(product.End(), ")")}
		if paren, ok := at.Parent().Node().(*ast.ParenExpr); ok {
			edits = []analysis.TextEdit{insert(paren.Pos(), cast)}
		}
		c.report(product, fmt.Sprintf("may fuse with an addition: write %s(%s)", cast, types.ExprString(product)), edits...)
	}
}

func (c *checker) checkProductAssignment(assign *ast.AssignStmt) {
	target, factor := assign.Lhs[0], assign.Rhs[0]
	t := c.TypesInfo.TypeOf(target)
	if mayBe(t, isBasic(types.IsComplex)) {
		c.report(assign, complexMessage)
		return
	}
	if !mayBe(t, isBasic(types.IsFloat)) {
		return
	}
	name := types.ExprString(target)
	operator := assign.Tok.String()[:1]
	opening := fmt.Sprintf("= %s(%s %s ", c.typeName(t), name, operator)
	closing := ")"
	if _, ok := factor.(*ast.BinaryExpr); ok {
		opening, closing = opening+"(", "))"
	}
	var edits []analysis.TextEdit
	if !hasEffects(target) {
		edits = append(edits, analysis.TextEdit{Pos: assign.TokPos, End: factor.Pos(), NewText: []byte(opening)}, insert(factor.End(), closing))
	}
	c.report(assign, fmt.Sprintf("may fuse with an addition: write %s %s%s%s", name, opening, types.ExprString(factor), closing), edits...)
}

// rounded reports whether whatever consumes the expression needs its rounded value.
func (c *checker) rounded(at inspector.Cursor) bool {
	switch parent := at.Parent().Node().(type) {
	case *ast.ParenExpr, *ast.UnaryExpr:
		return c.rounded(at.Parent())
	case *ast.BinaryExpr:
		switch parent.Op {
		case token.ADD, token.SUB:
			return false
		case token.MUL: // x*2 compiles to x+x.
			return !c.equals(parent.X, 2) && !c.equals(parent.Y, 2)
		case token.QUO:
			return !c.equals(parent.Y, 0.5)
		default:
			return true
		}
	case *ast.AssignStmt: // Reported as a whole.
		return parent.Tok == token.MUL_ASSIGN || parent.Tok == token.QUO_ASSIGN
	case *ast.CallExpr:
		if callee := c.TypesInfo.Types[parent.Fun]; callee.IsType() {
			return mayBe(callee.Type, isBasic(types.IsNumeric))
		}
		callee := typeutil.StaticCallee(c.TypesInfo, parent)
		return callee != nil && roundsArgument[callee.FullName()]
	}
	return false
}

func (c *checker) equals(e ast.Expr, number float64) bool {
	value := c.TypesInfo.Types[e].Value
	return value != nil && constant.Compare(value, token.EQL, constant.MakeFloat64(number))
}

func (c *checker) typeName(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == c.Pkg {
			return ""
		}
		return p.Name()
	})
}

// hasEffects reports whether evaluating e twice may differ from evaluating it once.
func hasEffects(e ast.Expr) bool {
	for node := range ast.Preorder(e) {
		switch node.(type) {
		case *ast.CallExpr, *ast.UnaryExpr:
			return true
		}
	}
	return false
}

func insert(at token.Pos, text string) analysis.TextEdit {
	return analysis.TextEdit{Pos: at, End: at, NewText: []byte(text)}
}
