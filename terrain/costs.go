package terrain

import (
	"errors"
	"fmt"
	"image"
	"slices"
)

var (
	errZeroCost = errors.New("a cell cannot cost 0: open ground costs 1")
	errEndless  = errors.New("an endless plane has no cells: give the terrain a size")
)

// Costs returns what routing pays for each cell, row by row: the highest of the base cost and
// the footprints' costs, or Blocked where a polygon reaches into the cell.
// The slice is the map's own. Do not write to it, and ask again after an edit.
func (m *Map) Costs(class Class) []uint8 { return m.layers[class].cost }

// Cost returns one element of [Map.Costs], or Blocked for a cell off the map.
func (m *Map) Cost(class Class, cell image.Point) uint8 {
	if !cell.In(m.Cells()) {
		return Blocked
	}
	return m.layers[class].cost[cell.Y*m.size.X+cell.X]
}

// CellCost is Cost as it would be without polygons, for a router that minds their exact edges.
func (m *Map) CellCost(class Class, cell image.Point) uint8 {
	cost := m.BaseCost(class, cell)
	for _, id := range m.footprintsIn[tileOf(cell)] {
		if f := m.footprints[id]; f.Classes.Has(class) && cell.In(f.Cells) {
			cost = max(cost, f.Cost)
		}
	}
	return cost
}

// BaseCost returns the cost beneath any footprints and polygons.
func (m *Map) BaseCost(class Class, cell image.Point) uint8 {
	if c := m.layers[class].covers[tileOf(cell)]; c != nil && cell.In(m.Cells()) {
		return c.base[indexInTile(cell)]
	}
	return m.Cost(class, cell)
}

// SolidCell reports whether a cell has walls round it: it is off the map, its base
// cost is Blocked, or a solid footprint stands on it. Polygons have walls of their own.
func (m *Map) SolidCell(class Class, cell image.Point) bool {
	return !cell.In(m.Cells()) || !m.layers[class].rows.has(cell.X, cell.Y)
}

// Shares reports whether two classes keep their cells in one place, as they do until an edit treats them differently.
func (m *Map) Shares(a, b Class) bool { return m.layers[a] == m.layers[b] }

// Fill sets the base cost of those of the cells that are on the map.
func (m *Map) Fill(classes Classes, cells image.Rectangle, cost uint8) error {
	cells, err := m.checkEdit(classes, cells)
	if err != nil {
		return err
	}
	if cost == 0 {
		return errZeroCost
	}
	m.setBase(classes, cells, func(image.Point) uint8 { return cost })
	return nil
}

// SetCosts copies the base cost of every cell, row by row.
func (m *Map) SetCosts(classes Classes, costs []uint8) error {
	if _, err := m.checkEdit(classes, m.Cells()); err != nil {
		return err
	}
	if len(costs) != m.size.X*m.size.Y {
		return fmt.Errorf("%d costs do not fit a map of %d x %d cells", len(costs), m.size.X, m.size.Y)
	}
	if i := slices.Index(costs, 0); i >= 0 {
		return fmt.Errorf("cell (%d, %d): %w", i%m.size.X, i/m.size.X, errZeroCost)
	}
	m.setBase(classes, m.Cells(), func(cell image.Point) uint8 { return costs[cell.Y*m.size.X+cell.X] })
	return nil
}

// checkEdit returns the part of cells that is on the map.
func (m *Map) checkEdit(classes Classes, cells image.Rectangle) (image.Rectangle, error) {
	if m.Endless() {
		return cells, errEndless
	}
	if !cells.Overlaps(m.Cells()) {
		return cells, fmt.Errorf("the rectangle %v holds no cell of the %d x %d map", cells, m.size.X, m.size.Y)
	}
	return cells.Intersect(m.Cells()), classes.Check()
}

func (m *Map) setBase(classes Classes, cells image.Rectangle, costOf func(image.Point) uint8) {
	for class, l := range m.editable(classes) {
		for tile, part := range tiles(cells) {
			if c := l.covers[tile]; c != nil {
				for cell := range points(part) {
					base := &c.base[indexInTile(cell)]
					*base = l.rebase(cell, *base, costOf(cell))
				}
				m.repaint(class, tile, part)
				continue
			}
			for cell := range points(part) {
				cost := l.rebase(cell, l.cost[cell.Y*l.width+cell.X], costOf(cell))
				l.set(cell, cost, cost == Blocked)
			}
		}
	}
	m.record(classes, cells)
}
