package lab

import (
	"math/rand/v2"
	"time"
)

// BadLinks returns a link for each player of a match. The seed picks which faults
// the match has at all, and how much of each a link has: latency, jitter, loss,
// bursts, duplication, reordering, a bandwidth cap, outages, suspension and clock drift.
func BadLinks(seed uint64, players int, match time.Duration) []Link {
	d := rng{rand.New(rand.NewPCG(seed, 0xbad))}
	// A fault that most matches lack cannot hide what the others would show.
	var (
		delay       = pick(d, 0, 20*ms, 75*ms, 150*ms, 300*ms)
		jitter      = pick(d, 0, 5*ms, 40*ms)
		loss        = pick(d, 0, 0.02, 0.1, 0.25)
		burst       = pick(d, 0, 0, 200*ms)
		duplication = pick(d, 0, 0, 0.2)
		reordering  = pick(d, 0, 0, 0.3)
		outage      = pick(d, 0, 0, time.Second, 8*time.Second)
		drift       = pick(d, 0, 0, 0.01)
		capped      = d.oneIn(4)
		suspends    = d.oneIn(2)
		bothWaysBad = d.oneIn(2)
	)
	path := func() Path {
		p := Path{
			Delay: upTo(d, delay), Jitter: upTo(d, jitter), Loss: upTo(d, loss), Burst: upTo(d, burst),
			Duplication: upTo(d, duplication), Reordering: upTo(d, reordering),
		}
		if capped {
			p.BytesPerSecond = pick(d, 64, 128, 512) * kilobit
		}
		return p
	}
	links := make([]Link, max(players, 0))
	for i := range links {
		link := Link{Up: path(), Down: path(), Drift: upTo(d, 2*drift) - drift}
		if bothWaysBad {
			link.Down = link.Up
		}
		for outage > 0 && d.oneIn(2) {
			link.Outages = append(link.Outages, Outage{upTo(d, match), outage/2 + upTo(d, outage/2), suspends && d.oneIn(2)})
		}
		links[i] = link
	}
	return links
}

type rng struct{ *rand.Rand }

func (d rng) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d rng, choices ...T) T { return choices[d.IntN(len(choices))] }

func upTo[N time.Duration | float64](d rng, most N) N { return N(d.Float64() * float64(most)) }
