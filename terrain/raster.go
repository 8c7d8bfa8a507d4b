package terrain

import (
	"image"
	"math"
	"slices"

	"github.com/throng/throng/geom"
)

// snapSteps is how finely points are placed in a cell. Without rounding them, a polygon
// drawn along the borders of cells of 0.1 would reach into their neighbours by a hair.
const snapSteps = 256

// gridPoint is measured in cells.
type gridPoint struct{ x, y float64 }

func (m *Map) snap(p geom.Vec2) gridPoint {
	inCells := func(x float32) float64 { return math.Round(float64(x)/float64(m.cellSize)*snapSteps) / snapSteps }
	return gridPoint{inCells(p.X), inCells(p.Y)}
}

// blockRoutes closes to routing every cell that an outline reaches into, and returns their bounds.
func (m *Map) blockRoutes(o outline, classes Classes) image.Rectangle {
	var changed image.Rectangle
	m.eachSpan(o, func(span image.Rectangle) {
		if span = span.Intersect(m.Cells()); span.Empty() {
			return
		}
		changed = changed.Union(span)
		for _, l := range m.editable(classes) {
			for tile, part := range tiles(span) {
				c := m.coverOf(l, tile)
				for cell := range points(part) {
					c.floor[indexInTile(cell)] = Blocked
					l.set(cell, Blocked, !l.rows.has(cell.X, cell.Y))
				}
			}
		}
	})
	return changed
}

// eachSpan covers, with runs one row high, the cells that an edge passes through and those whose centres are inside.
func (m *Map) eachSpan(o outline, visit func(image.Rectangle)) {
	span := func(row int, x0, x1 float64) {
		first, end := reached(x0, x1, m.size.X)
		visit(image.Rect(first, row, end, row+1))
	}
	crossings := map[int][]float64{} // by row, where the outline crosses its centre line
	for i := range o {
		a, b := m.snap(o[i]), m.snap(o.at(i+1))
		if a.y > b.y {
			a, b = b, a
		}
		// The inside covers one side of an edge along a border. A thin wall has none, so it takes the higher cell.
		onBorder := a.x == b.x && a.x == math.Floor(a.x) || a.y == b.y && a.y == math.Floor(a.y)
		firstRow, endRow := reached(a.y, b.y, m.size.Y)
		for row := max(firstRow, 0); row < min(endRow, m.size.Y); row++ {
			y := float64(row)
			switch {
			case onBorder && !o.thin():
			case a.y == b.y:
				span(row, a.x, b.x)
			default:
				span(row, xAt(a, b, max(y, a.y)), xAt(a, b, min(y+1, b.y)))
			}
			if a.y <= y+0.5 && y+0.5 < b.y {
				crossings[row] = append(crossings[row], xAt(a, b, y+0.5))
			}
		}
	}
	if o.thin() {
		return
	}
	for row, xs := range crossings { // in any order: blocking a cell commutes
		slices.Sort(xs)
		for pair := range slices.Chunk(xs, 2) {
			span(row, pair[0], pair[1])
		}
	}
}

// reached returns the cells along one axis that the stretch between two coordinates reaches into: at least one.
func reached(a, b float64, limit int) (first, end int) {
	first = floorWithin(min(a, b), limit)
	return first, max(first+1, floorWithin(math.Ceil(max(a, b)), limit))
}

func xAt(a, b gridPoint, y float64) float64 { return a.x + (b.x-a.x)*(y-a.y)/(b.y-a.y) }
