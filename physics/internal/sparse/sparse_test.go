package sparse

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestSolvesRandomQuasiDefiniteSystems(t *testing.T) {
	var m Matrix // reused, so leftovers must not matter
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		n := 1 + random.IntN(40)
		m.Reset(n)
		var pairs [][2]int
		for i := range n {
			m.Diagonal[i] = (0.01 + random.Float64()) * float64(2*random.IntN(2)-1)
			for j := range i {
				if m.Diagonal[i]*m.Diagonal[j] < 0 && random.IntN(4) == 0 {
					m.Add(int32(j), int32(i))
					pairs = append(pairs, [2]int{i, j})
				}
			}
		}
		if !m.Analyze(n * n) {
			t.Fatalf("seed %d: the analysis gave up", seed)
		}
		for range 2 {
			want, x := make([]float64, n), make([]float64, n)
			for i := range want {
				want[i] = random.NormFloat64()
				x[i] = m.Diagonal[i] * want[i]
			}
			for e, pair := range pairs {
				m.Values[e] = random.NormFloat64()
				x[pair[0]] += m.Values[e] * want[pair[1]]
				x[pair[1]] += m.Values[e] * want[pair[0]]
			}
			m.Factor()
			m.Solve(x)
			for i := range x {
				if !(math.Abs(x[i]-want[i]) < 1e-9) {
					t.Fatalf("seed %d: unknown %d is %v, want %v", seed, i, x[i], want[i])
				}
			}
		}
	}
}

func TestStarIsSparseOnlyWithItsHubLast(t *testing.T) {
	const n = 20
	for hub, want := range map[int32]bool{0: false, n - 1: true} {
		var m Matrix
		m.Reset(n)
		for i := range int32(n) {
			if i != hub {
				m.Add(i, hub)
			}
		}
		if got := m.Analyze(n - 1); got != want {
			t.Errorf("with the hub at %d, Analyze gives %v", hub, got)
		}
	}
}
