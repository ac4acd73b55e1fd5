package workers

import (
	"runtime"
	"sync"
	"testing"

	"go.uber.org/goleak"
)

func newPool(t *testing.T, size int) *Pool {
	before := runtime.GOMAXPROCS(size)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
	return New(size)
}

func count(visits *[]int, p Part) {
	p.RoundUp = len(*visits)%2 == 0
	from, to := p.Span(len(*visits))
	for i := from; i < to; i++ {
		(*visits)[i]++
	}
}

func TestEveryItemIsVisitedOnceAndWorkersExit(t *testing.T) {
	defer goleak.VerifyNone(t)
	for size := 1; size <= 4; size++ {
		pool := newPool(t, size)
		var stage Stage[[]int]
		for items := range 200 {
			visits := make([]int, items)
			stage.Run(pool, pool.Parts(items, 7), &visits, count)
			for i, n := range visits {
				if n != 1 {
					t.Fatalf("%d workers visited item %d of %d %d times", size, i, items, n)
				}
			}
		}
	}
}

func TestPartsThatRunTogetherSeeEachOthersWork(t *testing.T) {
	pool := newPool(t, 3)
	var stage Stage[[3]int]
	for shared := 0; shared < 5; {
		var rounds [3]int
		stage.RunTogether(pool, 3, &rounds, func(rounds *[3]int, p Part) {
			for round := 1; round <= 3; round++ {
				rounds[p.Index] = round
				p.Sync()
				if seen := rounds[(p.Index+1)%p.Count]; seen != round {
					t.Errorf("in round %d, part %d saw round %d", round, p.Index, seen)
				}
				p.Sync()
			}
		})
		if rounds[1] > 0 {
			shared++
		}
	}
}

func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	pool := newPool(t, 2)
	defer func() {
		if cause := recover(); cause != "worker" {
			t.Errorf("recovered %v", cause)
		}
	}()
	var stage Stage[sync.WaitGroup]
	var met sync.WaitGroup
	met.Add(2)
	stage.Run(pool, 2, &met, func(met *sync.WaitGroup, p Part) {
		met.Done()
		met.Wait()
		if p.Index == 1 {
			panic("worker")
		}
	})
}
