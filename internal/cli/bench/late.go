package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"

	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/timeline"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const (
	lateTicks        = 24
	changesPerSecond = 5 // of each player's input
)

// LateInputCost is the time for one input that arrives late: going back, and running to the present again.
type LateInputCost struct {
	Scene            string  `json:"scene"`
	Players          int     `json:"players"`
	LateTicks        int     `json:"late_ticks"`
	FullSeconds      float64 `json:"full_seconds"`
	SelectiveSeconds float64 `json:"selective_seconds"`
	Reused           float64 `json:"reused"` // the share of awake bodies' steps that were copied
}

// lateMatch is a match of players who roll balls at random.
type lateMatch struct {
	stage           *match.Stage
	players, warmUp int
}

// MeasureLateInput measures plaza with 64 players.
func MeasureLateInput(ctx context.Context, trials, runs int) (LateInputCost, error) {
	stage, err := openStage("plaza", nil)
	if err != nil {
		return LateInputCost{}, err
	}
	return lateMatch{stage, 64, 240}.measure(ctx, "plaza", trials, runs)
}

// MeasureOneIsland measures pyramid, with one player who leans on its top cube.
func MeasureOneIsland(ctx context.Context, trials, runs int) (LateInputCost, error) {
	stage, err := openStage("pyramid", nil)
	if err != nil {
		return LateInputCost{}, err
	}
	bodies, _ := stage.Base().Count()
	top := physics.BodyID(bodies)
	lean := match.NewPart(match.Scheme, "lean", reflect.TypeFor[arena.Input]())
	lean.Move = func(m *match.Match, controller match.Controller) error {
		input := lean.Layout.UnpackAny(controller.Input).(arena.Input)
		return m.World().ApplyForce(top, vec.XYZ(float32(input.X), 0, float32(input.Z)).Scale(1000))
	}
	rules := match.NewRules("lean", 1, []*match.Part{lean}, func(m *match.Match) error { return m.Give(lean, 1, top) })
	return lateMatch{stage.With(rules), 1, lateTicks + 8}.measure(ctx, "pyramid", trials, runs)
}

func (l lateMatch) measure(ctx context.Context, name string, trials, runs int) (LateInputCost, error) {
	cost := LateInputCost{Scene: name, Players: l.players, LateTicks: lateTicks}
	var full, selective lateRun
	times, err := timeCases(ctx, runs, trials, l.benchCase(&full, timeline.Options{Full: true}), l.benchCase(&selective, timeline.Options{}))
	if err != nil {
		return cost, err
	}
	if a, b := full.Match().Hash(), selective.Match().Hash(); a != b {
		return cost, fmt.Errorf("full rollback ended with the hash %016x, and selective with %016x", a, b)
	}
	cost.FullSeconds = times[0]
	cost.SelectiveSeconds = times[1]
	cost.Reused = float64(selective.rerun.Reused) / float64(full.rerun.Simulated)
	return cost, nil
}

type lateRun struct {
	*timeline.Timeline
	random *rand.Rand
	rerun  physics.Work
	err    error
}

// benchCase returns a case whose lap is a few ticks with inputs on time, and then a late input. Only that is timed.
func (l lateMatch) benchCase(r *lateRun, options timeline.Options) benchCase {
	const ticksBetween = 3
	return func() (func(*stopwatch) error, error) {
		m, err := match.Start(l.stage)
		if err != nil {
			return nil, err
		}
		*r = lateRun{Timeline: timeline.New(m, options), random: rand.New(rand.NewPCG(1, 1))}
		for player := range uint16(l.players) {
			r.Insert(match.Entry{Kind: match.Join, Player: player + 1})
		}
		r.play(l.warmUp)
		return func(watch *stopwatch) error {
			r.play(ticksBetween)
			present := r.Tick()
			before := r.Work()
			controllers := m.Controllers()
			r.steer(present-lateTicks, controllers[r.random.IntN(len(controllers))])
			watch.time(func() {
				for r.Rewind(); r.Tick() < present; {
					r.err = errors.Join(r.err, r.Step().Err)
				}
			})
			r.rerun.Simulated += r.Work().Simulated - before.Simulated
			r.rerun.Reused += r.Work().Reused - before.Reused
			return r.err
		}, r.err
	}
}

func (r *lateRun) play(ticks int) {
	for range ticks {
		for _, controller := range r.Match().Controllers() {
			if r.random.IntN(r.Match().World().Settings().TickRate) < changesPerSecond {
				r.steer(r.Tick(), controller)
			}
		}
		r.err = errors.Join(r.err, r.Step().Err)
		r.Confirm(r.Tick()-lateTicks, nil)
	}
}

func (r *lateRun) steer(tick physics.Tick, controller match.Controller) {
	sin, cos := vec.SinCos(float32(r.random.Float32() * 2 * vec.Pi))
	data, err := r.Match().Rules().Parts()[controller.Scheme].Layout.PackAny(arena.Input{X: game.Axis(cos), Z: game.Axis(sin)})
	r.err = errors.Join(r.err, err)
	r.Insert(match.Entry{Tick: tick, Kind: match.Input, Player: controller.Player, Index: controller.Number, Data: data})
}
