package state

import (
	"bytes"
	"fmt"
	"strconv"
)

// Difference is where two entries differ, as a path from their name, and the two values as text.
type Difference struct{ Path, A, B string }

// Comparer compares the values of two entries, field by field. Those that only one has do not count.
type Comparer struct {
	a, b  *Entry
	pairs [][2]*leaf
	alike bool // they have one type
}

// NewComparer returns a Comparer for two entries that hold no blocks.
func NewComparer(a, b *Entry) *Comparer {
	c, inB := &Comparer{a: a, b: b, alike: a.Type.digest == b.Type.digest}, b.Type.byPath()
	for i := range a.Type.leaves {
		if l := &a.Type.leaves[i]; inB[l.path] != nil {
			c.pairs = append(c.pairs, [2]*leaf{l, inB[l.path]})
		}
	}
	return c
}

// Values compares value i of the first entry with value j of the second, and returns nil if they are equal.
func (c *Comparer) Values(i, j int) *Difference {
	a, b := c.a.data[i*c.a.Type.size:][:c.a.Type.size], c.b.data[j*c.b.Type.size:][:c.b.Type.size]
	if c.alike && bytes.Equal(a, b) {
		return nil
	}
	for _, pair := range c.pairs {
		for k := range min(pair[0].count, pair[1].count) {
			x, y := pair[0].at(a, k), pair[1].at(b, k)
			if pair[0].kind == pair[1].kind && bytes.Equal(x, y) {
				continue
			}
			if d := (Difference{pair[0].path, pair[0].format(x), pair[1].format(y)}); d.A != d.B {
				d.Path += index(k, pair[0].count)
				return &d
			}
		}
	}
	return nil
}

func index(i, of int) string {
	if of == 1 {
		return ""
	}
	return fmt.Sprintf("[%d]", i)
}

// Compare returns the first difference between two entries, either of which may be nil, or nil if there is none.
// Entries that hold blocks count as equal to any.
func Compare(a, b *Entry) *Difference {
	if a != nil && len(a.blocks) > 0 || b != nil && len(b.blocks) > 0 {
		return nil
	}
	if a == nil || b == nil {
		if a == b {
			return nil
		}
		presence := map[bool]string{true: "absent", false: "present"}
		return &Difference{A: presence[a == nil], B: presence[b == nil]}
	}
	c, first, visits := NewComparer(a, b), 0, max(len(a.counts), len(b.counts))
	for visit := range min(len(a.counts), len(b.counts)) {
		inA, inB := int(a.counts[visit]), int(b.counts[visit])
		for i := 0; i < min(inA, inB) && len(c.pairs) > 0; i++ {
			if d := c.Values(first+i, first+i); d != nil {
				d.Path = Join(index(visit, visits)+index(i, max(inA, inB)), d.Path)
				return d
			}
		}
		if first += inA; inA != inB {
			return &Difference{Join(index(visit, visits), "length"), strconv.Itoa(inA), strconv.Itoa(inB)}
		}
	}
	if len(a.counts) != len(b.counts) {
		return &Difference{"length", strconv.Itoa(len(a.counts)), strconv.Itoa(len(b.counts))}
	}
	return nil
}

// CompareValues returns the first field in which two values of plain data differ, or nil.
func CompareValues[T any](a, b T) *Difference {
	t := MustTypeOf[T]()
	return NewComparer(&Entry{Type: t, data: bytesAt(&a)}, &Entry{Type: t, data: bytesAt(&b)}).Values(0, 0)
}
