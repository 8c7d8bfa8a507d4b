package mesh

import (
	"math"
	"slices"

	"github.com/throng/throng/nav/mesh/internal/carve"
)

// walker follows a straight line over the mesh. A line that grazes a corner touches several portals
// at once, so it tries each.
type walker struct {
	through []portal // those passed, after a walk that arrived
	choices []int32  // for each polygon on the way, the next portal to try
	seen    []uint32 // by polygon
	stamp   uint32
}

// graze is how far, in steps, a line may miss a portal and still pass.
const graze = 0.01

// walk returns where a straight line ends, if it stays on the mesh and on ground that costs at most limit.
func (w *walker) walk(m *Mesh, from place, to vec, limit uint8) (place, bool) {
	w.seen = carve.Resize(w.seen, int(m.polys))
	if w.stamp++; w.stamp == 0 {
		clear(w.seen[:cap(w.seen)])
		w.stamp = 1
	}
	w.through, w.choices = w.through[:0], append(w.choices[:0], 0)
	dir, length := to.sub(from.vec).unit(), to.distance(from.vec)
	for len(w.choices) > 0 {
		at, depth := from.PolygonID, len(w.through)
		if depth > 0 {
			at = w.through[depth-1].to
		}
		t, p := &m.tiles[at.tile], m.polygon(at)
		if w.choices[depth] == 0 && holds(t, p, to) {
			return place{to, at}, true
		}
		w.seen[t.firstPoly+at.index] = w.stamp
		rest := within(t.portals, p.portals)[w.choices[depth]:]
		next := slices.IndexFunc(rest, func(way portal) bool {
			return touches(from.vec, dir, length, way.gate) &&
				w.seen[m.tiles[way.to.tile].firstPoly+way.to.index] != w.stamp && m.polygon(way.to).cost <= limit
		})
		if next < 0 {
			w.through, w.choices = w.through[:max(depth-1, 0)], w.choices[:depth]
			continue
		}
		w.choices[depth] += int32(next) + 1
		w.through, w.choices = append(w.through, rest[next]), append(w.choices, 0)
	}
	return place{}, false
}

func holds(t *tile, p *polygon, point vec) bool {
	for at := p.corners.from; at < p.corners.to; at++ {
		edge := t.edge(p.corners, at)
		a, b := widen(edge.right), widen(edge.left)
		if depth := turn(a, b, point); depth < 0 && depth < -graze*a.distance(b) {
			return false
		}
	}
	return true
}

// touches reports whether a stretch of a ray meets a gate.
func touches(from, dir vec, length float64, g gate) bool {
	a, b := widen(g.left).sub(from), widen(g.right).sub(from)
	offA, offB := dir.cross(a), dir.cross(b)
	if min(offA, offB) > graze || max(offA, offB) < -graze {
		return false
	}
	near, far := dir.dot(a), dir.dot(b)
	if offA != offB { // Keep the part of the gate that is within a graze of the line.
		along := func(off float64) float64 {
			return near + float64((far-near)*min(max((off-offA)/(offB-offA), 0), 1))
		}
		near, far = along(-graze), along(graze)
	}
	return max(near, far) >= -graze && min(near, far) <= length+graze
}

// Straight reports whether a body can walk from one point to another in a straight line.
func (q *Query) Straight(from, to Point) bool {
	m := q.mesh
	start, startFound := m.nearest(from, math.Inf(1), nil)
	goal, goalFound := m.nearest(to, math.Inf(1), nil)
	if !startFound || !goalFound || !m.under(start, from) || !m.under(goal, to) {
		return false
	}
	end, arrived := q.walker.walk(m, start, goal.vec, math.MaxUint8)
	return arrived && m.sameFloor(end, goal)
}

func (m *Mesh) sameFloor(a, b place) bool {
	return math.Abs(float64(m.height(a)-m.height(b))) <= float64(2*m.climb)
}
