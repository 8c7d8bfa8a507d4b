package bt

import (
	"iter"
	"math/bits"

	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/kernel"
)

// lanes is a set of the agents in a block, one bit each.
type lanes uint64

const blockSize = 64

func (l lanes) first() int { return bits.TrailingZeros64(uint64(l)) & (blockSize - 1) }

func (l lanes) each() iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; l != 0 && yield(l.first()); l &= l - 1 {
		}
	}
}

// block takes up to 64 agents through a tree together. Each flag of their state is then one word, so a composite
// costs a few bitwise operations for them all, and each leaf is called in a loop whose branches are predicted.
type block struct {
	*Tree
	agent Agent // for the leaves
	dt    float32
	seed  uint64
	open  uint64 // the locks that are

	size int
	ids  [blockSize]kernel.ID
	rows [blockSize]int
	at   [blockSize]int // where each agent's state begins

	flags, before []lanes
	starting      []lanes             // by node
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
	return &block{
		Tree: t, agent: t.agentIn(words), dt: dt, seed: seed,
		flags: make([]lanes, flags), before: make([]lanes, flags), starting: make([]lanes, len(t.nodes)),
		changed: make([][blockSize]uint32, len(t.changes)),
	}
}

// think runs the tree once for the block's agents, and lists the hooks that are then due.
func (b *block) think() {
	b.ends, b.starts = b.ends[:0], b.starts[:0]
	b.load()
	b.tick(0, ^lanes(0)>>(blockSize-b.size))
	b.store()
	for i, starting := range b.starting {
		if starting != 0 {
			b.starts, b.starting[i] = b.appendCalls(b.starts, i, starting&b.running(i), Running), 0
		}
	}
}

func (b *block) appendCalls(calls []call, node int, who lanes, how Status) []call {
	for lane := range who.each() {
		calls = append(calls, call{b.ids[lane], b.rows[lane], b.at[lane], int32(node), how})
	}
	return calls
}

func (b *block) load() {
	words, at := *b.agent.words, b.at[:b.size]
	for word := b.flagsAt; word < b.words; word++ {
		flags := (*[32]lanes)(b.flags[32*(word-b.flagsAt):])
		if len(at) == 1 {
			for i := range flags {
				flags[i] = lanes(words[at[0]+word] >> i & 1)
			}
			continue
		}
		clear(flags[:])
		for lane, start := range at {
			flags[lane&31] |= lanes(words[start+word]) << (lane & 32)
		}
		transpose(flags)
	}
	copy(b.before, b.flags)
	for i, word := range b.changes {
		for lane, start := range at {
			b.changed[i][lane], words[start+word] = words[start+word], 0
		}
	}
}

// store flips only the flags that have changed, which in most thinks are few.
func (b *block) store() {
	words := *b.agent.words
	for i, now := range b.flags {
		for lane := range (now ^ b.before[i]).each() {
			words[b.at[lane]+b.flagsAt+i>>5] ^= 1 << (i & 31)
		}
	}
}

// transpose turns two 32 x 32 matrices of bits, which lie side by side, by swapping ever smaller squares.
func transpose(m *[32]lanes) {
	swapSquares(m, 16, 0x0000ffff0000ffff)
	swapSquares(m, 8, 0x00ff00ff00ff00ff)
	swapSquares(m, 4, 0x0f0f0f0f0f0f0f0f)
	swapSquares(m, 2, 0x3333333333333333)
	swapSquares(m, 1, 0x5555555555555555)
}

func swapSquares(m *[32]lanes, side uint, mask lanes) {
	for i := uint(0); i < 32; i = (i + side + 1) &^ side {
		swap := (m[i]>>side ^ m[(i+side)&31]) & mask
		m[i] ^= swap << side
		m[(i+side)&31] ^= swap
	}
}

func (b *block) running(node int) lanes   { return b.flags[2*node] & b.flags[2*node+1] }
func (b *block) succeeded(node int) lanes { return b.flags[2*node] &^ b.flags[2*node+1] }
func (b *block) failed(node int) lanes    { return b.flags[2*node+1] &^ b.flags[2*node] }

func (b *block) forget(node int, who lanes) {
	b.flags[2*node] &^= who
	b.flags[2*node+1] &^= who
}

// focus turns the leaves' Agent to a lane.
func (b *block) focus(lane int) *Agent {
	a := &b.agent
	a.ID, a.Row, a.at = b.ids[lane], b.rows[lane], b.at[lane]
	return a
}

func (b *block) word(n *node, lane int) *uint32 { return &(*b.agent.words)[b.at[lane]+n.word] }

// stamp starts a node's timer. Zero is kept for one that has never started.
func (b *block) stamp(n *node, who lanes) {
	for lane := range who.each() {
		*b.word(n, lane) = uint32(b.agent.Tick) + 1
	}
}

func (b *block) seconds(n *node, lane int) float32 {
	if n.time.msec.entry == nil {
		return n.time.seconds
	}
	return float32(n.time.msec.Get(b.focus(lane))) / 1000
}

// expired returns those whose timer has not started, or has run its time.
func (b *block) expired(n *node, who lanes) (expired lanes) {
	for lane := range who.each() {
		since, seconds := *b.word(n, lane), b.seconds(n, lane)
		never := seconds <= 0 && n.kind == kindTimeout
		expired |= bit(!never && (since == 0 || mind.Passed(uint32(b.agent.Tick)+1-since, b.dt, seconds))) << lane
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
