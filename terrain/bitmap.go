package terrain

import (
	"image"
	"math/bits"
	"slices"
)

// wordBits is also the longest wall that cells make, which keeps float32 arithmetic on walls accurate.
const (
	wordShift = 6
	wordBits  = 1 << wordShift
)

// bitmap holds lines of bits. A margin of zeros one bit wide may be read all round it.
type bitmap struct {
	words         []uint64
	stride        int // words per line, the last of which always ends in a zero
	length, lines int
}

// newBitmap returns a bitmap with every bit set.
func newBitmap(length, lines int) bitmap {
	stride := length>>wordShift + 1
	// One word more at the end, since OpenAround reads two bytes at a time.
	b := bitmap{words: make([]uint64, 2+(lines+2)*stride), stride: stride, length: length, lines: lines}
	full := slices.Repeat([]uint64{^uint64(0)}, stride)
	full[stride-1] = 1<<(length%wordBits) - 1
	for line := range lines {
		copy(b.words[b.index(0, line):], full)
	}
	return b
}

func (b *bitmap) index(at, line int) int { return 1 + (line+1)*b.stride + at>>wordShift }

func (b *bitmap) has(at, line int) bool { return b.words[b.index(at, line)]>>(at&(wordBits-1))&1 != 0 }

func (b *bitmap) flip(at, line int) { b.words[b.index(at, line)] ^= 1 << (at & (wordBits - 1)) }

// allSet reports whether a box, which includes both corners, has no zero.
func (b *bitmap) allSet(first, last image.Point) bool {
	for word := first.X >> wordShift; word <= last.X>>wordShift; word++ {
		left := word << wordShift
		all := ^uint64(0)
		for i, end := b.index(left, first.Y), b.index(left, last.Y); i <= end; i += b.stride {
			all &= b.words[i]
		}
		before, after := uint(max(first.X-left, 0)), uint(max(left+wordBits-1-last.X, 0))
		if ^all>>before<<(before+after) != 0 {
			return false
		}
	}
	return true
}

// narrow shrinks a box, which includes both corners, to within one bit of the zeros in it,
// and reports whether there are any. Y counts lines.
func (b *bitmap) narrow(first, last image.Point) (_, _ image.Point, found bool) {
	low, high := last, first
	for start := first.X &^ (wordBits - 1); start <= last.X; start += wordBits {
		window := ^uint64(0) << max(first.X-start, 0) & (^uint64(0) >> max(start+wordBits-1-last.X, 0))
		var zeros uint64
		for line, i := first.Y, b.index(start, first.Y); line <= last.Y; line, i = line+1, i+b.stride {
			if here := ^b.words[i] & window; here != 0 {
				zeros, low.Y, high.Y = zeros|here, min(low.Y, line), max(high.Y, line)
			}
		}
		if zeros != 0 {
			low.X, high.X, found = min(low.X, start+bits.TrailingZeros64(zeros)), max(high.X, start+bits.Len64(zeros)-1), true
		}
	}
	return image.Pt(max(low.X-1, first.X), max(low.Y-1, first.Y)), image.Pt(min(high.X+1, last.X), min(high.Y+1, last.Y)), found
}

func (b *bitmap) clone() bitmap {
	clone := *b
	clone.words = slices.Clone(b.words)
	return clone
}
