package astar

import (
	"image"
	"math/bits"
)

// jumpSearch is jump point search (Harabor and Grastien, 2011 and 2014). It opens only the nodes at which
// a path is forced to turn, and not those at which a diagonal sees one.
type jumpSearch struct {
	latticeSearch
	table *jumpTable
	// So few nodes are opened that the slots are a hash table, which stays in the cache. It has 1<<hashBits.
	hashBits uint8
}

const firstHashBits, hashRoom = 10, 4 // slots for each node

func (s *jumpSearch) beginJumps(table *jumpTable, from, to image.Point) {
	s.table = table
	s.aim(table.lattice, 0, to, Options{})
	s.rehash(firstHashBits)
	s.offer(from, none, anyWay, 0)
}

func (s *jumpSearch) rehash(hashBits uint8) {
	if s.hashBits = hashBits; len(s.slots) < 1<<hashBits {
		s.slots = make([]int32, 1<<hashBits)
	}
	clear(s.slots[:1<<hashBits])
	for k := range s.nodes {
		s.slots[s.slotOf(s.nodes[k].name)] = int32(k)
	}
}

// slotOf returns the slot that holds a node, or else a free one. Those hold zero, and so stand for the start too.
func (s *jumpSearch) slotOf(name uint32) int {
	slot := name * 0x9e3779b1 >> ((32 - s.hashBits) & 31)
	for k := s.slots[slot]; k != 0 && s.nodes[k].name != name; k = s.slots[slot] {
		slot = (slot + 1) & (1<<(s.hashBits&31) - 1)
	}
	return int(slot)
}

// offer returns the least cost that is known for the node.
func (s *jumpSearch) offer(at image.Point, parent int32, way uint8, cost float64) float64 {
	name := nameOf(at)
	slot := s.slotOf(name)
	k := s.improves(slot, name, cost)
	if k == none {
		return s.nodes[s.slots[slot]].cost
	}
	if s.push(k, name, parent, way, cost, s.estimate(at)); hashRoom*len(s.nodes) > 1<<(s.hashBits&31) {
		s.rehash(s.hashBits + 2)
	}
	return cost
}

func (s *jumpSearch) expand(from int32) (work int) {
	n := &s.nodes[from]
	at, cost := pointOf(n.name), n.cost
	spot := s.table.spots[s.lattice.index(at)]
	ways := onward[n.way][spot.ways]
	for along := ways & spot.sights; along != 0; along &= along - 1 {
		if s.jumpStraight(from, at, cost, bits.TrailingZeros8(along)%numAxes) {
			return 1
		}
	}
	if at.X == s.target.X || at.Y == s.target.Y {
		s.lookForGoal(from, at, cost, ways)
	}
	for diagonals := ways >> numAxes; diagonals != 0; diagonals &= diagonals - 1 {
		work += s.jumpDiagonally(from, at, cost, bits.TrailingZeros8(diagonals)%numAxes)
	}
	return work + 1
}

// jumpStraight opens the forced turn that is in sight along an axis. It reports whether coming back from
// there is cheaper than cost, so that no cheapest path passes this way.
func (s *jumpSearch) jumpStraight(parent int32, at image.Point, cost float64, axis int) (beaten bool) {
	rows := &s.table.rows[axis]
	count := rows.jump(rows.place(at))
	length := float64(count * straightCost)
	return s.offer(at.Add(steps[axis].Mul(count)), parent, uint8(axis), cost+length)+length < cost
}

// lookForGoal opens the goal if it is level with a node, and a jump along one of some ways would pass it.
func (s *jumpSearch) lookForGoal(parent int32, at image.Point, cost float64, ways uint8) {
	rest := s.target.Sub(at)
	count := abs(rest.X + rest.Y)
	for axis, step := range steps[:numAxes] {
		if rows := &s.table.rows[axis]; count == 0 || step == signs(rest) && ways>>axis&1 != 0 && rows.jump(rows.place(at)) >= count {
			s.offer(s.target, parent, uint8(axis), cost+float64(count*straightCost))
		}
	}
}

// jumpDiagonally follows the diagonal after an axis to its end.
func (s *jumpSearch) jumpDiagonally(parent int32, at image.Point, cost float64, axis int) (work int) {
	step, rows := steps[numAxes+axis], &s.table.rows[numAxes+axis]
	place := rows.place(at)
	length := rows.jump(place)
	if level := min((s.target.X-at.X)*step.X, (s.target.Y-at.Y)*step.Y); uint(level-1) < uint(length) {
		cross := at.Add(step.Mul(level))
		s.lookForGoal(parent, cross, cost+float64(level*diagonalCost), s.lattice.ways[s.lattice.index(cross)])
	}
	for done := 0; done < length; done += wordBits {
		within := ^uint64(0) >> (max(wordBits+done-length, 0) & 63)
		for side, sights := range &rows.sights {
			for seen := sights.window(place+done+1) & within; seen != 0; seen &= seen - 1 {
				count := done + 1 + bits.TrailingZeros64(seen)
				if work++; s.jumpStraight(parent, at.Add(step.Mul(count)), cost+float64(count*diagonalCost), (axis+side)%numAxes) {
					length, within = 0, seen&-seen-1
					break
				}
			}
		}
	}
	return work
}
