package terrain

import "github.com/throng/throng/geom"

// ObstaclesAt counts the polygons that hold a point.
func (m *Map) ObstaclesAt(class Class, p geom.Vec2) int {
	count := 0
	if index := m.obstacles.index; index != nil {
		index().polygons.search(geom.Rect{Min: p, Max: p}, func(o *obstacle) {
			if o.classes.Has(class) && o.outline.contains(p) {
				count++
			}
		})
	}
	return count
}
