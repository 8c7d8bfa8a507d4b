// Package voxel finds where a body can stand among triangles. Its rules for slopes, steps, ledges and
// headroom are those of Recast, so that a level that was tuned for one suits the other.
package voxel

import (
	"math"
	"slices"

	"github.com/throng/throng/nav/mesh/internal/carve"
)

// MaxHeight is the most voxels that a grid or a body may be high.
const MaxHeight = 30000

// Vertex is measured in voxels, from the lowest corner of the grid. H is the height.
type Vertex struct{ X, Y, H float32 }

// solids is a band of rows of columns, each a list of solid spans from the bottom up.
type solids struct {
	width, depth int
	first, last  int     // the rows of the band
	heads        []int32 // span 0 is none
	spans        []span
	spare        int32
	ranges       [][2]fine // of one triangle in one row, by column
}

// fine is a coordinate in fixed point, for which least and most need no branch.
type fine int32

const (
	fineBits = 14
	fineOne  = 1 << fineBits
)

func toFine(voxels float32) fine { return fine(voxels * fineOne) }
func (f fine) floor() int        { return int(f >> fineBits) }
func (f fine) ceil() int         { return int((f + fineOne - 1) >> fineBits) }

type span struct {
	low, high int16
	footing   int16 // the highest top of a walkable triangle in it, or noFooting
	surface   fine  // its top, unrounded
	above     int32
}

const noFooting = math.MinInt16

// bandRows is few enough for the spans to stay in the cache.
const bandRows = 16

func (s *solids) reset(band int) {
	s.first, s.last = band*bandRows, min((band+1)*bandRows, s.depth)-1
	s.heads, s.spans, s.spare = carve.Resize(s.heads, bandRows*(s.width+2)), append(s.spans[:0], span{}), 0
	clear(s.heads)
}

// row has an empty column at each end.
func (s *solids) row(y int) []int32 { return s.heads[(y-s.first)*(s.width+2):][:s.width+2] }

// columns returns the first and last that a stretch reaches into: at least one.
func columns(low, high fine, count int) (first, last int) {
	first = min(max(low.floor(), 0), count-1)
	return first, min(max(high.ceil()-1, first), count-1)
}

// corner is a point of a triangle within one row.
type corner struct{ x, h fine }

// edge is a side of a triangle, with its slopes along y.
type edge struct {
	Vertex
	dx, dh float32
}

func newEdge(from, to Vertex) edge {
	run := to.Y - from.Y
	if run < 1e-20 {
		return edge{Vertex: from}
	}
	return edge{from, (to.X - from.X) / run, (to.H - from.H) / run}
}

func (e *edge) at(y float32) corner {
	return corner{toFine(e.X + float32(e.dx*(y-e.Y))), toFine(e.H + float32(e.dh*(y-e.Y)))}
}

func (v Vertex) corner() corner { return corner{toFine(v.X), toFine(v.H)} }

// plane gives the height at the middle of a column, and how far it strays from that within the column.
type plane struct {
	origin Vertex
	dx, dy float32
	spread fine
	gentle bool // whether that is near enough for a column that the triangle covers only in part
}

func newPlane(a, b, c Vertex) plane {
	const steepest = 3 // voxels up, across a column
	ux, uy, uh, vx, vy, vh := b.X-a.X, b.Y-a.Y, b.H-a.H, c.X-a.X, c.Y-a.Y, c.H-a.H
	area, dx, dy := float32(ux*vy)-float32(uy*vx), float32(uh*vy)-float32(uy*vh), float32(ux*vh)-float32(uh*vx)
	rise, run := math.Abs(float64(dx))+math.Abs(float64(dy)), math.Abs(float64(area))
	if rise >= steepest*run || run < 0.01 {
		return plane{}
	}
	return plane{Vertex{a.X - 0.5, a.Y - 0.5, a.H}, dx / area, dy / area, toFine(float32(rise / run / 2)), true}
}

// add fills the voxels of the band that a triangle meets.
func (s *solids) add(a, b, c Vertex, walkable bool) {
	if b.Y < a.Y {
		a, b = b, a
	}
	if c.Y < b.Y {
		b, c = c, b
	}
	if b.Y < a.Y {
		a, b = b, a
	}
	first, last := columns(toFine(a.Y), toFine(c.Y), s.depth)
	surface, long, short := newPlane(a, b, c), newEdge(a, c), newEdge(a, b)
	// The triangle within a row: where it comes in, its middle corner if that is here, and where it goes out.
	strip := [5]corner{3: a.corner(), 4: a.corner()}
	passed := s.first > first && b.Y <= float32(s.first)
	if passed {
		short = newEdge(b, c)
	}
	if s.first > first {
		strip[3], strip[4] = short.at(float32(s.first)), long.at(float32(s.first))
	}
	for y := max(first, s.first); y <= min(last, s.last); y++ {
		top := float32(y + 1)
		strip[0], strip[1], strip[2] = strip[4], strip[3], strip[3]
		if !passed && (y == last || b.Y <= top) {
			strip[2], short, passed = b.corner(), newEdge(b, c), true
		}
		if y == last {
			strip[3], strip[4] = c.corner(), c.corner()
		} else {
			strip[3], strip[4] = short.at(top), long.at(top)
		}
		s.addStrip(y, &strip, &surface, walkable)
	}
}

func (s *solids) addStrip(y int, p *[5]corner, surface *plane, walkable bool) {
	first, last := columns(min(p[0].x, p[1].x, p[2].x, p[3].x, p[4].x), max(p[0].x, p[1].x, p[2].x, p[3].x, p[4].x), s.width)
	low, high := min(p[0].h, p[1].h, p[2].h, p[3].h, p[4].h), max(p[0].h, p[1].h, p[2].h, p[3].h, p[4].h)
	heads := s.row(y)[first+1 : last+2]
	if cap(s.spans)-len(s.spans) < len(heads) {
		s.spans = slices.Grow(s.spans, len(s.spans)+len(heads))
	}
	switch {
	case first == last || low == high:
		for x := range heads {
			s.fill(&heads[x], low, high, walkable)
		}
	case surface.gentle:
		start := surface.origin.H + float32(surface.dy*(float32(y)-surface.origin.Y)) + float32(surface.dx*(float32(first)-surface.origin.X))
		for x := range heads {
			h := toFine(start + float32(surface.dx*float32(x)))
			s.fill(&heads[x], min(max(h-surface.spread, low), high), max(min(h+surface.spread, high), low), walkable)
		}
	default:
		for x, r := range s.clip(p, first, last) {
			s.fill(&heads[x], r[0], r[1], walkable)
		}
	}
}

// clip returns the exact range of heights of a strip in each of its columns.
func (s *solids) clip(strip *[5]corner, first, last int) [][2]fine {
	s.ranges = carve.Resize(s.ranges, last-first+1)
	ranges := s.ranges
	for x := range ranges {
		ranges[x] = [2]fine{math.MaxInt32, math.MinInt32}
	}
	include := func(x int, h fine) {
		r := &ranges[x-first]
		r[0], r[1] = min(r[0], h), max(r[1], h)
	}
	p := strip[len(strip)-1]
	from := min(max(p.x.floor(), first), last)
	for _, q := range strip {
		to := min(max(q.x.floor(), first), last)
		if include(to, q.h); from != to {
			slope := float64(q.h-p.h) / float64(q.x-p.x)
			for x := min(from, to) + 1; x <= max(from, to); x++ {
				h := p.h + fine(slope*float64(fine(x<<fineBits)-p.x))
				include(x-1, h)
				include(x, h)
			}
		}
		p, from = q, to
	}
	return ranges
}

// fill adds a span to a column, and merges it with those that it touches. The order of fills makes no difference.
func (s *solids) fill(link *int32, from, to fine, walkable bool) {
	low, footing, surface := int16(max(from.floor(), 0)), int16(noFooting), to
	high := max(int16(to.ceil()), low+1)
	if walkable {
		footing, surface = high, (from+to)>>1
	}
	spans := s.spans
	for *link != 0 && spans[*link].high < low {
		link = &spans[*link].above
	}
	if above := *link; above == 0 || spans[above].low > high {
		index := s.spare
		if index == 0 {
			index, s.spans = int32(len(spans)), spans[:len(spans)+1]
		} else {
			s.spare = spans[index].above
		}
		added := &s.spans[index]
		*link, added.low, added.high, added.footing, added.surface, added.above = index, low, high, footing, surface, above
		return
	}
	into := &spans[*link]
	into.merge(low, high, footing, surface)
	for into.above != 0 && spans[into.above].low <= into.high {
		index := into.above
		swallowed := &spans[index]
		into.merge(swallowed.low, swallowed.high, swallowed.footing, swallowed.surface)
		into.above, swallowed.above, s.spare = swallowed.above, s.spare, index
	}
}

func (s *span) merge(low, high, footing int16, surface fine) {
	s.low, s.high, s.footing, s.surface = min(s.low, low), max(s.high, high), max(s.footing, footing), max(s.surface, surface)
}
