// Package soa stores entities as a structure of arrays: one dense, typed column per field,
// and ids that stay valid while rows move.
//
// Nothing here locks. Goroutines may read a table together, and write different rows,
// while none of them adds, removes or permutes rows.
package soa

import (
	"fmt"
	"math"
)

// ID names a row for as long as it lives, and never names another. The zero ID is none.
type ID uint64

func makeID(slot, generation uint32) ID { return ID(generation)<<32 | ID(slot) }

// Slot returns a small number that no other living row has. Slots count from 0, and are reused.
func (id ID) Slot() uint32 { return uint32(id) }

// Generation tells apart the rows that have held one slot. It counts from 1.
func (id ID) Generation() uint32 { return uint32(id >> 32) }

// String writes the slot and the generation, as in "17v2".
func (id ID) String() string { return fmt.Sprintf("%dv%d", id.Slot(), id.Generation()) }

// slot is living while its generation is that of the id in its row.
type slot struct{ generation, row uint32 }

const noRow = math.MaxUint32

// Table is a set of columns of one length, below 2^32 - 1 rows. Make one with NewTable.
type Table struct {
	ids     *Column[ID]
	slots   []slot
	free    []uint32
	columns []column
	permutation

	// From a load until Relink, the local columns are in the order of the former ids.
	displaced bool
	former    []ID
	sources   []uint32 // by row: the former row, plus 1
}

// NewTable returns a table with no rows.
func NewTable() *Table {
	t := &Table{}
	t.ids = AddColumn[ID](t, "id")
	t.gatherJob, t.storeJob, t.relinkJob = t.gatherChunk, t.storeChunk, t.relinkChunk
	return t
}

// Len returns the number of rows.
func (t *Table) Len() int { return len(t.ids.rows) }

// IDs returns the id of each row. Do not write to it. It is valid as long as Column.Rows is.
func (t *Table) IDs() []ID { return t.ids.rows }

// Reserve makes room for n rows in all, so that adding up to that many does not move the columns.
func (t *Table) Reserve(n int) {
	if n <= cap(t.ids.rows) {
		return
	}
	for _, c := range t.columns {
		c.reserve(n)
	}
	t.slots = withCapacity(t.slots, n)
}

// Add appends a row of zero values, in amortised constant time.
func (t *Table) Add() (id ID, row int) {
	row = t.Len()
	if row == cap(t.ids.rows) {
		t.Reserve(row + max(row/4, 64)) // doubling could leave half of a large table empty
	}
	for _, c := range t.columns {
		c.push()
	}
	index := uint32(len(t.slots))
	if last := len(t.free) - 1; last >= 0 {
		index, t.free = t.free[last], t.free[:last]
	} else {
		t.slots = append(t.slots, slot{})
	}
	t.slots[index] = slot{t.slots[index].generation + 1, uint32(row)}
	id = makeID(index, t.slots[index].generation)
	t.ids.rows[row] = id
	return id, row
}

// Remove deletes a row in constant time, by moving the last row into its place.
// It reports whether the id was living.
func (t *Table) Remove(id ID) bool {
	row, ok := t.Row(id)
	if !ok {
		return false
	}
	t.slots[t.ids.rows[t.Len()-1].Slot()].row = uint32(row)
	t.slots[id.Slot()].row = noRow
	for _, c := range t.columns {
		c.popInto(row)
	}
	if id.Generation() < math.MaxUint32 { // a slot retires rather than repeat an id
		t.free = append(t.free, id.Slot())
	}
	return true
}

// Row returns where an id's row is now, or false if the id is not living.
func (t *Table) Row(id ID) (row int, ok bool) {
	if uint64(id.Slot()) >= uint64(len(t.slots)) {
		return 0, false
	}
	s := t.slots[id.Slot()]
	if s.generation != id.Generation() || s.row == noRow {
		return 0, false
	}
	return int(s.row), true
}

func withCapacity[T any](rows []T, n int) []T {
	if n <= cap(rows) {
		return rows
	}
	return append(make([]T, 0, n), rows...)
}
