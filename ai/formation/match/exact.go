package match

import (
	"math"

	"github.com/throng/throng/ai/formation/match/internal/kernels"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// exact is the shortest augmenting paths of Jonker and Volgenant. Slots have prices, under which every
// seated unit holds the slot that is cheapest for it. Costs are worked out as they are needed.
type exact struct {
	search      kernels.Search
	least, next [lanes.MaxWidth]float32
	price       []float32
	holder      []int32 // of each slot, or -1
	closed      []closedSlot
}

type closedSlot struct {
	slot int
	path float32
}

var infinity = float32(math.Inf(1))

func (e *exact) solve(m *Matcher, units, slots []geom.Vec2, slotOf []int32) {
	n, s := len(units), &e.search
	s.Size, s.Squared = (n+lanes.MaxWidth-1)&^(lanes.MaxWidth-1), int(m.Cost)
	s.X, s.Y, s.Toll, s.Path, s.Via = sized(s.X, s.Size), sized(s.Y, s.Size), sized(s.Toll, s.Size), sized(s.Path, s.Size), sized(s.Via, s.Size)
	s.Least, s.Next = e.least[:], e.next[:]
	e.price, e.holder, e.closed = sized(e.price, n), sized(e.holder, n), sized(e.closed, n)
	for j := range s.Size {
		s.X[j], s.Y[j], s.Toll[j] = 0, 0, infinity
	}
	// Prices start by making up for the way that all must go, or everyone would bid for the nearest slots.
	slope := commonSlope(m.Cost, units, slots)
	for j, slot := range slots {
		s.X[j], s.Y[j], e.price[j], e.holder[j] = slot.X, slot.Y, -slope.Dot(slot), -1
	}
	copy(s.Toll, e.price)
	for step, i, unit := stride(n), 0, 0; i < n; i, unit = i+1, (unit+step)%n {
		e.seat(m, units, slots, int32(unit), slotOf)
	}
}

// commonSlope points from the units to the slots. Its length nears 1 as the two move apart.
func commonSlope(cost Cost, units, slots []geom.Vec2) geom.Vec2 {
	center, spread := mean(units), float32(0)
	shift := mean(slots).Sub(center)
	for _, unit := range units {
		spread += unit.Sub(center).LenSq() / float32(len(units))
	}
	if cost == Squared || shift.LenSq() <= spread/16 {
		return geom.Vec2{}
	}
	return shift.Unit()
}

// stride returns a step that visits each of n places once, in a scattered order.
func stride(n int) int {
	for step := int(int64(n) * 618 / 1000); ; step++ {
		a, b := step, n
		for b != 0 {
			a, b = b, a%b
		}
		if a == 1 {
			return step
		}
	}
}

// seat finds the cheapest chain of moves that makes room for one more unit, and makes them.
func (e *exact) seat(m *Matcher, units, slots []geom.Vec2, newcomer int32, slotOf []int32) {
	s := &e.search
	for j := range s.Path {
		s.Path[j] = infinity
	}
	s.Unit, s.Base, e.closed = newcomer, 0, e.closed[:0]
	var slot int
	for {
		s.UnitX, s.UnitY = units[s.Unit].X, units[s.Unit].Y
		s.Relax(m.set)
		if slot = int(e.next[0]); e.holder[slot] < 0 {
			break
		}
		e.closed = append(e.closed, closedSlot{slot, e.least[0]})
		s.Unit, s.Toll[slot], s.Path[slot] = e.holder[slot], infinity, infinity
		s.Base = e.least[0] - (m.Cost.of(units[s.Unit], slots[slot]) + e.price[slot])
	}
	for _, c := range e.closed {
		e.price[c.slot] += e.least[0] - c.path
		s.Toll[c.slot] = e.price[c.slot]
	}
	for unit := int32(-1); unit != newcomer; {
		unit = s.Via[slot]
		e.holder[slot] = unit
		slot, slotOf[unit] = int(slotOf[unit]), int32(slot)
	}
}
