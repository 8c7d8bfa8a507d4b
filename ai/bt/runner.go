package bt

import (
	"fmt"

	"github.com/throng/throng/ai/internal/mind"
)

// Runner runs a tree on state that the caller keeps. It is for one goroutine, and its leaves must not call it.
// Hooks are called before the call that caused them returns.
type Runner struct {
	// Seed keys [Agent.Random].
	Seed uint64

	states []uint32
	block  *block
	hooks  *hooks
}

// NewRunner returns a Runner for ticks of dt seconds. It panics unless dt is above zero.
func (t *Tree) NewRunner(dt float32) *Runner {
	mind.MustBeTick(dt)
	r := &Runner{}
	r.block = t.newBlock(&r.states, dt, 0)
	r.hooks = t.newHooks(&r.states, 0, func(who Who) Who { return who })
	return r
}

// Tick has one agent think. After Success or Failure, the tree starts again at the next.
func (r *Runner) Tick(state []uint32, who Who) Status {
	b := r.use(state[:r.block.words])
	b.begin(1, who)
	b.size, b.agents[0].at = 1, 0
	r.think(who.Tick)
	return b.status(state, 0)
}

// TickAll has many agents think, which is several times faster. Their states lie one after another,
// and they are told apart by their Row, from 0. It panics if the last state is not whole.
func (r *Runner) TickAll(states []uint32, tick uint64) {
	b := r.use(states)
	if len(states)%b.words != 0 {
		panic(fmt.Sprintf("bt: %d words are not a whole number of states of %d", len(states), b.words))
	}
	b.begin(blockSize, Who{Tick: tick})
	for first, count := 0, len(states)/b.words; first < count; first += blockSize {
		b.size = min(blockSize, count-first)
		for lane := range b.size {
			b.agents[lane].Row, b.agents[lane].at = first+lane, (first+lane)*b.words
		}
		r.think(tick)
	}
}

// Halt interrupts all that an agent is doing. Its blackboard and its cooldowns stay.
func (r *Runner) Halt(state []uint32, who Who) {
	r.use(state)
	r.hooks.halt(who, 0)
}

// Unlock opens the branches that are [Locked] under a name.
func (r *Runner) Unlock(name string) (err error) {
	r.block.open, err = r.block.withLock(r.block.open, name, true)
	return err
}

// Lock undoes Unlock.
func (r *Runner) Lock(name string) (err error) {
	r.block.open, err = r.block.withLock(r.block.open, name, false)
	return err
}

func (r *Runner) use(states []uint32) *block {
	r.states, r.block.seed, r.hooks.seed = states, r.Seed, r.Seed
	return r.block
}

func (r *Runner) think(tick uint64) {
	b := r.block
	b.think()
	for _, c := range b.ends {
		r.hooks.end(Who{ID: c.id, Row: c.row, Tick: tick}, c)
	}
	for _, c := range b.starts {
		r.hooks.start(Who{ID: c.id, Row: c.row, Tick: tick}, c)
	}
}
