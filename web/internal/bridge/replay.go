package bridge

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const (
	maxSpeed = 16
	// maxStride is the most time that one Advance plays, so that a slow machine plays slowly and still draws.
	maxStride = 250 * time.Millisecond
)

// position is where a replay is. Its JSON is Playing in page/src/client/model.ts.
type position struct {
	Seconds float64      `json:"seconds"`
	Length  float64      `json:"length"`
	Tick    physics.Tick `json:"tick"`
	Speed   float64      `json:"speed"`
	Paused  bool         `json:"paused"`
	Note    string       `json:"note"`
}

// replay plays a recording through a bridge, in place of its client.
type replay struct {
	out      *Bridge
	playback *record.Playback
	status   status
	position position

	now     time.Duration
	running bool    // now is set
	at      float64 // the tick that is drawn, which lies between before's and the match's
	before  moment
	points  []vec.Vec3
	events  uint64
}

// moment is where things were at a tick.
type moment struct {
	tick   physics.Tick
	bodies map[physics.BodyID]physics.Body
	softs  map[physics.SoftID][]vec.Vec3
}

// Play starts to play a file, which it keeps, in place of joining a sector. If it cannot, the page is told why.
func (b *Bridge) Play(file []byte) {
	r := &replay{out: b, before: moment{bodies: map[physics.BodyID]physics.Body{}, softs: map[physics.SoftID][]vec.Vec3{}}}
	b.replay = r
	rec, err := record.Parse(file)
	if err == nil {
		r.playback, err = record.Play(rec)
	}
	if err != nil {
		r.fail(err)
		return
	}
	p := r.playback
	r.status = status{Phase: phasePlaying, Sector: rec.Sector, Mode: rec.Mode}
	r.at, r.position = float64(p.First), position{Length: float64(p.Last-p.First) / float64(p.Rate()), Speed: 1}
	if caveat := p.Caveat(); caveat != "" {
		r.position.Note = "Following its keyframes, not bit for bit: " + caveat + ". "
	}
	if rec.Damage != nil {
		r.position.Note += fmt.Sprintf("It is cut short: %v.", rec.Damage)
	}
}

func (r *replay) fail(err error) {
	if err != nil {
		r.status.Phase, r.status.Error = phaseClosed, "cannot play the recording: "+err.Error()
	}
}

// command carries out a command to pause, seek, step or change speed, and ignores those for a client.
func (r *replay) command(text []byte) {
	var c struct {
		Play struct {
			Paused         *bool
			Speed, Seconds *float64
			Ticks          int32
		}
	}
	if err := json.Unmarshal(text, &c); err != nil {
		r.out.news.Refusal = "bad command: " + err.Error()
	}
	if r.status.Phase != phasePlaying {
		return
	}
	p, play := r.playback, c.Play
	if play.Speed != nil {
		r.position.Speed = min(max(*play.Speed, 0), maxSpeed)
	}
	if play.Paused != nil {
		r.position.Paused = *play.Paused
		if !*play.Paused && r.at >= float64(p.Last) {
			r.seek(0)
		}
	}
	if play.Seconds != nil {
		r.seek(float64(p.First) + *play.Seconds*float64(p.Rate()))
	}
	if play.Ticks != 0 {
		r.seek(math.Round(r.at) + float64(play.Ticks))
	}
}

func (r *replay) seek(tick float64) {
	p := r.playback
	r.at = min(max(tick, float64(p.First)), float64(p.Last))
	r.fail(p.Seek(physics.Tick(r.at)))
	r.before.tick, r.out.told.matchDue = p.Match().Tick(), 0
}

// advance plays on to the present.
func (r *replay) advance(now time.Duration) {
	if r.status.Phase == phasePlaying {
		if r.running && !r.position.Paused {
			r.at += min(r.position.Speed*(now-r.now).Seconds(), max(r.position.Speed/4, 1)*maxStride.Seconds()) * float64(r.playback.Rate())
		}
		r.now, r.running = now, true
		r.catchUp()
		r.gather()
	}
	if out := r.out; r.status != out.told.status {
		out.told.status, out.news.Status = r.status, new(r.status)
	}
	r.out.report()
}

func (r *replay) catchUp() {
	p := r.playback
	if r.at >= float64(p.Last) {
		r.at, r.position.Paused = float64(p.Last), true
	}
	for float64(p.Match().Tick()) < r.at && r.status.Phase == phasePlaying {
		r.before.take(p.Match().World())
		r.fail(p.Next())
		for _, e := range p.Events() {
			r.events++
			if !r.position.Paused {
				r.out.news.Events = append(r.out.news.Events,
					event{r.events, e.Part.Name, "predicted", gameValue{e.Value()}}, event{r.events, e.Part.Name, "confirmed", gameValue{e.Value()}})
			}
		}
	}
}

func (r *replay) gather() {
	p, at := r.playback, r.position
	at.Seconds, at.Tick = (r.at-float64(p.First))/float64(p.Rate()), physics.Tick(math.Round(r.at))
	if at != r.out.told.position {
		r.out.told.position, r.out.news.Playing = at, &at
	}
	if r.out.told.matchIsDue(r.now) {
		r.out.tellMatch(p.Match(), 0)
	}
}

// frame passes the page the poses as of the last Advance.
func (r *replay) frame() {
	if out := r.out; r.status.Phase == phasePlaying {
		out.scenery.survey(r.playback.Match().World(), r, &out.news)
		out.report()
		out.page.Draw(out.scenery.frame())
	}
}

func (m *moment) take(w *physics.World) {
	m.tick = w.Tick()
	clear(m.bodies)
	for body := range w.Bodies() {
		if body.Motion != physics.Static {
			m.bodies[body.ID] = body
		}
	}
	for soft := range w.Softs() {
		m.softs[soft.ID] = w.AppendSoftPoints(m.softs[soft.ID][:0], soft.ID)
	}
}

// share returns how far the picture is from the moment before to the match's.
func (r *replay) share() float32 {
	if span := r.playback.Match().Tick() - r.before.tick; span > 0 {
		return float32((r.at - float64(r.before.tick)) / float64(span))
	}
	return 1
}

// Drawn returns where to draw a body.
func (r *replay) Drawn(id physics.BodyID) (vec.Pose, bool) {
	body, ok := r.playback.Match().World().Body(id)
	if was, known := r.before.bodies[id]; ok && known && was.Teleports == body.Teleports && r.share() < 1 {
		return was.Pose().Lerp(body.Pose(), r.share()), true
	}
	return body.Pose(), ok
}

// AppendDrawnPoints appends where to draw a soft body's points.
func (r *replay) AppendDrawnPoints(dst []vec.Vec3, id physics.SoftID) []vec.Vec3 {
	r.points = r.playback.Match().World().AppendSoftPoints(r.points[:0], id)
	if was := r.before.softs[id]; len(was) == len(r.points) {
		for i := range was {
			r.points[i] = was[i].Lerp(r.points[i], r.share())
		}
	}
	return append(dst, r.points...)
}

// Reported is false: a replay has no ghosts.
func (r *replay) Reported(physics.BodyID) (vec.Pose, bool) { return vec.Pose{}, false }
