package scene

import (
	"math"
	"time"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/tomlfile"
)

func readUpdates(table *tomlfile.Value) Updates {
	u := Updates{
		Profile:        table.Get("profile").Word(GameProfile, CasualProfile),
		Rate:           table.Get("rate").Int(minUpdateRate, limits.MaxTickRate),
		InterestRadius: table.Get("interest_radius").FloatIn(0, limits.MaxCoordinate),
		LagLimit:       readDuration(table.Get("lag_limit"), time.Millisecond, maxLagLimit),
		KeepAuthority:  isOff(table.Get("pass_authority")),
		MaxSpeed:       table.Get("max_speed").FloatIn(0, limits.MaxSpeed),
		Lowest:         readVectorIn(table.Get("lowest"), limits.MaxCoordinate),
		Highest:        readVectorIn(table.Get("highest"), limits.MaxCoordinate),
	}
	if budget := table.Get("bytes_per_second"); budget.Infinite(1) {
		u.BytesPerSecond = -1
	} else {
		u.BytesPerSecond = budget.Int(minBudget, math.MaxInt32)
	}
	table.Check(u.Check())
	table.Done()
	return u
}
