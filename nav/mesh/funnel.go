package mesh

import "slices"

// strings holds taut strings that share their beginnings, as a tree of the corners that they bend round.
type strings struct{ bends []bend }

type bend struct {
	vec
	spent  float64 // the cost from the start, in steps
	before int32
	gate   int32 // where it came up, when a sleeve is pulled
}

// funnel is the shortest ways to the two ends of a gate, which part at the apex (Lee and Preparata, 1984).
// Its bends are in a [strings], so a search can copy it for nothing at every fork.
type funnel struct {
	last              gate
	apex, left, right int32
	weight            float32 // the cost of the ground
}

func (s *strings) root(from vec, spent float64, cost uint8) funnel {
	root := int32(len(s.bends))
	s.bends = append(s.bends, bend{from, spent, root, 0})
	return funnel{gate{from.narrow(), from.narrow()}, root, root, root, float32(cost)}
}

// anchor returns the last bend on the way to a point beyond the gate, and the apex of a funnel that has the point
// in place of its tip on one side. leftwards is 1 if that side is the left, and -1 if not.
func (s *strings) anchor(p vec, apex, tip, otherTip int32, leftwards float64) (last, newApex int32) {
	bends := s.bends
	for ; tip != apex; tip = bends[tip].before {
		if b := &bends[tip]; turn(bends[b.before].vec, b.vec, p)*leftwards > 0 {
			return tip, apex
		}
	}
	for ; otherTip != apex; otherTip = bends[otherTip].before {
		if b := &bends[otherTip]; turn(bends[b.before].vec, b.vec, p)*leftwards < 0 {
			break
		}
	}
	return otherTip, otherTip
}

// extend moves the tip on one side of a funnel to a corner.
func (s *strings) extend(f *funnel, tip *int32, otherTip int32, corner vec, leftwards float64) {
	if s.bends[*tip].vec == corner {
		return
	}
	var last int32
	last, f.apex = s.anchor(corner, f.apex, *tip, otherTip, leftwards)
	*tip = int32(len(s.bends))
	s.bends = append(s.bends, bend{vec: corner, spent: s.costVia(f, last, corner), before: last})
}

// pass takes a funnel through another gate of the convex polygon that it has entered.
func (s *strings) pass(f *funnel, g gate) {
	s.extend(f, &f.left, f.right, widen(g.left), 1)
	s.extend(f, &f.right, f.left, widen(g.right), -1)
	f.last = g
}

// skipTo is pass for a gate further on. The way there need not be convex, and then one end must move first.
func (s *strings) skipTo(f *funnel, g gate) {
	left, right := widen(g.left), widen(f.last.right)
	if turn(widen(f.last.left), right, left) < 0 || turn(left, right, widen(g.right)) < 0 {
		s.extend(f, &f.right, f.left, widen(g.right), -1)
	}
	s.pass(f, g)
}

func (s *strings) lastBend(f *funnel, p vec) int32 {
	last, _ := s.anchor(p, f.apex, f.left, f.right, 1)
	return last
}

func (s *strings) costVia(f *funnel, last int32, p vec) float64 {
	b := &s.bends[last]
	return b.spent + float64(float64(f.weight)*b.distance(p))
}

// costTo returns the cost of reaching a point in the polygon beyond the last gate.
func (s *strings) costTo(f *funnel, p vec) float64 { return s.costVia(f, s.lastBend(f, p), p) }

// beyond returns a point, or its mirror image if it lies before the gate: the way through is as long to either.
func (g gate) beyond(p vec) vec {
	left, right := widen(g.left), widen(g.right)
	if depth := turn(left, right, p); depth < 0 {
		across := right.sub(left)
		return p.add(across.right().scale(2 * depth / across.dot(across)))
	}
	return p
}

// crossing guesses the best point of the last gate on the way to a goal over open ground.
// The dearer the ground before the gate, the nearer that is to the shortest way out.
func (s *strings) crossing(f *funnel, goal vec) vec {
	goal = f.last.beyond(goal)
	left, right, from := widen(f.last.left), widen(f.last.right), s.bends[s.lastBend(f, goal)].vec
	near := s.bends[f.apex].onSegment(left, right)
	straight := from.onSegment(left, right)
	if l, r := turn(from, goal, left), turn(from, goal, right); l > r {
		straight = left.towards(right, min(max(l/(l-r), 0), 1))
	}
	return near.towards(straight, 1/float64(f.weight))
}

// estimate returns the cost of reaching a goal through the last gate, if all is open beyond it.
func (s *strings) estimate(f *funnel, goal vec) float64 {
	if f.weight == 1 {
		return s.costTo(f, f.last.beyond(goal))
	}
	at := s.crossing(f, goal)
	return s.costTo(f, at) + at.distance(goal)
}

// enter starts a funnel afresh at its last gate, if the ground beyond that has another cost.
func (s *strings) enter(f *funnel, cost uint8, goal vec) {
	if float32(cost) != f.weight {
		s.restart(f, cost, goal)
	}
}

func (s *strings) restart(f *funnel, cost uint8, goal vec) {
	at, last := s.crossing(f, goal), f.last
	*f = s.root(at, s.costTo(f, at), cost)
	f.last = last
}

// knot is a point of a path, with the gate of the sleeve that it lies on.
type knot struct {
	vec
	gate int
}

// pull forgets all strings. It appends the corners of the shortest way between two knots, and the second knot.
func (s *strings) pull(pulled []knot, sleeve []portal, from, to knot) []knot {
	s.bends = s.bends[:0]
	f := s.root(from.vec, 0, 1)
	for i := from.gate + 1; i < to.gate; i++ {
		first := len(s.bends)
		s.pass(&f, sleeve[i].gate)
		for ; first < len(s.bends); first++ {
			s.bends[first].gate = int32(i)
		}
	}
	first := len(pulled)
	for at := s.lastBend(&f, to.vec); at != 0; at = s.bends[at].before {
		pulled = append(pulled, knot{s.bends[at].vec, int(s.bends[at].gate)})
	}
	slices.Reverse(pulled[first:])
	return append(pulled, to)
}
