package lab

import (
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Sample compares the server's world with a client's picture, at one instant.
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
	// Error is the farthest, in metres, that a body which the player does not control was drawn from where the server had it.
	// It is the most of so many Samples, and means nothing if there are none.
	Error       float64
	Samples     int
	Corrections int
	// Rollback is the deepest one.
	Rollback time.Duration
	// Inputs counts those that came to show, and InputLatency is their mean. Likewise for those that reached the server.
	Inputs, ServerInputs             int
	InputLatency, ServerInputLatency time.Duration
	DownBytes, UpBytes               uint64
	ServerCPU, ClientCPU             time.Duration
}

const intervalLength = 100 * time.Millisecond

// viewer takes the figures of the first player's client.
type viewer struct {
	bed     *testbed.Bed
	observe func(Sample) error
	measure func(Interval)
	// over says that the match has ended. Only what was then on its way is still followed.
	over bool

	errors  errorMeter
	latency latencyMeter

	errorSum, maxError     float64
	samples, movingSamples int
	rollbacks              int

	current Interval
	ended   []Interval // those whose errors are not all counted yet, in order
	// As the current interval began.
	before            client.Stats
	latenciesBefore   latencies
	serverCPU, ownCPU time.Duration
}

func newViewer(bed *testbed.Bed, config *Config) *viewer {
	v := &viewer{bed: bed, observe: config.Observe, measure: config.Measure}
	v.errors.count, v.latency.bodies = v.countError, map[physics.BodyID]*inputTrack{}
	return v
}

// onFrame follows each advance of the client.
func (v *viewer) onFrame() {
	first := v.bed.Nodes[0]
	if !v.over {
		v.latency.noteInputs(v.bed.Now, first.Client)
	}
	v.latency.watchClient(v.bed.Now, first.Client)
	if stats := first.Stats(); stats.Rollbacks != v.rollbacks {
		v.rollbacks, v.current.Rollback = stats.Rollbacks, max(v.current.Rollback, v.tickDuration(stats.RollbackDepth))
	}
}

// watchServer follows each of the server's ticks, during the match and while it settles.
func (v *viewer) watchServer() {
	server := (*match.Match)(v.bed.Sector.Match())
	v.latency.watchServer(v.bed.Now, server, v.bed.Nodes[0].Player())
	v.errors.watch(v.bed.Now, server.World())
}

// sample compares the client's picture with the server's world.
func (v *viewer) sample() error {
	first, server := v.bed.Nodes[0], (*match.Match)(v.bed.Sector.Match())
	if first.Suspended {
		return nil
	}
	first.Frame()
	for body := range server.World().Bodies() {
		if body.Motion == physics.Static {
			continue
		}
		drawn, ok := first.Drawn(body.ID)
		if !ok {
			continue
		}
		controller, controlled := server.Controller(body.ID)
		sample := Sample{v.tickDuration(server.Tick()), body, drawn, controlled && controller.Player == uint16(first.Player())}
		if !sample.Own { // that is drawn ahead of the server on purpose
			v.errors.add(v.bed.Now, &sample)
		}
		if v.observe != nil {
			if err := v.observe(sample); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *viewer) countError(at time.Duration, metres float64, moving bool) {
	interval := &v.current
	for i := len(v.ended) - 1; i >= 0 && at <= v.ended[i].End; i-- {
		interval = &v.ended[i]
	}
	interval.Error, v.maxError = max(interval.Error, metres), max(v.maxError, metres)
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
	first, i, l := v.bed.Nodes[0], v.current, v.latency.sums.since(v.latenciesBefore)
	stats := first.Stats()
	i.End, i.Corrections = v.bed.Now, stats.Corrections-v.before.Corrections
	i.Inputs, i.InputLatency = l.shown, l.toScreen/time.Duration(max(l.shown, 1))
	i.ServerInputs, i.ServerInputLatency = l.applied, l.toServer/time.Duration(max(l.applied, 1))
	i.DownBytes, i.UpBytes = stats.BytesReceived-v.before.BytesReceived, stats.BytesSent-v.before.BytesSent
	i.ServerCPU, i.ClientCPU = v.bed.Work-v.serverCPU, first.Work-v.ownCPU
	v.current, v.before, v.latenciesBefore, v.serverCPU, v.ownCPU = Interval{}, stats, v.latency.sums, v.bed.Work, first.Work
	v.ended = append(v.ended, i)
	v.reportUpTo(v.bed.Now - teleportGrace)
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
	r.MeanError, r.MovingSamples = ratio(v.errorSum, float64(v.movingSamples)), v.movingSamples
	r.MaxError, r.ErrorSamples = v.maxError, v.samples
	l := v.latency.sums
	r.InputSeconds, r.InputSamples = ratio(l.toScreen.Seconds(), float64(l.shown)), l.shown
	r.ServerInputSeconds, r.ServerInputSamples = ratio(l.toServer.Seconds(), float64(l.applied)), l.applied
}
