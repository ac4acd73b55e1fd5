package match

import (
	"errors"
	"math"
	"time"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

// Play returns the scene's gameplay settings. It must not be changed.
func (s *Stage) Play() scene.Play { return s.play }

// copyPlay returns a copy of a checked Play, just as a client will decode it.
func copyPlay(p scene.Play, base *physics.World) (scene.Play, error) {
	var w bitpack.Writer
	writePlay(&w, p)
	return readPlay(w.Data(), base)
}

// writePlay writes a checked Play. The player's body goes as a world of its own.
func writePlay(w *bitpack.Writer, p scene.Play) {
	w.Text(p.Control)
	var keyframe []byte
	if p.Body != nil {
		if alone, err := (&scene.Scene{Bodies: []physics.BodyDef{*p.Body}}).Build(); err == nil {
			keyframe = alone.AppendKeyframe(nil, nil)
		}
	}
	w.Bytes(keyframe)
	if w.Bool(p.RespawnBelow != nil) {
		w.Float32(*p.RespawnBelow)
	}
	w.Count(len(p.Lifts))
	for _, lift := range p.Lifts {
		w.Uint(uint64(lift.Body), 4)
		quantize.WriteVector(w, lift.From)
		quantize.WriteVector(w, lift.To)
		w.Int(int64(lift.Time), 30)
		w.Int(int64(lift.Pause), 30)
	}
	if len(p.Portals) == 0 {
		return
	}
	w.Count(len(p.Portals))
	for _, portal := range p.Portals {
		w.Uint(uint64(portal.Body), 4)
		w.Text(portal.To)
		if w.Bool(portal.Arrival != nil) {
			quantize.WriteVector(w, *portal.Arrival)
		}
	}
}

func readPlay(data []byte, base *physics.World) (p scene.Play, err error) {
	r := bitpack.NewReader(data)
	p.Control = r.Text("the control scheme's name", limits.MaxTextLen)
	keyframe := r.Bytes("the player's body", math.MaxInt32)
	if r.Bool() {
		p.RespawnBelow = new(r.Float32())
	}
	for range r.Count("lifts", limits.MaxBodies, 64) {
		p.Lifts = append(p.Lifts, scene.Lift{
			Body: physics.BodyID(r.Uint(4)), From: quantize.ReadVector(r), To: quantize.ReadVector(r),
			Time: time.Duration(r.Int(30)), Pause: time.Duration(r.Int(30)),
		})
	}
	p.Portals = readPortals(r)
	if err := r.Finish(); err != nil {
		return p, err
	}
	if len(keyframe) > 0 {
		alone, err := physics.LoadKeyframe(keyframe, nil)
		if err != nil {
			return p, err
		}
		def, found := alone.Def(1)
		if !found {
			return p, errors.New("the player's body is missing")
		}
		p.Body = &def
	}
	return p, p.Check(base)
}

func readPortals(r *bitpack.Reader) (portals []scene.Portal) {
	if r.Left() < 8 {
		return nil
	}
	for range r.Count("portals", limits.MaxPortals, 8) {
		portal := scene.Portal{Body: physics.BodyID(r.Uint(4)), To: r.Text("a sector's name", MaxNameSize)}
		if r.Bool() {
			portal.Arrival = new(quantize.ReadVector(r))
		}
		portals = append(portals, portal)
	}
	return portals
}
