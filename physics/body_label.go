package physics

import (
	"cmp"
	"fmt"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/limits"
)

// label is what a body means to the game, which physics only carries. It is
// immutable, and separate from the definition so that bodies with different
// names still share a definition.
type label struct {
	name, kind string
	look       Look
	owner      PlayerID
	hash       uint64
}

func newLabel(l label) (*label, error) {
	if l.look.Color > 0xFFFFFF {
		return nil, fmt.Errorf("color is %#x; it must be 0xRRGGBB", l.look.Color)
	}
	if err := cmp.Or(checkText("name", l.name), checkText("kind", l.kind), checkText("model", l.look.Model)); err != nil {
		return nil, err
	}
	var w bitpack.Writer
	l.write(&w, &label{})
	l.hash = xxh3.Hash(w.Data())
	return &l, nil
}

func (d *BodyDef) label() label {
	return label{name: d.Name, kind: d.Kind, look: d.Look, owner: d.Owner}
}

func (d *BodyDef) setLabel(l *label) {
	d.Name, d.Kind, d.Look, d.Owner = l.name, l.kind, l.look, l.owner
}

func checkText(what, text string) error {
	if len(text) > limits.MaxTextLen {
		return fmt.Errorf("%s is %d bytes long; the limit is %d", what, len(text), limits.MaxTextLen)
	}
	if !utf8.ValidString(text) {
		return fmt.Errorf("%s %q is not UTF-8", what, text)
	}
	return nil
}

// write writes the fields in which l differs from a baseline.
func (l *label) write(w *bitpack.Writer, baseline *label) {
	for _, text := range [...][2]string{{l.name, baseline.name}, {l.kind, baseline.kind}, {l.look.Model, baseline.look.Model}} {
		if w.Bool(text[0] != text[1]) {
			w.Text(text[0])
		}
	}
	if w.Bool(l.look.Color != baseline.look.Color) {
		w.Bits(uint64(l.look.Color), 24)
	}
	w.Int(int64(l.owner)-int64(baseline.owner), 0)
}

// readLabel returns the baseline if it fails.
func readLabel(r *bitpack.Reader, baseline *label) *label {
	l := *baseline
	for _, text := range [...]*string{&l.name, &l.kind, &l.look.Model} {
		if r.Bool() {
			*text = r.Text("a body's label", limits.MaxTextLen)
		}
	}
	if r.Bool() {
		l.look.Color = uint32(r.Bits(24))
	}
	owner := int64(l.owner) + r.Int(0)
	l.owner = PlayerID(owner)
	if int64(l.owner) != owner {
		r.Fail("owner %d is out of range", owner)
	}
	checked, err := newLabel(l)
	if err != nil {
		r.Fail("%v", err)
		return baseline
	}
	return checked
}
