package testbed_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/server"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// trusting takes "NAME ROLE..." for a token.
func trusting(token string) (manager.Identity, error) {
	words := strings.Fields(token)
	return manager.Identity{Name: words[0], Roles: words[1:], Sectors: []string{manager.AnySector}}, nil
}

// managedRig is a pen at 60 Hz in which everyone has some rights.
func managedRig(t *testing.T, sc *scene.Scene, allowed ...manager.Action) *rig {
	sc.Physics.TickRate = 60
	sc.Access.Rules = append(sc.Access.Rules, manager.Rule{Allow: allowed})
	return newRigWith(t, sc, sector.Config{Verify: trusting}, 1)
}

// requester is a client that keeps what the manager tells it.
type requester struct {
	*testbed.Node
	r        *rig
	answers  map[uint64]manager.Answer
	readings []manager.Reading
}

func (r *rig) requester(config client.Config, link netsim.Conditions) *requester {
	r.t.Helper()
	a := &requester{Node: r.joinAs(config, link), r: r, answers: map[uint64]manager.Answer{}}
	a.OnEvent = func(e client.Event) {
		switch value := e.Value.(type) {
		case manager.Answer:
			if _, twice := a.answers[e.ID]; twice {
				r.t.Errorf("request %d was answered twice", e.ID)
			}
			a.answers[e.ID] = value
		case manager.Reading:
			a.readings = append(a.readings, value)
		}
	}
	return a
}

func (a *requester) send(request manager.Request) uint64 {
	a.r.t.Helper()
	number, err := a.Ask(request)
	a.r.must(err)
	a.Frame()
	return number
}

func (a *requester) answer(number uint64) manager.Answer {
	a.r.t.Helper()
	a.r.await("an answer", time.Minute, func() bool { return a.answers[number].Request != 0 })
	return a.answers[number]
}

func (a *requester) granted(request manager.Request) manager.Answer {
	a.r.t.Helper()
	answer := a.answer(a.send(request))
	if !answer.Granted {
		a.r.t.Fatalf("%s was refused: %s", request.Action, answer.Reason)
	}
	return answer
}

func (a *requester) refused(request manager.Request, reason string) {
	a.r.t.Helper()
	if answer := a.answer(a.send(request)); answer.Granted || !strings.Contains(answer.Reason, reason) {
		a.r.t.Errorf("%s gave %+v, want a refusal with %q", request.Action, answer, reason)
	}
}

func set(path, value string) manager.Request {
	return manager.Request{Action: manager.Set, Path: path, Value: json.RawMessage(value)}
}

var (
	nearby = roundTrip(40 * ms)
	root   = client.Config{Token: "Root admin"}
)

func TestQuotasAndMistakes(t *testing.T) {
	sc := pen()
	sc.Access.Quota = manager.Quota{Spawns: 2, Force: 100, Impulse: 50, Requests: 5}
	r := managedRig(t, sc, manager.Spawn, manager.Remove, manager.Impulse, manager.AddForce, manager.Edit, manager.Grant)
	a := r.requester(client.Config{}, roundTrip(200*ms))
	spawn := manager.Request{Action: manager.Spawn, Position: vec.XYZ(9, 1, 9), OrAbove: true}
	first := a.granted(spawn).Body
	a.granted(spawn)
	a.refused(spawn, "which is the quota")
	a.granted(manager.Request{Action: manager.Remove, Body: first})
	a.granted(spawn)
	a.granted(manager.Request{Action: manager.AddForce, Body: topCrate, Name: "a", Vector: vec.XYZ(0, 60, 0)})
	for reason, request := range map[string]manager.Request{
		"120 N on the body":    {Action: manager.AddForce, Body: topCrate, Name: "b", Vector: vec.XYZ(0, 60, 0)},
		"51 N·s":               {Action: manager.Impulse, Body: topCrate, Vector: vec.XYZ(51, 0, 0)},
		"outside the body":     {Action: manager.Impulse, Body: topCrate, Vector: vec.XYZ(1, 0, 0), At: &vec.Vec3{Y: 900}},
		"is static":            {Action: manager.Impulse, Body: 1},
		"4 m each way":         {Action: manager.Spawn, Size: vec.XYZ(1, 5, 1)},
		"9000 kg":              set("bodies/4/mass", "9000"),
		"has a slash":          {Action: manager.Spawn, Name: "4/mass"},
		"no body 77":           {Action: manager.Remove, Body: 77},
		"bypasses physics":     {Action: manager.Grant, Body: topCrate, Player: 1, Scheme: "direct-position"},
		"no player is named":   {Action: manager.Grant, Body: topCrate, Name: "Eve"},
		"must be above 0":      set("bodies/4/mass", "-1"),
		"must be a number":     set("bodies/4/friction", "null"),
		"from 0 to 1":          set("bodies/4/restitution", "2"),
		"has no property":      set("bodies/4/weight", "1"),
		"kind cannot be set":   set("bodies/4/kind", `"ball"`),
		"no right to set-stat": {Action: manager.Edit, Path: "bodies/4/position", Value: []byte("[0,9,0]")},
	} {
		a.refused(request, reason)
	}

	r.run(3 * time.Second)
	var numbers []uint64
	for range 30 {
		numbers = append(numbers, a.send(manager.Request{Action: manager.Impulse, Body: topCrate}))
	}
	if granted := len(slices.DeleteFunc(numbers, func(n uint64) bool { return !a.answer(n).Granted })); granted != 10 {
		t.Errorf("%d of a burst were granted, want twice the rate of 5", granted)
	}
}

func TestAPolicyHasTheLastWord(t *testing.T) {
	policy := func(m *game.Match, c manager.Case) error {
		switch body, _ := m.World().Body(c.Request.Body); {
		case c.Request.Action == manager.Edit && body.Mass < 20:
			return nil
		case c.Who.Name == "Root":
			return errors.New("not today")
		}
		return c.Verdict
	}
	r := newRigWith(t, penIn(scene.Authoritative), sector.Config{Verify: trusting, Policy: policy}, 1)
	a := r.requester(client.Config{Console: true}, nearby)
	a.granted(set("bodies/4/mass", "30"))
	a.refused(set("bodies/4/mass", "10"), "a guest has no right to edit")
	r.requester(root, nearby).refused(manager.Request{Action: manager.Remove, Body: topCrate}, "not today")
}

func TestAConsoleWatchesAcrossAReconnection(t *testing.T) {
	r := managedRig(t, penIn(scene.Authoritative), manager.Edit, manager.Remove)
	a := r.requester(client.Config{Console: true}, nearby)
	r.must(a.Watch("bodies/4/mass"))
	r.run(20 * time.Second) // a quiet console must not time out
	a.granted(set("bodies/4/mass", "30"))
	r.run(200 * ms)
	a.SetLink(cut)
	r.run(7 * time.Second)
	a.SetLink(nearby)
	r.run(3 * time.Second)
	a.granted(manager.Request{Action: manager.Remove, Body: topCrate})
	r.run(200 * ms)
	var got []string
	for _, reading := range a.readings {
		got = append(got, string(reading.Value)+reading.Reason)
	}
	if want := []string{"12", "30", "30", `there is no body "4"`}; !slices.Equal(got, want) || a.Stats().Disconnects != 1 {
		t.Errorf("the readings are %q, want %q; %d disconnects", got, want, a.Stats().Disconnects)
	}
}

func TestReadingKeepsToInterest(t *testing.T) {
	sc := penIn(scene.Authoritative)
	sc.Updates.InterestRadius = 20
	sc.Add(physics.BodyDef{Name: "far", Shape: shape.Sphere(1), Position: vec.XYZ(100, 1, 0)})
	a := managedRig(t, sc).requester(client.Config{}, nearby)
	a.granted(manager.Request{Action: manager.Read, Path: "bodies/4/position"})
	a.refused(manager.Request{Action: manager.Read, Path: "bodies/far/position"}, `no body "far" in your sight`)
	if list := string(a.granted(manager.Request{Action: manager.Read, Path: "bodies"}).Value); strings.Contains(list, "far") || !strings.Contains(list, `"4"`) {
		t.Errorf("the list is %s", list)
	}
}

func TestAnAnswerWaitsForTheStore(t *testing.T) {
	r := managedRig(t, penIn(scene.Authoritative), manager.Edit)
	a := r.requester(client.Config{}, nearby)
	(*server.Sector)(r.Sector).MarkSaved(0)
	number := a.send(set("bodies/4/mass", "30"))
	r.run(2 * time.Second)
	tick := r.Journal()[slices.IndexFunc(r.Journal(), func(e match.Entry) bool { return e.Kind == match.Request })].Tick
	(*server.Sector)(r.Sector).MarkSaved(tick)
	r.run(time.Second)
	if len(a.answers) > 0 {
		t.Fatalf("answered before its tick was saved: %+v", a.answers)
	}
	(*server.Sector)(r.Sector).MarkSaved(tick + 1)
	if answer := a.answer(number); !answer.Granted || !answer.Saved || answer.Tick != tick {
		t.Errorf("the answer is %+v", answer)
	}
}

func TestATokenThatExpiresLosesItsRightsButLetsGo(t *testing.T) {
	var expiry error
	verify := func(token string) (manager.Identity, error) {
		identity, _ := trusting(token)
		return identity, expiry
	}
	r := newRigWith(t, penIn(scene.Authoritative), sector.Config{Verify: verify}, 1)
	a := r.requester(root, nearby)
	a.granted(manager.Request{Action: manager.Grab, Body: topCrate})
	expiry = errors.New("the token expired")
	a.refused(manager.Request{Action: manager.Remove, Body: topCrate}, "expired")
	a.granted(manager.Request{Action: manager.Release, Body: topCrate})
}

func TestARestartedServerDoesNotRepeatARequest(t *testing.T) {
	sc, config := penIn(scene.Authoritative), sector.Config{Verify: trusting, Key: make([]byte, 32)}
	r := newRigWith(t, sc, config, 1)
	a := r.requester(root, nearby)
	a.Down.Set(cut)
	number := a.send(manager.Request{Action: manager.Remove, Body: topCrate})
	r.run(time.Second)
	var err error
	r.Server, err = sector.NewServer(config)
	r.must(err)
	r.Sector, err = r.Server.Open(r.Now, sc)
	r.must(err)
	a.SetLink(nearby)
	if answer := a.answer(number); answer.Granted || !answer.Unknown {
		t.Errorf("the answer is %+v", answer)
	}
	a.granted(manager.Request{Action: manager.Remove, Body: topCrate})
}
