package match

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/fields"
)

// MaxOutlineSize limits a game's outline, in bytes.
const MaxOutlineSize = 64 << 10

// Outline describes the game's parts and their fields, but not what they do.
func (r *Rules) Outline() []byte {
	var w bitpack.Writer
	w.Count(len(r.parts))
	for _, p := range r.parts {
		w.Text(p.Name)
		w.Count(int(p.Role))
		if p.Role == MessageType {
			w.Bool(p.FromPlayers)
			w.Bool(p.Relayed)
		} else {
			p.Layout.WriteOutline(&w)
		}
	}
	return w.Data()
}

// FromOutline makes rules that can read and write a game's inputs, state, events
// and messages, but not run it. It is safe on any bytes.
func FromOutline(name string, version int, outline []byte) (*Rules, error) {
	rules, r := &Rules{name: name, version: version, outlined: true}, bitpack.NewReader(outline)
	if len(outline) > MaxOutlineSize {
		r.Fail("it is %d bytes, over the limit of %d", len(outline), MaxOutlineSize)
	}
	for range r.Count("the part count", MaxParts, 8) {
		name, role := r.Text("a part's name", MaxNameSize), Role(r.Limited("a role", int(MessageType)))
		var p *Part
		if role == MessageType {
			p = NewPart(role, name, reflect.TypeFor[json.RawMessage]())
			p.FromPlayers, p.Relayed = r.Bool(), r.Bool()
		} else {
			p = NewPart(role, name, fields.ReadOutline(r))
		}
		if role == Scheme {
			p.Move = func(*Match, Seat) error { return errOutlined }
		}
		if r.Err() != nil {
			break
		}
		if err := rules.check(p); err != nil {
			r.Fail("%v %q: %v", role, name, err)
		}
		rules.parts = append(rules.parts, p)
	}
	if err := r.Finish(); err != nil {
		return nil, fmt.Errorf("bad outline of the game %q: %w", name, err)
	}
	return rules, nil
}

var errOutlined = errors.New("this program has only the game's outline")

// Outlined reports whether the rules come from [FromOutline].
func (r *Rules) Outlined() bool { return r.outlined }
