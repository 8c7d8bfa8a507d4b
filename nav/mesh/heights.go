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
	column, row, width := int(uint(int(x))/cellSteps)-f.cells.Min.X, int(uint(int(y))/cellSteps)-f.cells.Min.Y, f.cells.Dx()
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

// sampleSteps is how far apart a path looks at the floor.
const sampleSteps = 2 * cellSteps

// appendLeg appends the end of a straight walk through some portals and, before it, as many points
// as it takes to follow the floor.
func (m *Mesh) appendLeg(points []Waypoint, from place, to vec, through []portal) []Waypoint {
	if m.climb == 0 {
		return append(points, Waypoint{Point{Vec2: m.toWorld(to)}, NoLink})
	}
	under := m.floorOf(from.PolygonID)
	samples := int(from.distance(to)*(1.0/sampleSteps)) + 1
	stride := to.sub(from.vec).scale(1 / float64(samples))
	// The slopes from the last point that pass all samples since within the tolerance.
	anchor, base, low, high := 0, points[len(points)-1].Height, float32(-noFloor), float32(noFloor)
	previous, at := base, from.vec
	for i := 1; i <= samples; {
		last, next := samples, under // the last sample on this floor, and the floor after
		for ; next == under && len(through) > 0; through = through[1:] {
			if next = m.floorOf(through[0].to); next != under {
				last = int(crossingShare(from.vec, to, through[0].gate) * float64(samples))
			}
		}
		for ; i <= last; i++ {
			at = at.add(stride)
			height := under.cell(at.x, at.y)
			if height == noFloor {
				if height = under.at(at); height == noFloor {
					height = previous
				}
			}
			run, rise := float32(i-anchor), height-base
			if rise < low*run || rise > high*run {
				points = append(points, Waypoint{Point{m.toWorld(at.sub(stride)), previous}, NoLink})
				anchor, base, low, high, run, rise = i-1, previous, -noFloor, noFloor, 1, height-previous
			}
			if slope := (rise - m.tolerance) / run; slope > low {
				low = slope
			}
			if slope := (rise + m.tolerance) / run; slope < high {
				high = slope
			}
			previous = height
		}
		under = next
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
