package builtin

import (
	"crypto/sha256"
	"encoding/binary"
	"testing"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/scene"
)

// started returns a match of a scene that has avatars, joints and vehicles, with a player in it.
func started(f *testing.F) *match.Match {
	sc, _ := scene.Lookup("playground")
	stage, err := match.OpenStage(sc)
	if err != nil {
		f.Fatal(err)
	}
	m, err := match.Start(stage)
	if err != nil {
		f.Fatal(err)
	}
	_ = m.Step([]match.Entry{{Kind: match.Join, Player: 1, Data: "Ada"}})
	return m
}

// A hostile server can give any scene the hash that goes with it.
func FuzzStage(f *testing.F) {
	m := started(f)
	decode := func(data []byte) (*match.Stage, error) {
		sum := sha256.Sum256(data)
		return match.DecodeStage(data, binary.BigEndian.Uint64(sum[:]), m.Rules())
	}
	data, _ := m.Stage().Encode()
	if _, err := decode(data); err != nil {
		f.Fatal(err)
	}
	f.Add(data)
	f.Fuzz(func(_ *testing.T, data []byte) {
		if stage, err := decode(data); err == nil {
			if loaded, err := match.Start(stage); err == nil {
				_ = loaded.Step([]match.Entry{{Kind: match.Join, Player: 1}})
			}
		}
	})
}

func FuzzMatchKeyframe(f *testing.F) {
	m := started(f)
	f.Add(m.Keyframe(), uint8(match.Input), []byte{1})
	f.Add(m.Keyframe(), uint8(match.Request), []byte{1, 2, 3})
	f.Add(m.Keyframe(), uint8(match.Arrive), []byte(`{"position":{"X":1},"velocity":{"Y":2},"color":3,"rotation":{"W":1},"spin":{"Z":4}}`))
	_ = m.Step([]match.Entry{
		{Tick: m.Tick(), Kind: match.Request, Data: `{"do":{"action":"spawn"},"limit":9,"console":7,"lifetime":"temporary"}`},
		{Tick: m.Tick(), Kind: match.Request, Player: 1, Data: `{"do":{"action":"spawn"},"limit":9,"guest_limit":9,"lifetime":"kept"}`},
	})
	f.Add(m.Keyframe(), uint8(match.Disconnect), []byte("7"))
	f.Fuzz(func(_ *testing.T, keyframe []byte, kind uint8, entry []byte) {
		if loaded, err := match.Load(m.Stage(), keyframe); err == nil {
			_ = loaded.Step([]match.Entry{{Tick: loaded.Tick(), Kind: match.Kind(kind) % match.Kinds, Player: 1, Data: string(entry)}})
		}
	})
}
