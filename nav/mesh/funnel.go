package mesh

import "slices"

// bendTree holds taut strings that share their beginnings, as a tree of the corners that they bend round.
type bendTree struct {
	bends  []bend
	shores []shore
}

// shore is a gate into dearer ground. The best place to cross it depends on where the way goes next,
// so a string that starts there may slide along it.
type shore struct {
	left, right vec
	weight      float64 // of the ground before it
}

type bend struct {
	vec
	in     vec     // from the bend before
	spent  float64 // the cost from the start, in steps
	before int32
	gate   int32 // where it came up, when a sleeve is pulled. For a root, its shore, counting from 1
}

// side is a wall of a sleeve.
type side uint8

const (
	leftSide side = iota
	rightSide
)

// outwards makes a cross product positive for a turn towards a side.
var outwards = [2]float64{leftSide: 1, rightSide: -1}

// funnel is the shortest ways to the two ends of a gate, which part at the apex (Lee and Preparata, 1984).
// Its bends are in a [bendTree], so a search can copy it for nothing at every fork.
type funnel struct {
	last   gate
	tips   [2]int32 // by side
	apex   int32
	weight float32 // the cost of the ground, or 0 if costs are of no interest
}

func (s *bendTree) root(from vec, spent float64, cost uint8) funnel {
	root := int32(len(s.bends))
	s.bends = append(s.bends, bend{vec: from, spent: spent, before: root})
	return funnel{gate{from.narrow(), from.narrow()}, [2]int32{root, root}, root, float32(cost)}
}

// around returns the last bend of one side that the way to a point goes round, or the apex.
func around(bends []bend, tip, apex int32, p vec, outwards float64) int32 {
	for tip != apex {
		b := &bends[tip]
		if b.in.cross(p.sub(b.vec))*outwards > 0 {
			break
		}
		tip = b.before
	}
	return tip
}

// extend moves the tip on one side of a funnel to a corner.
func (s *bendTree) extend(f *funnel, on side, corner vec, gate int) {
	bends, sign := s.bends, outwards[on&1]
	last := around(bends, f.tips[on&1], f.apex, corner, sign)
	if last == f.apex {
		last = around(bends, f.tips[on&1^1], last, corner, -sign)
		f.apex = last
	}
	f.tips[on&1] = int32(len(bends))
	in, spent := corner.sub(bends[last].vec), bends[last].spent
	if f.weight == 1 {
		spent += in.length()
	} else if f.weight > 1 {
		spent = s.costVia(f, last, corner)
	}
	s.bends = append(s.bends, bend{})
	b := &s.bends[len(bends)] // Filled in place: a copy would have to wait for the square root.
	b.vec, b.in, b.spent, b.before, b.gate = corner, in, spent, last, int32(gate)
}

// pass takes a funnel through another gate of the convex polygon that it has entered.
func (s *bendTree) pass(f *funnel, g *gate, number int) {
	if left := widen(g.left); left != s.bends[f.tips[leftSide]].vec {
		s.extend(f, leftSide, left, number)
	}
	if right := widen(g.right); right != s.bends[f.tips[rightSide]].vec {
		s.extend(f, rightSide, right, number)
	}
	f.last = *g
}

func (s *bendTree) lastBend(f *funnel, p vec) int32 {
	if last := around(s.bends, f.tips[leftSide], f.apex, p, 1); last != f.apex {
		return last
	}
	return around(s.bends, f.tips[rightSide], f.apex, p, -1)
}

// shoreOf returns nil unless a bend is the root of a string that starts on a shore.
func (s *bendTree) shoreOf(index int32) *shore {
	if b := &s.bends[index]; b.before == index && b.gate != 0 {
		return &s.shores[b.gate-1]
	}
	return nil
}

// gap returns the least distance to a gate from a bend, or from anywhere on its shore.
func (s *bendTree) gap(index int32, to *gate) float64 {
	left, right := widen(to.left), widen(to.right)
	away := func(p, a, b vec) float64 { return p.distance(p.onSegment(a, b)) }
	if from := s.shoreOf(index); from != nil {
		return min(away(from.left, left, right), away(from.right, left, right), away(left, from.left, from.right), away(right, from.left, from.right))
	}
	return away(s.bends[index].vec, left, right)
}

func (s *bendTree) costVia(f *funnel, last int32, p vec) float64 {
	b := &s.bends[last]
	weight := float64(f.weight)
	cost := float64(weight * b.distance(p))
	if from := s.shoreOf(last); from != nil {
		at := p.onSegment(from.left, from.right)
		cost = min(cost, float64(from.weight*b.distance(at))+float64(weight*at.distance(p)))
	}
	return b.spent + cost
}

// costTo returns the cost of reaching a point in the polygon beyond the last gate.
func (s *bendTree) costTo(f *funnel, p vec) float64 { return s.costVia(f, s.lastBend(f, p), p) }

// beyond returns a point, or its mirror image if it lies before the gate: the way through is as long to either.
func (g *gate) beyond(p vec) vec {
	left, right := widen(g.left), widen(g.right)
	if depth := turn(left, right, p); depth < 0 {
		across := right.sub(left)
		return p.add(across.right().scale(2 * depth / across.dot(across)))
	}
	return p
}

// shortestWay returns the length of the way through a gate, if nothing else stands between two points.
func (g *gate) shortestWay(from, to vec) float64 {
	left, right := widen(g.left), widen(g.right)
	if depth := turn(left, right, from); depth == 0 {
		on := from.onSegment(left, right)
		return from.distance(on) + on.distance(to)
	} else if depth > 0 {
		return min(from.distance(left)+left.distance(to), from.distance(right)+right.distance(to))
	}
	switch to = g.beyond(to); {
	case turn(from, left, to) > 0:
		return from.distance(left) + left.distance(to)
	case turn(from, right, to) < 0:
		return from.distance(right) + right.distance(to)
	}
	return from.distance(to)
}

// crossing guesses the best point of the last gate on the way to a goal over open ground, and the cost up to it.
// The dearer the ground before the gate, the nearer that is to the shortest way out.
func (s *bendTree) crossing(f *funnel, goal vec) (at vec, cost float64) {
	goal = f.last.beyond(goal)
	left, right, from := widen(f.last.left), widen(f.last.right), s.bends[s.lastBend(f, goal)].vec
	near := s.bends[f.apex].onSegment(left, right)
	straight := from.onSegment(left, right)
	if l, r := turn(from, goal, left), turn(from, goal, right); l > r {
		straight = left.towards(right, min(max(l/(l-r), 0), 1))
	}
	at = near.towards(straight, 1/float64(f.weight))
	cost = s.costTo(f, at)
	if f.weight > 1 && f.tips[leftSide] != f.tips[rightSide] { // From a shore, an end of the gate may be far nearer.
		for _, tip := range f.tips {
			if end := &s.bends[tip]; end.spent+end.distance(goal) < cost+at.distance(goal) {
				at, cost = end.vec, end.spent
			}
		}
	}
	return at, cost
}

// estimate returns the cost of reaching a goal through the last gate, if all is open beyond it.
func (s *bendTree) estimate(f *funnel, goal vec) float64 {
	if f.weight == 1 {
		return s.costTo(f, f.last.beyond(goal))
	}
	at, cost := s.crossing(f, goal)
	return cost + at.distance(goal)
}

// enter starts a funnel afresh at its last gate, if the ground beyond that has another cost.
func (s *bendTree) enter(f *funnel, cost uint8, goal vec) {
	if float32(cost) != f.weight {
		s.restart(f, cost, goal)
	}
}

func (s *bendTree) restart(f *funnel, cost uint8, goal vec) {
	before := *f
	at, spent := s.crossing(f, goal)
	*f = s.root(at, spent, cost)
	if f.last = before.last; f.weight > before.weight {
		s.shores = append(s.shores, shore{widen(f.last.left), widen(f.last.right), float64(before.weight)})
		s.bends[f.apex].gate = int32(len(s.shores))
	}
}

// knot is a point of a path, with the gate of the sleeve that it lies on.
type knot struct {
	vec
	gate int
}

// pull forgets all strings. It appends the corners of the shortest way between two knots, and the second knot.
func (s *bendTree) pull(pulled []knot, sleeve []portal, from, to knot) []knot {
	s.bends = s.bends[:0]
	f := s.root(from.vec, 0, 0)
	for i := from.gate + 1; i < to.gate; i++ {
		s.pass(&f, &sleeve[i].gate, i)
	}
	first := len(pulled)
	for at := s.lastBend(&f, to.vec); at != 0; at = s.bends[at].before {
		pulled = append(pulled, knot{s.bends[at].vec, int(s.bends[at].gate)})
	}
	slices.Reverse(pulled[first:])
	return append(pulled, to)
}
