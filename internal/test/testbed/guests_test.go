package testbed_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

var console = client.Config{Console: true}

func spawnAt(x float32) manager.Request {
	return manager.Request{Action: manager.Spawn, Position: vec.XYZ(x, 0.5, 9)}
}

func removal(body physics.BodyID) manager.Request {
	return manager.Request{Action: manager.Remove, Body: body}
}

func (a *requester) leave() {
	a.Close(a.Local(), a.Transmit)
	a.r.run(time.Second)
}

func (r *rig) has(body physics.BodyID) bool {
	_, exists := r.Sector.Match().World().Pose(body)
	return exists
}

func TestAGuestSetsNoForceOnTheirOwnBody(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		sc.Access.Rules = []manager.Rule{{Roles: []string{"pilot"}, Allow: []manager.Action{manager.AddForce}, Bodies: manager.Controlled}}
		r := managedRig(t, sc)
		guest, pilot := r.requester(client.Config{}, nearby), r.requester(client.Config{Token: "Pat pilot"}, nearby)
		r.run(300 * ms)
		jet := manager.Request{Action: manager.AddForce, Body: r.ball(pilot.Node), Name: "jet", Vector: vec.XYZ(0, 5000, 0)}
		pilot.granted(jet)
		jet.Body = r.ball(guest.Node)
		for _, jet.Action = range manager.Rights() {
			if jet.Action != manager.Read {
				guest.refused(jet, "")
			}
		}
		if low, high := r.position(jet.Body).Y, r.position(r.ball(pilot.Node)).Y; low > 1 || high < 10 {
			t.Errorf("the guest is %v m up, and the pilot %v m", low, high)
		}
	})
}

func TestAGuestsSpawnsAreKeptAndPassToNobody(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		sc.Access.Quota = manager.Quota{Spawns: 2, GuestSpawns: 4}
		sc.Access.Rules = []manager.Rule{{Allow: []manager.Action{manager.Remove}, Bodies: manager.Own}}
		r := managedRig(t, sc, manager.Spawn)
		first := r.requester(client.Config{}, nearby)
		id, kept := first.Player(), first.granted(spawnAt(0)).Body
		first.granted(spawnAt(2))
		r.run(2 * time.Second)
		before, _ := r.Sector.Match().World().Body(kept)
		first.leave()
		after, _ := r.Sector.Match().World().Body(kept)
		if !r.has(kept) || after.Owner != 0 || after.Pose() != before.Pose() || !after.Asleep {
			t.Fatalf("the body was %+v, and is %+v", before, after)
		}

		newcomer, one, other := r.requester(client.Config{}, nearby), r.requester(console, nearby), r.requester(console, nearby)
		if newcomer.Player() != id {
			t.Fatalf("the newcomer is player %d, not %d", newcomer.Player(), id)
		}
		newcomer.granted(spawnAt(4))
		ones := one.granted(spawnAt(6)).Body
		for _, a := range []*requester{newcomer, other} {
			a.refused(removal(kept), "your own bodies")
			a.refused(removal(ones), "your own bodies")
			a.refused(spawnAt(8), "all guests together")
		}
		r.requester(client.Config{Token: "Ada"}, nearby).granted(spawnAt(10))
		one.granted(removal(ones))
		newcomer.granted(spawnAt(8))
		one.leave()
		other.leave()
		r.converge()
	})
}

func TestTemporarySpawnsGo(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		sc.Access.Quota.GuestSpawns = 1
		sc.Access.Rules = []manager.Rule{
			{Allow: []manager.Action{manager.Spawn}, Temporary: true},
			{Allow: []manager.Action{manager.Spawn}, Roles: []string{"builder"}},
		}
		r := managedRig(t, sc)
		cases := []struct {
			config client.Config
			kept   bool
			body   physics.BodyID
		}{
			{config: client.Config{}},
			{config: client.Config{Token: "Ada"}},
			{config: console},
			{config: client.Config{Spectate: true}},
			{config: client.Config{Console: true, Token: "Ada"}},
			{config: client.Config{Token: "Bo builder"}, kept: true},
			{config: client.Config{Console: true, Token: root.Token}, kept: true},
		}
		stayer := r.requester(console, nearby)
		stays := stayer.granted(spawnAt(-2)).Body
		for i := range cases {
			c := &cases[i]
			a := r.requester(c.config, nearby)
			answer := a.granted(spawnAt(float32(2 * i)))
			c.body = answer.Body
			a.leave()
			lingers := c.kept || c.config.Console || c.config.Spectate
			if answer.Temporary == c.kept || r.has(c.body) != lingers {
				t.Errorf("%+v was answered %+v, and a second after they left the body exists: %v", c.config, answer, r.has(c.body))
			}
		}
		stayer.SetLink(cut) // to reconnect is not to leave
		r.run(7 * time.Second)
		stayer.SetLink(nearby)
		r.run(31 * time.Second)
		for _, c := range cases {
			if r.has(c.body) != c.kept {
				t.Errorf("the body of %+v exists: %v", c.config, r.has(c.body))
			}
		}
		if !r.has(stays) || stayer.Stats().Disconnects != 1 {
			t.Errorf("after %d disconnects, the body of a console that is still there exists: %v", stayer.Stats().Disconnects, r.has(stays))
		}
		stayer.leave()
		r.join(nearby)
		r.converge()
	})
}

func TestNobodyReadsAnothersInput(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		r := managedRig(t, sc, manager.Read)
		ada := r.requester(client.Config{Token: "Ada"}, nearby)
		r.run(300 * ms)
		r.steer(ada.Node, arena.Input{Jump: true})
		body := fmt.Sprint("bodies/", r.ball(ada.Node))
		for reader, reads := range map[*requester]bool{
			ada: true,
			r.requester(client.Config{Token: "Ada", Console: true}, nearby): true,
			r.requester(client.Config{Name: "Ada"}, nearby):                 false,
			r.requester(client.Config{Spectate: true}, nearby):              false,
			r.requester(console, nearby):                                    false,
			r.requester(root, nearby):                                       false,
		} {
			r.must(reader.Watch(body, body+"/input"))
			for _, path := range []string{body, body + "/input"} {
				answer := reader.answer(reader.send(manager.Request{Action: manager.Read, Path: path}))
				r.run(200 * ms)
				watched := slices.ContainsFunc(reader.readings, func(reading manager.Reading) bool {
					return reading.Path == path && bytes.Contains(reading.Value, []byte(`"Jump":true`))
				})
				if bytes.Contains(answer.Value, []byte(`"Jump":true`)) != reads || watched != reads || answer.Granted != (reads || path == body) {
					t.Errorf("reading %s gave %+v, and watching it the input: %v", path, answer, watched)
				}
			}
		}
	})
}
