package physics

import (
	"slices"

	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/vec"
)

// extensionFormat is the first format whose keyframes may end with an extension: state that few worlds have.
const extensionFormat = 2

// writeExtension comes last. It writes nothing if the world has no such state.
func (k *keyframeWriter) writeExtension(f *features) {
	crushes, farSofts := &f.crushes, f.softs.withRemainders()
	if len(k.withRemainder) == 0 && len(crushes.table.ids) == 0 && len(farSofts) == 0 {
		return
	}
	k.format = max(k.format, extensionFormat)
	crushes.table.write(k.out, nil)
	k.out.Count(len(k.withRemainder))
	remainders, next := quantize.Vectors{Grid: positionGrid}, 0
	slices.Sort(k.withRemainder)
	for _, id := range k.withRemainder {
		i, _ := searchListed(k.bodies, id)
		k.out.Count(i - next)
		remainders.Write(k.out, k.bodies[i].remainder, vec.Vec3{})
		next = i + 1
	}
	if len(farSofts) > 0 {
		f.softs.writeRemainders(k.out, farSofts)
	}
}

func (k *keyframeReader) readExtension() {
	if k.format < extensionFormat || k.in.Left() < 8 { // an extension is longer than the padding
		return
	}
	k.w.features.crushes.table.read(k.in, k.w, nil)
	remainders, rest := quantize.Vectors{Grid: positionGrid}, k.bodies
	var edited []*island
	listed := map[*island]bool{}
	for range k.in.Count("remainders", len(k.bodies), 2) {
		skipped := k.in.Limited("a body's place", len(rest))
		remainder := remainders.Read(k.in, vec.Vec3{})
		if skipped >= len(rest) || checkVector("", remainder, maxRemainder) != nil {
			k.in.Fail("a position's remainder is out of range")
		}
		if k.in.Err() != nil {
			return
		}
		// The islands are this reader's own, so they may still change.
		b, resting := k.w.lookup(rest[skipped].id)
		b.remainder = remainder
		if resting != nil && !listed[resting] {
			listed[resting] = true
			edited = append(edited, resting)
		}
		rest = rest[skipped+1:]
	}
	for _, resting := range edited {
		k.w.rehashIsland(resting)
	}
	if k.in.Left() >= 8 {
		k.w.features.softs.readRemainders(k.in)
	}
}

// rehashIsland follows a change to an island that no other state shares.
func (w *World) rehashIsland(resting *island) {
	w.removeIsland(resting)
	w.hashIsland(resting)
	w.addIsland(resting)
}
