package solver

import (
	"math/bits"

	"github.com/entrain/entrain/internal/team"
)

// groupGrain is the fewest groups that are worth handing to a worker.
const groupGrain = 4

// pass runs some tasks over some colours.
type pass struct {
	step    *step
	tasks   []task
	colours uint32
	stage   team.Stage[pass]
}

// byColour runs tasks whose constraints have one set of colours. Workers share
// each colour in turn, so every body meets its constraints in the same order.
func (v *Solver) byColour(used uint32, tasks ...task) {
	p := v.begin(tasks)
	if v.Team == nil || len(p.tasks) == 0 {
		p.colours = used
		p.run(team.Part{Count: 1})
		return
	}
	for ; used != 0; used &= used - 1 {
		if p.colours = used & -used; p.colours == 1<<overflow {
			p.run(team.Part{Count: 1})
		} else {
			p.share(v.Team)
		}
	}
}

// atOnce runs tasks whose lanes all write to different places.
func (v *Solver) atOnce(used uint32, tasks ...task) {
	p := v.begin(tasks)
	p.colours = used
	p.share(v.Team)
}

func (v *Solver) begin(tasks []task) *pass {
	p := &v.pass
	p.step, p.tasks = &v.step, p.tasks[:0]
	for _, t := range tasks {
		if t != nil {
			p.tasks = append(p.tasks, t)
		}
	}
	return p
}

// share gives each worker the same stretch of every colour, which mostly holds
// bodies that are in its cache already.
func (p *pass) share(workers *team.Team) {
	groups := 0
	for left := p.colours; left != 0 && workers != nil; left &= left - 1 {
		for _, t := range p.tasks {
			groups += t.groupsIn(bits.TrailingZeros32(left))
		}
	}
	p.stage.Run(workers, min(workers.Parts(groups, groupGrain), workers.Size()), p, (*pass).run)
}

func (p *pass) run(part team.Part) {
	for left := p.colours; left != 0 && len(p.tasks) > 0; left &= left - 1 {
		for _, t := range p.tasks {
			t.run(p.step, bits.TrailingZeros32(left), part)
		}
	}
}
