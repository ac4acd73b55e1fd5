package supervisor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/server/backup"
	"github.com/entrain/entrain/internal/server/save"
	"github.com/entrain/entrain/store"
)

// load writes nothing until the sector is known to be whole. Its first page is its claim.
func (e errand) load(ctx context.Context, tail store.Tail) (o opening, err error) {
	saved, pages, err := e.read(ctx)
	if err != nil {
		return o, err
	}
	next, err := e.resume(ctx, saved)
	if err != nil {
		return o, err
	}
	match, ledger, served := next.match, next.ledger, *e.scene
	if next.kept != nil {
		served.Art = nil // it shows other colliders
	}
	var keyframe []byte
	if match.Tick() > 0 {
		keyframe = match.Keyframe()
	}
	r := &run{scene: e.scene, owner: e.owner, through: match.Tick(), saved: ledger, couriers: map[string]*chore{}}
	r.room, err = e.steward.hall.Build(&served, match, ledger)
	if err != nil {
		return o, err
	}
	header := r.room.Header()
	r.writer = save.NewWriter(header)
	r.writer.History = next.history
	if keyframe != nil {
		r.writer.Add(record.Record{Kind: record.Keyframe, Tick: r.through, Data: keyframe})
	}
	o = opening{run: r, edition: e.edition, yielded: next.yielded, note: next.kept, replaced: next.backup.Detail}
	if next.backup.Cause != "" && e.steward.config.Store != nil {
		next.backup.Time = time.Now()
		number, err := backup.Keep(ctx, e.steward.store, e.scene.Name, pages, next.backup)
		if err != nil {
			return o, fmt.Errorf("its save cannot be backed up, and has been left as it is: %w", err)
		}
		o.replaced += fmt.Sprintf("; the earlier save is backup %d", number)
	}
	// A cluster may have lost the scene alone.
	if saved == nil || saved.SceneHash != header.SceneHash || e.steward.cluster != nil {
		if err := e.keepScene(ctx, header); err != nil {
			return o, err
		}
	}
	claim := store.Page{Owner: r.owner, Fresh: true, Data: r.writer.Cut(r.through, ledger).Encode()}
	r.revision, err = e.steward.store.Append(ctx, save.SectorLog(e.scene.Name), tail.Revision, claim)
	return o, err
}

// readScene returns a save's encoded stage. With no store, that is built again.
func (e errand) readScene(ctx context.Context, hash uint64) ([]byte, error) {
	if e.steward.config.Store == nil {
		stage, err := match.OpenStage(e.former)
		if err != nil {
			return nil, err
		}
		encoded, _ := stage.Encode()
		return encoded, nil
	}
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

func (e errand) read(ctx context.Context) (*save.Saved, [][]byte, error) {
	pages, err := e.steward.store.Read(ctx, save.SectorLog(e.scene.Name))
	if err != nil {
		return nil, nil, err
	}
	saved, err := save.Parse(pages)
	if err != nil {
		return nil, nil, fmt.Errorf("its save has been left as it is: %w", err)
	}
	return saved, pages, nil
}

// inspect finds what would keep a sector from starting, short of starting it.
func (e errand) inspect(ctx context.Context) error {
	saved, _, err := e.read(ctx)
	if saved != nil && saved.Game == e.terms.Game && (saved.Version() == e.terms.version || !e.steward.config.RestartChanged) {
		_, err = saved.Rules()
	}
	if err != nil {
		return e.explain(err)
	}
	return nil
}
