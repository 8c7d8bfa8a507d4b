package terrain

import "slices"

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
	b := bitmap{words: make([]uint64, 1+(lines+2)*stride), stride: stride, length: length, lines: lines}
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

func (b *bitmap) clone() bitmap {
	clone := *b
	clone.words = slices.Clone(b.words)
	return clone
}
