package scene

import (
	"math"
	"time"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/scenefile/tomlfile"
	"github.com/entrain/entrain/vec"
)

func readUpdates(table *tomlfile.Value) Updates {
	u := Updates{
		Profile:        table.Get("profile").Word(GameProfile, CasualProfile),
		Rate:           table.Get("rate").Int(minUpdateRate, limits.MaxTickRate),
		InterestRadius: table.Get("interest_radius").FloatIn(0, limits.MaxCoordinate),
		LagLimit:       readDuration(table.Get("lag_limit"), time.Millisecond, maxLagLimit),
		KeepAuthority:  isOff(table.Get("pass_authority")),
		MaxSpeed:       table.Get("max_speed").FloatIn(0, limits.MaxSpeed),
	}
	u.Lowest, u.Highest = readBounds(table.Get("lowest"), table.Get("highest"))
	if budget := table.Get("bytes_per_second"); budget.Infinite(1) {
		u.BytesPerSecond = -1
	} else {
		u.BytesPerSecond = budget.Int(minBudget, math.MaxInt32)
	}
	table.Check(u.Check())
	table.Done()
	return u
}

// readBounds gives a corner that is left out the end of the world. With both left out they are zero, which is no limit.
func readBounds(low, high *tomlfile.Value) (lowest, highest vec.Vec3) {
	lowest, highest = readVector(low), readVector(high)
	far := vec.XYZ(limits.MaxCoordinate, limits.MaxCoordinate, limits.MaxCoordinate)
	switch {
	case low == nil && high != nil:
		lowest = far.Neg()
	case low != nil && high == nil:
		highest = far
	}
	return lowest, highest
}
