package bridge

import (
	"encoding/json"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

func TestBodyIDsReachThePageAsText(t *testing.T) {
	type Holder struct{ Held physics.BodyID }
	value := struct {
		Holder
		Pair  [2]physics.BodyID `json:"pair"`
		Point vec.Vec3
		Count uint64
	}{Holder{1<<63 + 1}, [2]physics.BodyID{0, 7}, vec.XYZ(1, 2, 3), 4}
	const want = `{"Count":4,"Held":"9223372036854775809","Point":{"X":1,"Y":2,"Z":3},"pair":["0","7"]}`
	if got, err := json.Marshal(spellIDs(value)); string(got) != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}
