package terrain

import (
	"image"
	"math/bits"

	"github.com/throng/throng/geom"
)

// Wall is a straight piece of the outline of something solid, which lies to the left of A to B.
// The vector kernels depend on this layout.
type Wall struct {
	A, B          geom.Vec2
	Dir           geom.Vec2 // the unit vector from A to B
	Before, After geom.Vec2 // Dir of the previous and of the next wall of the outline
}

func (w *Wall) bounds() geom.Rect {
	box := geom.Rect{Min: w.A, Max: w.B}
	if w.Dir.X < 0 {
		box.Min.X, box.Max.X = w.B.X, w.A.X
	}
	if w.Dir.Y < 0 {
		box.Min.Y, box.Max.Y = w.B.Y, w.A.Y
	}
	return box
}

// Walls appends every wall whose bounding box meets area, each once. Their order, and where
// one ends and the next begins, depend on neither the area nor the edits that made the map.
func (m *Map) Walls(class Class, area geom.Rect, dst []Wall) []Wall {
	m.eachWall(class, area, func(w Wall) { dst = append(dst, w) })
	return dst
}

// ObstacleWalls is Walls for the edges of polygons and thin walls alone.
func (m *Map) ObstacleWalls(class Class, area geom.Rect, dst []Wall) []Wall {
	m.obstacles.eachWall(class, area, func(w Wall) { dst = append(dst, w) })
	return dst
}

func (m *Map) eachWall(class Class, area geom.Rect, visit func(Wall)) {
	if !m.Endless() {
		l := m.layers[class]
		// Rounding may put CellAt one cell out.
		first, last := m.CellAt(area.Min).Sub(image.Pt(1, 1)), m.CellAt(area.Max).Add(image.Pt(1, 1))
		solid := true
		if first.In(m.Cells()) && last.In(m.Cells()) {
			first, last, solid = l.rows.narrow(first, last)
		}
		if solid {
			m.eachWallAmong(l, first, last, area, visit)
		}
	}
	m.obstacles.eachWall(class, area, visit)
}

// eachWallAmong visits the walls between the cells of a box, which includes both corners, that meet an area.
func (m *Map) eachWallAmong(l *layer, first, last image.Point, area geom.Rect, visit func(Wall)) {
	m.eachCellWall(&l.rows, false, first, last, area, visit)
	m.eachCellWall(&l.columns, true, image.Pt(first.Y, first.X), image.Pt(last.Y, last.X), area, visit)
}

// eachCellWall visits the walls between neighbouring lines of a bitmap, which are rows or,
// if transposed, columns. Walls are not stored: a wall is a run of bits that are set in one
// line and clear in the next, so an edit has nothing to repair. In first and last, Y counts lines.
func (m *Map) eachCellWall(open *bitmap, transposed bool, first, last image.Point, area geom.Rect, visit func(Wall)) {
	from, to := max(first.X, 0), min(last.X, open.length-1)
	for start := from &^ (wordBits - 1); start <= to; start += wordBits {
		window := ^uint64(0) << max(from-start, 0) & (^uint64(0) >> max(start+wordBits-1-to, 0))
		for line := max(first.Y+1, 0); line <= min(last.Y, open.lines); line++ {
			i := open.index(start, line)
			low, high := open.words[i-open.stride], open.words[i]
			for todo := (low ^ high) & window; todo != 0; {
				at := bits.TrailingZeros64(todo)
				faces, openLine, solidLine := high&^low, line, line-1
				if low>>at&1 != 0 {
					faces, openLine, solidLine = low&^high, line-1, line
				}
				begin := at + 1 - bits.LeadingZeros64(^(faces << (wordBits - 1 - at)))
				end := at + bits.TrailingZeros64(^(faces >> at))
				todo &= ^uint64(0) << end
				w := m.cellWall(open, transposed, start+begin, start+end, openLine, solidLine)
				if area.Overlaps(w.bounds()) {
					visit(w)
				}
			}
		}
	}
}

// The ways in which an outline goes on from the end of a wall.
const (
	towardsOpen = iota
	straightOn
	towardsSolid
)

// bend looks at the two cells just past the end of a wall. Testing the open side first
// is what joins two solid cells that touch only at a corner.
func (b *bitmap) bend(at, openLine, solidLine int) int {
	switch {
	case !b.has(at, openLine):
		return towardsOpen
	case !b.has(at, solidLine):
		return straightOn
	default:
		return towardsSolid
	}
}

// compass lists the four directions so that each is a left turn from the one before.
var compass = [4]geom.Vec2{{X: 1}, {Y: 1}, {X: -1}, {Y: -1}}

func (m *Map) cellWall(open *bitmap, transposed bool, begin, end, openLine, solidLine int) Wall {
	line := max(openLine, solidLine)
	a, b, heading := image.Pt(begin, line), image.Pt(end, line), 0
	if transposed {
		a, b, heading = image.Pt(line, begin), image.Pt(line, end), 1
	}
	bendA, bendB := open.bend(begin-1, openLine, solidLine), open.bend(end, openLine, solidLine)
	if (solidLine > openLine) == transposed {
		a, b, bendA, bendB, heading = b, a, bendB, bendA, heading+2
	}
	return Wall{
		A:      m.corner(a),
		B:      m.corner(b),
		Dir:    compass[heading&3],
		Before: compass[(heading+straightOn-bendA)&3],
		After:  compass[(heading+bendB-straightOn)&3],
	}
}
