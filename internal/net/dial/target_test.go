package dial

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/net/identity"
	"github.com/entrain/entrain/internal/net/link"
)

var (
	key    = bytes.Repeat([]byte{7}, link.KeySize)
	invite = Target{Address: "[2001:db8::1]:7778", Room: strings.Repeat("a", 20), Key: key}.Invite()
)

func TestInvitesAsPeoplePasteThem(t *testing.T) {
	for text, want := range map[string]string{
		invite: "", " " + invite + "/\n": "", strings.ToUpper(invite): "", "example.com:7777": "",
		invite[:len(invite)-3]:                      "cut short",
		"entrain://example.com:7778":                "cut short",
		strings.Replace(invite, "/aaaa", "/a?a", 1): "damaged",
		"http://example.com:7777/":                  "HOST:PORT",
		"example.com:0":                             "not 0",
	} {
		if _, err := Parse(text); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestTrustOnFirstUse(t *testing.T) {
	known := identity.KnownServers(filepath.Join(t.TempDir(), "new", "known"))
	visit := func(address string, outcome error) (pinned []byte, err error) {
		target := Target{Address: address}
		finish, err := target.Trust(known)
		if err != nil {
			return nil, err
		}
		return target.Key, finish(key, outcome)
	}
	for _, step := range []struct {
		address string
		want    []byte
	}{{"example.com:1", nil}, {"Example.com:1", key}, {"example.com:2", nil}, {"127.0.0.1:1", nil}, {"127.0.0.1:1", nil}} {
		if pinned, err := visit(step.address, nil); err != nil || !bytes.Equal(pinned, step.want) {
			t.Errorf("%s: pinned %x, %v", step.address, pinned, err)
		}
	}
	if _, err := visit("example.com:1", link.ErrWrongKey); !errors.Is(err, link.ErrWrongKey) || !strings.Contains(err.Error(), string(known)) {
		t.Errorf("a changed key gives %v", err)
	}
	_ = os.WriteFile(string(known), []byte("\uFEFF# mine\r\n\r\nexample.com:1 short\r\n"), 0o600)
	if _, err := visit("example.com:1", nil); err == nil || !strings.Contains(err.Error(), "known:3:") {
		t.Errorf("a damaged file gives %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(invite)
	f.Fuzz(func(t *testing.T, text string) {
		if target, err := Parse(text); err == nil && target.Key != nil {
			if again, err := Parse(target.Invite()); err != nil || !reflect.DeepEqual(again, target) {
				t.Fatalf("%+v became %+v, %v", target, again, err)
			}
		}
	})
}
