package terrain

import "github.com/throng/throng/geom"

// fitSlack is how deep in a wall, as a share of its radius, a disc may be and still fit.
const fitSlack = 0.02

// WayOut returns a short straight step that takes a disc out of what is solid, to where it fits.
// From under a footprint it keeps off blocked ground, so as not to come out beyond a cliff.
// It is zero for a disc that is clear, and for one that is wedged with its centre in the open.
// With no room nearby, a buried centre is led just past the nearest wall.
func (m *Map) WayOut(class Class, center geom.Vec2, radius float32) geom.Vec2 {
	depth := m.Depth(class, center, radius)
	if depth == 0 {
		return geom.Vec2{}
	}
	toEdge := m.toNearestWall(class, center, radius)
	reach := float32(2 * (toEdge.Len() + radius))
	if depth <= radius {
		step, _ := m.nearestFit(class, center, radius, reach)
		return step
	}
	for range 5 {
		if step, found := m.nearestFit(class, center, radius, reach); found {
			return step
		}
		reach *= 2
	}
	return toEdge.Add(toEdge.Unit().Scale(radius))
}

// toNearestWall looks ever further, starting within reach. It returns zero if there is no wall.
func (m *Map) toNearestWall(class Class, p geom.Vec2, reach float32) geom.Vec2 {
	for ; reach < 4*MaxCoordinate; reach *= 2 {
		if edge, found := m.NearestWall(class, p, reach); found {
			return edge.Sub(p)
		}
	}
	return geom.Vec2{}
}

// nearestFit returns the step to the nearest place beside a wall, within reach, where a disc fits.
func (m *Map) nearestFit(class Class, center geom.Vec2, radius, reach float32) (step geom.Vec2, found bool) {
	bestSq := reach * reach
	m.eachWall(class, geom.Rect{Min: center, Max: center}.Grow(reach), func(w Wall) {
		// From a wall's very end, the spot could lie on the next wall, where pushOff has no direction.
		inset := w.Dir.Scale(fitSlack * radius)
		spot := center.OnSegment(w.A.Add(inset), w.B.Sub(inset)).Add(w.Dir.Right().Scale(radius))
		if spot.Sub(center).LenSq() >= bestSq {
			return
		}
		spot = m.pushOff(class, spot, radius)
		lenSq := spot.Sub(center).LenSq()
		if lenSq < bestSq && m.Depth(class, spot, radius) <= fitSlack*radius &&
			!m.Crosses(class, center, spot) && !m.entersBlockedBase(class, center, spot) {
			step, bestSq, found = spot.Sub(center), lenSq, true
		}
	})
	return step, found
}

// entersBlockedBase reports whether a step leads from open ground onto blocked ground, beneath any footprints.
func (m *Map) entersBlockedBase(class Class, from, to geom.Vec2) bool {
	if m.Endless() {
		return false
	}
	step, wasOpen := to.Sub(from), false
	samples := int(2*step.Len()/m.CellSize()) + 1
	for i := range samples {
		open := m.BaseCost(class, m.CellAt(from.Add(step.Scale(float32(i)/float32(samples))))) != Blocked
		if wasOpen && !open {
			return true
		}
		wasOpen = open
	}
	return false
}

// pushOff moves a disc off the nearest wall that it touches, as at an inner corner.
func (m *Map) pushOff(class Class, center geom.Vec2, radius float32) geom.Vec2 {
	if edge, found := m.NearestWall(class, center, radius); found {
		return edge.Add(center.Sub(edge).Unit().Scale(radius))
	}
	return center
}
