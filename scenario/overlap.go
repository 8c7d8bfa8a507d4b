package scenario

import (
	"math"
	"math/bits"
	"runtime"
	"slices"
	"sync"

	"github.com/throng/throng/soa"
)

// inParts splits n rows between the cores and returns the result of each part, in order.
func inParts[T any](n int, job func(lo, hi int) T) []T {
	const leastRows = 2048 // Fewer do not repay waking a core.
	results := make([]T, max(1, min(n/leastRows, 4*runtime.GOMAXPROCS(0))))
	size := soa.Chunks(n, len(results))
	var others sync.WaitGroup
	for part := 1; part < len(results); part++ {
		others.Go(func() { results[part] = job(soa.Span(part, size, n)) })
	}
	results[0] = job(0, size)
	others.Wait()
	return results
}

// cellKey hashes a grid cell. Cells side by side in a row get consecutive keys.
func cellKey(col, row int64) uint32 { return uint32(uint64(row)*0x9e3779b97f4a7c15>>32) + uint32(col) }

type disc struct {
	x, y, radius float32
	id           int32
}

// pair is two discs and their distance over the sum of their radii.
type pair struct {
	ratio float32
	a, b  int32
}

// coincident is the ratio below which no closer pair is looked for.
const coincident = 1e-5

// pairFinder finds the pair of discs that overlaps most. It shares no code with the
// simulation's neighbour search, whose faults it is there to catch.
//
// Only pairs closer than the best so far matter, so the grid's cells shrink with that
// ratio. While no pair is twice as close, a cell holds a bounded number of discs of one
// size class; when one is, the search starts again. So a stack costs linear time too.
type pairFinder struct {
	sorted  []disc
	keys    []uint32
	starts  []int32 // of each bucket in sorted
	mask    uint32
	perCell float64
	counts  func(a, b int32) bool // whether a pair does; nil if all do
}

// sizeClass is the exponent of a radius: radii of a class differ by less than a factor of two.
func sizeClass(radius float32) uint8 { return uint8(math.Float32bits(radius) >> 23) }

// closest returns the pair with the least ratio, or best if there is none below best's.
// It reorders discs.
func (f *pairFinder) closest(discs []disc, best pair) pair {
	for len(discs) > 0 {
		// Largest first, so that no disc searches a class before its stacks have been found.
		class, smaller, largest := splitLargest(discs)
		for again := true; again && best.ratio > coincident; {
			f.bin(class, 2*float64(best.ratio)*float64(largest))
			enough := best.ratio / 2
			if best = f.scan(f.sorted, best, enough, true); best.ratio >= enough {
				best = f.scan(smaller, best, enough, false)
			}
			again = best.ratio < enough
		}
		discs = smaller
	}
	return best
}

// splitLargest moves the discs of the largest size class to the front.
func splitLargest(discs []disc) (class, smaller []disc, largest float32) {
	for i := range discs {
		if discs[i].radius > largest {
			largest = discs[i].radius
		}
	}
	n := 0
	for i := range discs {
		if sizeClass(discs[i].radius) == sizeClass(largest) {
			discs[n], discs[i] = discs[i], discs[n]
			n++
		}
	}
	return discs[:n], discs[n:], largest
}

func (f *pairFinder) cellOf(d disc) (col, row int64) {
	return int64(math.Floor(float64(d.x) * f.perCell)), int64(math.Floor(float64(d.y) * f.perCell))
}

// bin counting-sorts discs by the hash of their cell.
func (f *pairFinder) bin(discs []disc, cellSize float64) {
	n, buckets := len(discs), 2<<bits.Len(uint(len(discs)+8))
	f.perCell, f.mask = 1/cellSize, uint32(buckets-1)
	f.sorted, f.keys = slices.Grow(f.sorted[:0], n)[:n], slices.Grow(f.keys[:0], n)[:n]
	f.starts = append(f.starts[:0], make([]int32, buckets+1)...)
	for i, d := range discs {
		f.keys[i] = cellKey(f.cellOf(d)) & f.mask
		f.starts[f.keys[i]]++
	}
	var sum int32
	for i, count := range f.starts {
		sum += count
		f.starts[i] = sum
	}
	for i, key := range f.keys {
		f.starts[key]--
		f.sorted[f.starts[key]] = discs[i]
	}
}

// scan compares discs with the binned ones, and stops early at a ratio below enough.
// If they are the binned ones themselves, each need only look right and up.
func (f *pairFinder) scan(discs []disc, best pair, enough float32, binned bool) pair {
	for _, found := range inParts(len(discs), func(lo, hi int) pair {
		best := best
		for i := lo; i < hi && best.ratio >= enough; i++ {
			d := discs[i]
			col, row := f.cellOf(d)
			if own := cellKey(col, row) & f.mask; binned && own < f.mask {
				best = f.nearest(d, f.sorted[i+1:f.starts[own+2]], best)
			} else {
				best = f.scanRow(d, col, row, f.scanRow(d, col, row-1, best))
			}
			best = f.scanRow(d, col, row+1, best)
		}
		return best
	}) {
		if found.ratio < best.ratio {
			best = found
		}
	}
	return best
}

// scanRow compares a disc with those in a cell and the two beside it.
func (f *pairFinder) scanRow(d disc, col, row int64, best pair) pair {
	first := cellKey(col-1, row) & f.mask
	if first+2 > f.mask { // They wrap round the table's end.
		best = f.nearest(d, f.sorted[:f.starts[2]], best)
	}
	return f.nearest(d, f.sorted[f.starts[first]:f.starts[min(first+2, f.mask)+1]], best)
}

func (f *pairFinder) nearest(d disc, others []disc, best pair) pair {
	for _, o := range others {
		dx, dy, reach := o.x-d.x, o.y-d.y, best.ratio*(d.radius+o.radius)
		if distSq := float32(dx*dx) + float32(dy*dy); distSq < reach*reach && o.id != d.id {
			ratio := float32(math.Sqrt(float64(distSq))) / (d.radius + o.radius)
			if ratio < best.ratio && (f.counts == nil || f.counts(d.id, o.id)) {
				best = pair{ratio, min(d.id, o.id), max(d.id, o.id)}
			}
		}
	}
	return best
}
