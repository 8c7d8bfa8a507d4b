package terrain

import (
	"image"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// Solid reports whether p is in a solid cell, off the map, or inside a polygon.
// A point exactly on a wall may count as either side.
func (m *Map) Solid(class Class, p geom.Vec2) bool {
	return !m.Endless() && m.SolidCell(class, m.CellAt(p)) || m.obstacles.contains(class, p)
}

// NearestWall returns the nearest point on any wall that is within reach of p.
func (m *Map) NearestWall(class Class, p geom.Vec2, reach float32) (point geom.Vec2, found bool) {
	bestSq := reach * reach
	m.eachWall(class, geom.Rect{Min: p, Max: p}.Grow(reach), func(w Wall) {
		on := p.OnSegment(w.A, w.B)
		if distSq := on.Sub(p).LenSq(); distSq <= bestSq {
			point, bestSq, found = on, distSq, true
		}
	})
	return point, found
}

// Depth returns how far a disc reaches into what is solid: 0 if it is clear, its radius
// if its centre is on a wall, and at most its diameter.
func (m *Map) Depth(class Class, center geom.Vec2, radius float32) float32 {
	distance := radius
	if point, found := m.NearestWall(class, center, radius); found {
		distance = min(point.Sub(center).Len(), radius)
	}
	if m.Solid(class, center) {
		return radius + distance
	}
	return radius - distance
}

// Crosses reports whether a step passes through a wall from its open side.
// Ending on a wall, sliding along one and leaving something solid do not count.
func (m *Map) Crosses(class Class, from, to geom.Vec2) bool {
	crosses := false
	test := func(w Wall) {
		if side(w.A, w.B, from) <= 0 && side(w.A, w.B, to) > 0 && side(from, to, w.A) >= 0 && side(from, to, w.B) <= 0 {
			crosses = true
		}
	}
	whole := geom.Rect{Min: from, Max: from}.Include(to)
	if bounds := m.Bounds(); m.Endless() || !bounds.Contains(from) || !bounds.Contains(to) {
		m.eachWall(class, whole, test)
		return crosses
	}
	m.obstacles.eachWall(class, whole, test)
	// Piece by piece, a long step costs its length and not its area, and ends at the first wall.
	const pieceCells, rounding = 3, 1.0 / 64 // more than float32 loses on the largest map
	l, start, span := m.layers[class], from.Scale(1/m.cellSize), to.Sub(from).Scale(1/m.cellSize)
	pieces := int(lanes.Max(geom.Abs(span.X), geom.Abs(span.Y))/pieceCells) + 1
	span = span.Scale(1 / float32(pieces))
	for i := 0; i < pieces && !crosses; i++ {
		a, b := start.Add(span.Scale(float32(i))), start.Add(span.Scale(float32(i+1)))
		low := geom.V(lanes.Min(a.X, b.X)-rounding, lanes.Min(a.Y, b.Y)-rounding)
		high := geom.V(lanes.Max(a.X, b.X)+rounding, lanes.Max(a.Y, b.Y)+rounding)
		first, last := image.Pt(int(low.X+1)-1, int(low.Y+1)-1), image.Pt(int(high.X), int(high.Y))
		if !l.rows.allSet(first, last) {
			m.eachWallAmong(l, first, last, geom.Rect{Min: low.Scale(m.cellSize), Max: high.Scale(m.cellSize)}, test)
		}
	}
	return crosses
}

// side is positive if p is left of the line from a to b, and zero if p is on it.
func side(a, b, p geom.Vec2) float64 {
	x, y := float64(a.X), float64(a.Y)
	return float64((float64(b.X)-x)*(float64(p.Y)-y)) - float64((float64(b.Y)-y)*(float64(p.X)-x))
}
