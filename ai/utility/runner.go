package utility

import (
	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/ai/utility/internal/kernels"
	"github.com/throng/throng/isa"
)

// Runner chooses for agents whose states the caller keeps, by row. It is for one goroutine, and its hooks must not
// call it. They are called before the call that caused them returns.
type Runner struct {
	// Seed keys the choice among the best few.
	Seed uint64

	block *block
	rows  [kernels.Block]int
}

// NewRunner returns a Runner for ticks of dt seconds. It panics unless dt is above zero.
func (r *Reasoner) NewRunner(dt float32) *Runner {
	mind.MustBeTick(dt)
	return &Runner{block: r.newBlock(isa.Available()[0], dt, 0)}
}

// Tick has the agent in one row choose, and returns its action or None.
func (r *Runner) Tick(states []State, row int, tick uint64) int {
	r.choose(states, mind.Count(r.rows[:], row, row+1), tick)
	return states[row].Choice()
}

// TickAll has every agent choose, which is many times faster.
func (r *Runner) TickAll(states []State, tick uint64) {
	for first := 0; first < len(states); first += len(r.rows) {
		r.choose(states, mind.Count(r.rows[:], first, len(states)), tick)
	}
}

func (r *Runner) choose(states []State, rows []int, tick uint64) {
	r.block.seed = r.Seed
	for _, c := range r.block.choose(states, nil, rows, tick) {
		mind.Switch(r.block.modes, Agent{Row: c.row, Tick: tick}, c.from, states[c.row].Choice())
	}
}

// Reset ends an agent's action, so that it chooses afresh.
func (r *Runner) Reset(states []State, row int, tick uint64) {
	from := states[row].Choice()
	states[row] = State{}
	mind.Switch(r.block.modes, Agent{Row: row, Tick: tick}, from, None)
}

// Why gives the scores of the agent in a row.
func (r *Runner) Why(states []State, row int, tick uint64) Breakdown {
	return r.block.why(&states[row], row, r.block.dt, tick)
}
