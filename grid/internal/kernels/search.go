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

// Window is a run of ranks within one strip, of which those from Left to Right matter.
type Window struct {
	From, To    int
	Left, Right float32
}

// Search is the search of one patch: consecutive points of a strip, one in each lane.
type Search struct {
	X, Y        []float32 // by rank
	Radius      []float32 // by rank; empty unless the points are discs
	Layer       []int32
	First, Size int // the patch's ranks

	Windows    []Window
	Bound      float32 // no candidate is further than this from the patch's bounding box
	Candidates []int32 // ranks, ascending
	Count      int

	Range     []float32 // of each point, from Slot on
	Mask      []int32   // likewise, for discs
	Found     []int32   // neighbour j of the patch is written at Slot + j*Stride
	Clear     []float32 // the distance of the K-th, from Slot on
	Slot      int
	Stride, K int
	NeededSq  int // the bits of the square of the Bound that makes this result certain
}

func (k *Search) inPatch() bool { return lanes.Index(0) < int32(k.Size) }

func (k *Search) points(first int) geom.Vec2 {
	return geom.V(lanes.Load(k.X, first), lanes.Load(k.Y, first))
}

// collect adds the candidates in Windows, and moves each one's start up to its Left.
// It gives up once there are more than MaxCandidates.
//
//lanes:kernel
func (k *Search) collect() {
	own := k.points(k.First)
	if !k.inPatch() {
		own = geom.V(k.X[k.First], k.Y[k.First])
	}
	low := geom.V(k.X[k.First], lanes.Lowest(own.Y))
	high := geom.V(k.X[k.First+k.Size-1], lanes.Highest(own.Y))
	count, bound := k.Count, k.Bound
	for w := 0; w < len(k.Windows) && count <= MaxCandidates; w++ {
		from, to, left, right := k.Windows[w].From, k.Windows[w].To, k.Windows[w].Left, k.Windows[w].Right
		for at := from; at < to && lanes.Any(k.X[at] <= right); at += lanes.Width() {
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
			from += lanes.Count(inWindow && p.X < left)
		}
		k.Windows[w].From = from
	}
	k.Count = count
}

func beyond(v, low, high float32) float32 {
	if lanes.Width() > 1 { // a single point is its own box
		low = lanes.Min(lanes.Max(v, low), high)
	}
	return v - low
}

// The lists live in registers, so there is a kernel for each of a few lengths.

//lanes:kernel
func (k *Search) nearest6() { k.nearest(6) }

//lanes:kernel
func (k *Search) nearest10() { k.nearest(10) }

//lanes:kernel
func (k *Search) nearest16() { k.nearest(16) }

//lanes:kernel
func (k *Search) nearest32() { k.nearest(MaxNearest) }

// nearest finds each lane's K nearest candidates. A lane's own rank stands for none.
func (k *Search) nearest(length int) {
	self, reach := lanes.Index(k.First), lanes.Load(k.Range, k.Slot)
	limit := lanes.Bits(reach*reach) &^ numberBits
	var best [MaxNearest]int32
	for j := range length {
		best[j] = limit
	}
	if len(k.Radius) > 0 {
		k.compare(&best, length, true)
	} else {
		k.compare(&best, length, false)
	}
	last := limit
	for j := range length {
		if j < k.K {
			last = best[j]
			neighbor := lanes.Lookup(k.Candidates, k.Count+1, last&numberBits)
			if last == limit {
				neighbor = self
			}
			lanes.Store(k.Found, k.Slot+j*k.Stride, neighbor)
		}
	}
	lanes.Store(k.Clear, k.Slot, geom.Sqrt(lanes.FromBits(last&^numberBits)))
	if !k.inPatch() {
		last = 0
	}
	k.NeededSq = lanes.Shared(lanes.Bits(lanes.Highest(lanes.FromBits(last | numberBits))))
}

// compare merges every candidate into the lists, which start full of the key of the range.
func (k *Search) compare(best *[MaxNearest]int32, length int, discs bool) {
	self, own, limit, number := lanes.Index(k.First), k.points(k.First), best[0], int32(0)
	var mask int32
	if discs {
		mask = lanes.Load(k.Mask, k.Slot)
	}
	for c := 0; c < k.Count; c += Group {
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
			keys[g] = limit
			if counts {
				keys[g] = lanes.Bits(distSq)&^numberBits | number
			}
			number++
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
