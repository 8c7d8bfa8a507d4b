package main

import (
	"fmt"
	"go/types"
	"slices"
)

// row is s[i] with an int32 i, or a field of it: an element of each lane's own choice.
type row struct {
	of     slice
	index  *reg
	typ    types.Type
	offset int64
	value  value // as it was when the expression was evaluated
}

func (r row) load(*compiler) value { return r.value }

func (r row) field(i int) row {
	t := r.typ.Underlying().(*types.Struct)
	return row{r.of, r.index, t.Field(i).Type(), r.offset + fieldOffset(t, i), r.value.(tuple)[i]}
}

// store transposes the words into rows. It goes down the lanes, so that of two with one index the first prevails.
func (r row) store(c *compiler, v value) {
	words := flatten(v)
	if len(words)%4 != 0 || !c.active().is(-1) {
		panic(fmt.Errorf("lanes store to places of their own choice only in multiples of 16 bytes, and outside their conditions"))
	}
	rowOf := c.rowAddresses(r.of.start(c).plus(r.offset), r.index, sizes.Sizeof(r.of.elem))
	for piece := 0; piece < len(words); piece += 4 {
		rows := c.transpose([4]*reg(words[piece:]))
		for lane := int64(c.width - 1); lane >= 0; lane-- {
			c.emit(inst{op: opStoreBlock, mem: rowOf(lane).plus(4 * int64(piece)), args: []*reg{rows[lane%4]}, imm: lane / 4})
		}
	}
}

// rowAddresses returns a function that gives the address of each lane's row. Where it can, it avoids
// passing the indexes through the stack, as those loads would wait for a vector store.
func (c *compiler) rowAddresses(start address, index *reg, size int64) func(lane int64) address {
	if first, consecutive := c.consecutive[index]; consecutive {
		start = c.indexed(start, first, size)
		return func(lane int64) address { return start.plus(lane * size) }
	}
	var indexes address
	if index.madeBy(opLoad) && c.undisturbedSince(index.def) {
		indexes = index.def.mem
	} else {
		indexes = c.reserve(1)
		c.emit(inst{op: opStore, mem: indexes, args: []*reg{index}})
	}
	return func(lane int64) address {
		return c.indexed(start, c.produce(scalar, inst{op: opLoadInt32, mem: indexes.plus(4 * lane)}), size)
	}
}

// undisturbedSince reports whether what a load read is certain to be there still.
func (c *compiler) undisturbedSince(load *inst) bool {
	for _, in := range slices.Backward(c.code) {
		if in == load {
			return true
		}
		if (in.op == opStore || in.op == opStoreBlock) && (in.mem.base == nil) == (load.mem.base == nil) || in.op == opLabel && in.depth > load.depth {
			return false
		}
	}
	return false
}

// gatherRows loads rows and transposes them, which beats one gather per field.
func (c *compiler) gatherRows(start address, index *reg, words int64) (columns []*reg) {
	rowOf := c.rowAddresses(start, index, 4*words)
	if c.width == 16 && words%8 == 0 {
		return c.gatherLongRows(rowOf, words)
	}
	rows := make([][4]*reg, (words+3)/4)
	firstWord := func(piece int) int64 { return min(4*int64(piece), words-4) } // the last may overlap
	for row := range int64(4) {
		for block := range int64(c.width / 4) {
			start := rowOf(4*block + row)
			for piece := range rows {
				rows[piece][row] = c.loadPart(opLoadBlock, start.plus(4*firstWord(piece)), rows[piece][row], block)
			}
		}
	}
	for piece, r := range rows {
		transposed := c.transpose(r)
		columns = append(columns[:firstWord(piece)], transposed[:]...)
	}
	return columns
}

// gatherLongRows loads 32 bytes at a time, for eight lanes and then for the other eight.
func (c *compiler) gatherLongRows(rowOf func(lane int64) address, words int64) []*reg {
	halves := make([][2][4]*reg, words/8)
	for eight := range int64(2) {
		for row := range int64(4) {
			for half := range int64(2) {
				start := rowOf(8*eight + 4*half + row)
				for piece := range halves {
					into := &halves[piece][eight][row]
					*into = c.loadPart(opLoadHalf, start.plus(32*int64(piece)), *into, half)
				}
			}
		}
		for piece := range halves {
			halves[piece][eight] = c.transpose(halves[piece][eight])
		}
	}
	columns := make([]*reg, words)
	for word := range columns {
		from := halves[word/8]
		columns[word] = c.pure(vector, opAlternate, int64(word/4%2), from[0][word%4], from[1][word%4])
	}
	return columns
}

func (c *compiler) loadPart(o op, from address, into *reg, part int64) *reg {
	load := inst{op: o, mem: from, imm: part}
	if part > 0 {
		load.args = []*reg{into}
	}
	return c.produce(vector, load)
}

// transpose works within each block of four lanes.
func (c *compiler) transpose(rows [4]*reg) (columns [4]*reg) {
	for i, zip := range []op{opZipLow, opZipHigh} {
		front, back := c.binary(zip, rows[0], rows[1]), c.binary(zip, rows[2], rows[3])
		columns[2*i], columns[2*i+1] = c.binary(opPairLow, front, back), c.binary(opPairHigh, front, back)
	}
	return columns
}
