package token_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/token"
)

func Example() {
	key := token.NewKey() // a server is given key.Verify, in its sector.Config
	text, _ := key.Sign(manager.Identity{
		Name: "Ada", Roles: []string{"builder"}, Sectors: []string{"harbour"}, Expires: time.Now().Add(time.Hour),
	})
	who, err := key.Verify(text)
	fmt.Println(who.Name, who.Roles, who.Sectors, err)
	// Output: Ada [builder] [harbour] <nil>
}

func TestOnlyWholeTokensPass(t *testing.T) {
	key, soon := token.NewKey(), time.Now().Add(time.Hour)
	signWith := func(method jwt.SigningMethod, key any, claims jwt.MapClaims) string {
		text, err := jwt.NewWithClaims(method, claims).SignedString(key)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	good := jwt.MapClaims{"sub": "Ada", "aud": "pen", "roles": "builder", "exp": soon.Unix()}
	text := signWith(jwt.SigningMethodHS256, []byte(key), good)
	if who, err := key.Verify(text); err != nil || !who.HasRole("builder") || who.Sectors[0] != "pen" {
		t.Errorf("another issuer's token, with lone strings for lists, gave %+v, %v", who, err)
	}
	parts := strings.Split(text, ".")
	promoted := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"sub":"Ada","aud":"pen","roles":["admin"],"exp":%d}`, soon.Unix()))
	for _, c := range []struct{ token, want string }{
		{parts[0] + "." + promoted + "." + parts[2], "altered"},
		{signWith(jwt.SigningMethodHS256, []byte(token.NewKey()), good), "another server"},
		{signWith(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, good), "altered"},
		{signWith(jwt.SigningMethodHS256, []byte(key), jwt.MapClaims{"sub": "Ada"}), "exp claim is required"},
		{signWith(jwt.SigningMethodHS256, []byte(key), jwt.MapClaims{"sub": "Ada", "exp": 1e9}), "expired at 2001-09-09"},
		{text[:len(text)/2], "damaged"},
	} {
		if who, err := key.Verify(c.token); err == nil || !strings.Contains(err.Error(), c.want) || who.Name != "" {
			t.Errorf("want %q, got %+v, %v", c.want, who, err)
		}
	}
	if _, err := token.Key(nil).Verify(signWith(jwt.SigningMethodHS256, []byte{}, good)); err == nil {
		t.Error("an empty key passes tokens")
	}
}

func TestAClientReadsThePinnedKey(t *testing.T) {
	id := manager.Identity{Name: "Ada", Sectors: []string{"*"}, Expires: time.Now(), ServerKey: bytes.Repeat([]byte{0xfb}, 32)}
	if text, err := token.NewKey().Sign(id); err != nil || !bytes.Equal(wire.PinnedKey(text), id.ServerKey) {
		t.Errorf("got %x, %v", wire.PinnedKey(text), err)
	}
}
