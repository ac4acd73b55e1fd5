package statesync_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/cli/bot"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/netcode/statesync"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/vec"
)

var (
	exactMatches = flag.Uint64("matches", 2, "seeded matches in which clients' exact neighbourhoods are compared with the server")
	firstSeed    = flag.Uint64("seed", 2, "the first of those matches' seeds")
)

const ms = time.Millisecond

func anyLink(random *rand.Rand) netsim.Conditions {
	return netsim.Conditions{
		Delay: pick(random, 5*ms, 50*ms, 150*ms), Jitter: pick(random, 0, 0, 40*ms),
		Loss: pick(random, 0, 0.02, 0.2), Reorder: pick(random, 0, 0.2), Duplicate: pick(random, 0, 0.1),
	}
}

// disturb does one thing to the match or to a client.
func (r *yardRig) disturb(random *rand.Rand, n *testbed.Node) {
	switch random.IntN(40) {
	case 0:
		r.must(r.Sector.Restart())
	case 1, 2:
		r.netcode.Rebase() // as a save does
	case 3, 4:
		r.must(n.SetPrediction(pick(random, 0, 0, client.PredictAvatar, client.PredictNothing)))
	case 5:
		r.must(n.SetRemote(pick(random, 0, 0, 0, client.Linear, client.Simulate)))
	case 6, 7, 8:
		n.SetLink(anyLink(random)) // which may cross its PredictAbove
	case 9:
		n.SetLink(netsim.Conditions{Loss: 1})
	case 10:
		r.must(r.Sector.SetUpdateRate(pick(random, 5, 15, 30)))
	case 11:
		r.must(n.SetViewpoint(yardCell(random.IntN(yardSide * yardSide))))
	case 12:
		if replica := replicaOf(n); replica != nil && n.Player() == 0 {
			replica.CanSimulate = false // as in a program that lacks the game
		}
	case 13:
		if n.Player() != 0 {
			_ = r.Sector.SetInterest(n.Player(), sector.Region{Center: yardCell(random.IntN(yardSide * yardSide)).Add(vec.XYZ(1, 0, 1)), Radius: 5})
		}
	}
}

// role is what a moving body is to a client.
type role string

const (
	absent     role = ""
	streamed   role = "streamed"
	heldAwake  role = "held awake"
	heldAsleep role = "held asleep"
	// merged is counted for a held body that touches a dynamic one which is not held.
	merged role = "merged"
)

type transition struct{ from, to role }

// countTransitions compares the roles of a client's bodies with earlier ones, and returns them.
func (r *yardRig) countTransitions(before map[physics.BodyID]role, replica *statesync.Replica) map[physics.BodyID]role {
	roles := map[physics.BodyID]role{}
	for b := range replica.Confirmed().Bodies() {
		switch {
		case b.Motion == physics.Static:
		case !replica.Holds(uint64(b.ID)):
			roles[b.ID] = streamed
		case b.Asleep:
			roles[b.ID] = heldAsleep
		default:
			roles[b.ID] = heldAwake
		}
	}
	for b := range r.world().Bodies() {
		if before != nil && b.Motion == physics.Dynamic && before[b.ID] != roles[b.ID] {
			r.seen[transition{before[b.ID], roles[b.ID]}]++
		}
	}
	return roles
}

func (r *yardRig) countMerges() {
	for _, e := range r.world().ContactEvents() {
		a, _ := r.world().Body(e.A)
		b, _ := r.world().Body(e.B)
		if !e.Began || a.Motion != physics.Dynamic || b.Motion != physics.Dynamic {
			continue
		}
		for _, n := range r.Nodes {
			if n.Exact(e.A) != n.Exact(e.B) {
				r.seen[transition{heldAwake, merged}]++
			}
		}
	}
}

func playYard(t *testing.T, seed uint64) *yardRig {
	random := rand.New(rand.NewPCG(seed, 1))
	r := newYardRig(t, fullYard(random), seed)
	var file bytes.Buffer
	stopRecording, err := r.Sector.Record(&file)
	r.must(err)
	for i := range 3 {
		config := client.Config{Spectate: i == 1 && seed%2 == 0, PredictAbove: pick(random, 0, 0, 0, 60*ms)}
		r.add(config, anyLink(random)).Bot = bot.New(seed<<8+uint64(i), 3)
	}
	editsPerPoll := pick(random, 0.1, 0.5, 2)
	for poll := range 80 {
		for due := editsPerPoll; random.Float64() < due; due-- {
			r.must(r.Sector.Feed(random.Uint64()))
		}
		r.disturb(random, pick(random, r.Nodes...))
		r.must(r.Run(100 * ms))
		if poll == 40 && seed%8 == 3 { // for long enough to reconnect
			r.Nodes[0].SetLink(netsim.Conditions{Loss: 1})
			r.must(r.Run(wire.Timeout + time.Second))
			r.Nodes[0].SetLink(goodLink)
		}
	}
	err = r.Converge()
	r.must(r.difference)
	r.must(err)
	for i, n := range r.Nodes {
		if n.Err() != nil || n.Stats().Desyncs > 0 {
			t.Errorf("client %d has %d desyncs, and the error %v", i, n.Stats().Desyncs, n.Err())
		}
	}
	if failures := r.count(sector.RulesFailed) + r.count(sector.Stopped); failures > 0 {
		t.Errorf("the sector failed: %+v", r.events)
	}
	r.must(stopRecording())
	recording, err := record.Parse(file.Bytes())
	r.must(err)
	_, err = record.Verify(t.Context(), recording, nil)
	r.must(err)
	return r
}

func TestRareMatchesConverge(t *testing.T) {
	for name, seed := range map[string]uint64{
		"a soft body at the edge of interest": 23, "a joint that breaks on release": 832, "a joint on a kinematic body": 1288,
		"gravity that is reset at a stop": 1480, "a mispredicted stance": 1513, "a soft body pinned to a follower": 1839, "a clock far ahead": 2285,
	} {
		t.Run(name, func(t *testing.T) { playYard(t, seed) })
	}
}

func TestHeldEntitiesHaveTheServersBits(t *testing.T) {
	var compared, rebases int
	seen := map[transition]int{}
	for seed := *firstSeed; seed < *firstSeed+*exactMatches; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := playYard(t, seed)
			compared += r.compared
			for kind, count := range r.seen {
				seen[kind] += count
			}
			rebases += len(slices.DeleteFunc(slices.Clone(r.Journal()), func(e match.Entry) bool { return e.Kind != match.RebaseEntities }))
		})
	}
	t.Logf("%d hashes were compared, and the recordings have %d rebases of entities; transitions: %v", compared, rebases, seen)
	if compared < 1000 || rebases == 0 {
		t.Error("the matches try too little")
	}
	for _, kind := range []transition{
		{absent, heldAwake}, {absent, heldAsleep}, {heldAwake, absent}, {heldAsleep, absent},
		{heldAwake, heldAsleep}, {heldAsleep, heldAwake}, {heldAwake, streamed}, {streamed, heldAwake}, {heldAwake, merged},
	} {
		if seen[kind] == 0 && *exactMatches > 1 {
			t.Errorf("no body went from %q to %q", kind.from, kind.to)
		}
	}
}

func TestAStoppedNeighbourhoodGetsBackTheScenesStaticBodies(t *testing.T) {
	sc := emptyYard()
	sc.Add(physics.BodyDef{Motion: physics.Static, Shape: cube, Position: vec.XYZ(100, 0, 0)})
	r := newYardRig(t, sc, 1)
	n := r.add(client.Config{}, goodLink)
	r.must(r.Run(time.Second))
	replicaOf(n).EditConfirmed(func(w *physics.World) { r.must(w.Remove(2)) }) // as if its return had not come before the stop
	r.must(n.SetPrediction(client.PredictAvatar))
	r.Timeout = 2 * time.Second
	r.must(r.Converge())
}
