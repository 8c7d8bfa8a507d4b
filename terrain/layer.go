package terrain

import (
	"image"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/throng/throng/internal/state"
)

// A tile is the square of cells by which covers are stored and open ground is skipped.
const (
	tileShift = 4
	tileSide  = 1 << tileShift
	tileCells = tileSide * tileSide
)

func tileOf(cell image.Point) image.Point { return image.Pt(cell.X>>tileShift, cell.Y>>tileShift) }

func indexInTile(cell image.Point) int { return cell.Y&(tileSide-1)<<tileShift | cell.X&(tileSide-1) }

// tiles yields each tile that holds some of the cells, and which of them it holds.
func tiles(cells image.Rectangle) iter.Seq2[image.Point, image.Rectangle] {
	return func(yield func(image.Point, image.Rectangle) bool) {
		for tile := range points(image.Rectangle{Min: tileOf(cells.Min), Max: tileOf(cells.Max.Add(image.Pt(tileSide-1, tileSide-1)))}) {
			whole := image.Rect(0, 0, tileSide, tileSide).Add(tile.Mul(tileSide))
			if !yield(tile, whole.Intersect(cells)) {
				return
			}
		}
	}
}

// points yields the points of r row by row.
func points(r image.Rectangle) iter.Seq[image.Point] {
	return func(yield func(image.Point) bool) {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				if !yield(image.Point{X: x, Y: y}) {
					return
				}
			}
		}
	}
}

// layer holds the cells of one or more movement classes.
type layer struct {
	width, tilesAcross int

	cost          []uint8                // as routing sees it
	rows, columns bitmap                 // the cells that bodies may enter, both ways round
	covers        map[image.Point]*cover // by tile
	checksum      uint64
	baseSum       uint64 // a checksum of the base costs alone

	shared atomic.Bool // with another Map, so an edit must copy it first
}

// cover remembers what lies beneath the footprints and polygons of one tile.
// Elsewhere a cell's cost is its base cost, which saves a byte for most cells.
type cover struct {
	base [tileCells]uint8
	// floor is Blocked where a polygon reaches into the cell, and zero elsewhere.
	floor [tileCells]uint8
}

func newLayer(size image.Point) *layer {
	tileCount := tileOf(size).Add(image.Pt(1, 1))
	return &layer{
		width:       size.X,
		tilesAcross: tileCount.X,
		cost:        slices.Repeat([]uint8{Open}, size.X*size.Y),
		rows:        newBitmap(size.X, size.Y),
		columns:     newBitmap(size.Y, size.X),
		covers:      map[image.Point]*cover{},
	}
}

func (l *layer) clone() *layer {
	covers := make(map[image.Point]*cover, len(l.covers))
	for tile, c := range l.covers {
		covers[tile] = new(*c)
	}
	return &layer{
		width:       l.width,
		tilesAcross: l.tilesAcross,
		cost:        slices.Clone(l.cost),
		rows:        l.rows.clone(),
		columns:     l.columns.clone(),
		covers:      covers,
		checksum:    l.checksum,
		baseSum:     l.baseSum,
	}
}

func (l *layer) set(cell image.Point, cost uint8, solid bool) {
	i := cell.Y*l.width + cell.X
	wasSolid := !l.rows.has(cell.X, cell.Y)
	if l.cost[i] == cost && wasSolid == solid {
		return
	}
	l.checksum += cellHash(i, cost, solid) - cellHash(i, l.cost[i], wasSolid)
	l.cost[i] = cost
	if wasSolid == solid {
		return
	}
	l.rows.flip(cell.X, cell.Y)
	l.columns.flip(cell.Y, cell.X)
}

// rebase notes that a cell's base cost changes, and returns the new one.
func (l *layer) rebase(cell image.Point, from, to uint8) uint8 {
	if i := cell.Y*l.width + cell.X; from != to {
		l.baseSum += cellHash(i, to, false) - cellHash(i, from, false)
	}
	return to
}

func cellHash(index int, cost uint8, solid bool) uint64 {
	key := uint64(index)<<9 | uint64(cost)<<1
	if solid {
		key++
	}
	return state.Mix(key)
}

// coverOf returns a tile's cover, and makes it if nothing has covered the tile before.
func (m *Map) coverOf(l *layer, tile image.Point) *cover {
	c := l.covers[tile]
	if c == nil {
		c = new(cover)
		for cell := range points(image.Rect(0, 0, tileSide, tileSide).Add(tile.Mul(tileSide)).Intersect(m.Cells())) {
			c.base[indexInTile(cell)] = l.cost[cell.Y*l.width+cell.X]
		}
		l.covers[tile] = c
	}
	return c
}

// editable yields each layer of the given classes once, with a class that uses it.
// It first copies a layer that another class or another Map still needs as it is.
func (m *Map) editable(classes Classes) iter.Seq2[Class, *layer] {
	return func(yield func(Class, *layer) bool) {
		todo := classes.orSurface()
		for class := range Class(NumClasses) {
			if todo&Only(class) == 0 {
				continue
			}
			l, users := m.layers[class], m.usersOf(m.layers[class])
			if l.shared.Load() || users&^todo != 0 {
				l = l.clone()
				for user := range Class(NumClasses) {
					if (users & todo).Has(user) {
						m.layers[user] = l
					}
				}
			}
			todo &^= users
			if !yield(class, l) {
				return
			}
		}
	}
}

func (m *Map) usersOf(l *layer) Classes {
	var users Classes
	for class, other := range m.layers {
		if other == l {
			users |= Only(Class(class))
		}
	}
	return users
}

// repaint works out some cells of one tile anew. Taking the highest cost makes the
// result independent of the order in which footprints were placed and lifted.
func (m *Map) repaint(class Class, tile image.Point, cells image.Rectangle) {
	l := m.layers[class]
	c := m.coverOf(l, tile)
	costs := c.floor
	var solid [tileCells]bool
	for _, id := range m.footprintsIn[tile] {
		if f := m.footprints[id]; f.Classes.Has(class) {
			for cell := range points(f.Cells.Intersect(cells)) {
				i := indexInTile(cell)
				costs[i], solid[i] = max(costs[i], f.Cost), solid[i] || f.Solid()
			}
		}
	}
	for cell := range points(cells) {
		i := indexInTile(cell)
		l.set(cell, max(costs[i], c.base[i]), solid[i] || c.base[i] == Blocked)
	}
}
