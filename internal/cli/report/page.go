package report

import (
	_ "embed"
	"html/template"
	"io"
)

//go:embed page.html
var pageText string

// WritePage writes the report as one page of HTML that needs no other file and runs no script.
func (r *Report) WritePage(w io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{"table": func(runs []Run) table { return tabulate(runs...) }}).Parse(pageText)
	if err != nil {
		return err
	}
	return page.Execute(w, struct {
		*Report
		Verdict           verdict
		Subject           string
		Positions, Course template.HTML
		Summary           table
	}{
		Report: r, Verdict: r.verdict(), Subject: r.subject.String(), Summary: tabulate(r.Main),
		Positions: template.HTML(r.Positions()), Course: template.HTML(r.Main.timeSeries()), //nolint:gosec // they hold no text of a user's
	})
}
