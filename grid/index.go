// Package grid is the spatial hash: it puts points in order and finds their nearest neighbours.
//
// The plane is cut into horizontal strips, anchored to the origin. Points are ordered by
// strip, then x, then row, and a point's number in that order is its rank.
// Points of consecutive ranks make a compact patch, which suits vector code. Only strips that
// hold points exist, so memory follows the points and not their bounding box.
//
// Discs that are large for the strips go into further tiers of taller strips, after all
// the others, so that one giant does not make everyone search further.
package grid

import (
	"iter"
	"math"
	"sort"

	"github.com/throng/throng/internal/lanes"
)

// Points is the input of Build: columns of equal length, one row per point.
type Points struct {
	X, Y []float32 // finite
	// A row whose Flags have a bit of Hide is left out. Flags may be nil if Hide is zero.
	Flags []uint8
	Hide  uint8
	// Radius and Layer are both nil or both set. They make the points discs: searches
	// then measure to their surfaces, and find only those with a bit of Query.Mask in Layer.
	Radius []float32
	Layer  []uint32
}

// Index holds points in order of rank. The zero value is empty and ready for Build.
// Between builds, any number of goroutines may read it.
type Index struct {
	x, y    []float32 // by rank, and followed by padding
	radius  []float32 // likewise; empty unless the points are discs
	layer   []int32
	rows    []uint32
	strips  []strip // ascending, and ended by one that starts after the last rank
	longest int     // of them, in ranks
	height  float32
	perUnit [tiers]float64 // 1 / the height of each tier's strips
	largest [tiers]float32 // radius in each tier
	sorter
}

// strip is a run of ranks. Its number is its tier, then stripBits for its place along y.
type strip struct{ number, start int32 }

const (
	tiers     = 8
	stripBits = 27
	stripZero = 1 << (stripBits - 1) // the number of tier 0's strip that starts at y = 0
	// far is the coordinate of padding: out of anyone's range, yet its square is finite.
	far     = 1e18
	padding = 2 * lanes.MaxWidth
)

func (s strip) tier() int { return int(s.number >> stripBits) }

// Len returns the number of points that are not hidden.
func (ix *Index) Len() int { return len(ix.rows) }

// Rows returns the row of each rank. It is valid until the next Build.
func (ix *Index) Rows() []uint32 { return ix.rows }

// Span returns about how far apart the ranks of neighbours can be, for prefetching. It is at most
// 4096, as rows from further on would leave the cache again before their turn.
func (ix *Index) Span() int { return min(ix.longest, 4096) }

// AppendHidden appends, in order, those of the first n rows that have no rank.
func (ix *Index) AppendHidden(dst []uint32, n int) []uint32 {
	if ix.Len() == n {
		return dst
	}
	for _, row := range ix.rows {
		ix.isKept[row] = 1
	}
	for row, ranked := range ix.isKept[:n] {
		if ranked == 0 {
			dst = append(dst, uint32(row))
		}
	}
	clear(ix.isKept)
	return dst
}

// Renumber tells the index that the caller has moved the row of each rank to first + rank.
// It only saves time in the next Build.
func (ix *Index) Renumber(first int) {
	for rank := range ix.rows {
		ix.rows[rank] = uint32(first + rank)
	}
	for i := range ix.fences {
		fence := &ix.fences[i]
		fence.key = fence.key&^math.MaxUint32 | uint64(ix.rows[(i+1)*sortChunk])
	}
}

func (ix *Index) stripAt(tier int, y float32) int32 {
	along := int64(math.Floor(float64(y) * ix.perUnit[tier]))
	return int32(tier<<stripBits) + stripZero + int32(min(max(along, -stripZero), stripZero-1))
}

func (ix *Index) tierOf(radius float32) (tier int) {
	for limit := ix.height / 3; radius > limit && tier < tiers-1; limit *= 4 {
		tier++
	}
	return tier
}

// stripHolding returns the index in strips of the one that has a rank.
func (ix *Index) stripHolding(rank int) int {
	return sort.Search(len(ix.strips), func(i int) bool { return int(ix.strips[i].start) > rank }) - 1
}

// Strips yields the part of each strip that lies in the ranks [lo, hi), and its number, which
// is one more than that of the strip below.
func (ix *Index) Strips(lo, hi int) iter.Seq2[Run, int32] {
	return func(yield func(Run, int32) bool) {
		for i := ix.stripHolding(lo); lo < hi; i++ {
			end := min(hi, int(ix.strips[i+1].start))
			if !yield(Run{lo, end}, ix.strips[i].number) {
				return
			}
			lo = end
		}
	}
}

// StripHeight returns a good height of strips for discs that mostly have the given radius.
// It moves in steps, so that a few more discs rarely change the order of the others.
func StripHeight(radius float32) float32 {
	const exponentBits = 0x7f800000
	return 12 * math.Float32frombits(math.Float32bits(radius)&exponentBits)
}
