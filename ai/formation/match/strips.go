package match

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// strips is a way to put points in order: along an axis into strips of one length, and then along each strip.
type strips struct {
	axis    geom.Vec2
	length  int
	spacing float32 // between neighbours, if the points were spread evenly
}

// stripsFor cuts across the longest axis of the points,
// so that strips are as far apart as the points within them.
func stripsFor(points []geom.Vec2) strips {
	var xx, xy, yy float64
	center := mean(points)
	for _, p := range points {
		x, y := float64(p.X-center.X), float64(p.Y-center.Y)
		xx, xy, yy = xx+float64(x*x), xy+float64(x*y), yy+float64(y*y)
	}
	if xx+yy == 0 {
		return strips{geom.V(1, 0), 1, 0}
	}
	n := float32(len(points))
	twice := geom.V(float32((xx-yy)/(xx+yy)), float32(2*xy/(xx+yy))) // at twice the axis's angle
	axis, bias := twice.Unit().Add(geom.V(1, 0)).Unit(), min(twice.Len(), 1)
	if axis == (geom.Vec2{}) {
		axis = geom.V(0, 1)
	}
	length := max(geom.Sqrt(n*geom.Sqrt((1-bias)/(1+bias))), 1)
	long := geom.Sqrt(float32(float32((xx+yy)/float64(n)) * (1 + bias) * 6)) // a side is √12 deviations
	return strips{axis, int(length + 0.5), long * length / n}
}

// sorter is the memory for putting points in strips.
type sorter struct {
	items, spare []item
	strip, next  []int32 // of each point, and where the next point of each strip goes
}

type item struct {
	key   uint16
	index int32
}

func (s *sorter) sort(order []int32, points []geom.Vec2, by strips) []int32 {
	n := len(points)
	s.items, s.spare, order = sized(s.items, n), sized(s.spare, n), sized(order, n)
	for i := range s.items {
		s.items[i].index = int32(i)
	}
	s.sortAlong(points, by.axis)
	s.strip, s.next = sized(s.strip, n), s.next[:0]
	for first := 0; first < n; first += by.length {
		for _, it := range s.items[first:min(first+by.length, n)] {
			s.strip[it.index] = int32(len(s.next))
		}
		s.next = append(s.next, int32(first))
	}
	s.sortAlong(points, by.axis.Left())
	for _, it := range s.items {
		next := &s.next[s.strip[it.index]]
		order[*next] = it.index
		*next++
	}
	return order
}

// sortAlong is a radix sort, on 16 bits of the distance along an axis.
func (s *sorter) sortAlong(points []geom.Vec2, axis geom.Vec2) {
	lo, hi := infinity, -infinity
	for _, p := range points {
		lo, hi = lanes.Min(lo, p.Dot(axis)), lanes.Max(hi, p.Dot(axis))
	}
	scale := 65535 / max(hi-lo, 1e-20)
	var counts [2][256]int32
	for i := range s.items {
		key := uint16((points[s.items[i].index].Dot(axis) - lo) * scale)
		s.items[i].key = key
		counts[0][key&255]++
		counts[1][key>>8]++
	}
	for digit := range counts {
		starts, total := &counts[digit], int32(0)
		for i, count := range starts {
			starts[i], total = total, total+count
		}
		for _, it := range s.items {
			d := uint8(it.key >> (8 * digit))
			s.spare[starts[d]] = it
			starts[d]++
		}
		s.items, s.spare = s.spare, s.items
	}
}
