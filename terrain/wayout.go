package terrain

import "github.com/throng/throng/geom"

// fitSlack is how deep in a wall, as a share of its radius, a disc may be and still fit.
const fitSlack = 0.02

// WayOut returns a short straight step that takes a disc out of what is solid, to where it fits.
// It is zero for a disc that is clear, and for one that is wedged with its centre in the open.
// With no room nearby, a buried centre is led just past the nearest wall.
func (m *Map) WayOut(class Class, center geom.Vec2, radius float32) geom.Vec2 {
	depth := m.Depth(class, center, radius)
	if depth == 0 {
		return geom.Vec2{}
	}
	var step geom.Vec2
	reach, limit := radius, float32(MaxCoordinate)
	if !m.Endless() {
		limit = 2 * m.Bounds().Size().Len()
	}
	edge, found := m.NearestWall(class, center, reach)
	for !found && reach < limit {
		reach *= 2
		edge, found = m.NearestWall(class, center, reach)
	}
	if !found {
		return step
	}
	if depth > radius {
		step = edge.Sub(center)
		step = step.Add(step.Unit().Scale(radius))
	}
	reach = 4 * (edge.Sub(center).Len() + radius)
	bestSq := reach * reach
	m.eachWall(class, geom.Rect{Min: center, Max: center}.Grow(reach), func(w Wall) {
		spot := center.OnSegment(w.A, w.B).Add(w.Dir.Right().Scale(radius))
		if spot.Sub(center).LenSq() >= bestSq {
			return
		}
		spot = m.pushOff(class, spot, radius)
		lenSq := spot.Sub(center).LenSq()
		if lenSq < bestSq && m.Depth(class, spot, radius) <= fitSlack*radius && !m.Crosses(class, center, spot) {
			step, bestSq = spot.Sub(center), lenSq
		}
	})
	return step
}

// pushOff moves a disc off the nearest wall that it touches, as at an inner corner.
func (m *Map) pushOff(class Class, center geom.Vec2, radius float32) geom.Vec2 {
	if edge, found := m.NearestWall(class, center, radius); found {
		return edge.Add(center.Sub(edge).Unit().Scale(radius))
	}
	return center
}
