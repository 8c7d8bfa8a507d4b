package wire

import (
	"encoding/binary"
	"fmt"
	"image"
	"math"
	"math/bits"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// codec either reads values or writes them, so that each layout and each check is stated once.
// It stores through a pointer only when reading, and reads zeros after an error.
type codec struct {
	data    []byte // what is left to read, or what has been written
	reading bool
	err     error
}

func (c *codec) fail(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))
	}
	if c.reading {
		c.data = nil
	}
}

func (c *codec) cutShort() { c.fail("the message ends too soon") }

type integer interface {
	~uint8 | ~int8 | ~int32 | ~uint32 | ~uint64 | ~int
}

// upTo codes a number from 0 to limit, as a varint of the least length.
func upTo[T integer](c *codec, name string, p *T, limit uint64) {
	value := uint64(*p)
	if c.reading {
		var n int
		switch value, n = binary.Uvarint(c.data); {
		case n == 0:
			c.cutShort()
			return
		case n < 0 || n > 1 && c.data[n-1] == 0:
			c.fail("%s is no varint of the least length", name)
			return
		}
		c.data = c.data[n:]
	} else {
		c.data = binary.AppendUvarint(c.data, value)
	}
	if value > limit {
		c.fail("%s is %d, and must be from 0 to %d", name, value, limit)
	} else if c.reading {
		*p = T(value)
	}
}

// signed codes a number that fits a signed integer of the given width, with its sign in the lowest bit.
func signed[T ~int8 | ~int | ~int64](c *codec, name string, p *T, width int) {
	folded := uint64(int64(*p)<<1 ^ int64(*p)>>63)
	if upTo(c, name, &folded, math.MaxUint64>>(64-width)); c.reading {
		*p = T(int64(folded>>1) ^ -int64(folded&1))
	}
}

// flags codes some booleans as one number, the first in its lowest bit.
func (c *codec) flags(name string, flags ...*bool) {
	var set uint64
	for i, flag := range flags {
		if *flag {
			set |= 1 << i
		}
	}
	if upTo(c, name, &set, 1<<len(flags)-1); c.reading {
		for i, flag := range flags {
			*flag = set>>i&1 != 0
		}
	}
}

// list codes the length of a slice, and makes the slice once it is sure that the message can fill it.
func list[T any](c *codec, name string, p *[]T, leastBytes int, limit uint64) {
	n := len(*p)
	if upTo(c, name, &n, limit); !c.reading || n == 0 {
		return
	}
	if n > len(c.data)/leastBytes {
		c.cutShort()
		return
	}
	*p = make([]T, n)
}

// bits codes any float as it is.
func (c *codec) bits(p *float32) {
	switch {
	case !c.reading:
		c.data = binary.LittleEndian.AppendUint32(c.data, math.Float32bits(*p))
	case len(c.data) < 4:
		c.cutShort()
	default:
		*p, c.data = math.Float32frombits(binary.LittleEndian.Uint32(c.data)), c.data[4:]
	}
}

// floats codes numbers, which may be infinite: some heights and costs are.
func (c *codec) floats(name string, values ...*float32) {
	for _, p := range values {
		if c.bits(p); math.IsNaN(float64(*p)) {
			c.fail("%s is not a number", name)
		}
	}
}

func (c *codec) vec(name string, p *geom.Vec2) {
	c.bits(&p.X)
	if c.bits(&p.Y); !geom.Finite(p.X) || !geom.Finite(p.Y) {
		c.fail("%s is (%v, %v), which is not finite", name, p.X, p.Y)
	}
}

func (c *codec) cells(p *image.Rectangle) {
	for _, side := range [...]*int{&p.Min.X, &p.Min.Y, &p.Max.X, &p.Max.Y} {
		signed(c, "a cell", side, bits.UintSize)
	}
}

// handle codes an id or an order: how far its slot is from that of the one before, and its generation.
func handle[T kernel.ID | kernel.Order](c *codec, p *T, before T) {
	id, from := kernel.ID(*p), int64(kernel.ID(before).Slot())
	step, generation := int64(id.Slot())-from, id.Generation()
	signed(c, "a slot", &step, 33)
	upTo(c, "a generation", &generation, math.MaxUint32)
	if slot := from + step; slot < 0 || slot > math.MaxUint32 {
		c.fail("there is no slot %d", slot)
	} else if c.reading {
		*p = T(generation)<<32 | T(slot)
	}
}

func (c *codec) ids(p *[]kernel.ID) {
	list(c, "the number of ids", p, 2, math.MaxInt32)
	var before kernel.ID
	for i := range *p {
		handle(c, &(*p)[i], before)
		before = (*p)[i]
	}
}

func (c *codec) points(p *[]geom.Vec2) {
	list(c, "the number of points", p, 8, math.MaxInt32)
	for i := range *p {
		c.vec("a point", &(*p)[i])
	}
}

func (c *codec) bytes(p *[]byte) {
	if list(c, "the number of bytes", p, 1, math.MaxInt32); c.reading {
		c.data = c.data[copy(*p, c.data):]
	} else {
		c.data = append(c.data, *p...)
	}
}
