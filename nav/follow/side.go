package follow

import (
	"image"
	"math"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
)

// Taut paths from both directions touch the same corners, so streams would meet head on even where there is
// room for all. Where walkers are many, each therefore keeps right: it swings wide of a corner on its left.

const (
	manyWalkers = 256
	// A walker passes between these numbers of body widths from such a corner, by its handle.
	leastBerth, mostBerth = 4, 20
	// It swings only for a corner that is further than this many cells.
	leastLeg = 3
)

// keepRight moves the next waypoint into the right half of the room that there is, once.
func (v *view) keepRight() (moved bool) {
	if v.share == 0 || v.sided == v.count || v.count < 2 || v.isFirm() || v.loan.wanted {
		return false
	}
	v.sided, v.berth = v.count, [2]int16{}
	next, after := v.ahead(0).node(), v.ahead(1).node()
	if apart(v.home, next) <= leastLeg {
		return false
	}
	right := vec(next.Sub(v.home)).Unit().Add(vec(after.Sub(next)).Unit()).Unit().Right()
	width := max(2*v.portals.Body().Radius/v.portals.CellSize(), 1)
	wanted := (leastBerth + float32((mostBerth-leastBerth)*v.share)) * width
	left := v.room(next, right.Neg(), wanted)
	if left >= wanted {
		return false
	}
	across := left + v.room(next, right, float32(mostBerth*width))
	berth := min(wanted, float32(across*(1+v.share)/2)) - left
	for ; berth >= 0.5; berth /= 2 {
		if wide := offset(next, right, berth); v.portals.Line(v.home, wide).Plain {
			v.points[v.count-1] = newWaypoint(wide, v.ahead(0).toGo)
			v.berth = narrow(wide.Sub(next))
			return true
		}
	}
	return false
}

// room returns how far from a node the ground is open, up to a limit.
func (v *view) room(node image.Point, towards geom.Vec2, limit float32) (cells float32) {
	for cells < limit && v.portals.Open(offset(node, towards, cells+1)) {
		cells++
	}
	return cells
}

// hasSwung reports whether cutting ahead would keep the berth: whether one who walked that much further
// left would see the waypoint too.
func (v *view) hasSwung(after image.Point) bool {
	if v.sided != v.count || v.berth == [2]int16{} {
		return true
	}
	berth, next := widen(v.berth), v.ahead(0).node()
	if v.Slowed || apart(v.home, next) <= 1 {
		return true
	}
	inner := v.home.Sub(berth)
	return v.portals.Open(inner) && v.portals.Line(inner, after).Cost != flow.Far
}

func offset(node image.Point, towards geom.Vec2, cells float32) image.Point {
	step := towards.Scale(cells)
	return node.Add(image.Pt(int(math.Round(float64(step.X))), int(math.Round(float64(step.Y)))))
}
