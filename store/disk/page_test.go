package disk

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/entrain/entrain/store"
)

// The checksum is made to fit, so that the rest is reached.
func FuzzPage(f *testing.F) {
	f.Add([]byte("\x02medata"))
	f.Fuzz(func(t *testing.T, content []byte) {
		key := []byte{1}
		_, _, _ = decode("log", key, content)
		owner, data, err := decode("log", key, append(binary.LittleEndian.AppendUint32(nil, checksum("log", key, content)), content...))
		if err != nil {
			return
		}
		again, same, err := decode("log", key, encode("log", key, store.Page{Owner: owner, Data: data}))
		if err != nil || again != owner || !bytes.Equal(same, data) {
			t.Fatalf("%q and %q became %q and %q: %v", owner, data, again, same, err)
		}
	})
}
