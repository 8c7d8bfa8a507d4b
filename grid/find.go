package grid

import (
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid/internal/kernels"
	"github.com/throng/throng/internal/lanes"
)

// Match is a body that a query has found.
type Match struct {
	Row      int // or -1 for none
	Distance float32
}

// Find calls visit, in no fixed order, with each body of the given teams and layers that touches a shape.
// It allocates nothing.
func (t *Tree) Find(shape *Shape, teams uint64, layers uint8, visit func(Match)) {
	t.FindNearest(shape, teams, layers, 0, func(m Match) Match {
		visit(m)
		return Match{Row: -1}
	})
}

// FindNearest is Find for a caller that wants only the nearest, about k of them, and tends to meet those first.
// Once visit has enough, it returns the furthest that it keeps, and until then a Row of -1.
// Bodies further than that, or as far and of a later row, are then skipped.
func (t *Tree) FindNearest(shape *Shape, teams uint64, layers uint8, k int, visit func(Match) (furthest Match)) {
	t.mustBeFresh()
	if shape.kind == nowhere {
		return
	}
	var (
		stack [kernels.StackSize]int32
		items [mostAtOnce + fan + lanes.MaxWidth]int32
		gaps  [len(items)]float32
		w     kernels.Walk
	)
	w.Tree, w.Origin, w.Wanted = t.tree, shape.origin, kindsOf(teams, layers)
	w.Stack, w.Items, w.Gaps, w.Enough = stack[:], items[:], gaps[:], mostAtOnce
	w.Ordered = min(k, 1)
	shape.confine(&w)
	search := search{tree: t, shape: shape, done: -far, limit: kernels.Place{Gap: shape.reach, Row: kernels.NoRow}}
	if shape.kind != ray {
		// Sweeping all within a guess is quicker than going from one nearest node to the next.
		guess := shape.reach
		if k > 0 {
			guess = lanes.Min(guess, t.leafSize*geom.Sqrt((float32(k)+1.5)/shape.share())*0.1)
		}
		if search.run(&w, guess, visit); search.limit.Gap <= guess {
			return
		}
		search.done = guess
	}
	if k > 0 {
		w.Enough = 1
	}
	stack[0], w.Base, w.Depth = int32(t.tree.Root), 0, 1
	search.run(&w, far, visit)
}

const mostAtOnce = 16

// search is the state of a FindNearest.
type search struct {
	tree  *Tree
	shape *Shape
	done  float32 // the bodies up to this gap have been visited
	limit kernels.Place
}

// run visits the bodies up to a gap.
func (s *search) run(w *kernels.Walk, upTo float32, visit func(Match) Match) {
	t, shape := s.tree, s.shape
	for more := true; more; more = w.Depth > w.Base {
		if w.Limit = shape.limit(s.limit, t.radius(t.tree.Root)); w.Limit.Gap > upTo {
			w.Limit = kernels.Place{Gap: upTo, Row: kernels.NoRow}
		}
		w.Advance(t.set)
		items, gaps := w.Items[:w.Count], w.Gaps[:w.Count]
		if w.Ordered > 0 {
			nearestFirst(items, gaps)
		}
		for i, item := range items {
			place, ok := kernels.Place{Gap: gaps[i], Row: t.tree.Words[item+kernels.Tag] & kernels.RowMask}, true
			if shape.kind != ray && (place.Gap > s.limit.Gap || place.Gap <= s.done) {
				continue
			}
			if shape.kind != circle {
				place.Gap, ok = shape.touches(t.box(int(item)), t.radius(int(item)), place.Gap)
			}
			if !ok || !place.Before(s.limit) {
				continue
			}
			if furthest := visit(Match{int(place.Row), place.Gap}); furthest.Row >= 0 {
				s.limit = kernels.Place{Gap: furthest.Distance, Row: int32(furthest.Row)}
			}
		}
	}
}

// nearestFirst moves the least gap to the front, which often spares the visits to all others.
func nearestFirst(items []int32, gaps []float32) {
	if len(gaps) < 2 {
		return
	}
	const numbers = mostAtOnce + fan - 1
	least := int32(math.MaxInt32)
	for i, gap := range gaps {
		least = min(least, lanes.Bits(gap)&^numbers|int32(i))
	}
	i := least & numbers
	items[0], items[i], gaps[0], gaps[i] = items[i], items[0], gaps[i], gaps[0]
}

func (t *Tree) mustBeFresh() {
	if !t.built || t.moved {
		panic("grid: a Tree was queried without a Refresh")
	}
}
