package grid

import "github.com/throng/throng/internal/lanes"

// PatchSize is the most points in a Patch. It is the same on every back end.
const PatchSize = Padding

// Run is the ranks in [From, To).
type Run struct{ From, To int }

// Patch is a few consecutive points of a strip, and the points that may be near them.
type Patch struct {
	Run
	// Near is ascending, and holds every point within reach of one of the patch's, and those too.
	Near [3]Run
}

// Positions returns the coordinates by rank, followed by Padding spare elements. They are for reading only.
func (ix *Index) Positions() (x, y []float32) { return ix.x, ix.y }

// AppendPatches cuts the ranks in [lo, hi) into patches, for sums over all points in reach, which
// need no sorting. The points must not be discs, and reach must not exceed the strips' height.
func (ix *Index) AppendPatches(dst []Patch, lo, hi int, reach float32) []Patch {
	if len(ix.radius) > 0 || reach > ix.height {
		panic("grid: patches need points, in strips as high as their reach")
	}
	const longest = 6 // reaches: a sparse patch beside a crowd would have too much near it
	for s := ix.stripHolding(lo); lo < hi; s++ {
		var near [3]Run
		var ends [3]int
		for i := range near {
			if t := s + i - 1; t >= 0 && t < len(ix.strips)-1 && ix.strips[t].number == ix.strips[s].number+int32(i-1) {
				ends[i] = int(ix.strips[t+1].start)
				near[i].From = ix.seek(int(ix.strips[t].start), ends[i], ix.x[lo]-reach)
				near[i].To = near[i].From
			}
		}
		for end := min(hi, ends[1]); lo < end; {
			to := min(lo+PatchSize, end)
			for ix.x[to-1]-ix.x[lo] > longest*reach {
				to--
			}
			for i := range near {
				near[i].From = ix.pass(near[i].From, ends[i], ix.x[lo]-reach)
				near[i].To = ix.pass(max(near[i].From, near[i].To), ends[i], ix.x[to-1]+reach)
			}
			near[1] = Run{min(near[1].From, lo), max(near[1].To, to)} // far out, reach is lost to rounding
			dst, lo = append(dst, Patch{Run{lo, to}, near}), to
		}
	}
	return dst
}

// pass is seek for a rank that is seldom far. It counts, since a search's branches would be mispredicted.
func (ix *Index) pass(from, to int, x float32) int {
	const usual = 32
	if from+usual > to || ix.x[from+usual-1] < x {
		return ix.seek(from, to, x)
	}
	xs, before := (*[usual]float32)(ix.x[from:]), func(at float32) int { return lanes.Count(at < x) }
	from += 4 * (before(xs[3]) + before(xs[7]) + before(xs[11]) + before(xs[15]) + before(xs[19]) + before(xs[23]) + before(xs[27]))
	last := (*[3]float32)(ix.x[from:])
	return from + before(last[0]) + before(last[1]) + before(last[2])
}
