package astar

import (
	"image"
	"math/bits"
)

// jumpTable lets a jump cross 64 nodes in one step. For each of the eight ways it has rows of bits that run along it.
type jumpTable struct {
	lattice *lattice
	spots   []spot // by node
	rows    [numWays]bitRows
}

type spot struct {
	ways   uint8
	sights uint8 // bit k is set if going along axis k leads to a forced turn
}

// bitRows has bits for each node. The next node along its way has the next place.
type bitRows struct {
	stops  bitset    // the way ends here or, if it is straight, may have to turn
	sights [2]bitset // for a diagonal: those of the axes before and after it
	// Node (x, y) has the place byX[x] + byY[y], less wrap if that is past it.
	byX, byY []int32
	wrap     int
}

const wordBits = 64

type bitset []uint64

func newBitset(size image.Point) bitset { return make(bitset, size.X*size.Y/wordBits+2) }

func (b bitset) set(place int, value uint8) {
	b[place>>6] = b[place>>6]&^(1<<(place&63)) | uint64(value&1)<<(place&63)
}

// window returns the 64 bits from a place on.
func (b bitset) window(place int) uint64 {
	return b[place>>6]>>(place&63) | b[place>>6+1]<<1<<(^place&63)
}

func (r *bitRows) place(at image.Point) int {
	p := int(r.byX[at.X]) + int(r.byY[at.Y])
	return p - r.wrap&^((p-r.wrap)>>63)
}

// jump returns the steps to the next stop from a node that has this way.
func (r *bitRows) jump(from int) int {
	for count := 1; ; count += wordBits {
		if stops := r.stops.window(from + count); stops != 0 {
			return count + bits.TrailingZeros64(stops)
		}
	}
}

func newBitRows(size, step image.Point) bitRows {
	r := bitRows{stops: newBitset(size), byX: make([]int32, size.X), byY: make([]int32, size.Y), wrap: size.X * size.Y}
	if step.X*step.Y != 0 {
		r.sights = [2]bitset{newBitset(size), newBitset(size)}
	}
	along := func(at, step, length int) int { return [2]int{at, length - 1 - at}[(1-step)/2] }
	for x := range r.byX {
		r.byX[x] = int32(x * size.Y)
		if step.Y == 0 {
			r.byX[x] = int32(along(x, step.X, size.X))
		}
	}
	for y := range r.byY {
		// Each diagonal goes on at the far side of the map, which is closed, so they take no more room than columns.
		shift := (size.X - step.X*step.Y*y%size.X) % size.X
		r.byY[y] = int32(shift*size.Y + along(y, step.Y, size.Y))
		if step.Y == 0 {
			r.byY[y] = int32(y * size.X)
		}
	}
	return r
}

func newJumpTable(l *lattice) *jumpTable {
	t := &jumpTable{lattice: l, spots: make([]spot, len(l.ways))}
	for way := range t.rows {
		t.rows[way] = newBitRows(l.size, steps[way])
	}
	// Row by row in both directions, which is kinder to the cache than the lines of repair.
	for i, ways := range l.ways {
		t.spots[i] = spot{ways, t.sight(i, west) | t.sight(i, north)}
	}
	for i := len(l.ways) - 1; i >= 0; i-- {
		t.spots[i].sights |= t.sight(i, east) | t.sight(i, south)
	}
	for y := range l.size.Y {
		for x, spot := range t.spots[y*l.size.X:][:l.size.X] {
			if spot.ways != 0 { // no jump comes to the others
				t.mark(image.Pt(x, y))
			}
		}
	}
	return t
}

// turns[ways] has bit k set if a path along axis k may have to turn at such a node.
var turns = func() (table [256]uint8) {
	for ways := range table {
		for axis := range numAxes {
			if onward[axis][ways]&^(1<<axis) != 0 {
				table[ways] |= 1 << axis
			}
		}
	}
	return table
}()

// sight works out one bit of a node's sights from the next node along the axis.
func (t *jumpTable) sight(i, axis int) uint8 {
	if t.lattice.ways[i]>>axis&1 == 0 {
		return 0
	}
	next := i + t.lattice.index(steps[axis])
	return (turns[t.lattice.ways[next]] | t.spots[next].sights) & (1 << axis)
}

// mark brings a node's bits up to date.
func (t *jumpTable) mark(at image.Point) {
	spot := t.spots[t.lattice.index(at)]
	stops := ^spot.ways | turns[spot.ways]
	for axis := range numAxes {
		straight, diagonal := &t.rows[axis], &t.rows[numAxes+axis]
		straight.stops.set(straight.place(at), stops>>axis)
		place := diagonal.place(at)
		diagonal.stops.set(place, stops>>(numAxes+axis))
		diagonal.sights[0].set(place, spot.sights>>axis)
		diagonal.sights[1].set(place, spot.sights>>((axis+1)%numAxes))
	}
}

// repair follows a change to the ways of some nodes. Their sights change as far back as they are seen from.
func (t *jumpTable) repair(nodes image.Rectangle) {
	whole := image.Rectangle{Max: t.lattice.size}
	for at := nodes.Min; at.Y < nodes.Max.Y; at.Y++ {
		for at.X = nodes.Min.X; at.X < nodes.Max.X; at.X++ {
			for axis, step := range steps[:numAxes] {
				if at.Add(step).In(nodes) {
					continue
				}
				for back := at; back.In(whole); back = back.Sub(step) {
					if changed := t.resight(back, axis); !changed && !back.In(nodes) {
						break
					}
				}
			}
			t.spots[t.lattice.index(at)].ways = t.lattice.ways[t.lattice.index(at)]
			t.mark(at)
		}
	}
}

func (t *jumpTable) resight(at image.Point, axis int) (changed bool) {
	i := t.lattice.index(at)
	sights := t.spots[i].sights&^(1<<axis) | t.sight(i, axis)
	if changed, t.spots[i].sights = sights != t.spots[i].sights, sights; changed {
		t.mark(at)
	}
	return changed
}
