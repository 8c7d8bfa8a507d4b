package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

const (
	// batch is how many candidates are collected before they are compared, which draws in the search.
	batch = 12
	// few is the most leaves whose candidates are all collected at once.
	few = 32
	// MaxPending is the room that Hunt.Pending needs.
	MaxPending = few*Fan + lanes.MaxWidth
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
	Seekers     []Seeker
	First, Size int
	Wanted      Kinds // by any of them
	Plain       int   // 1 if LowTeams alone tells which of the bodies that some want each wants

	Priority  []float32 // by row; empty if all are equal
	Low, Top  float32   // no priority is outside these
	Guess     float32   // how far to look first; it never affects an answer
	Needed    int       // the bits of the guess that would have been enough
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

//lanes:kernel
func (h *Hunt) chase() {
	if h.Tree.LeafWords > MaxX {
		h.search(true)
	} else {
		h.search(false)
	}
}

// search looks as far as the guess, and again if that was not enough for everyone.
func (h *Hunt) search(boxed bool) {
	s := h.Seekers[min(lanes.Index(h.First), int32(h.First+h.Size-1))]
	all := region{
		geom.V(lanes.Lowest(s.Pos.X), lanes.Lowest(s.Pos.Y)),
		geom.V(lanes.Highest(s.Pos.X), lanes.Highest(s.Pos.Y)),
		lanes.Min(lanes.Highest(s.Range), h.Guess),
	}
	best := choice{Place{s.Range, NoRow}, h.Low}
	h.Lonely = 0
	for passes := 2; passes > 0; passes-- {
		base, depth, height := 0, 1, 1
		if lanes.Any(all.reach <= 2*h.Guess) {
			base, depth, height = h.Tree.sweep(h.Stack, all, h.Wanted)
		} else {
			lanes.Pack(h.Stack, 0, true, int32(h.Tree.Root))
		}
		pending := 0
		for height == 0 && depth-base <= few && base < depth {
			pending = h.Tree.collect(h.Pending, pending, lanes.Shared(h.Tree.Words[lanes.Shared(h.Stack[base])+Child]), all, h.Wanted, boxed)
			base++
		}
		best = h.descend(s, best, all, base, depth, pending, boxed)
		needed := lanes.Highest(h.limit(s, best).Gap)
		if lanes.Any(needed <= all.reach) {
			passes = 0
		}
		all.reach, h.Needed = needed, lanes.Shared(lanes.Bits(needed))
	}
	lanes.Store(h.Rows, h.First, best.place.Row)
	lanes.Store(h.Gaps, h.First, best.place.Gap)
}

// limit returns the place that a body must come before, to be a better choice.
func (h *Hunt) limit(s Seeker, best choice) Place {
	if best.priority >= h.Top {
		return best.place
	}
	return Place{s.Range, NoRow}
}

// descend considers the pending bodies and those beneath the nodes in Stack[base:top], depth first.
func (h *Hunt) descend(s Seeker, start choice, whole region, base, top, found int, boxed bool) choice {
	best, all, depth, pending, lonely := start, whole, top, found, h.Lonely
	for depth-base+pending > 0 && lonely <= h.MaxLonely {
		limit := h.limit(s, best)
		all.reach = lanes.Min(all.reach, lanes.Highest(limit.Gap))
		for depth > base && pending < batch && lonely <= h.MaxLonely {
			depth--
			at := lanes.Shared(h.Stack[depth])
			node := h.Tree.item(at, true, true)
			gap := node.gapFrom(s.Pos, true)
			keen := lanes.Count(node.kinds.meets(s.Wanted) && gap <= all.reach && Place{gap, node.row}.Before(limit))
			if keen > 0 {
				block := lanes.Shared(h.Tree.Words[at+Child])
				if block >= h.Tree.Nodes {
					depth = h.open(block, depth, all)
				} else {
					pending = h.Tree.collect(h.Pending, pending, block, all, h.Wanted, boxed)
				}
				if keen <= 2 {
					lonely++
				}
			}
		}
		if len(h.Priority) > 0 {
			best = h.weigh(s, best, pending, boxed)
		} else if h.Plain > 0 {
			best.place = h.compare(s, best.place, pending, boxed, true)
		} else {
			best.place = h.compare(s, best.place, pending, boxed, false)
		}
		pending = 0
	}
	h.Lonely = lonely
	return best
}

func (h *Hunt) open(block, from int, all region) int {
	depth, promise := from, float32(huge*huge)
	for lane := 0; lane < Fan; lane += lanes.Width() {
		node := h.Tree.item(block+lane, false, true)
		near := node.kinds.meets(h.Wanted) && all.touches(node)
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

// candidate returns the place of a pending body, which is out of all range if the seeker does not want it.
func (h *Hunt) candidate(s Seeker, c int, boxed, plain bool) Place {
	body := h.Tree.item(lanes.Shared(h.Pending[c]), true, boxed)
	place := Place{huge, body.row}
	wanted := body.kinds.LowTeams&s.Wanted.LowTeams != 0
	if !plain {
		wanted = body.kinds.meets(s.Wanted) && body.row != s.Self
	}
	if wanted {
		place.Gap = body.gapFrom(s.Pos, boxed)
	}
	return place
}

func (h *Hunt) compare(s Seeker, start Place, pending int, boxed, plain bool) Place {
	best := start
	for c := 0; c < pending; c++ {
		// Unlike Before, this keeps the comparisons out of the chain from one best gap to the next.
		place := h.candidate(s, c, boxed, plain)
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
		place := h.candidate(s, c, boxed, false)
		priority := h.Priority[lanes.Shared(place.Row)]
		if place.Gap <= s.Range && (priority > best.priority || priority == best.priority && place.Before(best.place)) {
			best = choice{place, priority}
		}
	}
	return best
}
