package rule

import (
	"math/bits"
	"unsafe"

	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/ai/rule/internal/kernels"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/isa"
)

// Memory is all that an agent remembers. It is plain data, and the zero Memory has been in the first state since tick 0.
type Memory struct {
	state, since uint32
	events       uint32 // raised since its last think
	from         uint16
	edition      uint16 // of the tables that brought it here
	fired        uint64 // the columns that did
}

// The kernel reads Memories as Glances, so their sizes must agree.
var _ [unsafe.Sizeof(Memory{})]byte = [unsafe.Sizeof(kernels.Glance{})]byte{}

// State returns the index of the state that the agent is in.
func (m *Memory) State() int { return int(m.state) }

func (m *Memory) set(state int, tick uint64) {
	*m = Memory{state: uint32(state), from: uint16(m.state), since: uint32(tick), events: m.events}
}

// apply takes an agent through the tables, given the columns whose thresholds it meets. It reports whether the agent
// has entered a state: another one, or the same again by a timer.
func (p *program) apply(m *Memory, met uint64, dt float32, tick uint64) bool {
	state, events, fired, again := m.State(), m.events, uint64(0), false
	m.events = 0
	for left := met; left&p.filled[state] != 0; {
		at := bits.TrailingZeros64(left & p.filled[state])
		c := &p.columns[at]
		if p.waiting>>at&1 != 0 && !c.due(m, state, events, dt, tick) {
			left &^= 1 << at
			continue
		}
		next := p.cell(state, at)
		again = again || next == state && c.timed
		state, fired, left = next, fired|1<<at, left&c.later
	}
	if state == m.State() && !again {
		return false
	}
	m.set(state, tick)
	m.edition, m.fired = p.edition, fired
	return true
}

// due reports whether a column's events have come and its timer has run out, for an agent that earlier tables
// have taken to a state.
func (c *column) due(m *Memory, state int, events uint32, dt float32, tick uint64) bool {
	elapsed := uint32(tick) - m.since
	if state != m.State() {
		elapsed = 0
	}
	return events&c.events == c.events && mind.Passed(elapsed, dt, c.after)
}

// block is one goroutine's room to think for some agents at a time.
type block struct {
	kernels.Sifting
	machine *Machine
	set     isa.Set
	changed []int
}

func (m *Machine) newBlock(set isa.Set, dt float32) *block {
	b := &block{Sifting: m.sifting, machine: m, set: set, changed: make([]int, 0, kernels.Block)}
	b.Dt, b.Inputs, b.Count = dt, make([]float32, len(m.fetched)*kernels.Block), make([]int32, lanes.MaxWidth)
	for _, room := range []*[]int32{&b.Rows, &b.Due, &b.FailedLow, &b.FailedHigh} {
		*room = make([]int32, kernels.Block+lanes.MaxWidth)
	}
	return b
}

// think serves at most a block of ascending rows, and returns those that have entered a state.
func (b *block) think(memories []Memory, rows []int, tick uint64) []int {
	m, last := b.machine, rows[len(rows)-1]
	for i, input := range m.fetched {
		mind.Fetch(&m.words.Inputs[input], rows, b.Inputs[i*kernels.Block:])
	}
	_, _ = memories[rows[0]], memories[last] // the kernel checks no bounds
	b.Memories = unsafe.Slice((*kernels.Glance)(unsafe.Pointer(&memories[0])), len(memories))
	b.Size, b.First, b.LastRow, b.Now = len(rows), rows[0], int32(last), int32(tick)
	if last-rows[0] != len(rows)-1 {
		b.First = -1
		for i, row := range rows {
			b.Rows[i] = int32(row)
		}
	}
	b.Sift(b.set)
	b.changed = b.changed[:0]
	for i, row := range b.Due[:b.Count[0]] {
		failed := uint64(uint32(b.FailedLow[i])) | uint64(b.FailedHigh[i])<<32
		if m.apply(&memories[row], ^failed, b.Dt, tick) {
			b.changed = append(b.changed, int(row))
		}
	}
	return b.changed
}
