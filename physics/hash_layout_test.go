package physics

import (
	"encoding/binary"
	"reflect"
	"testing"
)

func TestWhatIsHashedAsMemoryHasNoPadding(t *testing.T) {
	for _, v := range []any{bodyState{}, pair{}, manifold{}, manifoldPoint{}, spawnCount{}, avatarState{}, vehicleState{}, crushState{}} {
		if packed, size := binary.Size(v), reflect.TypeOf(v).Size(); packed != int(size) {
			t.Errorf("%T takes %d bytes, and its fields %d", v, size, packed)
		}
	}
}
