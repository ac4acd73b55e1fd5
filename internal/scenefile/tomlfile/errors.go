package tomlfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	maxQuoted = 80 // characters of the user's text in a message
	maxListed = 40 // alternatives in a message
)

// Line returns the line on which a value starts.
func (v *Value) Line() int { return v.file.line(v.offset) }

// Label gives a table a name for messages, in place of its number.
func (v *Value) Label(name string) {
	if v != nil {
		v.label = name
	}
}

// Fail records a fault, unless there is one already or v is nil. The message
// follows the value's name, so it starts with a verb.
func (v *Value) Fail(format string, args ...any) {
	if v != nil && v.file.err == nil {
		v.file.fail(v.offset, v.path()+" "+fmt.Sprintf(format, args...))
	}
}

// Check records an error, if it is one, as a fault of the value.
func (v *Value) Check(err error) {
	if err != nil && v != nil && v.file.err == nil {
		v.file.fail(v.offset, v.path()+": "+err.Error())
	}
}

// FailUnknown records that a string names none of the known things.
func (v *Value) FailUnknown(thing string, known []string) {
	if v != nil && v.file.err == nil {
		v.Fail("has the unknown %s %s%s", thing, quote(v.text), Hint(v.text, known))
	}
}

func (v *Value) failUnknownKey(child *Value) {
	v.file.fail(child.offset, fmt.Sprintf("%s has the unknown key %s%s", v.path(), quote(child.key), Hint(child.key, v.knownKeys)))
}

// path names a value as in `body "door": shape.size`.
func (v *Value) path() string {
	switch {
	case v.parent == nil:
		return "the file"
	case v.label != "" && v.parent.kind == Array:
		return v.parent.path() + " " + quote(v.label)
	case v.parent.kind == Array && v.kind == Table:
		return v.parent.path() + " " + strconv.Itoa(slices.Index(v.parent.items, v)+1)
	case v.parent.kind == Array:
		return v.parent.path()
	}
	key := v.key
	if quoted := quote(key); key == "" || quoted != `"`+key+`"` || strings.ContainsAny(key, " .") {
		key = quoted
	}
	switch {
	case v.parent.parent == nil:
		return key
	case v.parent.parent.kind == Array:
		return v.parent.path() + ": " + key
	}
	return v.parent.path() + "." + key
}

func quote(text string) string { return fmt.Sprintf("%.*q", maxQuoted, text) }

// Hint returns the end of a message about an unknown name: the known name that
// was probably meant, or else a list of them.
func Hint(name string, known []string) string {
	if meant := nearest(name, known); meant != "" {
		return "; did you mean " + quote(meant) + "?"
	}
	if len(known) == 0 || len(known) > maxListed {
		return ""
	}
	quoted := make([]string, len(known))
	for i, option := range known {
		quoted[i] = quote(option)
	}
	return "; the choices are " + strings.Join(quoted, ", ")
}

// nearest returns the known name that is within a few typos of name, or "".
func nearest(name string, known []string) (meant string) {
	if len(name) > maxQuoted {
		return ""
	}
	least := 2 + len(name)/5
	for _, option := range known {
		if len(option) >= len(name)+least {
			continue
		}
		if d := editDistance(strings.ToLower(name), strings.ToLower(option)); d < least && d < len(name) {
			meant, least = option, d
		}
	}
	return meant
}

// editDistance counts the insertions, removals, changes and swaps of neighbours that turn a into b.
func editDistance(a, b string) int {
	twoUp, up, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		twoUp, up, row = up, row, twoUp
		row[0] = i + 1
		for j := range len(b) {
			change := up[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, up[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], twoUp[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
