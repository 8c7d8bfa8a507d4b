// Package voxel finds where a body can stand among triangles. Its rules for slopes, steps, ledges and
// headroom are those of Recast, so that a level that was tuned for one suits the other.
package voxel

import (
	"math"

	"github.com/throng/throng/nav/mesh/internal/carve"
)

// Vertex is measured in voxels, from the lowest corner of the grid. H is the height.
type Vertex struct{ X, Y, H float32 }

// Solids is a grid of columns, each a list of solid spans from the bottom up.
type Solids struct {
	width, depth int
	heads        []int32 // with a border of empty columns; span 0 is none
	spans        []span
	spare        int32
	ranges       [][2]float32 // of one triangle in one row, by column
}

type span struct {
	low, high int32
	footing   int32   // the highest top of a walkable triangle in it
	surface   float32 // its top, unrounded
	above     int32
}

const noFooting = math.MinInt32 / 2

// NewSolids returns an empty grid.
func NewSolids(width, depth int) *Solids {
	return &Solids{width: width, depth: depth, heads: make([]int32, (width+2)*(depth+2)), spans: make([]span, 1, 1+width*depth/2)}
}

// columns returns the first and last that a stretch reaches into: at least one.
func columns(low, high float32, count int) (first, last int) {
	first = min(max(int(low), 0), count-1)
	return first, min(max(ceil(high)-1, first), count-1)
}

func ceil(x float32) int {
	whole := int(x)
	if float32(whole) < x {
		whole++
	}
	return whole
}

// Add fills the voxels that a triangle meets.
func (s *Solids) Add(a, b, c Vertex, walkable bool) {
	if b.Y < a.Y {
		a, b = b, a
	}
	if c.Y < b.Y {
		b, c = c, b
	}
	if b.Y < a.Y {
		a, b = b, a
	}
	at := func(p, q Vertex, y float32) Vertex {
		share := (y - p.Y) / (q.Y - p.Y)
		return Vertex{p.X + float32((q.X-p.X)*share), y, p.H + float32((q.H-p.H)*share)}
	}
	first, last := columns(a.Y, c.Y, s.depth)
	long, short, passed := a, a, false // where the row starts, on the edge from a to c and on the way round by b
	for y := first; y <= last; y++ {
		var strip [5]Vertex
		corners, top := append(strip[:0], long, short), float32(y+1)
		if !passed && (y == last || b.Y <= top) {
			corners, passed = append(corners, b), true
		}
		switch {
		case y == last:
			long, short = c, c
		case passed:
			long, short = at(a, c, top), at(b, c, top)
		default:
			long, short = at(a, c, top), at(a, b, top)
		}
		s.addStrip(y, append(corners, short, long), a.H == b.H && a.H == c.H, walkable)
	}
}

// addStrip fills the voxels of a convex polygon that lies within one row.
func (s *Solids) addStrip(y int, corners []Vertex, level, walkable bool) {
	left, right := corners[0].X, corners[0].X
	for _, p := range corners[1:] {
		if p.X < left {
			left = p.X
		} else if p.X > right {
			right = p.X
		}
	}
	first, last := columns(left, right, s.width)
	heads := s.heads[(y+1)*(s.width+2)+1:][first : last+1]
	if level {
		filled := newSpan(corners[0].H, corners[0].H, walkable)
		for x := range heads {
			s.fill(&heads[x], filled)
		}
		return
	}
	s.ranges = carve.Resize(s.ranges, len(heads))
	ranges := s.ranges
	for x := range ranges {
		ranges[x] = [2]float32{math.MaxFloat32, -math.MaxFloat32}
	}
	include := func(x int, h float32) {
		r := &ranges[x-first]
		if h < r[0] {
			r[0] = h
		}
		if h > r[1] {
			r[1] = h
		}
	}
	previous := corners[len(corners)-1]
	for _, corner := range corners {
		p, q := previous, corner
		previous = corner
		from, to := min(max(int(p.X), first), last), min(max(int(q.X), first), last)
		if include(to, q.H); from == to {
			continue
		}
		slope := (q.H - p.H) / (q.X - p.X)
		for x := min(from, to) + 1; x <= max(from, to); x++ {
			h := p.H + float32(slope*(float32(x)-p.X))
			include(x-1, h)
			include(x, h)
		}
	}
	for x, r := range ranges {
		s.fill(&heads[x], newSpan(r[0], r[1], walkable))
	}
}

func newSpan(low, high float32, walkable bool) span {
	s := span{low: int32(low), footing: noFooting, surface: high}
	if s.high = max(int32(ceil(high)), s.low+1); walkable {
		s.footing, s.surface = s.high, (low+high)/2
	}
	return s
}

// fill adds a span to a column, and merges it with those that it touches. The order of fills makes no difference.
func (s *Solids) fill(link *int32, add span) {
	for *link != 0 && s.spans[*link].high < add.low {
		link = &s.spans[*link].above
	}
	if *link == 0 || s.spans[*link].low > add.high {
		if add.above = *link; s.spare == 0 {
			*link = int32(len(s.spans))
			s.spans = append(s.spans, add)
		} else {
			*link, s.spare = s.spare, s.spans[s.spare].above
			s.spans[*link] = add
		}
		return
	}
	into := &s.spans[*link]
	into.merge(&add)
	for into.above != 0 && s.spans[into.above].low <= into.high {
		index := into.above
		swallowed := &s.spans[index]
		into.merge(swallowed)
		into.above, swallowed.above, s.spare = swallowed.above, s.spare, index
	}
}

func (s *span) merge(other *span) {
	s.low, s.high, s.footing = min(s.low, other.low), max(s.high, other.high), max(s.footing, other.footing)
	if other.surface > s.surface {
		s.surface = other.surface
	}
}
