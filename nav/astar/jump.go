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
}

func (s *jumpSearch) expand(from int32) (work int) {
	n := &s.nodes[from]
	at, cost := pointOf(n.name), n.cost
	i := s.lattice.index(at)
	ways := onward[n.way][s.lattice.ways[i]]
	s.jumpStraight(from, at, cost, ways&s.table.sights[i])
	s.lookForGoal(from, at, cost, ways)
	for diagonals := ways >> numAxes; diagonals != 0; diagonals &= diagonals - 1 {
		work += s.jumpDiagonally(from, at, cost, bits.TrailingZeros8(diagonals))
	}
	return work + 1
}

// jumpStraight opens the forced turns that are in sight along some axes.
func (s *jumpSearch) jumpStraight(parent int32, at image.Point, cost float64, along uint8) {
	for ; along != 0; along &= along - 1 {
		axis := bits.TrailingZeros8(along) % numAxes
		count := s.table.rows[axis].jump(at)
		s.offer(at.Add(steps[axis].Mul(count)), parent, uint8(axis), cost+float64(count*straightCost))
	}
}

// lookForGoal opens the goal if a jump along one of some ways would pass it.
func (s *jumpSearch) lookForGoal(parent int32, at image.Point, cost float64, ways uint8) {
	rest := s.target.Sub(at)
	if rest.X != 0 && rest.Y != 0 {
		return
	}
	count := abs(rest.X + rest.Y)
	for axis, step := range steps[:numAxes] {
		if count == 0 || step == signs(rest) && ways>>axis&1 != 0 && s.table.rows[axis].jump(at) >= count {
			s.offer(s.target, parent, uint8(axis), cost+float64(count*straightCost))
		}
	}
}

// jumpDiagonally follows the diagonal after an axis to its end.
func (s *jumpSearch) jumpDiagonally(parent int32, at image.Point, cost float64, axis int) (work int) {
	way := numAxes + axis%numAxes
	step, rows, sides := steps[way], &s.table.rows[way], onward[way][axes]
	// After so many steps it crosses the goal's row or column, if it comes that far.
	level := min((s.target.X-at.X)*step.X, (s.target.Y-at.Y)*step.Y)
	for ; ; work++ {
		count := rows.jump(at)
		if uint(level-1) < uint(count) {
			cross := at.Add(step.Mul(level))
			s.lookForGoal(parent, cross, cost+float64(level*diagonalCost), s.lattice.ways[s.lattice.index(cross)])
		}
		at, cost, level = at.Add(step.Mul(count)), cost+float64(count*diagonalCost), level-count
		i := s.lattice.index(at)
		s.jumpStraight(parent, at, cost, s.table.sights[i]&sides)
		if s.lattice.ways[i]>>way&1 == 0 {
			return work
		}
	}
}
