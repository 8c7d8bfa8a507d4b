package terrain

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/state"
)

// contents is a Map as a snapshot holds it, apart from the cells: only what was given, and nothing that follows from it.
type contents struct {
	footprints []placedFootprint // oldest first
	heights    []heightTile      // by rows
	obstacles  []savedObstacle
	points     []geom.Vec2 // of all obstacles in turn

	band, present []uint8 // base costs, of a row of tiles
}

type placedFootprint struct {
	id FootprintID
	Footprint
}

type heightTile struct {
	tile    image.Point
	heights tileHeights
}

type savedObstacle struct {
	points  int32
	height  float32
	classes Classes
}

type shape struct {
	size     image.Point
	cellSize float32
}

const scope = "terrain"

// Load returns the map that a load holds.
func Load(v *state.Visitor) *Map {
	defer v.Enter(v.Enter(scope))
	var saved shape
	state.Value(v, "shape", &saved)
	m := Plane()
	if saved != (shape{cellSize: 1}) {
		v.Check("the terrain", CheckSize(saved.size.X, saved.size.Y))
		v.Require(v.Stored("costs") >= saved.size.X*saved.size.Y, "the terrain lacks some of its cells")
		var err error
		m, err = New(saved.size.X, saved.size.Y, saved.cellSize)
		v.Check("the terrain", err)
	}
	m.visitContents(v)
	return m
}

// Visit declares the map's state. A load edits what differs, so [Map.Version] grows and [Map.Changes] tells of it.
func (m *Map) Visit(v *state.Visitor) {
	defer v.Enter(v.Enter(scope))
	if v.Unchanged(m.digest()) {
		return
	}
	own := shape{m.size, m.cellSize}
	saved := own
	if state.Value(v, "shape", &saved); saved != own {
		v.Refuse(fmt.Errorf("%w: its terrain has %d x %d cells of %v, and the world's %d x %d of %v",
			state.ErrMismatch, saved.size.X, saved.size.Y, saved.cellSize, own.size.X, own.size.Y, own.cellSize))
	}
	m.visitContents(v)
}

// digest is Checksum, with what is hidden now but may show later.
func (m *Map) digest() uint64 {
	sum := state.Mix(state.Mix(m.Checksum()+m.footprintSum) + uint64(m.lastFootprint))
	for _, l := range m.layers {
		sum = state.Mix(sum + l.baseSum)
	}
	return sum
}

func (f Footprint) hash(id FootprintID) uint64 {
	bits := uint64(math.Float32bits(f.Height))<<32 | uint64(f.Cost)<<16 | uint64(f.Classes)<<8
	if f.Breachable {
		bits++
	}
	return state.Mix(state.Mix(state.Mix(uint64(id))+pack(f.Cells)) + bits)
}

func (m *Map) visitContents(v *state.Visitor) {
	c := &m.contents
	m.visitCosts(v)
	if !v.Loading() {
		m.listContents()
	}
	state.Value(v, "lastFootprint", &m.lastFootprint)
	state.Slice(v, "footprints", &c.footprints)
	state.Slice(v, "heights", &c.heights)
	state.Slice(v, "obstacles", &c.obstacles)
	state.Slice(v, "points", &c.points)
	if v.Loading() {
		m.loadFootprints(v)
		m.loadHeights(v)
		m.loadObstacles(v)
	}
}

// visitCosts visits the base costs row by row, once for the classes that have the same.
func (m *Map) visitCosts(v *state.Visitor) {
	var like [NumClasses]Class
	for class, l := range m.layers {
		like[class] = Class(slices.IndexFunc(m.layers[:], func(other *layer) bool { return other.baseSum == l.baseSum }))
	}
	state.Value(v, "costsLike", &like)
	var groups [NumClasses]Classes
	for class, first := range like {
		v.Require(int(first) <= class && like[first] == first, "the terrain's classes have no costs")
		groups[first] |= Only(Class(class))
	}
	c := &m.contents
	for first, classes := range groups {
		for top := 0; top < m.size.Y && classes != 0; top += tileSide {
			cells := image.Rect(0, top, m.size.X, min(top+tileSide, m.size.Y))
			c.band = m.layers[first].baseCosts(cells, c.band)
			for row := range slices.Chunk(c.band, m.size.X) {
				state.Fixed(v, "costs", row)
			}
			if v.Loading() {
				v.Require(bytes.IndexByte(c.band, 0) < 0, "a cell of the terrain costs 0")
				m.loadCosts(classes, cells)
			}
		}
	}
}

// baseCosts returns those of a row of tiles, in the storage of band.
func (l *layer) baseCosts(cells image.Rectangle, band []uint8) []uint8 {
	band = append(band[:0], l.cost[cells.Min.Y*l.width:cells.Max.Y*l.width]...)
	for tile, part := range tiles(cells) {
		if c := l.covers[tile]; c != nil {
			for y := range part.Dy() {
				copy(band[y*l.width+part.Min.X:][:part.Dx()], c.base[y*tileSide:])
			}
		}
	}
	return band
}

func (m *Map) loadCosts(todo Classes, cells image.Rectangle) {
	c, width := &m.contents, m.size.X
	for class := range Class(NumClasses) {
		if todo&Only(class) == 0 {
			continue
		}
		users := todo & m.usersOf(m.layers[class])
		todo &^= users
		if c.present = m.layers[class].baseCosts(cells, c.present); bytes.Equal(c.present, c.band) {
			continue
		}
		for _, part := range tiles(cells) {
			for at := part.Min.X; at < len(c.band); at += width {
				if !bytes.Equal(c.present[at:][:part.Dx()], c.band[at:][:part.Dx()]) {
					m.setBase(users, part, func(cell image.Point) uint8 { return c.band[(cell.Y-cells.Min.Y)*width+cell.X] })
					break
				}
			}
		}
	}
}

func (m *Map) listContents() {
	c := &m.contents
	c.footprints, c.heights, c.obstacles, c.points = c.footprints[:0], c.heights[:0], c.obstacles[:0], c.points[:0]
	for id, f := range m.footprints {
		c.footprints = append(c.footprints, placedFootprint{id, f})
	}
	slices.SortFunc(c.footprints, func(a, b placedFootprint) int { return cmp.Compare(a.id, b.id) })
	if len(m.heights.tiles) > 0 {
		for tile := range tiles(m.Cells()) {
			if given := m.heights.tiles[tile]; given != nil && *given != *naturalTile {
				c.heights = append(c.heights, heightTile{tile, *given})
			}
		}
	}
	for _, o := range m.obstacles.all {
		c.obstacles, c.points = append(c.obstacles, savedObstacle{int32(len(o.outline)), o.height, o.classes}), append(c.points, o.outline...)
	}
}

func (m *Map) loadFootprints(v *state.Visitor) {
	saved, last := m.contents.footprints, FootprintID(0)
	for _, f := range saved {
		sound := !f.Cells.Empty() && f.Cells.In(m.Cells()) && f.Cost != 0 && f.Classes != 0 && f.Classes.Check() == nil && f.Height >= 0
		v.Require(sound && f.id > last && f.id <= m.lastFootprint, "a footprint is not one that can be placed")
		last = f.id
	}
	for id, f := range m.footprints { // in any order: see repaint
		i, found := slices.BinarySearchFunc(saved, id, func(f placedFootprint, id FootprintID) int { return cmp.Compare(f.id, id) })
		if !found || saved[i].Footprint != f {
			_ = m.Lift(id) // It is placed.
		}
	}
	for _, f := range saved {
		if _, placed := m.footprints[f.id]; !placed {
			m.put(f.id, f.Footprint)
		}
	}
}

func (m *Map) loadHeights(v *state.Visitor) {
	saved := m.contents.heights
	if len(saved)+len(m.heights.tiles) == 0 {
		return
	}
	for tile, part := range tiles(m.Cells()) {
		given := naturalTile
		if len(saved) > 0 && saved[0].tile == tile {
			given, saved = &saved[0].heights, saved[1:]
		}
		if present := cmp.Or(m.heights.tiles[tile], naturalTile); present != given && *present != *given {
			v.Require(!slices.ContainsFunc(given[:], func(h float32) bool { return h < 0 && h != natural }), "a cell's height is negative")
			m.giveHeights(part, func(cell image.Point) float32 { return given[indexInTile(cell)] })
		}
	}
	v.Require(len(saved) == 0, "a tile of heights is off the map")
}

func (m *Map) loadObstacles(v *state.Visitor) {
	c, kept, first := &m.contents, 0, 0
	for _, o := range m.obstacles.all {
		if kept == len(c.obstacles) || c.obstacles[kept] != (savedObstacle{int32(len(o.outline)), o.height, o.classes}) ||
			!slices.Equal(o.outline, c.points[first:min(first+len(o.outline), len(c.points))]) {
			m.clearObstacles()
			kept, first = 0, 0
			break
		}
		kept, first = kept+1, first+len(o.outline)
	}
	for _, o := range c.obstacles[kept:] {
		v.Require(o.points >= 0 && first+int(o.points) <= len(c.points), "a polygon lacks points")
		v.Check("a polygon", m.AddLowObstacle(c.points[first:][:o.points], o.classes, o.height))
		first += int(o.points)
	}
}

func (m *Map) clearObstacles() {
	m.obstacles = obstacleSet{}
	m.record(AllClasses, image.Rectangle{})
	for class, l := range m.editable(AllClasses) {
		for tile, part := range tiles(m.Cells()) {
			if c := l.covers[tile]; c != nil && c.floor != [tileCells]uint8{} {
				clear(c.floor[:])
				m.repaint(class, tile, part)
				m.record(m.usersOf(l), part)
			}
		}
	}
}

// HasObstacles reports whether the map has any polygon.
func (m *Map) HasObstacles() bool { return len(m.obstacles.all) > 0 }
