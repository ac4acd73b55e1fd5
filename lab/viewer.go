package lab

import (
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Sample compares a body on the server with where a client draws it, at one instant.
type Sample struct {
	Time  time.Duration
	Body  physics.Body // as the server has it
	Drawn vec.Pose
	Own   bool // the client's player controls it
}

// Interval is a tenth of a second, as the first player had it. All but the
// processor's times follow from the seed.
type Interval struct {
	End time.Duration
	// Error is the farthest, in metres, that a body which the player does not control was drawn from where the server
	// had it. It is the maximum over Samples samples, and means nothing if there are none.
	Error       float64
	Samples     int
	Corrections int
	// Rollback is the deepest one.
	Rollback time.Duration
	// Inputs counts the inputs that became visible, and InputLatency is their mean latency. The
	// Server fields are the same for those that the server applied.
	Inputs, ServerInputs             int
	InputLatency, ServerInputLatency time.Duration
	DownBytes, UpBytes               uint64
	ServerCPU, ClientCPU             time.Duration
}

const intervalLength = 100 * time.Millisecond

// viewer measures draw error and input latency at the first player's client.
type viewer struct {
	bed     *testbed.Bed
	observe func(Sample) error
	measure func(Interval)
	// over says that the match has ended. Only inputs that were then in transit are still timed.
	over bool

	tracker worldsync.Tracker // of the server's world
	watched watchlist
	errors  errorMeter
	latency latencyMeter
	own     ownErrorMeter
	overlap overlapMeter

	errorSum, maxError     float64
	samples, movingSamples int
	rollbacks              int
	exact, exactSamples    int // of the samples of moving bodies, own ones included

	current Interval
	ended   []Interval // those whose errors are not all counted yet, in order
	// As the current interval began.
	before            client.Stats
	latenciesBefore   latencies
	serverCPU, ownCPU time.Duration
}

func newViewer(bed *testbed.Bed, config *Config) *viewer {
	v := &viewer{bed: bed, observe: config.Observe, measure: config.Measure, own: newOwnErrorMeter()}
	v.errors.count = v.countError
	v.latency.bodies = map[physics.BodyID]*inputTrack{}
	if !config.skipViewer {
		server := (*match.Match)(bed.Sector.Match())
		server.SetOnStep(func() {
			if len(bed.Nodes) > 0 {
				v.own.watchServer(server, uint16(bed.Nodes[0].Player()))
			}
		})
	}
	return v
}

// onFrame runs after each advance of the client.
func (v *viewer) onFrame() {
	first := v.bed.Nodes[0]
	if !v.over {
		v.latency.noteInputs(v.bed.Now, first.Client)
		v.own.watchClient(first.Client, v.bed.Sector.Match().World().Tick())
	}
	v.latency.watchClient(v.bed.Now, first.Client)
	if stats := first.Stats(); stats.Rollbacks != v.rollbacks {
		v.rollbacks = stats.Rollbacks
		v.current.Rollback = max(v.current.Rollback, v.tickDuration(stats.RollbackDepth))
	}
}

// watchServer runs after each of the server's ticks, during the match and while it settles.
func (v *viewer) watchServer() {
	server := (*match.Match)(v.bed.Sector.Match())
	v.latency.watchServer(v.bed.Now, server, v.bed.Nodes[0].Player())
	if v.tracker == nil {
		v.tracker = worldsync.Of(server.World()).Track(nil)
	}
	changed, removed := v.tracker.Changes()
	v.errors.watch(v.bed.Now, changed, removed)
	v.watched.note(changed, removed)
}

// sample compares what the client draws with the server's world.
func (v *viewer) sample() error {
	first := v.bed.Nodes[0]
	server := (*match.Match)(v.bed.Sector.Match())
	if first.Suspended {
		return nil
	}
	first.Frame()
	if first.Match() == nil {
		return nil
	}
	v.overlap.sample(first.Client)
	v.watched.update(first.Match().World())
	v.countParked()
	kept := v.watched.ids[:0]
	for _, id := range v.watched.ids {
		body, exists := server.World().Body(id)
		if !exists || body.Motion == physics.Static {
			continue
		}
		drawn, held := first.Drawn(id)
		if !held {
			continue
		}
		controller, controlled := server.Controller(id)
		sample := Sample{v.tickDuration(server.Tick()), body, drawn, controlled && controller.Player == uint16(first.Player())}
		if !sample.Own { // that is drawn ahead of the server on purpose
			v.errors.add(v.bed.Now, &sample)
		}
		v.countExact(first.Client, &body)
		if v.observe != nil {
			if err := v.observe(sample); err != nil {
				return err
			}
		}
		if v.observe != nil || controlled || !v.watched.park(id, float64(drawn.Position.Sub(body.Position).Len())) {
			kept = append(kept, id)
		}
	}
	v.watched.end(kept)
	return nil
}

func (v *viewer) countExact(c *client.Client, body *physics.Body) {
	if body.Velocity.Len() <= stillSpeed && body.AngularVelocity.Len() <= stillSpeed {
		return
	}
	v.exactSamples++
	if c.Exact(body.ID) {
		v.exact++
	}
}

func (v *viewer) countParked() {
	v.current.Error = max(v.current.Error, v.watched.maxParkedError)
	v.current.Samples += len(v.watched.parked)
	v.samples += len(v.watched.parked)
}

func (v *viewer) countError(at time.Duration, metres float64, moving bool) {
	interval := &v.current
	for i := len(v.ended) - 1; i >= 0 && at <= v.ended[i].End; i-- {
		interval = &v.ended[i]
	}
	interval.Error = max(interval.Error, metres)
	v.maxError = max(v.maxError, metres)
	interval.Samples++
	v.samples++
	if moving {
		v.errorSum += metres
		v.movingSamples++
	}
}

func (v *viewer) tickDuration(ticks physics.Tick) time.Duration {
	return time.Duration(ticks) * time.Second / time.Duration(v.bed.Sector.Match().World().Settings().TickRate)
}

func (v *viewer) endInterval() {
	first := v.bed.Nodes[0]
	i := v.current
	l := v.latency.sums.since(v.latenciesBefore)
	stats := first.Stats()
	i.End = v.bed.Now
	i.Corrections = stats.Corrections - v.before.Corrections
	i.Inputs = l.shown
	i.InputLatency = l.toScreen / time.Duration(max(l.shown, 1))
	i.ServerInputs = l.applied
	i.ServerInputLatency = l.toServer / time.Duration(max(l.applied, 1))
	i.DownBytes = stats.BytesReceived - v.before.BytesReceived
	i.UpBytes = stats.BytesSent - v.before.BytesSent
	i.ServerCPU = v.bed.Work - v.serverCPU
	i.ClientCPU = first.Work - v.ownCPU
	v.current = Interval{}
	v.before = stats
	v.latenciesBefore = v.latency.sums
	v.serverCPU = v.bed.Work
	v.ownCPU = first.Work
	v.ended = append(v.ended, i)
	v.reportUpTo(v.bed.Now - teleportGrace)
	v.countOwnErrors(finalAfter + teleportGrace)
}

// countOwnErrors counts those of the ticks that the server ran at least so long ago.
func (v *viewer) countOwnErrors(age time.Duration) {
	world := v.bed.Sector.Match().World()
	rate := clock.Rate(world.Settings().TickRate)
	v.own.countUpTo(world.Tick()-rate.Ticks(age), rate.Ticks(teleportGrace))
}

// reportUpTo finishes the intervals that end by a time.
func (v *viewer) reportUpTo(end time.Duration) {
	v.errors.countUpTo(end)
	for len(v.ended) > 0 && v.ended[0].End <= end {
		if v.measure != nil {
			v.measure(v.ended[0])
		}
		v.ended = v.ended[1:]
	}
}

// summarise gives a result the viewer's figures, once the match has settled.
func (v *viewer) summarise(r *Result) {
	v.reportUpTo(v.bed.Now)
	v.countOwnErrors(0)
	r.OwnError = v.own.mean()
	r.MaxOverlap = v.overlap.deepest
	r.ExactShare = ratio(float64(v.exact), float64(v.exactSamples))
	r.ExactSamples = v.exactSamples
	r.MeanError = ratio(v.errorSum, float64(v.movingSamples))
	r.MovingSamples = v.movingSamples
	r.MaxError = v.maxError
	r.ErrorSamples = v.samples
	l := v.latency.sums
	r.InputSeconds = ratio(l.toScreen.Seconds(), float64(l.shown))
	r.InputSamples = l.shown
	r.ServerInputSeconds = ratio(l.toServer.Seconds(), float64(l.applied))
	r.ServerInputSamples = l.applied
}
