// Package tomlfile reads a TOML file that a person wrote, and gives the line
// and the key of each error.
//
// Reading a [Value] returns no error. The first fault is kept, later reads
// return zeros, and [Value.Err] reports it. A key that nobody read is a fault.
package tomlfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/unicode/norm"
)

// Limits on a file.
const (
	MaxBytes = 8 << 20
	MaxDepth = 32   // of tables and arrays inside each other
	MaxKeys  = 1024 // in one table
)

type file struct {
	name string
	text []byte
	err  error
}

func (f *file) line(offset int) int { return 1 + bytes.Count(f.text[:offset], []byte("\n")) }

func (f *file) fail(offset int, message string) {
	if f.err == nil {
		f.err = fmt.Errorf("%s:%d: %s", f.name, f.line(offset), message)
	}
}

// Parse returns a file's top-level table. The name is for messages.
func Parse(name string, data []byte) (*Value, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s: the file is larger than the limit of %d MiB", name, MaxBytes>>20)
	}
	f := &file{name: name}
	f.decodeText(data)
	root := &Value{file: f, kind: Table}
	var parser unstable.Parser
	parser.Reset(f.text)
	for section := root; f.err == nil && parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			section.assign(node)
		} else {
			section = root.openSection(node)
		}
	}
	if syntax, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		f.failSyntax(syntax)
	}
	if f.err != nil {
		return nil, f.err
	}
	return root, nil
}

func (f *file) failSyntax(syntax *unstable.ParserError) {
	// The highlight is a slice of the text, so their capacities end together.
	offset := min(max(cap(f.text)-cap(syntax.Highlight), 0), len(f.text))
	start := bytes.LastIndexByte(f.text[:offset], '\n') + 1
	line, _, _ := bytes.Cut(f.text[start:], []byte("\n"))
	message := strings.TrimSuffix(fmt.Sprintf("%q", syntax.Message)[1:], `"`) // It may repeat a control character.
	if r, _ := utf8.DecodeRune(f.text[offset:]); r >= utf8.RuneSelf && r != utf8.RuneError {
		message = fmt.Sprintf("%q (%U) can stand only inside plain quotes; retype any special space, quote or dash", r, r)
	}
	f.fail(offset, fmt.Sprintf("bad TOML in %s: %s", quote(string(bytes.TrimSpace(line))), message))
}

// openSection returns the table that a [header] or [[header]] starts.
func (v *Value) openSection(header *unstable.Node) *Value {
	table, key := v.descend(header)
	section := table.find(textOf(key))
	if header.Kind == unstable.ArrayTable {
		if section == nil || !section.repeats {
			section = table.add(key, Array)
			section.repeats = true
		}
		return section.appendItem(Table, int(key.Raw.Offset))
	}
	if section == nil || !section.implicit {
		return table.add(key, Table)
	}
	section.implicit = false
	return section
}

// descend follows all but the last part of a dotted key, making tables as needed.
func (v *Value) descend(node *unstable.Node) (table *Value, last *unstable.Node) {
	parts := node.Key()
	for parts.Next() && !parts.IsLast() && v.file.err == nil {
		switch next := v.find(textOf(parts.Node())); {
		case next != nil && next.repeats:
			v = next.items[len(next.items)-1]
		case next != nil && next.kind == Table:
			v = next
		default:
			v = v.add(parts.Node(), Table)
			v.implicit = true
		}
	}
	return v, parts.Node()
}

func (v *Value) assign(pair *unstable.Node) {
	table, key := v.descend(pair)
	table.add(key, Table).fill(pair.Value())
}

func (v *Value) fill(node *unstable.Node) {
	switch node.Kind {
	case unstable.String:
		v.kind, v.text = Text, textOf(node)
	case unstable.Bool:
		v.kind, v.text = Bool, string(node.Data)
	case unstable.Integer, unstable.Float:
		v.kind, v.text = Number, string(node.Data)
	case unstable.InlineTable:
		v.kind = Table
		for pairs := node.Children(); v.file.err == nil && pairs.Next(); {
			v.assign(pairs.Node())
		}
	case unstable.Array:
		v.kind = Array
		offset := v.offset
		for items := node.Children(); v.file.err == nil && items.Next(); {
			offset = max(offset, startOf(items.Node()))
			v.appendItem(Table, offset).fill(items.Node())
		}
	default:
		v.kind, v.text = date, string(node.Data)
	}
}

// textOf returns a string or a key. Systems differ in how they encode an accent; this does not.
func textOf(node *unstable.Node) string { return norm.NFC.String(string(node.Data)) }

// startOf returns a value's offset, or 0. An array has none, so its first item stands in.
func startOf(node *unstable.Node) int {
	for node.Kind == unstable.Array && node.Child() != nil {
		node = node.Child()
	}
	return int(node.Raw.Offset)
}

func (v *Value) add(key *unstable.Node, kind Kind) *Value {
	first := v.find(textOf(key))
	child := v.appendItem(kind, int(key.Raw.Offset))
	child.key = textOf(key)
	if first != nil {
		child.Fail("is already set on line %d", first.Line())
	}
	if len(v.items) > MaxKeys {
		v.Fail("has more than the limit of %d keys", MaxKeys)
	}
	return child
}

func (v *Value) appendItem(kind Kind, offset int) *Value {
	child := &Value{file: v.file, parent: v, kind: kind, offset: offset, depth: v.depth + 1}
	v.items = append(v.items, child)
	if child.depth > MaxDepth {
		v.file.fail(offset, fmt.Sprintf("tables and arrays are nested deeper than the limit of %d", MaxDepth))
	}
	return child
}
