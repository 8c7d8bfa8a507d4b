package grid

import (
	"math"
	"sort"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid/internal/kernels"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/isa"
)

const (
	// MaxNeighbors is the most neighbours that a search finds for a point.
	MaxNeighbors = kernels.MaxNearest
	// Padding is how many spare elements a Query's slices need at the end of each row.
	Padding = lanes.MaxWidth
	// sight is how many points a point sees to its left, and to its right, in each strip.
	// It keeps a pile of points from costing quadratic time, and binds only in such a pile.
	sight = 256
	// maxWindows is the most strips that a patch searches together.
	maxWindows = 64
)

// Query asks for the K nearest neighbours of the points with ranks in [Lo, Hi).
//
// Squared distances are compared by their 14 leading bits, and ties go to the lower rank.
// The answer is the same on every back end, and for any way of dividing the ranks into queries.
type Query struct {
	Lo, Hi int
	K      int       // 1 to MaxNeighbors
	Range  []float32 // Range[i] is the distance, below 1e17, within which rank Lo+i looks
	// Found[j*Stride+i] receives the rank of the j-th nearest neighbour of rank Lo+i,
	// or Lo+i itself if there is none. Stride is at least Hi - Lo + Padding.
	Found  []int32
	Stride int
}

// Searcher answers queries. Each goroutine needs its own.
type Searcher struct {
	set   isa.Set
	index *Index
	lo    int
	strip int // the patch's, as an index of Index.strips
	// bound is how far to look first. It follows the previous patches and never affects an answer.
	bound   float32
	cursors [maxWindows]int // where each nearby strip's last window began
	windows [maxWindows]kernels.Window
	kernel  kernels.Search
}

// NewSearcher returns a Searcher, or an error if the CPU lacks the back end.
func NewSearcher(set isa.Set) (*Searcher, error) {
	set, err := set.Resolve()
	if err != nil {
		return nil, err
	}
	s := &Searcher{set: set}
	s.kernel.Candidates = make([]int32, kernels.MaxCandidates+2*sight+Padding)
	return s, nil
}

// Nearest answers q. It panics if q's slices are too short, and allocates nothing.
func (s *Searcher) Nearest(ix *Index, q Query) {
	size := q.Hi - q.Lo + Padding
	if q.Lo < 0 || q.Hi > ix.visible || q.K < 1 || q.K > MaxNeighbors || q.Stride < size ||
		len(q.Range) < size || len(q.Found) < q.K*q.Stride {
		panic("grid: a Query's ranks, K or slices are out of range")
	}
	k := &s.kernel
	k.X, k.Y, k.Range, k.Found, k.Stride, k.K = ix.x, ix.y, q.Range, q.Found, q.Stride, q.K
	s.index, s.lo = ix, q.Lo
	s.strip = sort.Search(len(ix.strips), func(i int) bool { return int(ix.strips[i].start) > q.Lo }) - 1
	for first := q.Lo; first < q.Hi; s.strip++ {
		for end := min(q.Hi, int(ix.strips[s.strip+1].start)); first < end; {
			size := min(s.set.Lanes(), end-first)
			s.searchPatch(first, size)
			first += size
		}
	}
}

// searchPatch looks as far as the previous patch needed to, and further if that was too little.
func (s *Searcher) searchPatch(first, size int) {
	k := &s.kernel
	k.First, k.Size, k.Slot = first, size, first-s.lo
	for bound := min(s.bound, k.Range[k.Slot]*1.001); ; {
		k.Count, k.BoundSq = 0, bound*bound
		margin := float32(bound * 1.001) // covers the rounding of distances
		k.Left, k.Right = k.X[first]-margin, k.X[first+size-1]+margin
		low, high := s.stripsWithin(margin)
		switch {
		case s.collectPatch(low, high):
		case size == 1:
			s.collectCrowded(low, high)
		default:
			s.divide(first, size, bound)
			return
		}
		s.rank()
		neededSq := math.Float32frombits(uint32(k.NeededSq))
		needed := geom.Sqrt(max(neededSq, 1e-30)) * 1.0001
		if neededSq <= k.BoundSq {
			s.bound = needed * 1.12
			return
		}
		bound = min(needed, max(2*bound, s.index.height))
	}
}

// divide searches a patch in parts. Halving helps only one that is long for its bound.
func (s *Searcher) divide(first, size int, bound float32) {
	part := 1
	if s.index.x[first+size-1]-s.index.x[first] > bound {
		part = (size + 1) / 2
	}
	for end := first + size; first < end; first += part {
		s.searchPatch(first, min(part, end-first))
	}
}

// stripsWithin returns the indexes [low, high) of the strips that the patch may reach.
func (s *Searcher) stripsWithin(margin float32) (low, high int) {
	ix, k := s.index, &s.kernel
	own := int64(ix.strips[s.strip].number)
	span := int64(min(float64(margin)*ix.perStrip, 1<<40)) + 1
	bottom, top := own-span, min(own+span, lastStrip)
	if k.Size == 1 && span < 1<<20 {
		bottom, top = int64(ix.stripAt(ix.y[k.First]-margin)), int64(ix.stripAt(ix.y[k.First]+margin))
	}
	low, high = s.strip, s.strip+1
	for low > 0 && int64(ix.strips[low-1].number) >= bottom {
		low--
	}
	for int64(ix.strips[high].number) <= top {
		high++
	}
	return low, high
}

// seek returns the first rank in [from, to) that is not left of x.
func (ix *Index) seek(from, to int, x float32) int {
	return from + sort.Search(to-from, func(i int) bool { return ix.x[from+i] >= x })
}

// collectPatch lists the candidates, unless there are so many that sight might bind.
func (s *Searcher) collectPatch(low, high int) bool {
	const lag = 48 // how far behind a cursor may be before a binary search is quicker
	ix, k := s.index, &s.kernel
	if high-low > maxWindows {
		return false
	}
	k.Windows = s.windows[:high-low]
	for i := range k.Windows {
		start, end := int(ix.strips[low+i].start), int(ix.strips[low+i+1].start)
		from := s.cursors[(low+i)&(maxWindows-1)]
		if from < start || from > end || from+lag < end && ix.x[from+lag] < k.Left {
			from = ix.seek(start, end, k.Left)
		}
		for from > start && ix.x[from-1] >= k.Left {
			if from -= 4; from < start || from > start+lag && ix.x[from-lag] >= k.Left {
				from = ix.seek(start, end, k.Left)
			}
		}
		if from+sight < end {
			if end = from + sight; ix.x[end] <= k.Right {
				return false
			}
		}
		k.Windows[i] = kernels.Window{From: from, To: end}
	}
	k.Collect(s.set)
	for i, window := range k.Windows {
		s.cursors[(low+i)&(maxWindows-1)] = window.From
	}
	return k.Count <= kernels.MaxCandidates
}

// collectCrowded lists the candidates in sight of one point. Whenever the list
// might overflow, it is cut down to the nearest so far.
func (s *Searcher) collectCrowded(low, high int) {
	ix, k := s.index, &s.kernel
	k.Count, k.Windows = 0, s.windows[:1]
	for i := low; i < high; i++ {
		if k.Count > kernels.MaxCandidates-2*sight-1 {
			s.rank()
			for j := range k.K {
				k.Candidates[j] = k.Found[j*k.Stride+k.Slot]
			}
			k.Count = k.K
		}
		start, end := int(ix.strips[i].start), int(ix.strips[i+1].start)
		left, right := k.First, k.First+1
		if i != s.strip {
			left = ix.seek(start, end, ix.x[k.First])
			right = left
		}
		k.Windows[0] = kernels.Window{From: ix.seek(max(start, left-sight), left, k.Left), To: min(end, right+sight)}
		k.Collect(s.set)
	}
}

func (s *Searcher) rank() {
	k := &s.kernel
	for g := range kernels.Group - 1 {
		k.Candidates[k.Count+g] = int32(s.index.visible) // padding, which is in no one's range
	}
	switch {
	case k.K <= 6:
		k.Nearest6(s.set)
	case k.K <= 10:
		k.Nearest10(s.set)
	case k.K <= 16:
		k.Nearest16(s.set)
	default:
		k.Nearest32(s.set)
	}
}
