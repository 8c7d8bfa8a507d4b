package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// Slab is the points, taken from the origin of a Walk, whose product with Normal is from Low to High.
type Slab struct {
	Normal    geom.Vec2 // of length 1
	Low, High float32
}

// touches may err towards yes.
func (s Slab) touches(i item, origin geom.Vec2) bool {
	low, high := i.low.Sub(origin), i.high.Sub(origin)
	middle, half := low.Add(high).Scale(0.5), high.Sub(low).Scale(0.5)
	size := geom.Abs(middle.X) + geom.Abs(middle.Y) + half.X + half.Y + i.radius
	spread := geom.V(geom.Abs(s.Normal.X), geom.Abs(s.Normal.Y)).Dot(half) + i.radius + float32(size*1e-5)
	along := s.Normal.Dot(middle)
	return along+spread >= s.Low && along-spread <= s.High
}

// Walk is one search of a tree, with an item in each lane. It pauses whenever it has found Enough,
// so that its caller can draw in the Limit.
type Walk struct {
	Tree   Tree
	Origin geom.Vec2
	Limit  Place // what it finds comes before this
	Wanted Kinds
	Slabs  int // 2 if A and B count, and otherwise 0
	A, B   Slab

	Stack       []int32 // from Base to Depth, the nodes still to visit
	Base, Depth int     // a Depth of zero starts the walk with a sweep
	Ordered     int     // 1 to visit the most promising node of each block first

	Items         []int32 // with room for Enough + Fan, and padding
	Gaps          []float32
	Count, Enough int
}

//lanes:kernel
func (w *Walk) advance() {
	base, depth, count := w.Base, w.Depth, 0
	if depth == 0 {
		base, depth, _ = w.Tree.sweep(w.Stack, region{w.Origin, w.Origin, w.Limit.Gap}, w.Wanted)
	}
	for depth > base && count < w.Enough {
		depth--
		at := lanes.Shared(w.Stack[depth])
		node := w.Tree.item(at, true, true)
		if lanes.Any(Place{node.gapFrom(w.Origin, true), node.row}.Before(w.Limit)) {
			block := lanes.Shared(w.Tree.Words[at+Child])
			if block >= w.Tree.Nodes {
				depth = w.open(block, depth)
			} else if w.Tree.LeafWords > MaxX {
				count = w.pick(block, count, true)
			} else {
				count = w.pick(block, count, false)
			}
		}
	}
	w.Base, w.Depth, w.Count = base, depth, count
}

func (w *Walk) admits(i item, gap float32) bool {
	admitted := i.kinds.meets(w.Wanted) && Place{gap, i.row}.Before(w.Limit)
	if w.Slabs > 0 {
		admitted = admitted && w.A.touches(i, w.Origin) && w.B.touches(i, w.Origin)
	}
	return admitted
}

func (w *Walk) open(block, from int) int {
	depth, promise := from, float32(huge*huge)
	for lane := 0; lane < Fan; lane += lanes.Width() {
		node := w.Tree.item(block+lane, false, true)
		admitted := w.admits(node, node.gapFrom(w.Origin, true))
		lanes.Pack(w.Stack, depth, admitted, lanes.Index(block+lane))
		depth += lanes.Count(admitted)
		if admitted {
			promise = lanes.Min(promise, node.promise(w.Origin, lanes.Index(lane)))
		}
	}
	if w.Ordered > 0 {
		if depth > from+1 {
			raise(w.Stack, from, depth, block, promise)
		}
	}
	return depth
}

func (w *Walk) pick(block, from int, boxed bool) int {
	count := from
	for at := block; at < block+Fan; at += lanes.Width() {
		body := w.Tree.item(at, false, boxed)
		gap := body.gapFrom(w.Origin, boxed)
		admitted := w.admits(body, gap)
		lanes.Pack(w.Items, count, admitted, lanes.Index(at))
		lanes.Pack(w.Gaps, count, admitted, gap)
		count += lanes.Count(admitted)
	}
	return count
}
