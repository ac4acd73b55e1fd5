package determinism

import (
	"go/ast"
	"go/token"
	"strings"

	"golang.org/x/tools/go/analysis"
)

const escapePrefix = "//entrain:allow"

// escape is a comment that excuses a range of lines.
type escape struct {
	comment     *ast.Comment
	first, last int
	used        bool
}

// findEscapes returns a file's escapes, and reports those that give no reason.
func findEscapes(pass *analysis.Pass, file *ast.File) []*escape {
	var escapes []*escape
	for _, group := range file.Comments {
		for _, comment := range group.List {
			rest, ok := strings.CutPrefix(comment.Text, escapePrefix)
			if !ok {
				continue
			}
			if reason, _, _ := strings.Cut(rest, "//"); !strings.HasPrefix(rest, " ") || strings.TrimSpace(reason) == "" {
				pass.Reportf(comment.Pos(), "give a reason: %s REASON", escapePrefix)
				continue
			}
			first, last := reach(pass.Fset.File(file.Pos()), file, group)
			escapes = append(escapes, &escape{comment: comment, first: first, last: last})
		}
	}
	return escapes
}

// reach returns the lines that an escape in this comment group excuses.
func reach(lines *token.File, file *ast.File, group *ast.CommentGroup) (first, last int) {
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

func (c *checker) excused(at token.Pos) bool {
	line, excused := c.Fset.File(at).Line(at), false
	for _, e := range c.escapes {
		if e.first <= line && line <= e.last {
			e.used, excused = true, true
		}
	}
	return excused
}

func (c *checker) reportIdleEscapes() {
	for _, e := range c.escapes {
		if !e.used {
			c.Reportf(e.comment.Pos(), "this comment excuses nothing: remove it")
		}
	}
}
