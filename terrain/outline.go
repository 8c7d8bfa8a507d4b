package terrain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/throng/throng/geom"
)

// minEdge is the shortest edge whose squared length the avoidance kernels can safely divide by.
const minEdge = 1e-9

// outline is a simple polygon with its inside on the left, or the two ends of a thin wall.
// It starts at its least point, so that equal shapes have equal outlines.
type outline []geom.Vec2

func newOutline(points []geom.Vec2) (outline, error) {
	if len(points) > MaxPolygonPoints {
		return nil, fmt.Errorf("a polygon of %d points is too large: the limit is %d", len(points), MaxPolygonPoints)
	}
	for i, p := range points {
		if !p.Finite() || max(geom.Abs(p.X), geom.Abs(p.Y)) > MaxCoordinate {
			return nil, fmt.Errorf("point %d of the polygon, %s, is not a finite point within %v of the origin", i+1, show(p), MaxCoordinate)
		}
	}
	same := func(p, q geom.Vec2) bool { return p.Sub(q).Len() < minEdge }
	o := outline(slices.CompactFunc(slices.Clone(points), same))
	if len(o) > 1 && same(o[0], o[len(o)-1]) {
		o = o[:len(o)-1]
	}
	if len(o) < 2 {
		return nil, fmt.Errorf("an obstacle needs at least 2 different points, and this has %d", len(o))
	}
	if err := o.checkSimple(); err != nil {
		return nil, err
	}
	least := slices.Index(o, slices.MinFunc(o, comparePoints))
	o = slices.Concat(o[least:], o[:least])
	if side(o.at(-1), o[0], o[1]) < 0 { // the least point is always a convex corner
		slices.Reverse(o[1:])
	}
	return o, nil
}

func comparePoints(p, q geom.Vec2) int { return cmp.Or(cmp.Compare(p.X, q.X), cmp.Compare(p.Y, q.Y)) }

func show(p geom.Vec2) string { return fmt.Sprintf("(%v, %v)", p.X, p.Y) }

func (o outline) thin() bool { return len(o) == 2 }

func (o outline) at(i int) geom.Vec2 { return o[(i+len(o))%len(o)] }

func (o outline) wall(i int) Wall {
	dir := func(i int) geom.Vec2 {
		span := o.at(i + 1).Sub(o.at(i))
		length := span.Len()
		return geom.V(span.X/length, span.Y/length) // unlike Unit, exact along the axes
	}
	return Wall{A: o[i], B: o.at(i + 1), Dir: dir(i), Before: dir(i - 1), After: dir(i + 1)}
}

func (o outline) bounds() geom.Rect {
	box := geom.Rect{Min: o[0], Max: o[0]}
	for _, p := range o {
		box = box.Include(p)
	}
	return box
}

// contains counts the edges that a ray from p along the x axis crosses.
func (o outline) contains(p geom.Vec2) bool {
	inside, a := false, o.at(-1)
	for _, b := range o {
		if rising := b.Y > p.Y; rising != (a.Y > p.Y) && rising == (side(a, b, p) > 0) {
			inside = !inside
		}
		a = b
	}
	return inside
}

func (o outline) checkSimple() error {
	if o.thin() {
		return nil
	}
	edges := make([]boxed[int], len(o))
	for i, p := range o {
		before, after := o.at(i-1), o.at(i+1)
		if side(before, p, after) == 0 && before.Sub(p).Dot(after.Sub(p)) > 0 {
			return fmt.Errorf("the polygon doubles back on itself at %s: give a thin wall as two points", show(p))
		}
		edges[i] = boxed[int]{o[i : i+1].bounds().Include(after), i}
	}
	tree := newBoxTree(edges)
	for i, edge := range edges {
		a, b, met := o[i], o.at(i+1), -1
		tree.search(edge.box, func(j *int) {
			c, d := o[*j], o.at(*j+1)
			apart := *j > i+1 && *j-i < len(o)-1
			if apart && side(a, b, c)*side(a, b, d) <= 0 && side(c, d, a)*side(c, d, b) <= 0 {
				met = *j
			}
		})
		if met >= 0 {
			return fmt.Errorf("the polygon crosses itself: the edge from %s to %s meets the edge from %s to %s",
				show(a), show(b), show(o[met]), show(o.at(met+1)))
		}
	}
	return nil
}
