package influence

import (
	"cmp"
	"image"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// Query says which cells Best may choose, and how it ranks them. Each cell is judged at its spot,
// and those that are solid throughout are left out.
type Query struct {
	// From is where the asker stands. Of cells with equal scores, the nearer to it wins.
	From geom.Vec2
	// Radius, if above zero, keeps to spots within it of From.
	Radius float32
	// Area, if set, keeps to spots inside it.
	Area geom.Rect

	// Lowest asks for the least values instead of the greatest.
	Lowest bool
	// DistanceCost is how much worse a value counts for each world unit from From, in a straight line.
	DistanceCost float32
	// Apart is the least distance between the spots. Each is then the best that is so far from those before it.
	Apart float32

	// Cover keeps to spots where a body of the given Height is hidden from all of these threats,
	// on the terrain as of the last Update.
	Cover  []Threat
	Height float32
	// Accept, if set, has the last word. It is asked only about spots that would otherwise be chosen at the time.
	Accept func(spot geom.Vec2) bool
}

// Threat is an eye, at a height above the ground. One that stands on a footprint looks out from its edge.
type Threat struct {
	Pos    geom.Vec2
	Height float32
}

// Spot is a cell that Best chose.
type Spot struct {
	Cell  image.Point
	Pos   geom.Vec2 // the middle of the cell, or if it holds a wall, of the open terrain cell nearest to that
	Value float32

	score, distanceSq float32
}

func compareSpots(a, b Spot) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.distanceSq, b.distanceSq), a.Cell.Y-b.Cell.Y, a.Cell.X-b.Cell.X)
}

func (q *Query) check() error {
	err := cmp.Or(checkValues("a coordinate", q.From.X, q.From.Y, q.Area.Min.X, q.Area.Min.Y),
		checkRange("the Area's greater x", q.Area.Max.X, q.Area.Min.X, MaxValue),
		checkRange("the Area's greater y", q.Area.Max.Y, q.Area.Min.Y, MaxValue),
		checkRange("Radius", q.Radius, 0, MaxValue), checkRange("Apart", q.Apart, 0, MaxValue), checkValues("DistanceCost", q.DistanceCost),
		checkRange("Height", q.Height, 0, MaxValue))
	for _, threat := range q.Cover {
		err = cmp.Or(err, checkValues("a threat's position", threat.Pos.X, threat.Pos.Y), checkRange("a threat's height", threat.Height, 0, MaxValue))
	}
	return err
}

// Best appends the k best spots to dst, best first, or fewer if no more qualify.
// It allocates nothing if dst has room. It takes one pass over the area, or k with Apart.
func (l *Layer) Best(q Query, k int, dst []Spot) ([]Spot, error) {
	if err := cmp.Or(q.check(), checkRange("k", k, 0, MaxCells)); err != nil || k == 0 {
		return dst, err
	}
	if q.Area == (geom.Rect{}) {
		q.Area = l.m.config.Bounds
	}
	l.m.followEdits()
	start := len(dst)
	if q.Apart == 0 {
		return l.rank(&q, k, dst, start), nil
	}
	for found := 0; found < k && len(dst) == start+found; found++ {
		dst = l.rank(&q, 1, dst, start)
	}
	return dst, nil
}

// rank appends the k best spots that are far enough from dst[taken:].
func (l *Layer) rank(q *Query, k int, dst []Spot, taken int) []Spot {
	m, start, sign := l.m, len(dst), float32(1)
	if q.Lowest {
		sign = -1
	}
	cells := m.cellsNear(q.Area)
	if q.Radius > 0 {
		cells = cells.Intersect(m.cellsNear(geom.Rect{Min: q.From, Max: q.From}.Grow(q.Radius)))
	}
	for y := cells.Min.Y; y < cells.Max.Y; y++ {
		row := m.rowStart(y)
		for x := cells.Min.X; x < cells.Max.X; x++ {
			value, pos, full := l.values[row+x], m.spots[row+x], len(dst)-start == k
			score, distanceSq := float32(sign*value), pos.Sub(q.From).LenSq()
			if q.DistanceCost != 0 {
				score -= float32(q.DistanceCost * geom.Sqrt(distanceSq))
			}
			// Once there are k, they form a heap with the worst first.
			if full && (score < dst[start].score || score == dst[start].score && distanceSq >= dst[start].distanceSq) {
				continue
			}
			if m.links[row+x]&cellOpen == 0 || q.Radius > 0 && distanceSq > q.Radius*q.Radius || !m.admits(q, pos, dst[taken:start]) {
				continue
			}
			if spot := (Spot{image.Pt(x, y), pos, value, score, distanceSq}); full {
				replaceWorst(dst[start:], spot)
			} else if dst = append(dst, spot); len(dst)-start == k {
				slices.SortFunc(dst[start:], func(a, b Spot) int { return compareSpots(b, a) })
			}
		}
	}
	slices.SortFunc(dst[start:], compareSpots)
	return dst
}

func (m *Map) admits(q *Query, pos geom.Vec2, taken []Spot) bool {
	crowds := func(other Spot) bool { return other.Pos == pos || other.Pos.Sub(pos).LenSq() < q.Apart*q.Apart }
	sees := func(threat Threat) bool {
		return m.skyline.Sees(m.lookout(threat.Pos, pos), threat.Height, pos, q.Height)
	}
	return q.Area.Contains(pos) && !slices.ContainsFunc(taken, crowds) && !slices.ContainsFunc(q.Cover, sees) && (q.Accept == nil || q.Accept(pos))
}

// lookout returns where a threat looks from, so that a tower's own walls hide nothing from it.
func (m *Map) lookout(threat, target geom.Vec2) geom.Vec2 {
	if m.ground.Endless() {
		return threat
	}
	threat = m.ground.Bounds().Clamp(threat)
	id, _ := m.ground.FootprintAt(terrain.Ground, m.ground.CellAt(threat))
	if tower, ok := m.ground.Footprint(id); ok && tower.Solid() {
		return m.ground.Area(tower.Cells).Grow(float32(-m.plotSize / 2)).Clamp(target)
	}
	return threat
}

func replaceWorst(heap []Spot, spot Spot) {
	at := 0
	for child := 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && compareSpots(heap[child+1], heap[child]) > 0 {
			child++
		}
		if compareSpots(heap[child], spot) <= 0 {
			break
		}
		heap[at] = heap[child]
	}
	heap[at] = spot
}
