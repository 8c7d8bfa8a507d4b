package grid

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid/internal/kernels"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/soa"
)

// MaxBodies is the most rows that a Tree takes.
const MaxBodies = kernels.NoRow

// Body is a disc, a box, or a box with rounded corners: the points within Radius of Core.
type Body struct {
	Core   geom.Rect // within 1e9 of the origin
	Radius float32
	Team   uint8 // below 64
	Layers uint8 // a body on no layer is left out
}

// Bodies is what a Tree holds, by row.
type Bodies interface {
	// Positions returns the Core.Min of every row.
	Positions() (x, y []float32)
	// Body may be called by several goroutines at once.
	Body(row int) Body
}

// Tree finds bodies by shape, team and layer. It is a hierarchy of bounding boxes, so a query's cost
// does not depend on a cell size, and those whom it does not want are skipped by the thousand.
//
// Its owner reports each change, and calls Refresh before the next query. Until the first Refresh,
// reports cost nothing. Queries may run on many goroutines at once. No answer depends on the
// back end, or on the changes that led to the present bodies.
type Tree struct {
	bodies Bodies
	set    isa.Set
	tree   kernels.Tree
	starts []int   // where each level's blocks start: the leaves first, and last the one that holds the root
	entry  []int32 // by row, its number among the leaves' items, or -1

	// Entries below recent were sorted together. Newcomers go after them, and are sorted among themselves.
	recent, tidy, used int // those below tidy are sorted
	room, dead         int
	sprawl             int64   // of the leaves below recent, when they were sorted
	leafSize           float32 // the width plus the height of a typical leaf

	built, moved bool
	order        []int32
	curve        curve
	fill         struct{ lo, hi int } // the entries that order is for
	x, y         []float32

	fillJob, moveJob func(chunk, worker int)
}

const (
	fan = kernels.Fan
	// group is the entries beneath one block of nodes.
	group = fan * fan
	// groupsPerChunk is the share of a worker.
	groupsPerChunk = 8
)

// NewTree returns a Tree, or an error if the CPU lacks the back end.
// With discs set, the Core of every body must be a point, which is quicker.
func NewTree(set isa.Set, bodies Bodies, discs bool) (*Tree, error) {
	set, err := set.Resolve()
	if err != nil {
		return nil, err
	}
	t := &Tree{bodies: bodies, set: set, tree: kernels.Tree{LeafWords: kernels.Child}}
	if discs {
		t.tree.LeafWords = kernels.MaxX
	}
	t.fillJob, t.moveJob = t.fillGroups, t.moveGroups
	return t, nil
}

// Reset reports that anything may have changed.
func (t *Tree) Reset() { t.built = false }

// Moved reports that any of the bodies may have changed position, and nothing else.
func (t *Tree) Moved() { t.moved, t.built = true, t.built && t.tree.LeafWords == kernels.MaxX }

// Changed reports that one body has changed in any way, or has been added as the last row.
func (t *Tree) Changed(row int) {
	if !t.built {
		return
	}
	if row == len(t.entry) {
		t.entry = append(t.entry, -1)
	}
	body, e := t.bodies.Body(row), int(t.entry[row])
	if e >= 0 && (body.Layers == 0 || !t.suits(e, body.Core)) {
		t.vacate(row)
		e = -1
	}
	if body.Layers == 0 {
		return
	}
	if e < 0 {
		if t.built = t.used < t.room; !t.built {
			return
		}
		e = t.used
		t.used++
	}
	t.put(e, row, body)
	t.widenAbove(e)
}

// Removed reports that a body has gone, and that the last row has taken its place.
func (t *Tree) Removed(row int) {
	if !t.built {
		return
	}
	last := len(t.entry) - 1
	t.vacate(row)
	e := t.entry[last]
	t.entry[row], t.entry = e, t.entry[:last]
	if e >= 0 {
		t.tree.Words[t.item(0, int(e))+kernels.Tag] += int32(row - last)
		t.widenAbove(int(e))
	}
}

func (t *Tree) vacate(row int) {
	if e := t.entry[row]; e >= 0 {
		t.tree.Words[t.item(0, int(e))+kernels.Tag], t.entry[row] = 0, -1
		t.dead++
	}
}

// suits reports whether a body is still near enough to the others of its leaf.
func (t *Tree) suits(e int, core geom.Rect) bool {
	leaf := t.box(t.item(1, e/fan))
	size := leaf.Size()
	leaf = leaf.Grow(float32(max(size.X, size.Y) / 2))
	return leaf.Contains(core.Min) && leaf.Contains(core.Max)
}

// Fresh reports whether Refresh has nothing to do.
func (t *Tree) Fresh() bool { return t.built && !t.moved && !t.untidy() }

// untidy weighs looking through the unsorted newcomers in every query against sorting all recent ones.
func (t *Tree) untidy() bool {
	loose := t.used - t.tidy
	return loose > 2*fan && loose*loose > 64*(t.tidy-t.recent)
}

// Refresh makes the Tree ready for queries. It allocates only when there are more rows than ever before.
func (t *Tree) Refresh(run soa.Runner) {
	if t.Fresh() {
		return
	}
	t.x, t.y = t.bodies.Positions()
	if t.built && t.moved {
		run.For(soa.Chunks(t.used, group*groupsPerChunk), t.moveJob)
		t.built = t.dead <= t.used/4 && t.measureSprawl() <= t.sprawl+int64(t.recent/fan)*tolerance
	}
	switch {
	case !t.built:
		t.sortAll(run)
	case t.untidy() || t.moved && t.used > t.tidy+fan:
		t.sortRecent(run)
	}
	t.fitTop()
	t.built, t.moved, t.x, t.y = true, false, nil, nil
}

// tolerance is how far leaves may grow before they are sorted again: by about a third.
const tolerance = 1 << 23 * 2 / 5

// measureSprawl sums the logarithms of the leaves' sizes, so that a few long ones do not drown the rest.
func (t *Tree) measureSprawl() (sum int64) {
	for leaf := range t.recent / fan {
		size := t.box(t.item(1, leaf)).Size()
		sum += int64(lanes.Bits(lanes.Max(size.X+size.Y, 0)))
	}
	return sum
}

func (t *Tree) sortAll(run soa.Runner) {
	n := len(t.x)
	t.layOut(n)
	t.entry, t.order = resized(t.entry, n, t.room), resized(t.order, n, t.room)
	for row := range t.order {
		t.order[row] = int32(row)
	}
	t.recent = soa.Chunks(n, group) * group
	t.sortInto(run, 0, t.room)
	t.tidy, t.used, t.dead, t.sprawl = t.recent, t.recent, 0, t.measureSprawl()
	t.leafSize = lanes.FromBits(int32(t.sprawl / int64(max(soa.Chunks(n, fan), 1))))
}

func (t *Tree) sortRecent(run soa.Runner) {
	t.order = t.order[:0]
	for e := t.recent; e < t.used; e++ {
		if tag := t.tree.Words[t.item(0, e)+kernels.Tag]; tag != 0 {
			t.order = append(t.order, tag&kernels.RowMask)
		}
	}
	t.sortInto(run, t.recent, t.used)
	end := t.recent + len(t.order)
	t.tidy, t.used, t.dead = end, end, t.dead-(t.used-end)
}

// sortInto makes the rows in order the first of the entries [lo, hi), and empties the others.
func (t *Tree) sortInto(run soa.Runner, lo, hi int) {
	t.curve.sort(t.set, t.order, t.x, t.y)
	t.fill.lo, t.fill.hi = lo, soa.Chunks(hi, group)*group
	run.For(soa.Chunks(hi-lo, group*groupsPerChunk), t.fillJob)
	for level, nodes := 2, t.room/group; level < len(t.starts); level, nodes = level+1, soa.Chunks(nodes, fan) {
		for node := range nodes {
			t.summarize(level, node)
		}
	}
}
