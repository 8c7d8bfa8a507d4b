// Package kernels holds the inner loops of matching. docs/kernels.md describes their language.
package kernels

import (
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// Far is above the cost of any path.
const Far = math.MaxFloat32

// cost is the length of a walk, or its square if squared is 1.
func cost(dx, dy float32, squared int) float32 {
	c := geom.V(dx, dy).LenSq()
	if squared == 0 {
		c = geom.Sqrt(c)
	}
	return c
}

// Search is one step of Dijkstra's algorithm over the slots. Its slices hold whole batches.
type Search struct {
	Size, Squared int

	X, Y []float32
	Toll []float32 // a slot's price, or infinity for one that is done with and for padding
	Path []float32 // the cheapest way to each slot so far
	Via  []int32   // the last unit on that way

	Unit               int32
	UnitX, UnitY, Base float32

	Least, Next []float32 // one element each: the cheapest open slot's path, and its number
}

// relax offers every open slot to the unit, and finds the cheapest. Ties go to the first.
//
//lanes:kernel
func (s *Search) relax() {
	least, next := float32(Far), int32(0)
	for j := 0; j < s.Size; j += lanes.Width() {
		offer := cost(lanes.Load(s.X, j)-s.UnitX, lanes.Load(s.Y, j)-s.UnitY, s.Squared) + lanes.Load(s.Toll, j) + s.Base
		path, via := lanes.Load(s.Path, j), lanes.Load(s.Via, j)
		if offer < path {
			path, via = offer, s.Unit
		}
		lanes.Store(s.Path, j, path)
		lanes.Store(s.Via, j, via)
		if path < least {
			least, next = path, lanes.Index(j)
		}
	}
	lowest, number := lanes.Lowest(least), float32(Far)
	if least == lowest {
		number = float32(next)
	}
	lanes.Store(s.Least, 0, lowest)
	lanes.Store(s.Next, 0, lanes.Lowest(number))
}

// Pairs is units and the slots that they hold. Its slices have [lanes.MaxWidth] spare elements.
type Pairs struct {
	Size, Squared int

	UnitX, UnitY, SlotX, SlotY []float32
	Cost                       []float32
	Slot                       []int32

	// Shift is at least lanes.MaxWidth, so that no two pairs of one batch share a unit.
	Shift int
	Slack float32
}

// uncross lets each unit swap slots with the one Shift places on, if that costs less than Slack more.
//
//lanes:kernel
func (p *Pairs) uncross() {
	end := p.Size - p.Shift
	for i := 0; i < end; i += lanes.Width() {
		j := i + p.Shift
		ix, iy, jx, jy := lanes.Load(p.SlotX, i), lanes.Load(p.SlotY, i), lanes.Load(p.SlotX, j), lanes.Load(p.SlotY, j)
		first := cost(jx-lanes.Load(p.UnitX, i), jy-lanes.Load(p.UnitY, i), p.Squared)
		second := cost(ix-lanes.Load(p.UnitX, j), iy-lanes.Load(p.UnitY, j), p.Squared)
		if first+second < lanes.Load(p.Cost, i)+lanes.Load(p.Cost, j)+p.Slack && lanes.Index(i) < int32(end) {
			iSlot, jSlot := lanes.Load(p.Slot, i), lanes.Load(p.Slot, j)
			p.give(i, jSlot, jx, jy, first)
			p.give(j, iSlot, ix, iy, second)
		}
	}
}

func (p *Pairs) give(unit int, slot int32, x, y, cost float32) {
	lanes.Store(p.Slot, unit, slot)
	lanes.Store(p.SlotX, unit, x)
	lanes.Store(p.SlotY, unit, y)
	lanes.Store(p.Cost, unit, cost)
}
