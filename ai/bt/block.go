package bt

import (
	"iter"
	"math/bits"
	"unsafe"

	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/kernel"
)

// lanes is a set of the agents in a block, one bit each.
type lanes uint64

const blockSize = 64

func (l lanes) first() int { return bits.TrailingZeros64(uint64(l)) & (blockSize - 1) }

func (l lanes) each() iter.Seq[int] {
	return func(yield func(int) bool) {
		for l != 0 && yield(l.first()) {
			l &= l - 1
		}
	}
}

// block takes up to 64 agents through a tree together. Each flag of their state is then one word, so a composite
// costs a few bitwise operations for them all, and each leaf is called in a loop whose branches are predicted.
type block struct {
	*Tree
	store store
	now   uint32 // the tick
	dt    float32
	seed  uint64
	open  uint64 // the locks that are

	size   int
	agents [blockSize]Agent

	flags, before []lanes
	starting      []lanes             // by Tree.starters
	changed       [][blockSize]uint32 // by Tree.changes
	ends, starts  []call
}

// call is a hook that is due.
type call struct {
	id      kernel.ID
	row, at int
	node    int32
	how     Status
}

func (t *Tree) newBlock(words *[]uint32, dt float32, seed uint64) *block {
	flags := 32 * (t.words - t.flagsAt)
	b := &block{
		Tree: t, store: store{tree: t, words: words}, dt: dt, seed: seed,
		flags: make([]lanes, flags), before: make([]lanes, flags), starting: make([]lanes, len(t.starters)),
		changed: make([][blockSize]uint32, len(t.changes)),
	}
	for lane := range b.agents {
		b.agents[lane].store = &b.store
	}
	return b
}

// begin sets what the agents of the next few blocks have in common. There are at most count of them.
func (b *block) begin(count int, who Who) {
	b.now = uint32(who.Tick)
	for lane := range min(count, blockSize) {
		b.agents[lane].Who = who
	}
}

// think runs the tree once for the block's agents, and lists the hooks that are then due.
func (b *block) think() {
	b.ends, b.starts = b.ends[:0], b.starts[:0]
	b.takeChanges()
	if b.size == 1 {
		flags := (*b.store.words)[b.agents[0].at+b.flagsAt:]
		b.loadOne(flags)
		b.tick(0, 1)
		b.saveOne(flags)
	} else {
		b.load()
		b.tick(0, ^lanes(0)>>(blockSize-b.size))
		b.save()
	}
	for i, starting := range b.starting {
		if starting != 0 {
			node := b.starters[i]
			b.starts, b.starting[i] = b.appendCalls(b.starts, node, starting&b.running(node), Running), 0
		}
	}
}

func (b *block) appendCalls(calls []call, node int, who lanes, how Status) []call {
	for lane := range who.each() {
		calls = append(calls, call{b.agents[lane].ID, b.agents[lane].Row, b.agents[lane].at, int32(node), how})
	}
	return calls
}

func (b *block) load() {
	words, agents := *b.store.words, b.agents[:b.size]
	for word := b.flagsAt; word < b.words; word++ {
		flags, column := (*[32]lanes)(b.flags[32*(word-b.flagsAt):]), words[word:]
		clear(flags[:])
		halves := (*[blockSize]uint32)(unsafe.Pointer(flags)) // all back ends are little-endian
		for lane := range agents {
			halves[(2*lane+lane>>5)&(blockSize-1)] = column[agents[lane].at]
		}
		transpose(flags)
	}
	copy(b.before, b.flags)
}

// loadOne is load for a lone agent, which is not worth a transposition. It goes a byte at a time, with no branch to mispredict.
func (b *block) loadOne(from []uint32) {
	for i := range (b.flagCount + 7) / 8 {
		f, x := (*[8]lanes)(b.flags[8*i:]), lanes(from[i/4]>>(i%4*8))
		f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7] = x&1, x>>1&1, x>>2&1, x>>3&1, x>>4&1, x>>5&1, x>>6&1, x>>7&1
	}
}

func (b *block) saveOne(to []uint32) {
	clear(to[:b.words-b.flagsAt])
	for i := range (b.flagCount + 7) / 8 {
		f := (*[8]lanes)(b.flags[8*i:])
		to[i/4] |= uint32(f[0]|f[1]<<1|f[2]<<2|f[3]<<3|f[4]<<4|f[5]<<5|f[6]<<6|f[7]<<7) << (i % 4 * 8)
	}
}

func (b *block) takeChanges() {
	words, agents := *b.store.words, b.agents[:b.size]
	for i, word := range b.changes {
		for lane := range agents {
			b.changed[i][lane], words[agents[lane].at+word] = words[agents[lane].at+word], 0
		}
	}
}

// save flips only the flags that have changed, which in most thinks are few.
func (b *block) save() {
	words := *b.store.words
	before := b.before[:b.flagCount]
	for i, now := range b.flags[:len(before)] {
		for lane := range (now ^ before[i]).each() {
			words[b.agents[lane].at+b.flagsAt+i>>5] ^= 1 << (i & 31)
		}
	}
}

// transpose turns two 32 x 32 matrices of bits, which lie side by side, by swapping ever smaller squares.
func transpose(m *[32]lanes) {
	const by16, by8, by4, by2, by1 = 0x0000ffff0000ffff, 0x00ff00ff00ff00ff, 0x0f0f0f0f0f0f0f0f, 0x3333333333333333, 0x5555555555555555
	for i := range 8 {
		a, c := swap(m[i], m[i+16], 16, by16)
		b, d := swap(m[i+8], m[i+24], 16, by16)
		m[i], m[i+8] = swap(a, b, 8, by8)
		m[i+16], m[i+24] = swap(c, d, 8, by8)
	}
	for i := 0; i <= 24; i += 8 {
		a, e := swap(m[i], m[i+4], 4, by4)
		b, f := swap(m[i+1], m[i+5], 4, by4)
		c, g := swap(m[i+2], m[i+6], 4, by4)
		d, h := swap(m[i+3], m[i+7], 4, by4)
		a, c = swap(a, c, 2, by2)
		b, d = swap(b, d, 2, by2)
		e, g = swap(e, g, 2, by2)
		f, h = swap(f, h, 2, by2)
		m[i], m[i+1] = swap(a, b, 1, by1)
		m[i+2], m[i+3] = swap(c, d, 1, by1)
		m[i+4], m[i+5] = swap(e, f, 1, by1)
		m[i+6], m[i+7] = swap(g, h, 1, by1)
	}
}

// swap exchanges the bits of b under a mask with those of a that are shift places higher.
func swap(a, b lanes, shift uint, mask lanes) (lanes, lanes) {
	differ := (a>>shift ^ b) & mask
	return a ^ differ<<shift, b ^ differ
}

func (b *block) running(node int) lanes   { return b.flags[2*node] & b.flags[2*node+1] }
func (b *block) succeeded(node int) lanes { return b.flags[2*node] &^ b.flags[2*node+1] }
func (b *block) failed(node int) lanes    { return b.flags[2*node+1] &^ b.flags[2*node] }

func (b *block) forget(node int, who lanes) {
	b.flags[2*node] &^= who
	b.flags[2*node+1] &^= who
}

func (b *block) word(n *node, lane int) *uint32 { return &(*b.store.words)[b.agents[lane].at+n.word] }

// stamp starts a node's timer. Zero is kept for one that has never started.
func (b *block) stamp(n *node, who lanes) {
	for lane := range who.each() {
		*b.word(n, lane) = b.now + 1
	}
}

func (b *block) seconds(n *node, lane int) float32 {
	if n.time.msec.entry == nil {
		return n.time.seconds
	}
	return float32(n.time.msec.Get(&b.agents[lane])) / 1000
}

// expired returns those whose timer has not started, or has run its time.
func (b *block) expired(n *node, who lanes) (expired lanes) {
	for lane := range who.each() {
		since, seconds := *b.word(n, lane), b.seconds(n, lane)
		never := seconds <= 0 && n.kind == kindTimeout
		expired |= bit(!never && (since == 0 || mind.Passed(b.now+1-since, b.dt, seconds))) << lane
	}
	return expired
}

// alerted returns those for whom one of an observer's keys has changed since their last think.
func (b *block) alerted(n *node, who lanes) (alerted lanes) {
	for i, watch := range n.watch {
		for lane := range who.each() {
			alerted |= bit(b.changed[i][lane]&watch != 0) << lane
		}
	}
	return alerted
}

func bit(set bool) lanes {
	if set {
		return 1
	}
	return 0
}
