// Package carve cuts a square into convex polygons along given segments. It works on a lattice,
// where every test of orientation is exact, so no input can make it inconsistent.
package carve

import (
	"image"
	"math/bits"
)

// MaxSide keeps the products that find a crossing within 63 bits.
const MaxSide = 1 << 20

// Point is a point of the lattice.
type Point struct{ X, Y int32 }

// Segment is a line that no polygon may cross. Segments are the outlines of shapes, and the depth
// of a point is the number of shapes over it: it is greater by Rise on the left than on the right.
type Segment struct {
	A, B Point
	Rise int32
}

// Box returns the smallest rectangle that holds the points, with Max among them.
func Box(points ...Point) image.Rectangle {
	low, high := points[0], points[0]
	for _, p := range points[1:] {
		low, high = Point{min(low.X, p.X), min(low.Y, p.Y)}, Point{max(high.X, p.X), max(high.Y, p.Y)}
	}
	return image.Rectangle{Min: image.Pt(int(low.X), int(low.Y)), Max: image.Pt(int(high.X), int(high.Y))}
}

// turn is positive if c lies left of the line from a to b.
func turn(a, b, c Point) int64 {
	return int64(b.X-a.X)*int64(c.Y-a.Y) - int64(b.Y-a.Y)*int64(c.X-a.X)
}

// along is positive if c lies ahead of a, as seen towards b.
func along(a, b, c Point) int64 {
	return int64(b.X-a.X)*int64(c.X-a.X) + int64(b.Y-a.Y)*int64(c.Y-a.Y)
}

func opposite(a, b int64) bool { return a < 0 && b > 0 || a > 0 && b < 0 }

// Carver holds a constrained Delaunay triangulation. Its zero value is ready, and it reuses its memory.
type Carver struct {
	points []Point
	// Triangle t has the half-edges 3t, 3t+1 and 3t+2, with its inside on their left.
	edges   []halfEdge
	leaving []int32 // by point: one half-edge that starts there
	labels  []uint8 // by triangle
	doubt   float64 // how far rounding may move the circle test
	last    int32   // where the next walk starts
	steps   uint32

	order           []uint64
	ids, stack      []int32
	crossed, fresh  [][2]int32
	depths          []int32
	before, after   []int32
	polygonOf       []int32
	candidates      Groups
	hot, met        []Point
	pieces          []Segment
	lines, hotCells Groups
}

type halfEdge struct {
	from, twin int32
	rise       int32
	fixed      bool
}

func next(e int32) int32 {
	if uint32(e)%3 == 2 {
		return e - 2
	}
	return e + 1
}

func previous(e int32) int32 {
	if uint32(e)%3 == 0 {
		return e + 2
	}
	return e - 1
}

func (c *Carver) start(e int32) Point { return c.points[c.edges[e].from] }

// outerPoints is the number of points that lie round the square, so that its border needs no special case.
const outerPoints = 4

// Triangulate starts afresh with the square from 0 to side. The segments must lie in it and must
// not cross, though they may touch and overlap: see [Carver.Untangle].
func (c *Carver) Triangulate(side int32, segments []Segment) {
	low, high := -side/2, side+side/2
	c.points = append(c.points[:0], Point{low, low}, Point{high, low}, Point{high, high}, Point{low, high})
	c.edges = append(c.edges[:0], halfEdge{from: 0, twin: -1}, halfEdge{from: 1, twin: -1}, halfEdge{from: 2, twin: 3},
		halfEdge{from: 0, twin: 2}, halfEdge{from: 2, twin: -1}, halfEdge{from: 3, twin: -1})
	c.last, c.steps = 0, 0
	area := float64(side) * float64(side)
	c.doubt = area * area / (1 << 42)

	var corners [4]int32
	for i, p := range [4]Point{{0, 0}, {side, 0}, {side, side}, {0, side}} {
		corners[i] = c.insert(p)
	}
	c.insertEnds(side, segments)
	c.leaving = Resize(c.leaving, len(c.points))
	for e, edge := range c.edges {
		c.leaving[edge.from] = int32(e)
	}
	for i, corner := range corners {
		c.constrain(corner, corners[(i+1)%4], 0)
	}
	for i, s := range segments {
		c.constrain(c.ids[2*i], c.ids[2*i+1], s.Rise)
	}
}

// Label gives every triangle the label that choose returns for its depth and its middle. Label 0 is
// left out of all results. depthAt is asked about one point, which lies well clear of all segments.
func (c *Carver) Label(depthAt func(x, y float64) int, choose func(depth int, x, y float64) uint8) {
	const unknown = -1 << 31
	count := len(c.edges) / 3
	c.labels, c.depths = Resize(c.labels, count), Resize(c.depths, count)
	clear(c.labels)
	seed, roomiest := int32(0), int64(-1)
	for e := int32(0); int(e) < len(c.edges); e += 3 {
		if c.depths[e/3] = 0; min(c.edges[e].from, c.edges[e+1].from, c.edges[e+2].from) < outerPoints {
			continue
		}
		c.depths[e/3] = unknown
		p, q, r := c.start(e), c.start(e+1), c.start(e+2)
		longest := max(along(p, q, q), along(q, r, r), along(r, p, p))
		if width := turn(p, q, r) >> (bits.Len64(uint64(longest)) / 2); width > roomiest {
			seed, roomiest = e/3, width
		}
	}
	c.depths[seed] = int32(depthAt(c.middle(seed)))
	c.stack = append(c.stack[:0], seed)
	for len(c.stack) > 0 {
		t := pop(&c.stack)
		x, y := c.middle(t)
		c.labels[t] = choose(int(c.depths[t]), x, y)
		for _, edge := range c.edges[3*t : 3*t+3] {
			if beyond := edge.twin / 3; c.depths[beyond] == unknown {
				c.depths[beyond] = c.depths[t] - edge.rise
				c.stack = append(c.stack, beyond)
			}
		}
	}
}

func (c *Carver) middle(triangle int32) (x, y float64) {
	p, q, r := c.start(3*triangle), c.start(3*triangle+1), c.start(3*triangle+2)
	return float64(float64(p.X+q.X+r.X) * (1.0 / 3)), float64(float64(p.Y+q.Y+r.Y) * (1.0 / 3))
}

// Outline visits the edges that have a label on their left and none on their right, each as the
// points before, at its start, at its end and after.
func (c *Carver) Outline(visit func(before, a, b, after Point)) {
	outer := func(e int32) bool { return c.labels[c.edges[e].twin/3] == 0 }
	for e := range int32(len(c.edges)) {
		if c.labels[e/3] == 0 || !outer(e) {
			continue
		}
		before, after := previous(e), next(e)
		for !outer(before) {
			before = previous(c.edges[before].twin)
		}
		for !outer(after) {
			after = next(c.edges[after].twin)
		}
		visit(c.start(before), c.start(e), c.start(after), c.start(next(after)))
	}
}

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}
