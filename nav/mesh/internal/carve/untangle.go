package carve

import (
	"cmp"
	"math/bits"
	"slices"
)

// Untangle splits segments where they cross, by snap rounding (Hobby, 1999): every end and every
// rounded crossing is hot, and a segment that passes within half a step of a hot point is bent
// through it. That makes no new crossing. The result is good until the next call.
func (c *Carver) Untangle(side int32, segments []Segment) []Segment {
	shift := max(bits.Len32(uint32(side-1))-min(bits.Len(uint(len(segments)))/2+1, 9), 2)
	grid := cellGrid{side, shift, int(side>>shift) + 1}
	c.hot = c.hot[:0]
	for i, s := range segments {
		c.hot = append(c.hot, s.A)
		if s.B != segments[(i+1)%len(segments)].A {
			c.hot = append(c.hot, s.B)
		}
		grid.near(s, func(cell int) { c.lines.Add(cell, int32(i)) })
	}
	c.lines.Sort(grid.across * grid.across)
	for cell := range grid.across * grid.across {
		in := c.lines.Of(cell)
		for n, i := range in {
			for _, j := range in[:n] {
				if p, ok := crossing(&segments[i], &segments[j]); ok && grid.cellOf(p) == cell {
					c.hot = append(c.hot, p)
				}
			}
		}
	}
	for i, p := range c.hot {
		c.hotCells.Add(grid.cellOf(p), int32(i))
	}
	c.hotCells.Sort(grid.across * grid.across)

	c.pieces = c.pieces[:0]
	for _, s := range segments {
		c.met = c.met[:0]
		grid.near(s, func(cell int) {
			for _, i := range c.hotCells.Of(cell) {
				if p := c.hot[i]; s.passes(p) && p != s.A && p != s.B {
					c.met = append(c.met, p)
				}
			}
		})
		slices.SortFunc(c.met, func(p, q Point) int { return cmp.Compare(along(s.A, s.B, p), along(s.A, s.B, q)) })
		from := s.A
		for _, p := range slices.Compact(c.met) {
			c.pieces, from = append(c.pieces, Segment{from, p, s.Rise}), p
		}
		c.pieces = append(c.pieces, Segment{from, s.B, s.Rise})
	}
	return c.pieces
}

type cellGrid struct {
	side          int32
	shift, across int
}

func (g cellGrid) cellOf(p Point) int { return int(p.Y>>g.shift)*g.across + int(p.X>>g.shift) }

// near visits the cells that hold a point within one step of s.
func (g cellGrid) near(s Segment, visit func(cell int)) {
	a, b := s.A, s.B
	if a.Y > b.Y {
		a, b = b, a
	}
	left, right := min(a.X, b.X), max(a.X, b.X)
	xAt := func(y int32) int32 { return a.X + int32(int64(b.X-a.X)*int64(y-a.Y)/int64(b.Y-a.Y)) }
	for row := a.Y >> g.shift; row <= b.Y>>g.shift; row++ {
		low, high := left, right
		if a.Y>>g.shift != b.Y>>g.shift {
			x0, x1 := xAt(max(row<<g.shift-1, a.Y)), xAt(min((row+1)<<g.shift, b.Y))
			low, high = max(min(x0, x1)-2, left), min(max(x0, x1)+2, right)
		}
		for column := low >> g.shift; column <= high>>g.shift; column++ {
			visit(int(row)*g.across + int(column))
		}
	}
}

// crossing returns the lattice point nearest to where two segments cross. Halves round up.
func crossing(s, t *Segment) (Point, bool) {
	from, to := turn(t.A, t.B, s.A), turn(t.A, t.B, s.B)
	if !opposite(from, to) || !opposite(turn(s.A, s.B, t.A), turn(s.A, s.B, t.B)) {
		return Point{}, false
	}
	from, to = max(from, -from), max(to, -to)
	mix := func(a, b int32) int32 { return int32((2*(int64(a)*to+int64(b)*from) + from + to) / (2 * (from + to))) }
	return Point{mix(s.A.X, s.B.X), mix(s.A.Y, s.B.Y)}, true
}

// passes reports whether s meets the square of points that round to p.
func (s *Segment) passes(p Point) bool {
	if int64(p.X-s.A.X)*int64(p.X-s.B.X) > 0 || int64(p.Y-s.A.Y)*int64(p.Y-s.B.Y) > 0 {
		return false
	}
	dx, dy, off := int64(s.B.X-s.A.X), int64(s.B.Y-s.A.Y), 2*turn(s.A, s.B, p)
	// Of the square's corners, only the lowest belongs to it.
	return max(off, -off) < max(dx, -dx)+max(dy, -dy) || off == dx-dy
}
