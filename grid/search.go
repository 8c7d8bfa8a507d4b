package grid

import (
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
// Among discs, the distance is from a centre to the other's surface.
// The answer is the same on every back end, and for any way of dividing the ranks into queries.
type Query struct {
	Lo, Hi int
	K      int       // 1 to MaxNeighbors
	Range  []float32 // Range[i] is the distance, below 1e17, within which rank Lo+i looks
	Mask   []int32   // likewise, the layers that it looks for; needed only among discs
	// Found[j*Stride+i] receives the rank of the j-th nearest neighbour of rank Lo+i,
	// or Lo+i itself if there is none. Stride is at least Hi - Lo + Padding.
	Found  []int32
	Stride int
	// Clear[i] receives a distance within which every point was found: that of the K-th, or the range.
	Clear []float32
}

// Searcher answers queries. Each goroutine needs its own.
type Searcher struct {
	set   isa.Set
	index *Index
	lo    int
	strip int // the patch's, as an index of Index.strips
	// A patch first looks caution times as far as the previous ones needed to. That never affects an answer.
	usual, caution float32
	bands          []band
	windows        [maxWindows]kernels.Window // the previous patch's say where to look for the next one's
	kernel         kernels.Search
}

// band is the part of one tier that a patch may reach.
type band struct {
	low, high   int // indexes of Index.strips
	left, right float32
}

// NewSearcher returns a Searcher, or an error if the CPU lacks the back end.
func NewSearcher(set isa.Set) (*Searcher, error) {
	set, err := set.Resolve()
	if err != nil {
		return nil, err
	}
	s := &Searcher{set: set, caution: 1.12 + 0.12/float32(set.Lanes()), bands: make([]band, 0, tiers)}
	s.kernel.Candidates = make([]int32, kernels.MaxCandidates+2*sight+Padding)
	return s, nil
}

// Nearest answers q. It panics if q's slices are too short, and allocates nothing.
func (s *Searcher) Nearest(ix *Index, q Query) {
	size := q.Hi - q.Lo + Padding
	if q.Lo < 0 || q.Hi > ix.Len() || q.K < 1 || q.K > MaxNeighbors || q.Stride < size ||
		len(q.Range) < size || len(q.Clear) < size || len(q.Found) < q.K*q.Stride || len(ix.radius) > 0 && len(q.Mask) < size {
		panic("grid: a Query's ranks, K or slices are out of range")
	}
	k := &s.kernel
	k.X, k.Y, k.Radius, k.Layer = ix.x, ix.y, ix.radius, ix.layer
	k.Clear = q.Clear
	k.Range, k.Mask, k.Found, k.Stride, k.K = q.Range, q.Mask, q.Found, q.Stride, q.K
	s.index, s.lo, s.strip = ix, q.Lo, ix.stripHolding(q.Lo)
	for first := q.Lo; first < q.Hi; s.strip++ {
		for end := min(q.Hi, int(ix.strips[s.strip+1].start)); first < end; {
			size := min(s.set.Lanes(), end-first)
			s.searchPatch(first, size)
			first += size
		}
	}
}

// searchPatch guesses how far to look, and looks again if that was too little.
func (s *Searcher) searchPatch(first, size int) {
	k := &s.kernel
	k.First, k.Size, k.Slot = first, size, first-s.lo
	for bound := lanes.Min(s.usual*s.caution, k.Range[k.Slot]*kernels.Slack); ; {
		k.Count, k.Bound = 0, bound*kernels.Slack
		s.findBands()
		switch {
		case s.collectPatch():
		case size == 1:
			s.collectCrowded()
		default:
			s.divide(first, size, bound)
			return
		}
		s.rank()
		needed := geom.Sqrt(lanes.Max(lanes.FromBits(int32(k.NeededSq)), 1e-30))
		if needed <= bound {
			s.usual = lanes.Min(s.usual+float32((needed-s.usual)/4), 2*needed)
			return
		}
		bound = lanes.Min(needed, lanes.Max(2*bound, s.index.height))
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

func (s *Searcher) findBands() {
	ix, k := s.index, &s.kernel
	own := ix.strips[s.strip]
	s.bands = s.bands[:0]
	for tier := ix.strips[0].tier(); tier <= ix.strips[len(ix.strips)-2].tier(); tier++ {
		margin := k.Bound + float32(ix.largest[tier]*kernels.Slack)
		b := band{s.strip, s.strip, ix.x[k.First] - margin, ix.x[k.First+k.Size-1] + margin}
		var bottom, top int32
		if tier == own.tier() && k.Size > 1 && margin < ix.height {
			bottom, top = max(own.number-1, int32(tier<<stripBits)), min(own.number+1, int32((tier+1)<<stripBits-1))
		} else {
			low, high := ix.y[k.First], ix.y[k.First]
			for _, y := range ix.y[k.First+1 : k.First+k.Size] {
				low, high = lanes.Min(low, y), lanes.Max(high, y)
			}
			bottom, top = ix.stripAt(tier, low-margin), ix.stripAt(tier, high+margin)
		}
		if tier != own.tier() {
			b.low = sort.Search(len(ix.strips), func(i int) bool { return ix.strips[i].number >= bottom })
			b.high = b.low
		}
		for b.low > 0 && ix.strips[b.low-1].number >= bottom {
			b.low--
		}
		for ix.strips[b.high].number <= top {
			b.high++
		}
		s.bands = append(s.bands, b)
	}
}

// seek returns the first rank in [from, to) that is not left of x.
func (ix *Index) seek(from, to int, x float32) int {
	return from + sort.Search(to-from, func(i int) bool { return ix.x[from+i] >= x })
}

// seekFrom is seek with a guess, and may return a rank somewhat too early.
func (ix *Index) seekFrom(guess, from, to int, x float32) int {
	const lag = 48 // how wrong a guess may be before a binary search is quicker
	if guess < from || guess > to || guess+lag < to && ix.x[guess+lag] < x || guess-lag >= from && ix.x[guess-lag] >= x {
		return ix.seek(from, to, x)
	}
	for guess > from && ix.x[guess-1] >= x {
		guess = max(guess-4, from)
	}
	return guess
}

// collectPatch lists the candidates, unless there are so many that sight might bind.
func (s *Searcher) collectPatch() bool {
	ix, k := s.index, &s.kernel
	n := 0
	for _, b := range s.bands {
		if n+b.high-b.low > maxWindows {
			return false
		}
		for i := b.low; i < b.high; i++ {
			end := int(ix.strips[i+1].start)
			from := ix.seekFrom(s.windows[n].From, int(ix.strips[i].start), end, b.left)
			if from+sight < end {
				if end = from + sight; ix.x[end] <= b.right {
					return false
				}
			}
			s.windows[n] = kernels.Window{From: from, To: end, Left: b.left, Right: b.right}
			n++
		}
	}
	k.Windows = s.windows[:n]
	k.Collect(s.set)
	return k.Count <= kernels.MaxCandidates
}

// collectCrowded lists the candidates in sight of one point. Whenever the list
// might overflow, it is cut down to the nearest so far.
func (s *Searcher) collectCrowded() {
	ix, k := s.index, &s.kernel
	k.Count, k.Windows = 0, s.windows[:1]
	for _, b := range s.bands {
		for i := b.low; i < b.high; i++ {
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
			from := ix.seek(max(start, left-sight), left, b.left)
			k.Windows[0] = kernels.Window{From: from, To: min(end, right+sight), Left: b.left, Right: b.right}
			k.Collect(s.set)
		}
	}
}

func (s *Searcher) rank() {
	k := &s.kernel
	for g := range kernels.Group - 1 {
		k.Candidates[k.Count+g] = int32(s.index.Len()) // padding, which is in no one's range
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
