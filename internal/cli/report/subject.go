package report

import (
	"fmt"
	"time"

	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

// windowSeconds is the most of a match that a body's plot shows: in more, a lag would be too narrow to see.
const windowSeconds = 6

// bodyKey identifies a body across runs, in which a spawned body may get different ids.
type bodyKey struct {
	id    physics.BodyID // 0 unless it is the scene's
	name  string
	owner physics.PlayerID
}

func identify(body *physics.Body, sceneBodies int) bodyKey {
	if int64(body.ID) <= int64(sceneBodies) {
		return bodyKey{body.ID, body.Name, body.Owner}
	}
	return bodyKey{0, body.Name, body.Owner}
}

func (i bodyKey) String() string {
	switch {
	case i.name != "":
		return i.name
	case i.id != 0:
		return fmt.Sprint("body", i.id)
	}
	return fmt.Sprintf("player %d's body", i.owner)
}

// subject is the body to plot, and when.
type subject struct {
	bodyKey
	sceneBodies int
	from, to    time.Duration // to is 0 if the client drew nothing
}

// subjectFinder looks for the body, and the seconds, with the most motion.
type subjectFinder struct {
	wanted      string
	travel      map[physics.BodyID]*travel
	best        subject
	maxDistance float32
}

// travel is how far a body went in each of the last seconds.
type travel struct {
	metres [windowSeconds]float32
	last   time.Duration
}

func newSubjectFinder(sc *scene.Scene, wanted string) *subjectFinder {
	return &subjectFinder{wanted: wanted, travel: map[physics.BodyID]*travel{}, best: subject{sceneBodies: len(sc.Bodies)}, maxDistance: -1}
}

func (s *subjectFinder) observe(sample *lab.Sample) {
	who := identify(&sample.Body, s.best.sceneBodies)
	if s.wanted != "" && who.String() != s.wanted {
		return
	}
	t := s.travel[sample.Body.ID]
	if t == nil {
		t = &travel{last: sample.Time}
		s.travel[sample.Body.ID] = t
	}
	second := sample.Time / time.Second
	for passed := max(t.last/time.Second, second-windowSeconds) + 1; passed <= second; passed++ {
		t.metres[passed%windowSeconds] = 0
	}
	t.metres[second%windowSeconds] += sample.Body.Velocity.Len() * float32(min(sample.Time-t.last, time.Second).Seconds())
	t.last = sample.Time
	var sum float32
	for _, metres := range t.metres {
		sum += metres
	}
	if sample.Own && s.wanted == "" {
		sum = 0 // it shows only the clock lead
	}
	if sum > s.maxDistance {
		from := max(second+1-windowSeconds, 0) * time.Second
		s.maxDistance = sum
		s.best.bodyKey = who
		s.best.from = from
		s.best.to = from + windowSeconds*time.Second
	}
}

func (s *subjectFinder) choose() (subject, error) {
	if s.wanted != "" && s.best.to == 0 {
		return s.best, fmt.Errorf("the first client drew no body named %q that can move", s.wanted)
	}
	return s.best, nil
}

// track is a subject's path on the server, and as a client draws it.
type track struct {
	subject
	body          physics.BodyID // the first that matched the key
	seconds       []float64
	server, drawn []vec.Vec3
}

func (t *track) observe(s lab.Sample) error {
	if s.Time < t.from || s.Time > t.to {
		return nil
	}
	if t.body == 0 && identify(&s.Body, t.sceneBodies) == t.bodyKey {
		t.body = s.Body.ID
	}
	if s.Body.ID == t.body {
		t.seconds = append(t.seconds, s.Time.Seconds())
		t.server = append(t.server, s.Body.Position)
		t.drawn = append(t.drawn, s.Drawn.Position)
	}
	return nil
}
