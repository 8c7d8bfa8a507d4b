package carve

import (
	"math/bits"
	"slices"
)

// insertEnds adds the ends of the segments, and notes their numbers in c.ids. A Z-order curve keeps
// each walk short, and coarse rounds first keep a straight row of points from costing quadratic time.
func (c *Carver) insertEnds(side int32, segments []Segment) {
	end := func(key uint64) Point {
		if key&1 == 0 {
			return segments[uint32(key)/2].A
		}
		return segments[uint32(key)/2].B
	}
	shift := max(bits.Len32(uint32(side))-16, 0)
	c.order, c.ids = c.order[:0], Resize(c.ids, 2*len(segments))
	for i := range uint64(len(c.ids)) {
		p := end(i)
		c.order = append(c.order, spread(p.X>>shift)<<32|spread(p.Y>>shift)<<33|i)
	}
	slices.Sort(c.order)
	for _, stride := range [...]int{1024, 128, 16, 1} {
		point, id := Point{-1, -1}, int32(0)
		for i := 0; i < len(c.order); i += stride {
			if p := end(c.order[i]); p != point {
				point, id = p, c.insert(p)
			}
			c.ids[uint32(c.order[i])] = id
		}
	}
}

// spread puts a zero between each two of the 16 low bits.
func spread(v int32) uint64 {
	x := uint64(v)
	x = (x | x<<8) & 0x00ff00ff
	x = (x | x<<4) & 0x0f0f0f0f
	x = (x | x<<2) & 0x33333333
	return (x | x<<1) & 0x55555555
}

// locate returns the first half-edge of a triangle that holds p.
func (c *Carver) locate(p Point) int32 {
	e := c.last
	if turn(c.start(e), c.start(next(e)), p) < 0 {
		e = c.edges[e].twin
	}
	for {
		// Varying which way is tried first ends the walk in any triangulation.
		one, other := next(e), previous(e)
		a, b, apex := c.start(e), c.start(one), c.start(other)
		pastOne, pastOther := turn(b, apex, p) < 0, turn(apex, a, p) < 0
		c.steps = c.steps*1664525 + 1013904223
		switch {
		case pastOne && (!pastOther || c.steps>>31 == 0):
			e = c.edges[one].twin
		case pastOther:
			e = c.edges[other].twin
		default:
			return e - e%3
		}
	}
}

// insert returns the number of a point, and adds it if it is new.
func (c *Carver) insert(p Point) int32 {
	t := c.locate(p)
	c.last = t
	old := [3]halfEdge(c.edges[t:])
	for _, edge := range old {
		if c.points[edge.from] == p {
			return edge.from
		}
	}
	id, u := int32(len(c.points)), int32(len(c.edges))
	v := u + 3
	c.points = append(c.points, p)
	c.edges[t+1].twin = u + 2
	c.edges[t+2] = halfEdge{from: id, twin: v + 1}
	c.edges = append(c.edges,
		old[1], halfEdge{from: old[2].from, twin: v + 2}, halfEdge{from: id, twin: t + 1},
		old[2], halfEdge{from: old[0].from, twin: t + 2}, halfEdge{from: id, twin: u + 1})
	c.adopt(u)
	c.adopt(v)

	c.stack = c.stack[:0]
	for _, e := range [3]int32{t, u, v} {
		if turn(c.start(e), c.start(e+1), p) == 0 { // p is on this edge, and the triangle is flat
			c.stack = append(c.stack, next(c.edges[e].twin))
			c.flip(e)
		}
		c.stack = append(c.stack, e)
	}
	for len(c.stack) > 0 {
		if e := pop(&c.stack); c.illegal(e) {
			c.stack = append(c.stack, e, next(c.edges[e].twin))
			c.flip(e)
		}
	}
	return id
}

// adopt tells the twin of a half-edge where that has moved to.
func (c *Carver) adopt(e int32) {
	if twin := c.edges[e].twin; twin >= 0 {
		c.edges[twin].twin = e
	}
}

// illegal reports whether the point beyond e is surely in the circle round e's triangle.
func (c *Carver) illegal(e int32) bool {
	edge := &c.edges[e]
	if edge.twin < 0 || edge.fixed {
		return false
	}
	p, q, r, beyond := c.points[edge.from], c.start(next(e)), c.start(previous(e)), c.start(previous(edge.twin))
	term := func(a, b, c Point) float64 {
		return float64(float64(along(beyond, a, a)) * float64(turn(beyond, b, c)))
	}
	return term(p, q, r)+term(q, r, p)+term(r, p, q) > c.doubt
}

// flip swaps e for the other diagonal of its two triangles, which becomes previous(e).
func (c *Carver) flip(e int32) {
	f := c.edges[e].twin
	beforeE, beforeF := previous(e), previous(f)
	c.edges[e], c.edges[f] = c.edges[beforeF], c.edges[beforeE]
	c.edges[beforeE] = halfEdge{from: c.edges[f].from, twin: beforeF}
	c.edges[beforeF] = halfEdge{from: c.edges[e].from, twin: beforeE}
	c.adopt(e)
	c.adopt(f)
}

// flipKnown is flip once c.leaving is in use. It returns the four half-edges round the new diagonal.
func (c *Carver) flipKnown(e int32) [4]int32 {
	f := c.edges[e].twin
	c.flip(e)
	round := [4]int32{e, next(e), f, next(f)}
	for _, e := range round {
		c.leaving[c.edges[e].from] = e
	}
	return round
}

// edge returns the half-edge between two points that are joined.
func (c *Carver) edge(ends [2]int32) int32 {
	if ends[0] < outerPoints {
		return c.edges[c.edge([2]int32{ends[1], ends[0]})].twin
	}
	e := c.leaving[ends[0]]
	for c.edges[next(e)].from != ends[1] {
		e = c.edges[previous(e)].twin
	}
	return e
}

// constrain fixes the edges from point a to point b.
func (c *Carver) constrain(a, b, rise int32) {
	for a != b {
		p, q := c.points[a], c.points[b]
		e := c.leaving[a]
		for turn(p, c.start(next(e)), q) < 0 || turn(p, c.start(previous(e)), q) >= 0 {
			e = c.edges[previous(e)].twin
		}
		c.fresh = c.fresh[:0]
		if turn(p, c.start(next(e)), q) != 0 {
			e = c.edge([2]int32{a, c.clearWay(next(e), p, q)})
		}
		edge, twin := &c.edges[e], &c.edges[c.edges[e].twin]
		edge.fixed, twin.fixed = true, true
		edge.rise, twin.rise = edge.rise+rise, twin.rise-rise
		a = twin.from
		c.legalize()
	}
}

// clearWay flips away the edges that cross the line from p towards q, starting with e, as far as
// the first point on that line, which it returns (Sloan, 1993).
func (c *Carver) clearWay(e int32, p, q Point) int32 {
	c.crossed = c.crossed[:0]
	var reached int32
	for side := int64(1); side != 0; {
		twin := c.edges[e].twin
		c.crossed = append(c.crossed, [2]int32{c.edges[e].from, c.edges[twin].from})
		reached = c.edges[previous(twin)].from
		if e, side = next(twin), turn(p, q, c.points[reached]); side < 0 {
			e = previous(twin)
		}
	}
	for len(c.crossed) > 0 {
		left := c.crossed[:0]
		for _, ends := range c.crossed {
			e := c.edge(ends)
			other := [2]int32{c.edges[previous(e)].from, c.edges[previous(c.edges[e].twin)].from}
			r, s := c.points[other[0]], c.points[other[1]]
			if !opposite(turn(r, s, c.points[ends[0]]), turn(r, s, c.points[ends[1]])) {
				left = append(left, ends)
				continue
			}
			c.flipKnown(e)
			if opposite(turn(p, q, r), turn(p, q, s)) {
				left = append(left, other)
			} else {
				c.fresh = append(c.fresh, other)
			}
		}
		c.crossed = left
	}
	return reached
}

// legalize makes the triangles that clearWay left Delaunay again.
func (c *Carver) legalize() {
	c.stack = c.stack[:0]
	for _, ends := range c.fresh {
		c.stack = append(c.stack, c.edge(ends))
	}
	for len(c.stack) > 0 {
		if e := pop(&c.stack); c.illegal(e) {
			round := c.flipKnown(e)
			c.stack = append(c.stack, round[:]...)
		}
	}
}
