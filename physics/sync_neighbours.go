package physics

import "github.com/entrain/entrain/internal/worldsync"

func (w syncWorld) AppendAttached(dst []uint64, id uint64) []uint64 {
	add := func(other BodyID) {
		if b, _ := w.lookup(other); b != nil && uint64(other) != id && b.def.Motion != Static {
			dst = append(dst, uint64(other))
		}
	}
	if b := w.soft(id); b != nil {
		for _, pin := range b.pins {
			add(pin.body)
		}
	}
	if kind, _ := worldsync.Split(id); kind != worldsync.Body {
		return dst
	}
	for _, j := range w.features.joints.onBody(BodyID(id)) {
		if j.Constrains() {
			add(j.A)
			add(j.B)
		}
	}
	return dst
}

func (w syncWorld) TouchedHeavier(id uint64) (moving, static uint64) {
	b, _ := w.lookup(BodyID(id))
	if b == nil || b.def.Motion != Dynamic {
		return 0, 0
	}
	w.contacts.each(b.id, func(p *pair) {
		if p.flags&touching == 0 || p.flags&sensing != 0 {
			return
		}
		switch other, _ := w.lookup(p.other(b.id)); {
		case other == nil:
		case other.def.Motion == Static:
			static = uint64(other.id)
		case 2*other.def.inverseMass <= b.def.inverseMass:
			moving = uint64(other.id)
		}
	})
	return moving, static
}
