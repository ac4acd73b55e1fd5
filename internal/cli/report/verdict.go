package report

import (
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/cli/plural"
)

// noticeableSilence is in seconds. An idle server sends every 500 ms, and a loss or two is no outage.
const noticeableSilence = 2

// verdict sums up every run of a report.
type verdict struct {
	Fault    error
	Success  string   // true only if there is no Fault
	Warnings []string // what went wrong on the way, even if all converged in the end
}

func (r *Report) verdict() verdict {
	var played, refused, disconnects, disconnected, incomplete int
	checked, silence := r.Main.ClientsChecked, 0.0
	for _, run := range slices.Concat([]Run{r.Main}, r.Remotes, r.Comparison) {
		if run.Refusal != "" {
			refused++
			continue
		}
		played++
		checked = min(checked, run.ClientsChecked)
		silence = max(silence, run.LongestSilenceSeconds)
		disconnects += run.Disconnects
		if run.Disconnects > 0 {
			disconnected++
		}
		if run.ClientsJoined < r.Config.Players {
			incomplete++
		}
	}
	v := verdict{Fault: r.Err(), Success: fmt.Sprintf("%s converged once the links had healed, with %d of %s checked in each.",
		plural.Count(played, "run"), checked, plural.Count(r.Config.Players, "client"))}
	warn := func(applies bool, format string, args ...any) {
		if applies {
			v.Warnings = append(v.Warnings, fmt.Sprintf(format, args...))
		}
	}
	warn(disconnects > 0, "%s in %d of %s.", plural.Count(disconnects, "disconnect"), disconnected, plural.Count(played, "run"))
	warn(silence >= noticeableSilence, "A client heard nothing for %.1f s.", silence)
	warn(incomplete > 0, "In %s, a client had not joined when the match ended.", plural.Count(incomplete, "run"))
	warn(refused > 0, "%s could not be played.", plural.Count(refused, "setting"))
	return v
}
