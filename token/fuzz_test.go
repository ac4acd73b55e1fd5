package token_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/token"
)

func FuzzVerify(f *testing.F) {
	key := token.Key(bytes.Repeat([]byte{1}, 32))
	text, _ := key.Sign(manager.Identity{Name: "Ada", Sectors: []string{"*"}, Expires: time.Unix(1<<32, 0), ServerKey: key})
	f.Add(text)
	f.Fuzz(func(t *testing.T, text string) {
		wire.PinnedKey(text)
		if who, err := key.Verify(text); err == nil && (who.Name != "Ada" || len(who.Roles) > 0) {
			t.Fatalf("a token passed for %+v", who)
		}
	})
}
