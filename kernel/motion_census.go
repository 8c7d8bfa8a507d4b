package kernel

import (
	"math"
	"slices"

	"github.com/throng/throng/grid"
)

// census is what motion needs to know of the agents' sizes. It is taken again when they change.
type census struct {
	sizes
	world   *World
	tallies []tally // one for each worker
	take    func()
}

type sizes struct {
	stale             bool // an agent has been added or resized; a removal shows in the count
	counted           int
	smallest, largest float32
	stripHeight       float32
}

type tally struct {
	byExponent        [1 << 8]int32
	smallest, largest uint32 // the bits of positive floats are in their order
}

func (c *census) init(w *World) {
	c.world, c.stale, c.tallies = w, true, make([]tally, w.pool.Workers())
	c.take = w.overRows(func(s span) {
		t := &c.tallies[s.worker]
		smallest, largest := t.smallest, t.largest
		for _, radius := range w.agents.radius.Rows()[s.lo:s.hi] {
			bits := math.Float32bits(radius)
			t.byExponent[uint8(bits>>23)]++
			smallest, largest = min(smallest, bits), max(largest, bits)
		}
		t.smallest, t.largest = smallest, largest
	})
}

func (c *census) update() {
	if !c.stale && c.counted == c.world.Len() {
		return
	}
	for i := range c.tallies {
		c.tallies[i] = tally{smallest: math.Float32bits(MaxRadius)}
	}
	c.take()
	c.world.recountLayers()
	all := &c.tallies[0]
	for i := range c.tallies[1:] {
		t := &c.tallies[1+i]
		all.smallest, all.largest = min(all.smallest, t.smallest), max(all.largest, t.largest)
		for exponent, count := range t.byExponent {
			all.byExponent[exponent] += count
		}
	}
	c.counted = c.world.Len()
	commonest := slices.Index(all.byExponent[:], slices.Max(all.byExponent[:]))
	c.stripHeight = grid.StripHeight(max(math.Float32frombits(uint32(commonest)<<23), MinRadius))
	c.stale, c.smallest, c.largest = false, math.Float32frombits(all.smallest), math.Float32frombits(all.largest)
}
