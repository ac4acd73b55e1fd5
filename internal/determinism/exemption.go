package determinism

import (
	"go/ast"
	"go/token"
	"strings"

	"golang.org/x/tools/go/analysis"
)

const allowPrefix = "//entrain:allow"

// exemption is an allow comment, which turns the checks off for a range of lines.
type exemption struct {
	comment     *ast.Comment
	first, last int
	used        bool
}

// findExemptions returns a file's exemptions, and reports those that give no reason.
func findExemptions(pass *analysis.Pass, file *ast.File) []*exemption {
	var exemptions []*exemption
	for _, group := range file.Comments {
		for _, comment := range group.List {
			rest, ok := strings.CutPrefix(comment.Text, allowPrefix)
			if !ok {
				continue
			}
			if reason, _, _ := strings.Cut(rest, "//"); !strings.HasPrefix(rest, " ") || strings.TrimSpace(reason) == "" {
				pass.Reportf(comment.Pos(), "give a reason: %s REASON", allowPrefix)
				continue
			}
			first, last := exemptLines(pass.Fset.File(file.Pos()), file, group)
			exemptions = append(exemptions, &exemption{comment: comment, first: first, last: last})
		}
	}
	return exemptions
}

// exemptLines returns the lines that an allow comment in this group covers.
func exemptLines(lines *token.File, file *ast.File, group *ast.CommentGroup) (first, last int) {
	if group.End() < file.Package {
		return 1, lines.LineCount()
	}
	line := lines.Line(group.Pos())
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.Comment, *ast.CommentGroup:
			continue
		case *ast.FuncDecl:
			if node.Doc == group {
				return line, lines.Line(node.End())
			}
		}
		if node.Pos() < group.Pos() && lines.Line(node.Pos()) == line {
			return line, line
		}
	}
	below := lines.Line(group.End()) + 1
	return below, below
}

func (c *checker) isExempt(at token.Pos) bool {
	line, exempt := c.Fset.File(at).Line(at), false
	for _, e := range c.exemptions {
		if e.first <= line && line <= e.last {
			e.used, exempt = true, true
		}
	}
	return exempt
}

func (c *checker) reportUnusedExemptions() {
	for _, e := range c.exemptions {
		if !e.used {
			c.Reportf(e.comment.Pos(), "this comment excuses nothing: remove it")
		}
	}
}
