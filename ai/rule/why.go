package rule

import (
	"fmt"
	"strings"
)

// Reason is how an agent came to be in its state.
type Reason struct {
	State, From string
	Seconds     float32 // that it has been in State
	// Cells led it there, one of each table at most. There are none if it began there, if the game has set its state,
	// or if the tables have changed since.
	Cells []Cell
}

// Cell is one of a table.
type Cell struct{ Table, Row, Condition, Next string }

func (m *Machine) why(memory *Memory, dt float32, tick uint64) Reason {
	states, state := m.words.States, int(memory.from)
	why := Reason{State: states[memory.state].Name, From: states[state].Name, Seconds: float32(uint32(tick)-memory.since) * dt}
	for at, c := range m.columns {
		if next := m.cell(state, at); memory.edition == m.edition && memory.fired>>at&1 != 0 && next != blank {
			why.Cells = append(why.Cells, Cell{m.tables[c.table].name, states[state].Name, c.plain, states[next].Name})
			state = next
		}
	}
	return why
}

// String writes the state, and below it each cell.
func (r Reason) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s for %.3g s\n", r.State, r.Seconds)
	for _, c := range r.Cells {
		fmt.Fprintf(&text, "  %s: from %s to %s, on %s\n", c.Table, c.Row, c.Next, c.Condition)
	}
	return text.String()
}
