package grid

import (
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid/internal/kernels"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/isa"
)

// curve sorts points along a Hilbert curve, so that any run of them is a compact patch.
type curve struct {
	x, y        []float32
	places      []int32
	keys, spare []uint64
}

// reserve makes room for sorting n points.
func (c *curve) reserve(n int) {
	c.x, c.y, c.places = resized(c.x, n+padding, 0), resized(c.y, n+padding, 0), resized(c.places, n+padding, 0)
	c.keys, c.spare = resized(c.keys, n, 0), resized(c.spare, n, 0)
}

// sort orders rows, for which there must be room. Those at one point keep their order.
func (c *curve) sort(set isa.Set, rows []int32, x, y []float32) {
	c.refine(set, rows, c.keys[:len(rows)], x, y)
}

// refine sorts again each crowd that shares a place, so that a far outlier does not blur the rest.
func (c *curve) refine(set isa.Set, rows []int32, keys []uint64, x, y []float32) {
	if len(rows) <= kernels.Fan || !c.trace(set, rows, x, y) {
		return
	}
	for i, row := range rows {
		keys[i] = uint64(c.places[i])<<32 | uint64(row)
	}
	sortByPlace(keys, c.spare[:len(keys)])
	for i, key := range keys {
		rows[i] = int32(uint32(key))
	}
	for lo := 0; lo+kernels.Fan < len(keys); lo++ {
		if place, hi := keys[lo]>>32, lo+kernels.Fan; keys[hi]>>32 == place {
			for hi < len(keys) && keys[hi]>>32 == place {
				hi++
			}
			c.refine(set, rows[lo:hi], keys[lo:hi], x, y)
			lo = hi - 1
		}
	}
}

// trace fills in places, unless the points are all but one.
func (c *curve) trace(set isa.Set, rows []int32, x, y []float32) bool {
	low, high := geom.V(far, far), geom.V(-far, -far)
	for i, row := range rows {
		c.x[i], c.y[i] = x[row], y[row]
		low = geom.V(lanes.Min(x[row], low.X), lanes.Min(y[row], low.Y))
		high = geom.V(lanes.Max(x[row], high.X), lanes.Max(y[row], high.Y))
	}
	side := max(high.X-low.X, high.Y-low.Y)
	if side < 1e-20 {
		return false
	}
	const span = 4096 // of one call, since assembly cannot be preempted
	for lo := 0; lo < len(rows); lo += span {
		k := kernels.Curve{
			Size: min(span, len(rows)-lo), X: c.x[lo:], Y: c.y[lo:], Places: c.places[lo:],
			Corner: low, Scale: (1<<kernels.CurveBits - 1) / side,
		}
		k.Trace(set)
	}
	return true
}

// sortByPlace is a radix sort of two digits.
func sortByPlace(keys, spare []uint64) {
	const digits = 1 << kernels.CurveBits
	if len(keys) < digits/16 {
		slices.Sort(keys)
		return
	}
	var low, high [digits]uint32
	for _, key := range keys {
		low[key>>32%digits]++
		high[key>>(32+kernels.CurveBits)%digits]++
	}
	var lowSum, highSum uint32
	for digit := range digits {
		low[digit], lowSum = lowSum, lowSum+low[digit]
		high[digit], highSum = highSum, highSum+high[digit]
	}
	for _, key := range keys {
		at := &low[key>>32%digits]
		spare[*at] = key
		*at++
	}
	for _, key := range spare {
		at := &high[key>>(32+kernels.CurveBits)%digits]
		keys[*at] = key
		*at++
	}
}
