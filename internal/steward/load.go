package steward

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/passage"
	"github.com/entrain/entrain/internal/record"
	"github.com/entrain/entrain/internal/save"
	"github.com/entrain/entrain/internal/sim"
	"github.com/entrain/entrain/store"
)

// load writes nothing until the sector is known to be whole. Its first page is its claim.
func (e errand) load(ctx context.Context, tail store.Tail) (o opening, err error) {
	saved, err := e.read(ctx)
	if err != nil {
		return o, err
	}
	match, ledger, err := e.recall(ctx, saved, &o)
	if err != nil {
		return o, err
	}
	var keyframe []byte
	if match.Tick() > 0 {
		keyframe = match.Keyframe()
	}
	r := &run{scene: e.scene, owner: e.owner, through: match.Tick(), saved: ledger, couriers: map[string]*chore{}}
	if r.room, err = e.steward.hall.Build(e.scene, match, ledger); err != nil {
		return o, err
	}
	header := r.room.Header()
	if r.writer = save.NewWriter(header); keyframe != nil {
		r.writer.Add(record.Record{Kind: record.Keyframe, Tick: r.through, Data: keyframe})
	}
	if saved == nil || saved.SceneHash != header.SceneHash {
		if err := e.keepScene(ctx, header); err != nil {
			return o, err
		}
	}
	claim := store.Page{Owner: r.owner, Fresh: true, Data: r.writer.Cut(r.through, ledger).Encode()}
	r.revision, err = e.steward.store.Append(ctx, save.SectorLog(e.scene.Name), tail.Revision, claim)
	o.run = r
	return o, err
}

// recall returns the saved match or, if there is none to go on with, a new one.
func (e errand) recall(ctx context.Context, saved *save.Saved, o *opening) (*sim.Match, *passage.Ledger, error) {
	stage, err := sim.OpenStage(e.scene)
	if err != nil {
		return nil, nil, err
	}
	encoded, hash := stage.Encode()
	ledger := &passage.Ledger{Origin: e.owner}
	if saved != nil {
		ledger = saved.Ledger
		same := saved.SceneHash == hash
		if !same && e.steward.config.Store != nil {
			if encoded, err = e.readScene(ctx, saved.SceneHash); err != nil {
				return nil, nil, err
			}
			old, err := sim.DecodeStage(encoded, saved.SceneHash, stage.Rules())
			if err != nil {
				return nil, nil, err
			}
			_, oldHash := old.Encode() // an earlier release may only have spelt it otherwise
			same = oldHash == hash
		}
		switch {
		case same && saved.Game == stage.Rules().Name():
		case e.restart:
			ledger.Restart()
			saved = nil
		default:
			o.note = errors.New("the scene has changed since the sector was saved, which goes on as it was; --restart-changed would start it afresh")
		}
	}
	if saved == nil {
		match, err := sim.Start(stage)
		return match, ledger, err
	}
	match, err := saved.Match(encoded)
	if err == nil {
		save.Reopen(match, ledger)
	}
	return match, ledger, err
}

func (e errand) readScene(ctx context.Context, hash uint64) ([]byte, error) {
	pages, err := e.steward.store.Read(ctx, save.SceneLog(hash))
	if err == nil && len(pages) == 0 {
		err = errors.New("it is damaged: its scene is missing")
	}
	return slices.Concat(pages...), err
}

// keepScene stores a scene once, for all the sectors that start from it.
func (e errand) keepScene(ctx context.Context, header record.Header) error {
	if e.steward.config.Store == nil {
		return nil
	}
	log := save.SceneLog(header.SceneHash)
	tail, err := e.steward.store.Tail(ctx, log)
	if err != nil {
		return err
	}
	if pages, err := e.steward.store.Read(ctx, log); err != nil || len(pages) > 0 {
		return err
	}
	_, err = e.steward.store.Append(ctx, log, tail.Revision, store.Page{Fresh: true, Data: header.Scene})
	return err
}

func (e errand) read(ctx context.Context) (*save.Saved, error) {
	pages, err := e.steward.store.Read(ctx, save.SectorLog(e.scene.Name))
	if err != nil {
		return nil, err
	}
	saved, err := save.Parse(pages)
	if err != nil {
		return nil, fmt.Errorf("its save has been left as it is: %w", err)
	}
	return saved, nil
}

// inspect finds what would keep a sector from starting, short of starting it.
func (e errand) inspect(ctx context.Context) error {
	saved, err := e.read(ctx)
	if saved != nil && !e.restart {
		_, err = saved.Rules()
	}
	if err != nil {
		return e.explain(err)
	}
	return nil
}
