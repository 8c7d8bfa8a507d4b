package main

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"github.com/throng/throng/internal/lanes"
)

// sizes holds for amd64 and arm64 alike.
var sizes = types.SizesFor("gc", "amd64")

func fieldOffset(t *types.Struct, field int) int64 {
	return sizes.Offsetsof(slices.Collect(t.Fields()))[field]
}

func (a address) plus(bytes int64) address {
	a.offset += bytes
	return a
}

// shared is Go memory at one address for all lanes: the argument, or s[i] with an int i.
type shared struct {
	at  address
	typ types.Type
}

func (m shared) field(i int) shared {
	t := m.typ.Underlying().(*types.Struct)
	return shared{m.at.plus(fieldOffset(t, i)), t.Field(i).Type()}
}

func (m shared) load(c *compiler) value {
	switch t := m.typ.Underlying().(type) {
	case *types.Slice:
		return slice{m.at, t.Elem()}
	case *types.Struct:
		fields := make(tuple, t.NumFields())
		for i := range fields {
			fields[i] = m.field(i).load(c)
		}
		return fields
	}
	switch classOf(m.typ) {
	case scalar:
		return c.read(scalar, opLoadInt, m.at)
	case vector:
		return c.read(vector, opLoadBroadcast, m.at)
	default:
		panic(fmt.Errorf("a bool cannot be read from memory"))
	}
}

// read loads a field of the argument only once, unless the kernel writes it.
func (c *compiler) read(of class, o op, at address) *reg {
	key := expression{op: o, imm: at.offset}
	if at.base != c.argument || at.index != nil || c.written[at.offset] {
		return c.produce(of, inst{op: o, mem: at})
	}
	if c.known[key] == nil {
		c.known[key] = c.produce(of, inst{op: o, mem: at})
	}
	return c.known[key]
}

func (m shared) store(c *compiler, v value) {
	if kindOf(m.typ) != types.Int || !c.active().is(-1) {
		panic(fmt.Errorf("only an int can be stored for all lanes, outside their conditions: use lanes.Store"))
	}
	if m.at.base == c.argument {
		c.written[m.at.offset] = true
	}
	c.emit(inst{op: opStoreInt, mem: m.at, args: []*reg{v.(*reg)}})
}

func (s slice) start(c *compiler) address {
	return address{base: c.read(scalar, opLoadInt, s.header)}
}

func (s slice) at(c *compiler, i *reg) address {
	return c.indexed(s.start(c), i, sizes.Sizeof(s.elem))
}

// private is a local array of structs, or part of one: a vector in the frame for each number.
type private struct {
	at    address
	typ   types.Type
	lanes *reg // those active at its declaration
}

func (m private) load(c *compiler) value {
	next := m.at
	return shape(m.typ, func(types.Type) value {
		word := c.produce(vector, inst{op: opLoad, mem: next})
		next = next.plus(c.vectorBytes())
		return word
	})
}

func (m private) store(c *compiler, v value) {
	for i, word := range flatten(v) {
		c.storeWhere(c.activeAmong(m.lanes), m.at.plus(int64(i)*c.vectorBytes()), word)
	}
}

func flatten(v value) []*reg {
	parts, isTuple := v.(tuple)
	if !isTuple {
		return []*reg{v.(*reg)}
	}
	var words []*reg
	for _, part := range parts {
		words = append(words, flatten(part)...)
	}
	return words
}

// wordsIn returns how many lane values t consists of, and refuses any other content.
func wordsIn(t types.Type) (count int64) {
	shape(t, func(t types.Type) value {
		if classOf(t) != vector {
			panic(fmt.Errorf("per-lane memory holds float32 and int32 only, not %v", t))
		}
		count++
		return nil
	})
	return count
}

// storeWhere blends in registers, since masked stores are slow on AMD and absent from NEON.
func (c *compiler) storeWhere(where *reg, at address, word *reg) {
	word = c.choose(where, word, c.produce(vector, inst{op: opLoad, mem: at}))
	c.emit(inst{op: opStore, mem: at, args: []*reg{word}})
}

// gather reads s[index] in each active lane. The others read s[0].
func (c *compiler) gather(s slice, index *reg) value {
	words := wordsIn(s.elem)
	index = c.choose(c.active(), index, c.constant(vector, 0))
	if words == 1 {
		word := c.produce(vector, inst{op: opGather, mem: s.start(c), args: []*reg{index}})
		return shape(s.elem, func(types.Type) value { return word })
	}
	if words < 4 {
		panic(fmt.Errorf("%v is read per lane, so its size must be 4 bytes, or at least 16", s.elem))
	}
	columns := c.gatherRows(s.start(c), index, words)
	return shape(s.elem, func(types.Type) value {
		word := columns[0]
		columns = columns[1:]
		return word
	})
}

// lookup permutes a short table where AVX-512 can, and otherwise gathers.
func (c *compiler) lookup(s slice, count, index *reg) value {
	if c.width < lanes.MaxWidth {
		return c.gather(s, index)
	}
	result := c.newCell(c.constant(vector, 0), c.active())
	c.branch(c.compare(token.LEQ, false, count, c.constant(scalar, lanes.LookupSize)), func() {
		start := s.start(c)
		for first := int64(0); first < lanes.LookupSize; first += 2 * lanes.MaxWidth {
			low := c.produce(vector, inst{op: opLoad, mem: start.plus(4 * first)})
			high := c.produce(vector, inst{op: opLoad, mem: start.plus(4*first + c.vectorBytes())})
			found := c.pure(vector, opPermute, 0, index, low, high)
			if first > 0 {
				found = c.choose(c.pure(mask, opLess, 0, index, c.constant(vector, first)), result.value.(*reg), found)
			}
			c.set(result, found)
		}
	}, func() { c.set(result, c.gather(s, index)) })
	return result.value
}
