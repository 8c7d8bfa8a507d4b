package match

import (
	"math/bits"

	"github.com/throng/throng/geom"
)

// The figures here and in uncross.go were found by search, on scatters, lattices and discs.
const (
	squareSide = 0.84 // of the hash table, in spacings
	keepWithin = 0.8  // sides
)

// round is the matching of all the units, or of those that the round before has left over.
// These are few but matter most, so they get more passes.
type round struct {
	share float32 // of the work, in passes over all the units
	heat  float32
}

var (
	rounds = []round{{share: 140, heat: 0.1}, {share: 150, heat: 1}, {share: 60, heat: 3}}
	// alone takes the place of the first round where there is no other.
	alone = [...]round{Distance: {share: 300, heat: 1}, Squared: {share: 300, heat: 2}}
)

const (
	mostPasses  = 1500 // beyond which there is little to gain
	trialPasses = 4    // before two starts are compared
	// Fewer units than this get as much work as so many, since that is still quick.
	fewUnits = 2000
)

// quick makes a rough matching, and then uncrosses pairs. Sorting both sides along an axis is a good start
// for units that must all move. Where most stand by a slot already, it is better to let them keep it.
type quick struct {
	sorter               sorter
	unitOrder, slotOrder []int32
	sorted, kept         uncrosser

	head, next           []int32 // a hash table of the slots that are free, by square
	units, slots         []geom.Vec2
	unitIndex, slotIndex []int32
	slotOf               []int32
	rest                 *quick // for those that keep no slot
}

func (q *quick) solve(m *Matcher, units, slots []geom.Vec2, slotOf []int32, rounds []round) {
	if len(units) <= ExactUpTo/2 {
		m.exact.solve(m, units, slots, slotOf)
		return
	}
	by := stripsFor(units)
	q.unitOrder, q.slotOrder = q.sorter.sort(q.unitOrder, units, by), q.sorter.sort(q.slotOrder, slots, by)
	for i, unit := range q.unitOrder {
		slotOf[unit] = q.slotOrder[i]
	}
	best := &q.sorted
	best.load(m, units, slots, by, q.unitOrder, slotOf)
	this := rounds[0]
	// Where the way that all must go is most of the cost, hardly any can keep a slot to advantage.
	common := float64(len(units)) * float64(m.Cost.of(mean(units), mean(slots)))
	if len(rounds) > 1 && common < 0.8*best.total() && q.keep(m, units, slots, slotOf, rounds[1:]) {
		q.kept.load(m, units, slots, by, q.unitOrder, slotOf)
		q.kept.run(trialPasses, 0)
		if q.sorted.run(trialPasses, 0); q.kept.total() < q.sorted.total() {
			best = &q.kept
		}
	} else if len(units) == len(m.units) {
		if this = alone[m.Cost]; m.Cost == Squared { // strips shear the whole crowd, and more so the wider it is
			this.heat *= geom.Sqrt(float32(len(units)))
		}
	}
	best.run(min(int(this.share*float32(max(len(m.units), fewUnits))/float32(len(units))), mostPasses), this.heat)
	best.store(q.unitOrder, slotOf)
}

// keep gives each unit the nearest free slot beside it, and matches the rest among themselves.
// It gives up if those are too many.
func (q *quick) keep(m *Matcher, units, slots []geom.Vec2, slotOf []int32, rounds []round) bool {
	n, side := len(units), stripsFor(slots).spacing*squareSide
	if side < 1e-12 {
		return false
	}
	mostLeft := n * 3 / 4
	if m.Cost == Squared { // their long walks are dear, and slow to share out
		mostLeft = n / 6
	}
	shift := 32 - bits.Len(uint(n))
	bucket := func(x, y int32) uint32 { return (uint32(x)*0x9e3779b1 + uint32(y)*0x85ebca77) >> shift }
	square := func(v float32) int32 { return int32(min(max(v/side+(1<<15), 0), 1<<16)) }
	q.head, q.next = sized(q.head, 1<<(32-shift)), sized(q.next, n)
	for i := range q.head {
		q.head[i] = -1
	}
	for j, slot := range slots {
		head := &q.head[bucket(square(slot.X), square(slot.Y))]
		q.next[j], *head = *head, int32(j)
	}
	q.units, q.slots, q.unitIndex, q.slotIndex = q.units[:0], q.slots[:0], q.unitIndex[:0], q.slotIndex[:0]
	for i, unit := range units {
		var nearest *int32
		x, y, least := square(unit.X-float32(side/2)), square(unit.Y-float32(side/2)), (side*keepWithin)*(side*keepWithin)
		for corner := range int32(4) {
			link := &q.head[bucket(x+corner&1, y+corner>>1)]
			for tries := 0; *link >= 0 && tries < 16; link, tries = &q.next[*link], tries+1 {
				if d := slots[*link].Sub(unit).LenSq(); d < least {
					least, nearest = d, link
				}
			}
		}
		if nearest != nil {
			slotOf[i], *nearest = *nearest, q.next[*nearest]
		} else if q.units, q.unitIndex = append(q.units, unit), append(q.unitIndex, int32(i)); len(q.units) > mostLeft {
			return false
		}
	}
	for _, j := range q.head {
		for ; j >= 0; j = q.next[j] {
			q.slots, q.slotIndex = append(q.slots, slots[j]), append(q.slotIndex, j)
		}
	}
	if q.rest == nil {
		q.rest = new(quick)
	}
	q.slotOf = sized(q.slotOf, len(q.units))
	q.rest.solve(m, q.units, q.slots, q.slotOf, rounds)
	for i, j := range q.slotOf {
		slotOf[q.unitIndex[i]] = q.slotIndex[j]
	}
	return true
}
