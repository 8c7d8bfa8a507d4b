package steer

import (
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/throng/throng/soa"
)

const wakingChunk = 4096

// waking finds the sleepers that no waking agent is near, so that the tick can leave them out.
// Waking agents mark the tiles round them in a hashed set; a collision only bins a sleeper in vain.
type waking struct {
	crowd    *Crowd
	tiles    []atomic.Uint32 // a bit for each hash
	shift    int
	perTile  float32
	teams    atomic.Uint64 // those that have agents
	sleepers atomic.Int64
	sweeping atomic.Bool // someone reaches too many tiles to mark

	countJob, markJob, hideJob func(chunk, worker int)
}

func (w *waking) init(c *Crowd) {
	w.crowd, w.countJob, w.markJob, w.hideJob = c, w.count, w.mark, w.hide
}

func (w *waking) markDormant() {
	c := w.crowd
	n := len(c.agents.X)
	chunks := soa.Chunks(n, wakingChunk)
	size := bits.Len(uint(n) | 1023)
	w.tiles, w.shift, w.perTile = resized(w.tiles, 1<<size/32), 32-size, 1/(2*c.agents.StripHeight)
	if c.agents.Mixed {
		c.layers = resized(c.layers, n)
	}
	w.teams.Store(0)
	w.sleepers.Store(0)
	w.sweeping.Store(false)
	c.run.For(chunks, w.countJob)
	if w.sleepers.Load() > int64(n/8) { // leaving out fewer would not repay the marking
		clear(w.tiles)
		c.run.For(chunks, w.markJob)
		c.run.For(chunks, w.hideJob)
	}
}

func (w *waking) count(chunk, _ int) {
	a := &w.crowd.agents
	lo, hi := soa.Span(chunk, wakingChunk, len(a.X))
	var sleepers int64
	var teams uint64
	flags := a.Flags[lo:hi]
	prefX, prefY, team := a.PrefX[lo:][:len(flags)], a.PrefY[lo:][:len(flags)], a.Team[lo:][:len(flags)]
	for _, t := range team {
		teams |= 1 << (t % Teams)
	}
	if soa.Union(flags)&(Asleep|dormant) == 0 {
		flags = nil
	}
	for i, f := range flags {
		if f&(Asleep|dormant) == 0 {
			continue
		}
		if flags[i] = f &^ dormant; (math.Float32bits(prefX[i])|math.Float32bits(prefY[i]))<<1 != 0 {
			flags[i] &^= Asleep
		}
		sleepers++
	}
	w.teams.Or(teams)
	w.sleepers.Add(sleepers)
	if a.Mixed {
		for row := lo; row < hi; row++ {
			w.crowd.layers[row] = uint32(a.Traits[row].layers())
		}
	}
}

// tile rounds towards zero, which only makes the tiles on the axes larger.
func (w *waking) tile(v float32) int32 { return int32(int64(v * w.perTile)) }

func (w *waking) bit(x, y int32) (*atomic.Uint32, uint32) {
	hash := (uint32(x)*0x9e3779b1 + uint32(y)*0x85ebca77) >> w.shift
	return &w.tiles[hash/32], 1 << (hash % 32)
}

func (w *waking) mark(chunk, _ int) {
	const mostTiles = 1 << 12
	a := &w.crowd.agents
	lo, hi := soa.Span(chunk, wakingChunk, len(a.X))
	last := [4]int32{math.MinInt32}
	for i, flags := range a.Flags[lo:hi] {
		if flags&(Asleep|Absent) != 0 {
			continue
		}
		// It reaches those whom it can push, and those whom they touch.
		row := lo + i
		reach := a.Radius[row] + float32(4*a.MaxSpeed[row]*w.crowd.config.Dt) + a.StripHeight
		box := [4]int32{w.tile(a.X[row] - reach), w.tile(a.Y[row] - reach), w.tile(a.X[row] + reach), w.tile(a.Y[row] + reach)}
		if box == last {
			continue
		}
		last = box
		if span := reach * w.perTile; span*span > mostTiles {
			w.sweeping.Store(true)
			return
		}
		for y := range box[3] - box[1] + 1 {
			for x := range box[2] - box[0] + 1 {
				if word, bit := w.bit(box[0]+x, box[1]+y); word.Load()&bit == 0 {
					word.Or(bit)
				}
			}
		}
	}
}

func (w *waking) hide(chunk, _ int) {
	a := &w.crowd.agents
	lo, hi := soa.Span(chunk, wakingChunk, len(a.X))
	largest := a.StripHeight / 3 // a larger sleeper can be reached from beyond its own tile
	if w.sweeping.Load() {
		largest = 0
	}
	flags := a.Flags[lo:hi]
	x, y, radius := a.X[lo:][:len(flags)], a.Y[lo:][:len(flags)], a.Radius[lo:][:len(flags)]
	for i, f := range flags {
		if f&Asleep != 0 && radius[i] <= largest {
			if word, bit := w.bit(w.tile(x[i]), w.tile(y[i])); word.Load()&bit == 0 {
				flags[i] = f | dormant
			}
		}
	}
}
