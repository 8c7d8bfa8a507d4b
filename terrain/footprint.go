package terrain

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"iter"
	"maps"
	"slices"
)

// Footprint is something that stands on cells for a while: a building, a wall, a patch of tar.
// Where footprints overlap, or the ground beneath costs more, the highest cost counts.
type Footprint struct {
	Cells image.Rectangle
	// Cost is what routing pays for each cell. Zero means Blocked.
	Cost uint8
	// Breachable stops bodies whatever the cost, so that routes may lead up to the footprint but no further.
	Breachable bool
	Classes    Classes
	// Height is how high it blocks sight. Zero means endlessly if it stops every surface class, and otherwise not at all.
	Height float32
}

// Solid reports whether the footprint stops bodies.
func (f Footprint) Solid() bool { return f.Breachable || f.Cost == 0 || f.Cost == Blocked }

// FootprintID names a placed footprint. Ids count up from 1 and are never used again; zero is none.
type FootprintID uint64

// ErrNoFootprint is the cause when an id was never placed, or has been lifted.
var ErrNoFootprint = errors.New("no such footprint")

// Place puts a footprint on the map, less any part that is off it.
func (m *Map) Place(f Footprint) (FootprintID, error) {
	cells, err := m.checkEdit(f.Classes, f.Cells)
	if err := cmp.Or(err, checkHeight(f.Height)); err != nil {
		return 0, err
	}
	f.Cells, f.Cost, f.Classes = cells, cmp.Or(f.Cost, Blocked), f.Classes.orSurface()
	m.lastFootprint++
	m.put(m.lastFootprint, f)
	return m.lastFootprint, nil
}

func (m *Map) put(id FootprintID, f Footprint) {
	m.heights.checksum += f.heightHash()
	m.footprintSum += f.hash(id)
	m.footprints[id] = f
	for tile := range tiles(f.Cells) {
		at, _ := slices.BinarySearch(m.footprintsIn[tile], id)
		m.footprintsIn[tile] = slices.Insert(m.footprintsIn[tile], at, id)
	}
	m.repaintUnder(f)
}

// Lift takes a footprint away, and restores what lay beneath it.
func (m *Map) Lift(id FootprintID) error {
	f, placed := m.footprints[id]
	if !placed {
		return fmt.Errorf("lifting footprint %d: %w", id, ErrNoFootprint)
	}
	delete(m.footprints, id)
	m.heights.checksum -= f.heightHash()
	m.footprintSum -= f.hash(id)
	for tile := range tiles(f.Cells) {
		m.footprintsIn[tile] = slices.DeleteFunc(m.footprintsIn[tile], func(other FootprintID) bool { return other == id })
	}
	m.repaintUnder(f)
	return nil
}

// SetFootprintCost changes a footprint's cost, as when a breachable wall is damaged. Zero means Blocked.
func (m *Map) SetFootprintCost(id FootprintID, cost uint8) error {
	f, placed := m.footprints[id]
	if !placed {
		return fmt.Errorf("setting the cost of footprint %d: %w", id, ErrNoFootprint)
	}
	if cost = cmp.Or(cost, Blocked); cost != f.Cost {
		m.footprintSum -= f.hash(id)
		f.Cost = cost
		m.footprintSum += f.hash(id)
		m.footprints[id] = f
		m.repaintUnder(f)
	}
	return nil
}

func (m *Map) repaintUnder(f Footprint) {
	for class := range m.editable(f.Classes) {
		for tile, part := range tiles(f.Cells) {
			m.repaint(class, tile, part)
		}
	}
	m.record(f.Classes, f.Cells)
}

// Footprint returns a placed footprint, cut to the map and with its defaults filled in.
func (m *Map) Footprint(id FootprintID) (Footprint, bool) {
	f, placed := m.footprints[id]
	return f, placed
}

// FootprintAt returns the footprint on a cell. Of several it prefers a solid one, then the costliest, then the oldest.
func (m *Map) FootprintAt(class Class, cell image.Point) (FootprintID, bool) {
	var best FootprintID
	bestRank := 0
	for _, id := range m.footprintsIn[tileOf(cell)] {
		f := m.footprints[id]
		rank := int(f.Cost)
		if f.Solid() {
			rank += int(Blocked)
		}
		if rank > bestRank && f.Classes.Has(class) && cell.In(f.Cells) {
			best, bestRank = id, rank
		}
	}
	return best, best != 0
}

// Footprints yields the placed footprints, oldest first. The loop may place and lift footprints.
func (m *Map) Footprints() iter.Seq2[FootprintID, Footprint] {
	return func(yield func(FootprintID, Footprint) bool) {
		for _, id := range slices.Sorted(maps.Keys(m.footprints)) {
			if f, placed := m.footprints[id]; placed && !yield(id, f) {
				return
			}
		}
	}
}
