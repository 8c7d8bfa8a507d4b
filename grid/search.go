package grid

import (
	"sort"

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
	Guess  []float32 // nil, or likewise about how far its K-th neighbour is at most; it changes no answer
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
	set     isa.Set
	index   *Index
	strip   int // that is being searched, as an index of Index.strips
	bands   []band
	windows [maxWindows]kernels.Window
	kernel  kernels.Search
}

// band is the strips of one tier that some points may reach, as indexes of Index.strips.
type band struct {
	low, high int
	margin    float32 // the tier's largest radius
}

// NewSearcher returns a Searcher, or an error if the CPU lacks the back end.
func NewSearcher(set isa.Set) (*Searcher, error) {
	set, err := set.Resolve()
	if err != nil {
		return nil, err
	}
	s := &Searcher{set: set, bands: make([]band, 0, tiers)}
	k := &s.kernel
	k.Candidates, k.Numbers = make([]int32, kernels.MaxCandidates+3*sight+2*Padding), make([]int32, kernels.MaxCandidates+kernels.Group)
	for i := range k.Numbers {
		k.Numbers[i] = int32(i)
	}
	k.Caution = 1.12 + 0.12/float32(set.Lanes())
	return s, nil
}

// Nearest answers q. It panics if q's slices are too short, and allocates nothing.
func (s *Searcher) Nearest(ix *Index, q Query) {
	size := q.Hi - q.Lo + Padding
	if q.Lo < 0 || q.Hi > ix.Len() || q.K < 1 || q.K > MaxNeighbors || q.Stride < size || len(q.Range) < size || len(q.Clear) < size ||
		len(q.Found) < q.K*q.Stride || len(ix.radius) > 0 && len(q.Mask) < size || len(q.Guess) > 0 && len(q.Guess) < size {
		panic("grid: a Query's ranks, K or slices are out of range")
	}
	k := &s.kernel
	k.X, k.Y, k.Radius, k.Layer, k.Nobody = ix.x, ix.y, ix.radius, ix.layer, int32(ix.Len())
	k.Range, k.Guess, k.Mask, k.Found, k.Clear, k.Base, k.Stride, k.K = q.Range, q.Guess, q.Mask, q.Found, q.Clear, q.Lo, q.Stride, q.K
	s.index, s.strip = ix, ix.stripHolding(q.Lo)
	for first := q.Lo; first < q.Hi; s.strip++ {
		end := min(q.Hi, int(ix.strips[s.strip+1].start))
		s.searchRun(first, end)
		first = end
	}
}

func distanceOf(bits int) float32 { return lanes.FromBits(int32(bits)) }

// searchRun lets the kernel go along a strip, and sees to the patches at which it stops.
func (s *Searcher) searchRun(first, end int) {
	k := &s.kernel
	for first < end {
		usual := distanceOf(k.Usual)
		most := lanes.Max(float32(0.99*s.index.height)-s.index.largest[0], lanes.Min(1.5*usual, k.Range[first-k.Base]*kernels.Slack))
		if first = s.sweep(first, end, 0, most); first < end {
			size := min(s.set.Lanes(), end-first)
			s.searchPatch(first, size, s.nextBound())
			first += size
		}
	}
}

// nextBound returns how far a patch looks after it has stopped the kernel.
func (s *Searcher) nextBound() float32 {
	bound, needed := distanceOf(s.kernel.Bound), distanceOf(s.kernel.Needed)
	if needed == 0 {
		return bound
	}
	return lanes.Min(needed, lanes.Max(2*bound, s.index.height))
}

// searchPatch looks further and further, or in parts, until it is certain.
func (s *Searcher) searchPatch(first, size int, bound float32) {
	for ; s.sweep(first, first+size, bound, bound) == first; bound = s.nextBound() {
		switch {
		case s.kernel.Needed != 0:
		case size > 1:
			s.divide(first, size, bound)
			return
		case s.searchCrowded(first, bound):
			return
		}
	}
}

// divide searches a patch in parts. Halving helps only one that is long for its bound.
func (s *Searcher) divide(first, size int, bound float32) {
	part := 1
	if s.index.x[first+size-1]-s.index.x[first] > bound {
		part = (size + 1) / 2
	}
	for end := first + size; first < end; first += part {
		s.searchPatch(first, min(part, end-first), lanes.Min(bound, distanceOf(s.kernel.Usual)*s.kernel.Caution))
	}
}

// sweep searches from first towards end, and returns where it has stopped.
func (s *Searcher) sweep(first, end int, least, most float32) int {
	ix, k := s.index, &s.kernel
	s.findBands(first, end, most*kernels.Slack)
	reach, n := lanes.Min(lanes.Max(distanceOf(k.Usual)*k.Caution, least), most), 0
	for _, b := range s.bands {
		if n+b.high-b.low > maxWindows {
			k.Bound, k.Needed = int(lanes.Bits(reach)), 0
			return first
		}
		for i := b.low; i < b.high; i++ {
			w := &s.windows[n]
			w.Start, w.To, w.Margin = int(ix.strips[i].start), int(ix.strips[i+1].start), b.margin
			w.From = ix.seekFrom(w.From, w.Start, w.To, ix.x[first]-reach-b.margin)
			n++
		}
	}
	k.Windows, k.Sight, k.Kept = s.windows[:n], sight, 0
	return s.run(first, end, least, most)
}

func (s *Searcher) run(first, end int, least, most float32) int {
	k := &s.kernel
	k.First, k.End, k.Least, k.Most = first, end, least, most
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
	return k.First
}

func (s *Searcher) findBands(first, end int, bound float32) {
	ix := s.index
	own := ix.strips[s.strip]
	s.bands = s.bands[:0]
	for tier := ix.strips[0].tier(); tier <= ix.strips[len(ix.strips)-2].tier(); tier++ {
		b := band{s.strip, s.strip, float32(ix.largest[tier] * kernels.Slack)}
		margin := bound + b.margin
		var bottom, top int32
		if tier == own.tier() && end-first > 1 && margin < ix.height {
			bottom, top = max(own.number-1, int32(tier<<stripBits)), min(own.number+1, int32((tier+1)<<stripBits-1))
		} else {
			low, high := ix.y[first], ix.y[first]
			for _, y := range ix.y[first+1 : end] {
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
	const lag = 24 // how wrong a guess may be before a binary search is quicker
	if guess < from || guess > to {
		guess = from
	}
	if guess+lag < to && ix.x[guess+lag] < x || guess-lag >= from && ix.x[guess-lag] >= x {
		return ix.seek(from, to, x)
	}
	for guess > from && ix.x[guess-1] >= x {
		guess = max(guess-4, from)
	}
	return guess
}

// searchCrowded goes through the points in sight of one, a strip at a time, keeping the nearest so far.
// It reports whether the bound was enough.
func (s *Searcher) searchCrowded(rank int, bound float32) (certain bool) {
	ix, k := s.index, &s.kernel
	usual := k.Usual
	k.Kept, k.Windows, k.Sight = 0, s.windows[:1], 3*sight
	for _, b := range s.bands {
		for i := b.low; i < b.high; i++ {
			start, end := int(ix.strips[i].start), int(ix.strips[i+1].start)
			left, right := rank, rank+1
			if i != s.strip {
				left = ix.seek(start, end, ix.x[rank])
				right = left
			}
			from := ix.seek(max(start, left-sight), left, ix.x[rank]-float32(bound*kernels.Slack)-b.margin)
			k.Windows[0], k.Usual = kernels.Window{Start: from, From: from, To: min(end, right+sight), Margin: b.margin}, usual
			certain = s.run(rank, rank+1, bound, bound) > rank
			for j := range k.K {
				k.Candidates[j] = k.Found[j*k.Stride+rank-k.Base]
			}
			k.Kept = k.K
		}
	}
	return certain
}
