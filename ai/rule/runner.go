package rule

import (
	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/ai/rule/internal/kernels"
	"github.com/throng/throng/isa"
)

// Runner runs a machine for agents whose memories the caller keeps, by row. It is for one goroutine.
// Hooks are called before the call that caused them returns, and may Raise but not Tick or Set.
type Runner struct {
	block *block
	rows  [kernels.Block]int
}

// NewRunner returns a Runner for ticks of dt seconds. It panics unless dt is above zero.
func (m *Machine) NewRunner(dt float32) *Runner {
	mind.MustBeTick(dt)
	return &Runner{block: m.newBlock(isa.Available()[0], dt)}
}

// Add has the agent in a row enter the first state, with a fresh memory. Without it, an agent whose Memory is zero
// is in that state all the same, but has had no Enter, and its timers count from tick 0.
func (r *Runner) Add(memories []Memory, row int, tick uint64) {
	memories[row] = Memory{since: uint32(tick)}
	r.switched(row, tick, -1, 0)
}

// Drop has the agent in a row exit its state, as when it dies. Add the row again before it next thinks.
func (r *Runner) Drop(memories []Memory, row int, tick uint64) {
	r.switched(row, tick, memories[row].State(), -1)
}

// Tick has the agent in one row think, and returns its state.
func (r *Runner) Tick(memories []Memory, row int, tick uint64) int {
	r.think(memories, mind.Count(r.rows[:], row, row+1), tick)
	return memories[row].State()
}

// TickAll has every agent think, which is many times faster.
func (r *Runner) TickAll(memories []Memory, tick uint64) {
	for first := 0; first < len(memories); first += len(r.rows) {
		r.think(memories, mind.Count(r.rows[:], first, len(memories)), tick)
	}
}

func (r *Runner) think(memories []Memory, rows []int, tick uint64) {
	for _, row := range r.block.think(memories, rows, tick) {
		r.entered(memories, row, tick)
	}
}

func (r *Runner) entered(memories []Memory, row int, tick uint64) {
	r.switched(row, tick, int(memories[row].from), memories[row].State())
}

func (r *Runner) switched(row int, tick uint64, from, to int) {
	mind.Switch(r.block.machine.words.modes, Agent{Row: row, Tick: tick}, from, to)
}

// Raise tells an agent of an event, which counts at its next think only.
func (r *Runner) Raise(memories []Memory, row int, event string) error {
	bit, err := r.block.machine.words.event(event)
	memories[row].events |= bit
	return err
}

// Set has an agent enter a state, whatever the tables say.
func (r *Runner) Set(memories []Memory, row int, state string, tick uint64) error {
	index, err := r.block.machine.words.state(state)
	if err == nil {
		memories[row].set(index, tick)
		r.entered(memories, row, tick)
	}
	return err
}

// Reload replaces the table of the same name. On an error the old one stays in force.
func (r *Runner) Reload(table Table) error {
	machine, err := r.block.machine.With(table)
	if err == nil {
		r.block = machine.newBlock(r.block.set, r.block.Dt)
	}
	return err
}

// Why tells how the agent in a row came to be in its state.
func (r *Runner) Why(memories []Memory, row int, tick uint64) Reason {
	return r.block.machine.why(&memories[row], r.block.Dt, tick)
}
