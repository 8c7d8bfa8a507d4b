package formation

import (
	"image"
	"math"
	"math/bits"
	"slices"
)

// bitmap is a set of lattice points.
type bitmap struct {
	words  []uint64
	stride int
}

func (b *bitmap) reset(size image.Point) {
	b.stride = size.X/64 + 1
	b.words = slices.Grow(b.words[:0], b.stride*size.Y)[:b.stride*size.Y]
	clear(b.words)
}

func (b *bitmap) word(at image.Point) *uint64 { return &b.words[at.Y*b.stride+at.X>>6] }
func (b *bitmap) has(at image.Point) bool     { return *b.word(at)>>(at.X&63)&1 != 0 }
func (b *bitmap) set(at image.Point)          { *b.word(at) |= 1 << (at.X & 63) }
func (b *bitmap) clear(at image.Point)        { *b.word(at) &^= 1 << (at.X & 63) }

// nearest looks at the rows outwards from a point's, until they are further off than the best so far.
func (b *bitmap) nearest(to image.Point) (best image.Point, found bool) {
	least, rows := int64(math.MaxInt64), len(b.words)/b.stride
	offer := func(x, y int) {
		if dx, dy := int64(x-to.X), int64(y-to.Y); dx*dx+dy*dy < least {
			least, best, found = dx*dx+dy*dy, image.Pt(x, y), true
		}
	}
	for i := 0; i <= 2*rows && int64(i/2)*int64(i/2) < least; i++ {
		y := to.Y + (i+1)/2*(1-i%2*2)
		if y < 0 || y >= rows {
			continue
		}
		row, above := b.words[y*b.stride:][:b.stride], ^uint64(0)<<(to.X&63)
		for w, mask := to.X>>6, above; w < len(row); w, mask = w+1, ^uint64(0) {
			if set := row[w] & mask; set != 0 {
				offer(w<<6+bits.TrailingZeros64(set), y)
				break
			}
		}
		for w, mask := to.X>>6, ^above; w >= 0; w, mask = w-1, ^uint64(0) {
			if set := row[w] & mask; set != 0 {
				offer(w<<6+bits.Len64(set)-1, y)
				break
			}
		}
	}
	return best, found
}
