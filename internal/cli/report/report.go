// Package report plays a match of the lab in several settings, and shows the outcome as one page.
package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
)

// Report is a match, and the same match in other settings.
type Report struct {
	Config lab.Config
	// Links is what the config's links are, in words.
	Links string
	// Body names the body to plot. "" is the one that moves most, of those that the first player does not control.
	Body string
	// Progress, if set, is told which setting is being played, and how far it has come.
	Progress func(setting string, elapsed time.Duration)

	Main       Run
	Remotes    []Run
	Comparison []Run

	subject subject
}

// Run is how the match went in one setting.
type Run struct {
	Setting   string     `json:"setting"`
	Mode      scene.Mode `json:"mode"`
	Profile   string     `json:"profile,omitempty"`
	ClockLead bool       `json:"clock_lead"`
	// Refusal says why the scene cannot be played so.
	Refusal string `json:"refusal,omitempty"`
	lab.Result

	// ServerLoad and ClientLoad are shares of one core. Unlike the rest, they do not follow from the seed.
	ServerLoad float64 `json:"-"`
	ClientLoad float64 `json:"-"`

	history []lab.Interval
	track   track
}

// Play plays the match as configured, and finds what to plot.
func (r *Report) Play(ctx context.Context) (err error) {
	config := r.Config
	finder := newSubjectFinder(r.Config.Scene, r.Body)
	config.Observe = func(s lab.Sample) error {
		finder.observe(&s)
		if r.Config.Observe != nil {
			return r.Config.Observe(s)
		}
		return nil
	}
	r.Main, err = r.play(ctx, string(config.Scene.ServedMode()), config)
	if err != nil {
		return err
	}
	r.subject, err = finder.choose()
	return err
}

// PlayRemotes plays it again for each way of showing other bodies. Rollback mode has
// only one way, so it then stands beside those of authoritative mode.
func (r *Report) PlayRemotes(ctx context.Context) error {
	follow := func(setting string, mode scene.Mode, remote client.Remote) error {
		config := r.variant(mode)
		track := track{subject: r.subject}
		config.Client.Remote = remote
		config.Observe = track.observe
		run, err := r.play(ctx, setting, config)
		run.track = track
		r.Remotes = append(r.Remotes, run)
		return err
	}
	mode := r.Main.Mode
	if mode == scene.Rollback {
		mode = scene.Authoritative
	}
	for remote := client.Snap; remote <= client.Simulate; remote++ {
		if err := follow(remote.String(), mode, remote); err != nil {
			return err
		}
	}
	if r.Main.Mode == scene.Rollback {
		return follow(string(scene.Rollback), scene.Rollback, 0)
	}
	return nil
}

// Compare plays it in each mode and profile, with the clock lead on and off.
func (r *Report) Compare(ctx context.Context) error {
	for _, preset := range []struct {
		mode    scene.Mode
		profile string
	}{
		{scene.Rollback, ""},
		{scene.Authoritative, scene.GameProfile}, {scene.Authoritative, scene.CasualProfile},
		{scene.Relay, scene.GameProfile}, {scene.Relay, scene.CasualProfile},
	} {
		for _, lead := range []string{"on", "off"} {
			config := r.variant(preset.mode)
			setting := string(preset.mode)
			config.Client.NoClockLead = lead == "off"
			config.Client.ClockLead = lead == "on"
			if preset.profile != "" {
				config.Scene.Updates.Profile = preset.profile
				config.Scene.Updates.Rate = 0
				setting = setting + ", " + preset.profile
			}
			run, err := r.play(ctx, setting+", lead "+lead, config)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if err != nil && canServe(config.Scene) {
				return fmt.Errorf("%s: %w", run.Setting, err)
			}
			if err != nil {
				run.Refusal = err.Error()
			}
			r.Comparison = append(r.Comparison, run)
		}
	}
	return nil
}

// canServe reports whether a scene can be served in its mode at all.
func canServe(sc *scene.Scene) bool {
	server, err := sector.NewServer(sector.Config{})
	if err == nil {
		_, err = server.Open(0, sc)
	}
	return err == nil
}

// Err returns the first fault of any run.
func (r *Report) Err() error {
	if err := r.Main.Err(); err != nil {
		return err
	}
	for _, run := range slices.Concat(r.Remotes, r.Comparison) {
		if err := run.Err(); err != nil && run.Refusal == "" {
			return fmt.Errorf("%s: %w", run.Setting, err)
		}
	}
	return nil
}

// variant returns the config for another mode, with a scene of its own and no table or recording to write.
func (r *Report) variant(mode scene.Mode) lab.Config {
	config, sc := r.Config, *r.Config.Scene
	sc.Mode = mode
	config.Scene = &sc
	config.Observe = nil
	config.Record = nil
	return config
}

// clockLead reports whether a match's clients run ahead of the server.
func clockLead(config *lab.Config) bool {
	rules, err := match.Lookup(config.Scene.Game, match.Newest)
	if err != nil || config.Client.ClockLead || config.Client.NoClockLead {
		return !config.Client.NoClockLead
	}
	return *rules.Clients(config.Scene.Clients).ClockLead
}

// maxIntervals is about the most points that a plot of a whole match has.
const maxIntervals = 120

func (r *Report) play(ctx context.Context, setting string, config lab.Config) (run Run, err error) {
	run = Run{Setting: setting, Mode: config.Scene.ServedMode(), ClockLead: clockLead(&config)}
	if run.Mode != scene.Rollback {
		run.Profile = config.Scene.Updates.Profile
	}
	width := max((config.Duration / maxIntervals).Truncate(100*time.Millisecond), 200*time.Millisecond)
	config.Measure = func(i lab.Interval) {
		run.ServerLoad += i.ServerCPU.Seconds() / config.Duration.Seconds()
		run.ClientLoad += i.ClientCPU.Seconds() / config.Duration.Seconds()
		if last := len(run.history) - 1; last >= 0 && (run.history[last].End-1)/width == (i.End-1)/width {
			run.history[last] = merge(run.history[last], i)
		} else {
			run.history = append(run.history, i)
		}
	}
	if r.Progress != nil {
		config.Progress = func(elapsed time.Duration) { r.Progress(setting, elapsed) }
	}
	run.Result, err = lab.Run(ctx, config)
	return run, err
}

// merge joins two intervals, of which b is the later.
func merge(a, b lab.Interval) lab.Interval {
	mean := func(x time.Duration, m int, y time.Duration, n int) time.Duration {
		return (x*time.Duration(m) + y*time.Duration(n)) / time.Duration(max(m+n, 1))
	}
	return lab.Interval{
		End: b.End, Error: max(a.Error, b.Error), Samples: a.Samples + b.Samples,
		Corrections: a.Corrections + b.Corrections, Rollback: max(a.Rollback, b.Rollback),
		Inputs: a.Inputs + b.Inputs, InputLatency: mean(a.InputLatency, a.Inputs, b.InputLatency, b.Inputs),
		ServerInputs:       a.ServerInputs + b.ServerInputs,
		ServerInputLatency: mean(a.ServerInputLatency, a.ServerInputs, b.ServerInputLatency, b.ServerInputs),
		DownBytes:          a.DownBytes + b.DownBytes, UpBytes: a.UpBytes + b.UpBytes,
		ServerCPU: a.ServerCPU + b.ServerCPU, ClientCPU: a.ClientCPU + b.ClientCPU,
	}
}
