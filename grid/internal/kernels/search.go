// Package kernels is the vector code of the nearest-neighbour search.
package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

const (
	// MaxCandidates is how many points one search compares. A candidate's number takes the
	// place of the low bits of its squared distance, so one integer orders by both.
	MaxCandidates = 1 << 10
	numberBits    = MaxCandidates - 1
	// Slack widens a distance by more than rounding can take from it.
	Slack = 1.001
	// Group is how many candidates are taken at once; Count must be padded to a multiple.
	Group = 4
	// MaxNearest is the longest list of neighbours.
	MaxNearest = 1 << levels
	levels     = 5
)

// Window is a run of ranks within one strip.
type Window struct {
	Start, From, To int     // it is [Start, To), and From is about where the next patch's candidates begin
	Margin          float32 // the largest radius in it
}

// Search is the search of consecutive points of a strip. They are taken a patch at a time, one in each lane.
type Search struct {
	X, Y    []float32 // by rank
	Radius  []float32 // by rank; empty unless the points are discs
	Layer   []int32
	Nobody  int32   // a rank of the padding, which is in no one's range
	Numbers []int32 // 0, 1, 2, ... for each candidate

	// The ranks to search. A patch that is crowded, or has not looked far enough, stops First there.
	First, End int
	Windows    []Window
	Sight      int // the most ranks of a window that a patch may go through
	// No patch looks further than Most, or less far than Least. Between those it looks as far as its
	// Guess or, without that, Caution times as far as the last ones needed to.
	Least, Most, Caution float32
	Usual, Bound, Needed int // the bits of those distances, for the last patch; Needed is 0 if it was crowded

	Candidates []int32 // ranks, ascending
	Kept       int     // how many there are to begin with

	// These are indexed by rank - Base.
	Range, Guess []float32 // Guess may be empty
	Mask         []int32   // for discs
	Found        []int32   // a row for each of the K nearest
	Clear        []float32 // the distance of the K-th
	Base         int
	Stride, K    int
}

// The lists live in registers, so there is a kernel for each of a few lengths.

//lanes:kernel
func (k *Search) nearest6() { k.sweep(6) }

//lanes:kernel
func (k *Search) nearest10() { k.sweep(10) }

//lanes:kernel
func (k *Search) nearest16() { k.sweep(16) }

//lanes:kernel
func (k *Search) nearest32() { k.sweep(MaxNearest) }

func (k *Search) sweep(length int) {
	first, usual, going := k.First, lanes.FromBits(int32(k.Usual)), 1
	var bound, needed float32
	for first < k.End && going > 0 {
		inPatch := lanes.Index(first) < int32(k.End)
		bound, needed, going = k.bound(first, inPatch, usual), 0, 0
		if count := k.collect(first, inPatch, bound*Slack); count <= MaxCandidates {
			needed = k.nearest(length, first, count, inPatch)
			if lanes.Any(needed <= bound) {
				usual = lanes.Min(usual+float32((needed-usual)*0.25), 2*needed)
				first, going = first+lanes.Width(), 1
			}
		}
	}
	k.First, k.Usual = first, lanes.Shared(lanes.Bits(usual))
	k.Bound, k.Needed = lanes.Shared(lanes.Bits(bound)), lanes.Shared(lanes.Bits(needed))
}

func (k *Search) bound(first int, inPatch bool, usual float32) float32 {
	bound := lanes.Min(usual*k.Caution, k.Range[first-k.Base]*Slack)
	if len(k.Guess) > 0 {
		guess := lanes.Min(lanes.Load(k.Guess, first-k.Base), lanes.Load(k.Range, first-k.Base)*Slack)
		if !inPatch {
			guess = 0
		}
		bound = lanes.Highest(guess)
	}
	return lanes.Min(lanes.Max(bound, k.Least), k.Most)
}

func (k *Search) points(first int) geom.Vec2 {
	return geom.V(lanes.Load(k.X, first), lanes.Load(k.Y, first))
}

// collect lists the points within bound of a patch's bounding box, and returns how many there are.
// That is more than MaxCandidates if it has given up.
func (k *Search) collect(first int, inPatch bool, bound float32) int {
	own, next := k.points(first), first+lanes.Count(inPatch)
	if !inPatch {
		own.Y = k.Y[first]
	}
	low, high := geom.V(k.X[first], lanes.Lowest(own.Y)), geom.V(k.X[next-1], lanes.Highest(own.Y))
	count := k.Kept
	for w := 0; w < len(k.Windows) && count <= MaxCandidates; w++ {
		margin := bound + k.Windows[w].Margin
		left, right, nextLeft := low.X-margin, high.X+margin, high.X-float32(1.125*margin)
		at, to := k.Windows[w].From, k.Windows[w].To
		for at > k.Windows[w].Start && lanes.Any(k.X[at-1] >= left) {
			at--
		}
		from, furthest := at, at+k.Sight
		for ; at < to && at < furthest && lanes.Any(k.X[at] <= right); at += lanes.Width() {
			rank, p := lanes.Index(at), k.points(at)
			inWindow := rank < int32(to)
			outside := geom.V(beyond(p.X, low.X, high.X), beyond(p.Y, low.Y, high.Y))
			reach := bound
			if len(k.Radius) > 0 {
				reach += float32(lanes.Load(k.Radius, at) * Slack)
			}
			near := inWindow && outside.LenSq() <= reach*reach
			lanes.Pack(k.Candidates, count, near, rank)
			count += lanes.Count(near)
			from += lanes.Count(inWindow && p.X < nextLeft)
		}
		if at >= furthest {
			count = MaxCandidates + 1
		}
		k.Windows[w].From = from
	}
	return count
}

func beyond(v, low, high float32) float32 {
	if lanes.Width() > 1 { // a single point is its own box
		low = lanes.Min(lanes.Max(v, low), high)
	}
	return v - low
}

// nearest finds each lane's K nearest candidates. A lane's own rank stands for none.
// It returns the bound that makes the result certain.
func (k *Search) nearest(length, first, count int, inPatch bool) float32 {
	for g := 0; g < Group-1; g += lanes.Width() {
		lanes.Store(k.Candidates, count+g, k.Nobody)
	}
	slot := first - k.Base
	self, reach := lanes.Index(first), lanes.Load(k.Range, slot)
	limit := lanes.Bits(reach*reach) &^ numberBits
	var best [MaxNearest]int32
	for j := range length {
		best[j] = limit
	}
	if len(k.Radius) > 0 {
		k.compare(&best, length, first, count, true)
	} else {
		k.compare(&best, length, first, count, false)
	}
	last := limit
	for j := range length {
		if j < k.K {
			last = best[j]
			neighbor := lanes.Lookup(k.Candidates, count+1, last&numberBits)
			if last == limit {
				neighbor = self
			}
			lanes.Store(k.Found, slot+j*k.Stride, neighbor)
		}
	}
	lanes.Store(k.Clear, slot, geom.Sqrt(lanes.FromBits(last&^numberBits)))
	if !inPatch {
		last = 0
	}
	return lanes.Highest(geom.Sqrt(lanes.Max(lanes.FromBits(last|numberBits), 1e-30)))
}

// compare merges every candidate into the lists, which start full of the key of the range.
func (k *Search) compare(best *[MaxNearest]int32, length, first, count int, discs bool) {
	self, own, limit := lanes.Index(first), k.points(first), best[0]
	var mask int32
	if discs {
		mask = lanes.Load(k.Mask, first-k.Base)
	}
	for c := 0; c < count; c += Group {
		var keys [Group]int32
		for g := range Group {
			rank := lanes.Shared(k.Candidates[c+g])
			distSq, counts := geom.V(k.X[rank], k.Y[rank]).Sub(own).LenSq(), k.Candidates[c+g] != self
			if discs {
				// The second term keeps the order of discs that the point is inside.
				distance := geom.Sqrt(distSq)
				distance = lanes.Max(distance-k.Radius[rank], distance*(1.0/16))
				distSq, counts = distance*distance, counts && k.Layer[rank]&mask != 0
			}
			keys[g] = lanes.Bits(distSq)&^numberBits | k.Numbers[c+g]
			if !counts {
				keys[g] = limit
			}
		}
		if lanes.Width() == 1 {
			insert(best, length, &keys)
		} else {
			merge(best, length, &keys)
		}
	}
}

// insert is merge for a single lane, where real branches do less work than a network.
func insert(best *[MaxNearest]int32, length int, keys *[Group]int32) {
	for _, key := range keys {
		j := length - 1
		if key >= best[j] {
			continue
		}
		for ; j > 0 && key < best[j-1]; j-- {
			best[j] = best[j-1]
		}
		best[j] = key
	}
}

// merge keeps the least of a sorted list and a group of keys. The list with the sorted group
// laid backwards over its end rises and then falls, which a bitonic merger sorts in about half
// the steps that inserting the keys one by one takes.
func merge(best *[MaxNearest]int32, length int, keys *[Group]int32) {
	order(&keys[0], &keys[1])
	order(&keys[2], &keys[3])
	order(&keys[0], &keys[2])
	order(&keys[1], &keys[3])
	order(&keys[1], &keys[2])
	last := length - 1
	for g := range Group {
		best[last-g] = min(best[last-g], keys[g])
	}
	for level := range levels {
		stride := MaxNearest >> (level + 1)
		for i := range length - stride {
			if i&stride == 0 {
				order(&best[last-i-stride], &best[last-i])
			}
		}
	}
}

func order(a, b *int32) { *a, *b = min(*a, *b), max(*a, *b) }
