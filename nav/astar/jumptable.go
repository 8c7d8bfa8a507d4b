package astar

import (
	"image"
	"math/bits"
)

// jumpTable lets a jump cross 64 nodes in one step. For each of the eight ways it has rows of bits
// that run along that way, and are set where a jump must stop.
type jumpTable struct {
	lattice *lattice
	// sights has bit k set if going along axis k from a node leads to a forced turn.
	sights []uint8
	rows   [numWays]bitRows
}

// bitRows holds a bit for each node. The next node along its way has the next bit.
type bitRows struct {
	words []uint64
	// Node (x, y) has bit byX[x] + byY[y], less wrap if that is past it.
	byX, byY []int32
	wrap     int
}

func (r *bitRows) place(at image.Point) int {
	p := int(r.byX[at.X]) + int(r.byY[at.Y])
	return p - r.wrap&^((p-r.wrap)>>63)
}

func (r *bitRows) set(at image.Point, stop bool) {
	p := r.place(at)
	if r.words[p>>6] &^= 1 << (p & 63); stop {
		r.words[p>>6] |= 1 << (p & 63)
	}
}

// jump returns the steps to the next stop from a node that has this way.
func (r *bitRows) jump(from image.Point) int {
	first := r.place(from) + 1
	i := first >> 6
	// Two words at once, so that whether the loop is needed depends on the distance and not on the start.
	if word := r.words[i]>>(first&63) | r.words[i+1]<<1<<(^first&63); word != 0 {
		return 1 + bits.TrailingZeros64(word)
	}
	for i++; r.words[i] == 0; {
		i++
	}
	return 1 + i<<6 + bits.TrailingZeros64(r.words[i]) - first
}

func newBitRows(size, step image.Point) bitRows {
	r := bitRows{make([]uint64, size.X*size.Y/64+2), make([]int32, size.X), make([]int32, size.Y), size.X * size.Y}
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
	t := &jumpTable{lattice: l, sights: make([]uint8, len(l.ways))}
	for way := range t.rows {
		t.rows[way] = newBitRows(l.size, steps[way])
	}
	whole := image.Rectangle{Max: l.size}
	// Row by row in both directions, which is kinder to the cache than the lines of repair.
	for i, ways := range l.ways {
		t.sights[i] = t.sight(i, ways, west) | t.sight(i, ways, north)
	}
	for i := len(l.ways) - 1; i >= 0; i-- {
		t.sights[i] |= t.sight(i, l.ways[i], east) | t.sight(i, l.ways[i], south)
	}
	for at := whole.Min; at.Y < whole.Max.Y; at.Y++ {
		for at.X = 0; at.X < whole.Max.X; at.X++ {
			t.mark(at, t.stops(l.index(at)))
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
func (t *jumpTable) sight(i int, ways uint8, axis int) uint8 {
	if ways>>axis&1 == 0 {
		return 0
	}
	next := i + t.lattice.index(steps[axis])
	return (turns[t.lattice.ways[next]] | t.sights[next]) & (1 << axis)
}

// stops returns the ways along which a jump stops at a node: those that end there, the axes that may
// turn, and the diagonals from which a turn is in sight. No jump comes to a node without ways.
func (t *jumpTable) stops(i int) uint8 {
	ways, sights := t.lattice.ways[i], t.sights[i]
	if ways == 0 {
		return 0
	}
	return ^ways | turns[ways] | (sights|sights>>1|sights<<3)<<numAxes
}

func (t *jumpTable) mark(at image.Point, stops uint8) {
	for ; stops != 0; stops &= stops - 1 {
		t.rows[bits.TrailingZeros8(stops)].set(at, true)
	}
}

func (t *jumpTable) remark(at image.Point) {
	stops := t.stops(t.lattice.index(at))
	for way := range t.rows {
		t.rows[way].set(at, stops>>way&1 != 0)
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
			t.remark(at)
		}
	}
}

func (t *jumpTable) resight(at image.Point, axis int) (changed bool) {
	i := t.lattice.index(at)
	sights := t.sights[i]&^(1<<axis) | t.sight(i, t.lattice.ways[i], axis)
	if changed, t.sights[i] = sights != t.sights[i], sights; changed {
		t.remark(at)
	}
	return changed
}
