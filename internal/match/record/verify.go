package record

import (
	"context"
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/physics"
)

// Verification says what Verify checked.
type Verification struct {
	// Simulated counts the ticks that were run again, and Hashes the times that they were compared with the recording.
	Simulated physics.Tick
	Hashes    int
	// Checked is the last tick at which anything was compared or loaded. What was simulated after it has no hash.
	Checked physics.Tick
	// Loaded counts the states and keyframes that were loaded but could not be compared.
	Loaded int
	// Caveat says why keyframes could not be compared, if so. MaxDrift is then the greatest distance of a simulated body
	// from its position in the next keyframe, in metres.
	Caveat   string
	MaxDrift float32
	// Measured says that some body was simulated to a keyframe, without which MaxDrift means nothing.
	Measured bool
}

// Verify simulates a recording from its first keyframe and compares every hash,
// as far as this program can; the rest it loads. Progress may be nil.
func Verify(ctx context.Context, rec *Recording, progress func(physics.Tick)) (Verification, error) {
	p, err := Play(rec)
	if err != nil {
		return Verification{}, err
	}
	v := verifier{Playback: p, Verification: Verification{Caveat: p.Caveat(), Checked: p.First}}
	if p.states || v.Verification.Caveat != "" {
		v.Loaded++
	}
	for p.match.Tick() < p.Last && err == nil {
		if !p.states && v.Verification.Caveat == "" {
			v.Simulated++
		}
		err = p.advance(v.visit)
		if err == nil {
			err = ctx.Err()
		}
		if progress != nil {
			progress(p.match.Tick())
		}
	}
	if err == nil && v.Hashes+v.Loaded == 0 {
		err = fmt.Errorf("nothing was verified: the recording ends at tick %d, before its first hash", p.Last)
	}
	return v.Verification, err
}

type verifier struct {
	*Playback
	Verification
}

func (v *verifier) visit(at int) error {
	r, exact := &v.rec.Records[at], v.Verification.Caveat == ""
	switch {
	case r.Kind == State || r.Kind == Keyframe && v.states:
		return v.follow(at)
	case r.Kind == Check && exact && !v.states:
		return v.compare(r.Hash, at)
	case r.Kind != Keyframe:
		return nil
	}
	recorded, err := v.read(r)
	if err != nil {
		return err
	}
	if exact {
		v.match.World().Rebase()
		return v.compare(recorded.Hash(), at)
	}
	for body := range recorded.World().Bodies() {
		if pose, ok := v.match.World().Pose(body.ID); ok {
			v.MaxDrift = max(v.MaxDrift, pose.Position.Sub(body.Position).Len())
			v.Measured = true
		}
	}
	return v.follow(at)
}

// follow loads a state or a keyframe that cannot be compared.
func (v *verifier) follow(at int) error {
	v.Loaded++
	v.Checked = v.rec.Records[at].Tick
	return v.load(at)
}

func (v *verifier) compare(want uint64, at int) error {
	got, tick := v.match.Hash(), v.match.Tick()
	if got == want {
		v.Hashes++
		v.Checked = tick
		return nil
	}
	return fmt.Errorf("the hash at tick %d is %016x here, but %016x in the recording; they last agreed at tick %d%s",
		tick, got, want, v.Checked, v.nameDifference(v.rec.Records[at:]))
}

// nameDifference runs on to the next record that holds the whole match, since a hash alone names nothing.
func (v *verifier) nameDifference(rest []Record) string {
	i := slices.IndexFunc(rest, func(r Record) bool { return r.isFull() || r.Kind == Desync })
	if i < 0 || rest[i].Kind == State {
		return ""
	}
	whole, also := rest[i], ""
	for v.match.Tick() < min(whole.Tick, v.Last) {
		_ = v.advance(func(int) error { return nil }) // it fails only as its argument does
	}
	if whole.Kind == Keyframe {
		v.match.World().Rebase()
	} else if t, _ := v.rec.DesyncReport(); t != nil {
		whole.Data = t.ServerState
		if v.match.Hash() == t.ClientHash {
			also = "; this program gives what the client did"
		}
	}
	recorded, err := v.read(&whole)
	here, ownErr := v.Load(v.match.EncodeState())
	if err != nil || ownErr != nil {
		return ""
	}
	return fmt.Sprintf("; at tick %d, %s%s", whole.Tick, match.Explain(match.Differences(here, recorded), "here", "in the recording"), also)
}
