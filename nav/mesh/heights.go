package mesh

import (
	"image"
	"math"
)

// floor holds the heights of one layer of a tile, voxel by voxel.
type floor struct {
	cells   image.Rectangle
	heights []float32
}

const noFloor = math.MaxFloat32

func (f *floor) cell(x, y float64) float32 {
	column, row, width := int(x)/cellSteps-f.cells.Min.X, int(y)/cellSteps-f.cells.Min.Y, f.cells.Dx()
	if at := row*width + column; uint(column) < uint(width) && uint(at) < uint(len(f.heights)) {
		return f.heights[at]
	}
	return noFloor
}

// at returns the height at a point of the floor or of its edge.
func (f *floor) at(p vec) float32 {
	height := f.cell(p.x, p.y)
	for i := 0; height == noFloor && i < 4; i++ {
		height = f.cell(p.x+float64(i&1*2-1), p.y+float64(i&2-1))
	}
	return height
}

func (m *Mesh) floorOf(id PolygonID) *floor { return &m.tiles[id.tile].floors[m.polygon(id).layer] }

func (m *Mesh) height(p place) float32 {
	if m.climb == 0 {
		return 0
	}
	return m.floorOf(p.PolygonID).at(p.vec)
}

// appendLeg appends the end of a straight walk through some portals and, before it, as many points
// as it takes to follow the floor.
func (m *Mesh) appendLeg(points []Waypoint, from place, to vec, through []portal) []Waypoint {
	if m.climb == 0 {
		return append(points, Waypoint{Point{Vec2: m.toWorld(to)}, NoLink})
	}
	under := m.floorOf(from.PolygonID)
	samples := int(from.distance(to)/cellSteps) + 1
	stride := to.sub(from.vec).scale(1 / float64(samples))
	// The slopes from the last point that pass all samples since within the tolerance.
	anchor, base, low, high := 0, points[len(points)-1].Height, float32(-noFloor), float32(noFloor)
	previous, leaves := base, -1.0 // leaves is the sample after which the walk is past through[0]
	for i := 1; i <= samples; i++ {
		for leaves < float64(i) && len(through) > 0 {
			if leaves >= 0 {
				under, through, leaves = m.floorOf(through[0].to), through[1:], -1
			} else if m.floorOf(through[0].to) == under {
				through = through[1:]
			} else {
				leaves = float64(crossingShare(from.vec, to, through[0].gate) * float64(samples))
			}
		}
		height := under.at(from.add(stride.scale(float64(i))))
		if height == noFloor {
			height = previous
		}
		run := 1 / float32(i-anchor)
		if slope := (height - base) * run; slope < low || slope > high {
			points = append(points, Waypoint{Point{m.toWorld(from.add(stride.scale(float64(i - 1)))), previous}, NoLink})
			anchor, base, low, high, run = i-1, previous, -noFloor, noFloor, 1
		}
		low, high, previous = max(low, (height-base-m.tolerance)*run), min(high, (height-base+m.tolerance)*run), height
	}
	return append(points, Waypoint{Point{m.toWorld(to), previous}, NoLink})
}

// crossingShare returns how far along the way from a to b it meets a gate, from 0 to 1.
func crossingShare(a, b vec, g gate) float64 {
	left, right := widen(g.left), widen(g.right)
	before, after := turn(left, right, a), turn(left, right, b)
	if before == after { // along the gate
		return min(a.distance(a.onSegment(left, right))/max(a.distance(b), hair), 1)
	}
	return min(max(before/(before-after), 0), 1)
}
