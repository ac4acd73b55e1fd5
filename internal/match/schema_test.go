package match

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/encoding/fields"
)

type tilt float32

func init() { fields.RegisterAxis[tilt]() }

type everyKind struct {
	Stick  [2]tilt `json:"stick"`
	Fire   bool
	hidden int16
	_, _   uint8
	Ünïcöd struct {
		A float32
		B [0]float64
		C [2]struct{ N uint64 }
		D struct{}
	}
}

func schemaGame() *Rules {
	scheme := NewPart(Scheme, "steer", reflect.TypeFor[everyKind]())
	scheme.Move = func(*Match, Controller) error { return nil }
	chat := NewPart(MessageType, "chat", reflect.TypeFor[string]())
	chat.FromPlayers = true
	return NewRules("described", 3, []*Part{
		scheme, chat, NewPart(MessageType, "news", reflect.TypeFor[[]int]()), NewPart(Shared, "clock", reflect.TypeFor[int]()),
	}, nil)
}

func TestASchemaPacksAsItsGameDoes(t *testing.T) {
	game := schemaGame()
	copied, err := FromSchema("described", 3, game.Schema())
	if err != nil || game.Err() != nil {
		t.Fatal(err, game.Err())
	}
	if copied.Fingerprint() != game.Fingerprint() || !copied.parts[1].FromPlayers || copied.parts[2].FromPlayers {
		t.Error("the parts differ")
	}
	input := everyKind{Stick: [2]tilt{-1, 1}, Fire: true, hidden: 7}
	input.Ünïcöd.C[1].N = 1 << 60
	packed, _ := game.parts[0].Layout.PackAny(input)
	want, _ := json.Marshal(input)
	if got, _ := json.Marshal(copied.parts[0].Layout.UnpackAny(packed)); string(got) != string(want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAGameThatNoSchemaCanHoldIsRefused(t *testing.T) {
	deep := reflect.TypeFor[bool]()
	for range 40 {
		deep = reflect.ArrayOf(1, deep)
	}
	if err := NewRules("deep", 1, []*Part{NewPart(Shared, "a", deep)}, nil).Err(); err == nil || !strings.Contains(err.Error(), "nested over 32") {
		t.Errorf("got %v", err)
	}
}

func FuzzFromSchema(f *testing.F) {
	whole := schemaGame().Schema()
	for i := range whole {
		damaged := append([]byte(nil), whole...)
		damaged[i] ^= 1 << (i % 8)
		f.Add(damaged)
	}
	f.Fuzz(func(t *testing.T, schema []byte) {
		rules, err := FromSchema("a", 1, schema)
		if err != nil {
			return
		}
		for _, p := range rules.parts {
			if p.Layout == nil {
				continue
			}
			if _, err := p.Layout.PackAny(p.Layout.UnpackAny(string(schema))); err != nil {
				t.Fatal(err)
			}
		}
	})
}
