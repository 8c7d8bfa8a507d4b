package grid

import (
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
	t.walk(shape, teams, layers, mostAtOnce, func(m Match) Match {
		visit(m)
		return Match{Row: -1}
	})
}

// FindNearest is Find for a caller that wants only the nearest few. It tends to meet near bodies first.
// Once visit has enough, it returns the furthest that it keeps, and until then a Row of -1.
// Bodies further than that, or as far and of a later row, are then skipped.
func (t *Tree) FindNearest(shape *Shape, teams uint64, layers uint8, visit func(Match) (furthest Match)) {
	t.walk(shape, teams, layers, 1, visit)
}

const mostAtOnce = 32

func (t *Tree) walk(shape *Shape, teams uint64, layers uint8, enough int, visit func(Match) Match) {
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
	w.Stack, w.Depth, w.Items, w.Gaps, w.Enough = stack[:], 1, items[:], gaps[:], enough
	shape.confine(&w)
	stack[0] = int32(t.root())
	limit, largest := kernels.Place{Gap: shape.reach, Row: kernels.NoRow}, t.radius(t.root())
	for w.Depth > 0 {
		w.Limit = shape.limit(limit, largest)
		w.Advance(t.set)
		if enough == 1 {
			nearestFirst(items[:w.Count], gaps[:w.Count])
		}
		for i, item := range items[:w.Count] {
			place, ok := kernels.Place{Gap: gaps[i], Row: t.tree.Words[item+kernels.Tag] & kernels.RowMask}, true
			if shape.kind != ray && !place.Before(limit) {
				continue
			}
			if shape.kind != circle {
				place.Gap, ok = shape.touches(t.box(int(item)), t.radius(int(item)), place.Gap)
			}
			if !ok || !place.Before(limit) {
				continue
			}
			if furthest := visit(Match{int(place.Row), place.Gap}); furthest.Row >= 0 {
				limit = kernels.Place{Gap: furthest.Distance, Row: int32(furthest.Row)}
			}
		}
	}
}

// nearestFirst moves the least gap to the front, which often spares the visits to all others.
func nearestFirst(items []int32, gaps []float32) {
	if len(gaps) < 2 {
		return
	}
	least := int32(1<<31 - 1)
	for i, gap := range gaps {
		least = min(least, lanes.Bits(gap)&^(fan-1)|int32(i))
	}
	i := least & (fan - 1)
	items[0], items[i], gaps[0], gaps[i] = items[i], items[0], gaps[i], gaps[0]
}

func (t *Tree) mustBeFresh() {
	if !t.built || t.moved {
		panic("grid: a Tree was queried without a Refresh")
	}
}
