package builtin

import (
	"crypto/sha256"
	"encoding/binary"
	"testing"

	"github.com/entrain/entrain/internal/sim"
	"github.com/entrain/entrain/scene"
)

// started returns a match of a scene that has avatars, joints and vehicles, with a player in it.
func started(f *testing.F) *sim.Match {
	sc, _ := scene.Lookup("playground")
	stage, err := sim.OpenStage(sc)
	if err != nil {
		f.Fatal(err)
	}
	match, err := sim.Start(stage)
	if err != nil {
		f.Fatal(err)
	}
	_ = match.Step([]sim.Entry{{Kind: sim.Join, Player: 1, Data: "Ada"}})
	return match
}

// A hostile server can give any scene the hash that goes with it.
func FuzzStage(f *testing.F) {
	match := started(f)
	decode := func(data []byte) (*sim.Stage, error) {
		sum := sha256.Sum256(data)
		return sim.DecodeStage(data, binary.BigEndian.Uint64(sum[:]), match.Rules())
	}
	data, _ := match.Stage().Encode()
	if _, err := decode(data); err != nil {
		f.Fatal(err)
	}
	f.Add(data)
	f.Fuzz(func(_ *testing.T, data []byte) {
		if stage, err := decode(data); err == nil {
			if loaded, err := sim.Start(stage); err == nil {
				_ = loaded.Step([]sim.Entry{{Kind: sim.Join, Player: 1}})
			}
		}
	})
}

func FuzzMatchKeyframe(f *testing.F) {
	match := started(f)
	f.Add(match.Keyframe(), uint8(sim.Input), []byte{1})
	f.Add(match.Keyframe(), uint8(sim.Request), []byte{1, 2, 3})
	f.Add(match.Keyframe(), uint8(sim.Arrive), []byte(`{"position":{"X":1},"velocity":{"Y":2},"color":3,"rotation":{"W":1},"spin":{"Z":4}}`))
	_ = match.Step([]sim.Entry{
		{Tick: match.Tick(), Kind: sim.Request, Data: `{"do":{"action":"spawn"},"limit":9,"console":7,"lifetime":"temporary"}`},
		{Tick: match.Tick(), Kind: sim.Request, Player: 1, Data: `{"do":{"action":"spawn"},"limit":9,"guest_limit":9,"lifetime":"kept"}`},
	})
	f.Add(match.Keyframe(), uint8(sim.Disconnect), []byte("7"))
	f.Fuzz(func(_ *testing.T, keyframe []byte, kind uint8, entry []byte) {
		if loaded, err := sim.Load(match.Stage(), keyframe); err == nil {
			_ = loaded.Step([]sim.Entry{{Tick: loaded.Tick(), Kind: sim.Kind(kind) % sim.Kinds, Player: 1, Data: string(entry)}})
		}
	})
}
