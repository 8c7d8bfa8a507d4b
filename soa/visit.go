package soa

import (
	"math"
	"slices"

	"github.com/throng/throng/internal/state"
)

// Visit declares the table's state: what decides the ids of future rows, and in a scope of their own the rows
// in order, except for local columns. After a load, call Relink before anything else.
func (t *Table) Visit(v *state.Visitor, columnScope string) {
	if v.Loading() && !t.displaced {
		t.former, t.displaced = append(t.former[:0], t.ids.rows...), true
	}
	state.Slice(v, "free", &t.free)
	if v.Hashing() { // the ids tell the rest of the slots
		sum := uint64(len(t.slots))
		for _, index := range t.free {
			sum += state.Mix(uint64(makeID(index, t.slots[index].generation)))
		}
		state.Value(v, "slots", &sum)
	} else {
		state.Slice(v, "slots", &t.slots)
	}
	defer v.Enter(v.Enter(columnScope))
	state.Slice(v, t.ids.name, &t.ids.rows)
	if v.Checking() {
		v.Require(t.linked(), "the ids of a table do not match its slots")
	}
	for _, c := range t.columns[1:] {
		c.visit(v)
	}
}

// linked reports whether each slot is that of one row, or else free or retired.
func (t *Table) linked() bool {
	for row, id := range t.ids.rows {
		if at, ok := t.Row(id); !ok || at != row || id.Generation() == 0 {
			return false
		}
	}
	free, living := make([]bool, len(t.slots)), 0
	for _, index := range t.free {
		if int(index) >= len(free) || free[index] {
			return false
		}
		free[index] = true
	}
	for index, s := range t.slots {
		if s.row != noRow {
			living++
		}
		if free[index] != (s.row == noRow && s.generation < math.MaxUint32) {
			return false
		}
	}
	return living == t.Len()
}

// Relink puts the local columns in the order of the rows that were loaded. An id that lived before keeps its values.
func (t *Table) Relink() {
	moved := !state.Equal(t.former, t.ids.rows)
	if moved {
		t.sources = append(t.sources[:0], make([]uint32, t.Len())...)
		for old, id := range t.former {
			if row, ok := t.Row(id); ok {
				t.sources[row] = uint32(old + 1)
			}
		}
		t.makeScratch()
	}
	for _, c := range t.columns {
		c.relink(moved)
	}
	t.displaced = false
}

// Slots returns how many slots have been used: every id's slot is below it.
func (t *Table) Slots() int { return len(t.slots) }

// Has reports whether there is a column with a name.
func (t *Table) Has(name string) bool {
	return slices.ContainsFunc(t.columns, func(c column) bool { return c.Name() == name })
}

// Drop removes the columns with some names.
func (t *Table) Drop(names ...string) {
	t.columns = slices.DeleteFunc(t.columns, func(c column) bool { return c != t.ids && slices.Contains(names, c.Name()) })
}

// Carry adds a column whose type is known only from a snapshot, for a load to fill.
func (t *Table) Carry(name string, typ *state.Type) {
	t.columns = append(t.columns, &untyped{table: t, name: name, typ: typ, size: typ.Size()})
}

// LeaveUnhashed keeps the column in snapshots, but out of the hash. It is for values that are worked out from hashed ones.
func (c *Column[T]) LeaveUnhashed() { c.unhashed = true }

func (c *Column[T]) visit(v *state.Visitor) {
	if c.local || c.unhashed && v.Hashing() {
		return
	}
	if v.Loading() {
		c.fit()
	}
	state.Fixed(v, c.name, c.rows)
}

// fit gives the column the table's length and room.
func (c *Column[T]) fit() {
	ids := c.table.ids.rows
	clear(c.rows[min(len(ids), len(c.rows)):])
	c.rows = withCapacity(c.rows, cap(ids))[:len(ids)]
}

func (c *Column[T]) relink(moved bool) {
	if !c.local {
		return
	}
	if !moved {
		c.fit()
		return
	}
	var zero T
	c.borrowSpare()
	for row, source := range c.table.sources {
		if old := uint(source) - 1; old < uint(len(c.rows)) {
			c.spare[row] = c.rows[old]
		} else {
			c.spare[row] = zero
		}
	}
	c.fit()
	c.store(0, len(c.rows))
}

// untyped is a column of bytes.
type untyped struct {
	table       *Table
	name        string
	typ         *state.Type
	size        int
	rows, spare []byte
}

func (c *untyped) Name() string   { return c.name }
func (c *untyped) reserve(int)    {}
func (c *untyped) relink(bool)    {}
func (c *untyped) push()          { c.rows = append(c.rows, make([]byte, c.size)...) }
func (c *untyped) plainSize() int { return c.size }
func (c *untyped) borrowSpare()   { c.spare = state.BytesOf(c.table.scratch) }

func (c *untyped) popInto(row int) {
	last := len(c.rows) - c.size
	copy(c.rows[row*c.size:], c.rows[last:])
	c.rows = c.rows[:last]
}

func (c *untyped) gather(order []uint32, lo, hi int) {
	for i, from := range order[lo:hi] {
		copy(c.spare[(lo+i)*c.size:], c.rows[int(from)*c.size:][:c.size])
	}
}

func (c *untyped) store(lo, hi int) { copy(c.rows[lo*c.size:hi*c.size], c.spare[lo*c.size:]) }

func (c *untyped) visit(v *state.Visitor) {
	if n := c.table.Len() * c.size; v.Loading() {
		v.Require(v.Stored(c.name) == n, "a column does not match the ids")
		c.rows = slices.Grow(c.rows[:0], n)[:n]
	}
	state.Untyped(v, c.name, c.typ, c.rows, c.table.Len())
}
