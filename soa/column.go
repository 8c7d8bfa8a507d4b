package soa

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/throng/throng/internal/state"
)

// Column holds one value of type T for each row of a table.
type Column[T any] struct {
	rows     []T
	spare    []T // where a permutation gathers the rows
	table    *Table
	name     string
	plain    bool // it holds no pointer
	unhashed bool // but saved
	local    bool
}

// column is what a table needs of a Column, whatever its type.
type column interface {
	Name() string
	reserve(n int)
	push()
	popInto(row int)
	plainSize() int
	borrowSpare()
	gather(order []uint32, lo, hi int)
	store(lo, hi int)
	visit(v *state.Visitor)
	relink(moved bool)
}

// AddColumn adds a column that counts towards the table's hash. Existing rows get zero values.
// It panics if the name is taken, or if T is not plain data: numbers, booleans, and arrays and
// structs of them.
func AddColumn[T any](t *Table, name string) *Column[T] {
	if state.TypeOf[T]() == nil {
		panic(fmt.Sprintf("soa: column %q: %v holds a pointer, which cannot be hashed: use a local column", name, reflect.TypeFor[T]()))
	}
	c := AddLocalColumn[T](t, name)
	c.local = false
	return c
}

// AddLocalColumn adds a column of any type that the hash leaves out. It panics if the name is taken.
func AddLocalColumn[T any](t *Table, name string) *Column[T] {
	if t.Has(name) {
		panic(fmt.Sprintf("soa: there is a column named %q already", name))
	}
	c := &Column[T]{table: t, name: name, plain: state.TypeOf[T]() != nil, local: true}
	if t.ids != nil {
		c.rows = make([]T, t.Len(), cap(t.ids.rows))
	}
	t.columns = append(t.columns, c)
	return c
}

// Name returns the name that the column was added with.
func (c *Column[T]) Name() string { return c.name }

// Table returns the table that the column belongs to.
func (c *Column[T]) Table() *Table { return c.table }

// Rows returns the values themselves, by row. It is valid until rows are added, removed or permuted.
func (c *Column[T]) Rows() []T { return c.rows }

// Of returns the value of an id, or nil if the id is not living. It is valid as long as Rows is.
func (c *Column[T]) Of(id ID) *T {
	row, ok := c.table.Row(id)
	if !ok {
		return nil
	}
	return &c.rows[row]
}

func (c *Column[T]) reserve(n int) { c.rows = withCapacity(c.rows, n) }

func (c *Column[T]) push() {
	var zero T
	c.rows = append(c.rows, zero)
}

func (c *Column[T]) popInto(row int) {
	last := len(c.rows) - 1
	c.rows[row] = c.rows[last]
	clear(c.rows[last:]) // lets go of what it points to
	c.rows = c.rows[:last]
}

// plainSize returns the bytes that a row takes in the shared scratch buffer.
func (c *Column[T]) plainSize() int {
	if !c.plain {
		return 0
	}
	return int(unsafe.Sizeof(c.rows[0]))
}

// borrowSpare finds room for a copy of the rows. Plain columns take turns with one buffer;
// the garbage collector must know the type of the others.
func (c *Column[T]) borrowSpare() {
	if !c.plain {
		c.spare = withCapacity(c.spare, cap(c.table.ids.rows))[:c.table.Len()]
		return
	}
	c.spare = unsafe.Slice((*T)(unsafe.Pointer(&c.table.scratch[0])), c.table.Len())
}

func (c *Column[T]) gather(order []uint32, lo, hi int) {
	rows, spare := c.rows, c.spare[lo:hi]
	for i, from := range order[lo:hi] {
		spare[i] = rows[from]
	}
}

func (c *Column[T]) store(lo, hi int) {
	copy(c.rows[lo:hi], c.spare[lo:hi])
	if !c.plain {
		clear(c.spare[lo:hi])
	}
}
