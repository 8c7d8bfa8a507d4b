package match

import (
	"github.com/throng/throng/ai/formation/match/internal/kernels"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/isa"
)

const (
	warmShare   = 0.56 // of the passes
	longestStep = 28   // on the grid
)

// uncrosser swaps the slots of two units wherever that lowers the cost. Units in strips form a rough grid,
// and one pass tries every pair that is some one step apart on it.
type uncrosser struct {
	pairs kernels.Pairs
	set   isa.Set
	by    strips
	// Units are stored this far apart, modulo their number, so that near neighbours are in different batches.
	step   int
	passes int // so far
}

func (u *uncrosser) load(m *Matcher, units, slots []geom.Vec2, by strips, order, slotOf []int32) {
	n, p := len(units), &u.pairs
	u.set, u.by, u.step, u.passes, p.Size, p.Squared = m.set, by, stride(n), 0, n, int(m.Cost)
	for _, column := range [...]*[]float32{&p.UnitX, &p.UnitY, &p.SlotX, &p.SlotY, &p.Cost} {
		*column = sized(*column, n+lanes.MaxWidth)
	}
	p.Slot = sized(p.Slot, n+lanes.MaxWidth)
	at := 0
	for _, i := range order {
		unit, slot := units[i], slots[slotOf[i]]
		p.UnitX[at], p.UnitY[at], p.SlotX[at], p.SlotY[at] = unit.X, unit.Y, slot.X, slot.Y
		p.Cost[at], p.Slot[at], at = m.Cost.of(unit, slot), slotOf[i], u.after(at)
	}
}

func (u *uncrosser) after(at int) int {
	if at += u.step; at >= u.pairs.Size {
		at -= u.pairs.Size
	}
	return at
}

func (u *uncrosser) store(order, slotOf []int32) {
	at := 0
	for _, i := range order {
		slotOf[i], at = u.pairs.Slot[at], u.after(at)
	}
}

func (u *uncrosser) total() (sum float64) {
	for _, cost := range u.pairs.Cost[:u.pairs.Size] {
		sum += float64(cost)
	}
	return sum
}

// run makes passes. The first of them allow swaps that cost a little, which leads out of dead ends.
// Heat is how much, as a share of the mean cost or of a step to a neighbour.
func (u *uncrosser) run(passes int, heat float32) {
	p := &u.pairs
	heat *= min(Cost(p.Squared).of(geom.Vec2{}, geom.V(u.by.spacing, 0)), float32(u.total()/float64(p.Size)))
	for pass := range passes {
		warmth := max(1-float32(pass)/(warmShare*float32(passes)), 0)
		if p.Slack = heat * warmth; Cost(p.Squared) == Squared { // it starts hot, and needs its time near the end
			p.Slack = heat * warmth * warmth * warmth
		}
		if shift := u.nextShift(); min(shift, p.Size-shift) >= lanes.MaxWidth {
			for _, p.Shift = range [...]int{shift, p.Size - shift} { // the second is for the pairs that wrap round
				p.Uncross(u.set)
			}
		}
	}
}

// nextShift picks a step on the grid. Steps go every way in turn, and most are short.
func (u *uncrosser) nextShift() int {
	u.passes++
	const goldenAngle, rootTwo = 2.399963, 0x6a09e667
	spot := float32(uint32(u.passes)*rootTwo) / (1 << 32)
	length := float32(longestStep * spot * spot)
	step := geom.Direction(float32(u.passes) * goldenAngle).Scale(length + 1.2)
	const bias = 1 << 12 // makes the conversions round to the nearest
	apart := int64(step.X+(bias+0.5)) - bias + (int64(step.Y+(bias+0.5))-bias)*int64(u.by.length)
	n := int64(u.pairs.Size)
	return int((apart*int64(u.step)%n + n) % n)
}
