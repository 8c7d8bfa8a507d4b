package astar

import (
	"image"
	"math/bits"
	"slices"

	"github.com/throng/throng/flow"
)

// Steps cost whole numbers, so that equal paths tie exactly. Their ratio is within 5e-8 of the root of 2.
const straightCost, diagonalCost = 2378, 3363

// Ways are numbered as by [flow.Neighbor]: diagonal 4+k lies between the axes k and k+1.
const (
	east = iota
	south
	west
	north
	numAxes
	numWays = 8
	anyWay  = numWays // by which the start is reached
	axes    = 1<<numAxes - 1
)

var steps = func() (table [numWays]image.Point) {
	for way := range table {
		table[way] = flow.Neighbor(way)
	}
	return table
}()

// onward[way][ways] is the ways that a cheapest path can take from a node that it has reached by
// a way, on uniform ground. Of equal paths it keeps the one that takes its diagonals first.
var onward = func() (table [numWays + 1][256]uint8) {
	for ways := range 256 {
		table[anyWay][ways] = uint8(ways)
		for axis := range numAxes {
			right, back, left := (axis+1)%numAxes, (axis+2)%numAxes, (axis+3)%numAxes
			table[numAxes+axis][ways] = uint8(ways & (1<<axis | 1<<right | 1<<(numAxes+axis)))
			// A turn is forced where the node before could not have cut the corner.
			next := 1 << axis
			if ways>>(numAxes+right)&1 == 0 {
				next |= 1<<right | 1<<(numAxes+axis)
			}
			if ways>>(numAxes+back)&1 == 0 {
				next |= 1<<left | 1<<(numAxes+left)
			}
			table[axis][ways] = uint8(ways & next)
		}
	}
	return table
}()

// lattice is a copy of some nodes of an Atlas, in rows.
type lattice struct {
	size       image.Point
	cost, ways []uint8
}

func (l *lattice) index(at image.Point) int { return at.Y*l.size.X + at.X }

func nameOf(at image.Point) uint32 { return uint32(at.Y)<<16 | uint32(at.X) }

func pointOf(name uint32) image.Point { return image.Pt(int(name&0xffff), int(name>>16)) }

// latticeSearch goes from node to neighbouring node.
type latticeSearch struct {
	search
	lattice  *lattice
	target   image.Point
	allowed  uint8 // ways
	diagonal int   // what the estimate pays for a step along both axes
	uniform  bool  // only the onward ways are needed
	unitCost bool
}

func (s *latticeSearch) beginOn(l *lattice, from, to image.Point, options Options, uniform bool) {
	s.aim(l, len(l.ways), to, options)
	s.uniform = uniform && options.suitsUniform()
	s.offer(from, none, anyWay, 0)
}

// suitsUniform reports whether a search may leave out the paths that others equal.
func (o Options) suitsUniform() bool { return !o.FourWay && o.Method != BreadthFirst && o.Weight <= 1 }

func (s *latticeSearch) aim(l *lattice, slots int, to image.Point, options Options) {
	s.begin(slots, nameOf(to), options.weight())
	s.lattice, s.target, s.allowed, s.diagonal = l, to, 0xff, diagonalCost
	if options.FourWay {
		s.allowed, s.diagonal = axes, 2*straightCost
	}
	s.unitCost = options.Method == BreadthFirst
}

func (s *latticeSearch) offer(at image.Point, parent int32, way uint8, cost float64) {
	name := nameOf(at)
	if k := s.improves(s.lattice.index(at), name, cost); k != none {
		s.push(k, name, parent, way, cost, s.estimate(at))
	}
}

func (s *latticeSearch) estimate(from image.Point) float64 {
	dx, dy := abs(from.X-s.target.X), abs(from.Y-s.target.Y)
	return float64(max(dx, dy)*straightCost + min(dx, dy)*(s.diagonal-straightCost))
}

func (s *latticeSearch) expand(from int32) (work int) {
	n := &s.nodes[from]
	at, cost := pointOf(n.name), n.cost
	i := s.lattice.index(at)
	ways, prices := s.lattice.ways[i]&s.allowed, [2]float64{straightCost, diagonalCost}
	switch {
	case s.uniform:
		ways = onward[n.way][ways]
	case s.unitCost:
		prices[1] = straightCost
	default: // as in flow, a step costs what the node that it leaves costs
		ground := int(s.lattice.cost[i])
		prices = [2]float64{float64(ground * straightCost), float64(ground * diagonalCost)}
	}
	for ; ways != 0; ways &= ways - 1 {
		way := bits.TrailingZeros8(ways) % numWays
		s.offer(at.Add(steps[way]), from, uint8(way), cost+prices[way/numAxes])
	}
	return 1
}

// corners appends the ends of the path and the nodes at which it turns.
func (s *latticeSearch) corners(dst []image.Point) []image.Point {
	first, heading := len(dst), image.Point{}
	add := func(at image.Point) {
		last := len(dst) - 1
		if last < first {
			dst = append(dst, at)
		} else if step := signs(at.Sub(dst[last])); step == heading {
			dst[last] = at
		} else if at != dst[last] {
			dst, heading = append(dst, at), step
		}
	}
	for k := s.end(); k != none; k = s.nodes[k].parent {
		at := pointOf(s.nodes[k].name)
		if len(dst) > first { // a jump goes diagonally, and then straight
			span := dst[len(dst)-1].Sub(at)
			add(at.Add(signs(span).Mul(min(abs(span.X), abs(span.Y)))))
		}
		add(at)
	}
	slices.Reverse(dst[first:])
	return dst
}

func abs(x int) int { return max(x, -x) }

func signs(p image.Point) image.Point { return image.Pt(min(max(p.X, -1), 1), min(max(p.Y, -1), 1)) }
