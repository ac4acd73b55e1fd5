package physics_test

import (
	"encoding/hex"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// storedExtension is a keyframe of format 2, and must never change. A lift (2) is half way through a crate (3),
// and 20 km out a body (4) has moved 0.5 mm, all of it in its remainder, at 0.5 mm/s.
const storedExtension = "0242c0e17a8e60f2408a2b33b6b73739cc0000200d010000000100200d09000008c8002000a87a30030000f8030000f8030000f81300002020480000f8" +
	"c30102947500000002f20358057e2f000000060010e7fd2bdf240674905271004cc48205b6080000f82b0000e0cfd2ba7f9fa9b43944dbd92631a003"

func TestStoredExtensionMeansWhatItDid(t *testing.T) {
	data, err := hex.DecodeString(storedExtension)
	must(t, err)
	w, err := physics.LoadKeyframe(data, nil)
	must(t, err)
	want := physics.Crush{Body: 3, By: 2, Normal: vec.XYZ(0, -1, 0), Depth: 0.49894443}
	if crushes := crushesOf(w); len(crushes) != 1 || crushes[0] != want {
		t.Errorf("got the crushes %v, want %v", crushes, want)
	}
	run(w, 1.2) // 0.6 mm more, which rounds up only with the remainder
	near(t, "the far body", body(t, w, 4).Position, vec.XYZ(20000.002, 0, 0), 0)
}

func FuzzKeyframeExtension(f *testing.F) {
	data, err := hex.DecodeString(storedExtension)
	must(f, err)
	const tail = 24 // bytes; the extension lies within these
	head := data[: len(data)-tail : len(data)-tail]
	f.Add(data[len(head):])
	f.Fuzz(func(t *testing.T, end []byte) { exercise(t, append(head, end...), nil) })
}
