package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/physics"
)

func (p Program) verify(ctx context.Context, rec *record.Recording, r replayReport, asJSON bool) error {
	progress := p.progress()
	verification, err := record.Verify(ctx, rec, func(tick physics.Tick) { progress("checked tick %d of %d", tick, r.LastTick) })
	if ctx.Err() != nil {
		return errInterrupted
	}
	r.Simulated = verification.Simulated
	r.Hashes = verification.Hashes
	r.Loaded = verification.Loaded
	r.Checked = verification.Checked
	inputs := fmt.Sprintf("inputs: simulated %d ticks again, and all %d hashes agree", r.Simulated, r.Hashes)
	states := fmt.Sprintf("states: all %d are whole and load. They cannot be simulated again", r.Loaded)
	var words string
	switch {
	case r.Caveat != "":
		r.Kind = "keyframes"
		words = fmt.Sprintf("keyframes: all %d are whole and load. No hash was compared", r.Loaded)
		if verification.Measured {
			r.Strayed = &verification.MaxDrift
			words = fmt.Sprintf("%s. Between them, this program strays by up to %.3g m", words, verification.MaxDrift)
		}
	case r.Loaded == 0:
		r.Kind = "inputs"
		words = inputs
		if r.Checked < r.LastTick {
			words += fmt.Sprintf(". The last is at tick %d, so nothing checks the %d ticks after it", r.Checked, r.LastTick-r.Checked)
		}
	case r.Simulated == 0:
		r.Kind = "states"
		words = states
	default:
		r.Kind = "inputs and states"
		words = inputs + "; then " + states
	}
	if r.Desync != "" && r.Kind == "inputs" {
		words += ". This program gives what the server did: try the file where the client ran"
	}
	switch {
	case err != nil:
	case rec.Corrupt:
		err = fmt.Errorf("the recording is corrupt after tick %d: %w", r.LastTick, rec.Damage)
	case r.partial:
		err = fmt.Errorf("the recording is over the limit of %d GiB, so nothing after tick %d was verified", maxRecordingSize>>30, r.LastTick)
	case !asJSON:
		fmt.Fprintf(p.Stdout, "Verified %s.\n", words)
	}
	r.Verified = err == nil
	if err != nil {
		r.Problem = err.Error()
		err = errors.New(forTerminal(err.Error()))
	}
	if asJSON {
		return errors.Join(p.printJSON(r), err)
	}
	return err
}
