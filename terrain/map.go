// Package terrain is the ground that agents walk on: cells with a cost for each
// movement class, footprints that come and go, and polygon obstacles.
//
// It gives two views of that ground. Routing reads [Map.Costs], and bodies meet
// [Map.Walls]. Every query may run on many goroutines at once, but not during an edit.
package terrain

import (
	"fmt"
	"image"
	"maps"
	"math"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/state"
)

// The cost of crossing a cell runs from Open to MaxCost, unless the cell is Blocked.
const (
	Open    uint8 = 1
	MaxCost uint8 = 254
	Blocked uint8 = 255
)

// Limits on the size of a map.
const (
	MaxSide     = 1 << 14 // cells along either axis
	MaxCells    = 1 << 26
	MinCellSize = 1e-3 // world units
	MaxCellSize = 1e4
)

// Map is a rectangle of cells whose edge is a wall, or an endless plane without cells.
// Cell (c, r) covers x from c times the cell size, and y from r times the cell size.
type Map struct {
	size     image.Point
	cellSize float32
	layers   [NumClasses]*layer // classes that every edit has treated alike point to one layer

	footprints    map[FootprintID]Footprint
	footprintsIn  map[image.Point][]FootprintID // by tile, oldest first
	lastFootprint FootprintID
	footprintSum  uint64

	obstacles obstacleSet
	heights   heights

	version uint64
	changes []Change // a ring of the latest edits

	contents contents // scratch for Visit
}

// CheckSize tells a reader, before it allocates, whether New would refuse a map of this size.
func CheckSize(width, height int) error {
	if width < 1 || height < 1 {
		return fmt.Errorf("a map of %d x %d cells is empty: width and height must be at least 1", width, height)
	}
	if width > MaxSide || height > MaxSide || width*height > MaxCells {
		return fmt.Errorf("a map of %d x %d cells is too large: the limits are %d along a side and %d in all",
			width, height, MaxSide, MaxCells)
	}
	return nil
}

// New returns a map whose cells are all open. A cell size of zero means 1.
func New(width, height int, cellSize float32) (*Map, error) {
	if err := CheckSize(width, height); err != nil {
		return nil, err
	}
	if cellSize == 0 {
		cellSize = 1
	}
	if !geom.Finite(cellSize) || cellSize < MinCellSize || cellSize > MaxCellSize {
		return nil, fmt.Errorf("cell size %v is not between %v and %v", cellSize, MinCellSize, MaxCellSize)
	}
	return newMap(image.Pt(width, height), cellSize), nil
}

// Plane returns an endless open plane. It has no cells, so it takes only polygon obstacles.
func Plane() *Map { return newMap(image.Point{}, 1) }

func newMap(size image.Point, cellSize float32) *Map {
	open := newLayer(size)
	return &Map{
		size:         size,
		cellSize:     cellSize,
		layers:       [NumClasses]*layer{open, open, open, open},
		footprints:   map[FootprintID]Footprint{},
		footprintsIn: map[image.Point][]FootprintID{},
	}
}

// Clone returns a map that no edit of m affects, and whose edits do not affect m.
// The two share their cells until one is edited. Clone counts as a query.
func (m *Map) Clone() *Map {
	for _, l := range m.layers {
		l.shared.Store(true)
	}
	clone := *m
	clone.contents = contents{}
	clone.footprints = maps.Clone(m.footprints)
	clone.footprintsIn = make(map[image.Point][]FootprintID, len(m.footprintsIn))
	for tile, ids := range m.footprintsIn {
		clone.footprintsIn[tile] = slices.Clone(ids)
	}
	clone.obstacles.all = slices.Clone(m.obstacles.all)
	clone.heights.tiles = maps.Clone(m.heights.tiles)
	clone.changes = slices.Clone(m.changes)
	return &clone
}

// Endless reports whether m is a plane without cells.
func (m *Map) Endless() bool { return m.size.X == 0 }

// Width returns the number of columns.
func (m *Map) Width() int { return m.size.X }

// Height returns the number of rows.
func (m *Map) Height() int { return m.size.Y }

// CellSize returns the side of a cell in world units.
func (m *Map) CellSize() float32 { return m.cellSize }

// Cells returns the rectangle of all cells.
func (m *Map) Cells() image.Rectangle { return image.Rectangle{Max: m.size} }

// Bounds returns the area that the cells cover, which on an endless plane is a point.
func (m *Map) Bounds() geom.Rect { return m.Area(m.Cells()) }

// Area returns the area that a rectangle of cells covers.
func (m *Map) Area(cells image.Rectangle) geom.Rect {
	return geom.Rect{Min: m.corner(cells.Min), Max: m.corner(cells.Max)}
}

// CellCenter returns the middle of a cell.
func (m *Map) CellCenter(cell image.Point) geom.Vec2 {
	return geom.V(float32(cell.X)+0.5, float32(cell.Y)+0.5).Scale(m.cellSize)
}

// CellAt returns the cell that holds p. For a point off the map it returns a cell just off the map.
func (m *Map) CellAt(p geom.Vec2) image.Point {
	return image.Pt(floorWithin(p.X/m.cellSize, m.size.X), floorWithin(p.Y/m.cellSize, m.size.Y))
}

// CellsIn returns the cells of the map whose centres lie in area.
func (m *Map) CellsIn(area geom.Rect) image.Rectangle {
	first, last := m.CellAt(area.Min), m.CellAt(area.Max)
	low, high := m.CellCenter(first), m.CellCenter(last)
	if low.X < area.Min.X {
		first.X++
	}
	if low.Y < area.Min.Y {
		first.Y++
	}
	if high.X <= area.Max.X {
		last.X++
	}
	if high.Y <= area.Max.Y {
		last.Y++
	}
	return image.Rectangle{Min: first, Max: last}.Intersect(m.Cells())
}

func (m *Map) corner(cell image.Point) geom.Vec2 {
	return geom.V(float32(cell.X), float32(cell.Y)).Scale(m.cellSize)
}

// floorWithin rounds x down into -1..limit. It never converts NaN or a huge number,
// for which architectures differ.
func floorWithin[F float32 | float64](x F, limit int) int {
	if x >= F(limit) {
		return limit
	}
	if x >= 0 {
		return int(x)
	}
	return -1
}

// Checksum sums up the costs, solid cells, polygons and heights in constant time.
// Maps with equal content have equal checksums, whatever edits led there.
func (m *Map) Checksum() uint64 {
	sum := state.Mix(uint64(m.size.X)<<48 | uint64(m.size.Y)<<32 | uint64(math.Float32bits(m.cellSize)))
	for _, l := range m.layers {
		sum = state.Mix(sum + l.checksum)
	}
	return state.Mix(sum + m.obstacles.checksum + m.heights.checksum)
}
