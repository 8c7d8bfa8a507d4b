package rule

import (
	"math/bits"

	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/ai/rule/internal/kernels"
	"github.com/throng/throng/isa"
)

// Memory is all that an agent remembers. It is plain data, and the zero Memory has been in the first state since tick 0.
type Memory struct {
	state, from uint16
	since       uint32
	events      uint32 // raised since its last think
	edition     uint32 // of the tables that brought it here
	fired       uint64 // the columns that did
}

// State returns the index of the state that the agent is in.
func (m *Memory) State() int { return int(m.state) }

func (m *Memory) set(state int, tick uint64) {
	*m = Memory{state: uint16(state), from: m.state, since: uint32(tick), events: m.events}
}

// apply takes an agent through the tables, given the columns whose thresholds it meets. It reports whether the agent
// has entered a state: another one, or the same again by a timer.
func (p *program) apply(m *Memory, met uint64, dt float32, tick uint64) bool {
	state, events, fired, again := m.State(), m.events, uint64(0), false
	m.events = 0
	for left := met; left&p.rows[state].filled != 0; {
		at := bits.TrailingZeros64(left & p.rows[state].filled)
		c, elapsed := &p.columns[at], uint32(tick)-m.since
		if state != m.State() {
			elapsed = 0
		}
		if events&c.events != c.events || !mind.Passed(elapsed, dt, c.after) {
			left &^= 1 << at
			continue
		}
		next := p.cell(state, at)
		again = again || c.timed && next == state
		state, fired, left = next, fired|1<<at, left&c.later
	}
	if state == m.State() && !again {
		return false
	}
	m.set(state, tick)
	m.edition, m.fired = p.edition, fired
	return true
}

// block is one goroutine's room to think for some agents at a time.
type block struct {
	kernels.Testing
	set     isa.Set
	dt      float32
	failed  [2][kernels.Block]int32
	changed []int
}

// think serves at most a block of rows, and returns those that have entered a state.
func (b *block) think(m *Machine, memories []Memory, rows []int, tick uint64) []int {
	b.Size, b.Inputs = len(rows), mind.Grown(b.Inputs, len(m.fetched)*kernels.Block)
	for i, input := range m.fetched {
		mind.Fetch(&m.words.Inputs[input], rows, b.Inputs[i*kernels.Block:])
	}
	for half, tests := range m.tests {
		b.Tests, b.Failed = tests, b.failed[half][:]
		b.Run(b.set)
	}
	b.changed = b.changed[:0]
	for i := b.skip(m.rows, memories, rows, 0, tick); i < len(rows); i = b.skip(m.rows, memories, rows, i+1, tick) {
		if m.apply(&memories[rows[i]], b.met(i), b.dt, tick) {
			b.changed = append(b.changed, rows[i])
		}
	}
	return b.changed
}

func (b *block) met(i int) uint64 {
	return ^(uint64(uint32(b.failed[0][i%kernels.Block])) | uint64(b.failed[1][i%kernels.Block])<<32)
}

// skip passes over the agents to whom nothing can happen.
func (b *block) skip(states []row, memories []Memory, rows []int, i int, tick uint64) int {
	for ; i < len(rows); i++ {
		m := &memories[rows[i]]
		r := &states[m.state]
		if b.met(i)&r.leaving|uint64(m.events) != 0 || mind.Passed(uint32(tick)-m.since, b.dt, r.soonest) {
			break
		}
	}
	return i
}
