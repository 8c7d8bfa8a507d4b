package terrain

import (
	"cmp"
	"image"
	"iter"

	"github.com/throng/throng/geom"
)

// Soil is what one kind of cell costs each class, as in a map's legend. Zero stands for Open.
type Soil [NumClasses]uint8

// SoilOf returns soil that has a cost for some classes and is open to the rest.
func SoilOf(cost uint8, classes Classes) (soil Soil) {
	for c := range soil {
		if classes.Has(Class(c)) {
			soil[c] = cost
		}
	}
	return soil
}

// SetSoil sets the base costs of every cell. It asks for each by its index, row by row, several times.
func (m *Map) SetSoil(soilAt func(i int) Soil) error {
	if m.Endless() {
		return errEndless
	}
	// Classes that cost the same everywhere are set together, so that they share their cells.
	var differ [NumClasses]Classes
	var last Soil
	for i := range m.size.X * m.size.Y {
		soil := soilAt(i)
		if soil == last {
			continue
		}
		last = soil
		for a := range soil {
			for b := range soil {
				if max(soil[a], Open) != max(soil[b], Open) {
					differ[a] |= 1 << b
				}
			}
		}
	}
	for c, left := 0, AllClasses; left != 0; c++ {
		if alike := left &^ differ[c]; left&(1<<c) != 0 {
			m.setBase(alike, m.Cells(), func(cell image.Point) uint8 { return cmp.Or(soilAt(cell.Y*m.size.X + cell.X)[c], Open) })
			left &^= alike
		}
	}
	return nil
}

// CellsUnder returns the cells that a polygon or a thin wall reaches into, as runs that may overlap.
// It refuses the points that AddObstacle does.
func (m *Map) CellsUnder(points []geom.Vec2) (runs []image.Rectangle, err error) {
	shape, err := newOutline(points)
	if err != nil {
		return nil, err
	}
	m.eachSpan(shape, func(run image.Rectangle) {
		if run = run.Intersect(m.Cells()); !run.Empty() {
			runs = append(runs, run)
		}
	})
	return runs, nil
}

// Obstacles lists the polygons and thin walls, with the classes that each stops. Do not write to the points.
func (m *Map) Obstacles() iter.Seq2[[]geom.Vec2, Classes] {
	return func(yield func([]geom.Vec2, Classes) bool) {
		for _, o := range m.obstacles.all {
			if !yield(o.outline, o.classes) {
				return
			}
		}
	}
}

// Inside reports whether p lies in a polygon of either winding.
func Inside(polygon []geom.Vec2, p geom.Vec2) bool {
	return len(polygon) > 2 && outline(polygon).contains(p)
}
