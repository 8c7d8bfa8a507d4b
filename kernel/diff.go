package kernel

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/throng/throng/internal/state"
)

// Difference is the first thing in which two Worlds differ.
type Difference struct {
	// Agent is zero unless the field is an agent's.
	Agent ID
	// Field is a column or a state, and the way into it as Go would write that: "x", "memory.lag", "gold[3]".
	// It is "alive" for an agent that only one side has, and "row" for one that has another place in the View.
	Field string
	A, B  string // the two values
}

// String writes the difference on one line.
func (d *Difference) String() string {
	if d.Agent == 0 {
		return fmt.Sprintf("%s: %s against %s", d.Field, d.A, d.B)
	}
	return fmt.Sprintf("agent %v, %s: %s against %s", d.Agent, d.Field, d.A, d.B)
}

// DiffWorlds is [Diff] for two Worlds as they are now. Call it between their steps.
func DiffWorlds(a, b *World) *Difference {
	var first, second Snapshot
	a.save(&first)
	b.save(&second)
	return Diff(&first, &second)
}

// Diff returns the first difference between two snapshots, or nil if they hold the same state. It looks at the settings and
// the tick, then at the agents in a's row order, then at the game's state, the terrain, the orders and the rest.
// Fields are matched by name, and one that only one side has does not count.
func Diff(a, b *Snapshot) *Difference {
	first, second := cmp.Or(a.set, new(state.Set)), cmp.Or(b.set, new(state.Set))
	entries := append(first.Entries(), second.Entries()...)
	slices.SortStableFunc(entries, func(a, b *state.Entry) int { return cmp.Compare(diffRank(a.Key), diffRank(b.Key)) })
	var columns []state.Key
	for _, e := range entries {
		if e.Scope == columnScope && first.Entry(e.Key) == e && second.Entry(e.Key) != nil {
			columns = append(columns, e.Key)
		}
	}
	for _, e := range entries {
		if e.Key == idColumn && first.Entry(e.Key) == e {
			if d := diffAgents(first, second, columns); d != nil {
				return d
			}
		}
		if other := first.Entry(e.Key); e.Scope == attachmentScope || other != nil && other != e {
			continue
		}
		if d := state.Compare(first.Entry(e.Key), second.Entry(e.Key)); d != nil {
			return &Difference{Field: state.Join(fieldName(e.Key), d.Path), A: d.A, B: d.B}
		}
	}
	return nil
}

var idColumn = state.Key{Scope: columnScope, Name: "id"}

// diffRank puts first what is likeliest to be a cause, and what a game can see.
func diffRank(key state.Key) int {
	order := []state.Key{
		{Scope: worldScope, Name: "config"}, {Scope: worldScope, Name: "tick"}, idColumn,
		{Scope: columnScope, Name: "kernel.x"}, {Scope: columnScope, Name: "kernel.y"}, {Scope: columnScope, Name: "kernel.vx"}, {Scope: columnScope, Name: "kernel.vy"},
		{Scope: columnScope}, {Scope: stateScope}, {Scope: "terrain"}, {Scope: "orders"}, {Scope: worldScope},
	}
	if i := slices.IndexFunc(order, func(k state.Key) bool { return k == key || k == state.Key{Scope: key.Scope} }); i >= 0 {
		return i
	}
	return len(order)
}

func fieldName(key state.Key) string {
	switch key.Scope {
	case columnScope:
		return strings.TrimPrefix(key.Name, kernelPrefix)
	case stateScope, worldScope:
		return key.Name
	}
	return key.String()
}

// diffAgents matches agents by id, since rows are sorted by place and one that strays moves many others.
func diffAgents(a, b *state.Set, columns []state.Key) *Difference {
	ids, others := state.ValuesOf[ID](a.Entry(idColumn)), state.ValuesOf[ID](b.Entry(idColumn))
	rows := make(map[ID]int, len(others))
	for row, id := range others {
		rows[id] = row
	}
	columns = slices.DeleteFunc(columns, func(key state.Key) bool { return a.Entry(key).Len() != len(ids) || b.Entry(key).Len() != len(others) })
	comparers := make([]*state.Comparer, len(columns))
	for i, key := range columns {
		comparers[i] = state.NewComparer(a.Entry(key), b.Entry(key))
	}
	var moved *Difference
	for row, id := range ids {
		other, alive := rows[id]
		if !alive {
			return &Difference{id, "alive", "true", "false"}
		}
		for i, c := range comparers {
			if d := c.Values(row, other); d != nil {
				return &Difference{id, state.Join(fieldName(columns[i]), d.Path), d.A, d.B}
			}
		}
		if delete(rows, id); moved == nil && row != other {
			moved = &Difference{id, "row", strconv.Itoa(row), strconv.Itoa(other)}
		}
	}
	for _, id := range others {
		if _, extra := rows[id]; extra {
			return &Difference{id, "alive", "false", "true"}
		}
	}
	return moved
}
