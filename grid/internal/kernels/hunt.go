package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

const (
	// batch is how many candidates are collected before they are compared, which draws in the search.
	batch = 12
	// MaxPending is the room that Hunt.Pending needs.
	MaxPending = batch + Fan + lanes.MaxWidth
	// MaxLonely is how many blocks may be opened for only a lane or two, before a patch counts as scattered.
	MaxLonely = 40
)

// Seeker is one who looks for the best body in range.
type Seeker struct {
	Pos    geom.Vec2
	Range  float32
	Wanted Kinds
	Self   int32 // a row that it leaves out
	Number int32 // the caller's
}

// Hunt is the search of a tree by a patch of seekers who stand close together, one in each lane.
type Hunt struct {
	Tree        Tree
	Root        int
	Seekers     []Seeker
	First, Size int
	Wanted      Kinds // by any of them

	Priority  []float32 // by row; empty if all are equal
	Low, Top  float32   // no priority is outside these
	MaxLonely int
	Lonely    int // if it ends above MaxLonely, the search was given up

	Stack, Pending []int32
	Rows           []int32 // what each found, from First on, or NoRow
	Gaps           []float32
}

// choice is a seeker's best so far.
type choice struct {
	place    Place
	priority float32
}

// patch is what the seekers of a Hunt have in common.
type patch struct {
	low, high geom.Vec2
	reach     float32
}

//lanes:kernel
func (h *Hunt) chase() {
	if h.Tree.LeafWords > MaxX {
		h.search(true)
	} else {
		h.search(false)
	}
}

func (h *Hunt) search(boxed bool) {
	s := h.Seekers[min(lanes.Index(h.First), int32(h.First+h.Size-1))]
	all := patch{
		geom.V(lanes.Lowest(s.Pos.X), lanes.Lowest(s.Pos.Y)),
		geom.V(lanes.Highest(s.Pos.X), lanes.Highest(s.Pos.Y)),
		lanes.Highest(s.Range),
	}
	limit := Place{s.Range, NoRow}
	best := choice{limit, h.Low}
	lanes.Store(h.Stack, 0, int32(h.Root))
	depth, pending, lonely := 1, 0, 0
	for depth > 0 && lonely <= h.MaxLonely {
		for depth > 0 && pending < batch {
			depth--
			at := lanes.Shared(h.Stack[depth])
			node := h.Tree.item(at, true, true)
			keen := lanes.Count(node.kinds.meets(s.Wanted) && Place{node.gapFrom(s.Pos, true), node.row}.Before(limit))
			if keen > 0 {
				block := lanes.Shared(h.Tree.Words[at+Child])
				if block >= h.Tree.Nodes {
					depth = h.open(block, depth, all)
				} else {
					pending = h.pick(block, pending, all, boxed)
				}
				if keen <= 2 {
					lonely++
				}
			}
		}
		if len(h.Priority) > 0 {
			best = h.weigh(s, best, pending, boxed)
		} else {
			best.place = h.compare(s, best.place, pending, boxed)
		}
		if best.priority >= h.Top {
			limit = best.place
		}
		all.reach, pending = lanes.Highest(limit.Gap), 0
	}
	h.Lonely = lonely
	lanes.Store(h.Rows, h.First, best.place.Row)
	lanes.Store(h.Gaps, h.First, best.place.Gap)
}

func (h *Hunt) open(block, from int, all patch) int {
	depth, promise := from, float32(huge*huge)
	for lane := 0; lane < Fan; lane += lanes.Width() {
		node := h.Tree.item(block+lane, false, true)
		near := node.kinds.meets(h.Wanted) && node.gap(all.low, all.high) <= all.reach
		lanes.Pack(h.Stack, depth, near, lanes.Index(block+lane))
		depth += lanes.Count(near)
		if near {
			promise = lanes.Min(promise, node.promise(all.low.Add(all.high).Scale(0.5), lanes.Index(lane)))
		}
	}
	if depth > from+1 {
		raise(h.Stack, from, depth, block, promise)
	}
	return depth
}

func (h *Hunt) pick(block, from int, all patch, boxed bool) int {
	pending := from
	for at := block; at < block+Fan; at += lanes.Width() {
		body := h.Tree.item(at, false, boxed)
		near := body.kinds.meets(h.Wanted) && body.gap(all.low, all.high) <= all.reach
		lanes.Pack(h.Pending, pending, near, lanes.Index(at))
		pending += lanes.Count(near)
	}
	return pending
}

// candidate returns the place of a pending body, which is out of all range if the seeker does not want it.
func (h *Hunt) candidate(s Seeker, c int, boxed bool) Place {
	body := h.Tree.item(lanes.Shared(h.Pending[c]), true, boxed)
	place := Place{huge, body.row}
	if body.kinds.meets(s.Wanted) && body.row != s.Self {
		place.Gap = body.gapFrom(s.Pos, boxed)
	}
	return place
}

func (h *Hunt) compare(s Seeker, start Place, pending int, boxed bool) Place {
	best := start
	for c := 0; c < pending; c++ {
		// Unlike Before, this keeps the comparisons out of the chain from one best gap to the next.
		place := h.candidate(s, c, boxed)
		if place.Gap == best.Gap {
			best.Row = min(best.Row, place.Row)
		}
		if place.Gap < best.Gap {
			best.Row = place.Row
		}
		best.Gap = lanes.Min(place.Gap, best.Gap)
	}
	return best
}

func (h *Hunt) weigh(s Seeker, start choice, pending int, boxed bool) choice {
	best := start
	for c := 0; c < pending; c++ {
		place := h.candidate(s, c, boxed)
		priority := h.Priority[lanes.Shared(place.Row)]
		if place.Gap <= s.Range && (priority > best.priority || priority == best.priority && place.Before(best.place)) {
			best = choice{place, priority}
		}
	}
	return best
}
