package flow

import (
	"encoding/binary"
	"image"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// A survey covers a sector and one node more on each side.
const surveySide = sectorSide + 3

// surveyor finds where in a sector a body can stand and step.
type surveyor struct {
	window image.Rectangle                // the nodes surveyed
	cost   [surveySide * surveySide]uint8 // terrain.Blocked where the body cannot stand
	cut    [surveySide * surveySide]uint8 // the edges, east and south, that pass too near a polygon
	cells  []uint8                        // the costs of the cells in reach of the window
	solid  []uint8                        // the same, but 0 where the cell is not solid
	walls  []terrain.Wall
}

func (v *surveyor) index(x, y int) int { return (y-v.window.Min.Y)*surveySide + x - v.window.Min.X }

// survey fills in a sector's costs and ways, and reports whether they changed.
func (v *surveyor) survey(g *Ground, s *sector) bool {
	v.window = s.nodes().Inset(-1)
	clear(v.cut[:])
	v.readCells(g)
	s.polygons = v.avoidPolygons(g)

	for i := range len(v.cost) - surveySide {
		if v.cost[i] == terrain.Blocked {
			v.cut[i] = east | south
		}
		v.cut[i] |= uint8(bit(v.cost[i+1] == terrain.Blocked) | bit(v.cost[i+surveySide] == terrain.Blocked)<<1)
	}
	for i := len(v.cost) - surveySide; i < len(v.cost)-1; i++ {
		v.cut[i] |= uint8(bit(v.cost[i] == terrain.Blocked || v.cost[i+1] == terrain.Blocked))
	}
	quad := func(i int) uint8 { return uint8(bit(v.cut[i]|v.cut[i+1]&south|v.cut[i+surveySide]&east == 0)) }
	var found surveyed
	for y := range sectorSide + 1 {
		for x := range sectorSide + 1 {
			if i := (y+1)*surveySide + x + 1; v.cost[i] != terrain.Blocked {
				edges := ^(v.cut[i] | v.cut[i-1]&east<<2 | v.cut[i-surveySide]&south<<2) & 15
				found.cost[tileIndex(x, y)] = v.cost[i]
				found.ways[tileIndex(x, y)] = edges | quad(i)<<4 | quad(i-1)<<5 | quad(i-1-surveySide)<<6 | quad(i-surveySide)<<7
			}
		}
	}
	return s.adopt(&found)
}

// adopt gives a sector a survey, and reports whether it differs from the last.
func (s *sector) adopt(found *surveyed) bool {
	if s.digest != 0 && *found == s.surveyed {
		return false
	}
	s.surveyed, s.digest = *found, 1
	for i := 0; i+8 <= tileSize; i += 8 {
		s.digest = mix(mix(s.digest, binary.LittleEndian.Uint64(s.cost[i:])), binary.LittleEndian.Uint64(s.ways[i:]))
	}
	return true
}

// readCells gives each node the cost of the ground under it, or of the dearest solid cell that
// the body would overlap there.
func (v *surveyor) readCells(g *Ground) {
	m, class := g.terrain, g.body.Class
	area := v.window.Inset(-g.margin())
	width := area.Dx()
	v.cells, v.solid = resize(v.cells, width*area.Dy()), resize(v.solid, width*area.Dy())
	for i, y := 0, area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x, i = x+1, i+1 {
			cost := m.Cost(class, image.Pt(x, y))
			if m.SolidCell(class, image.Pt(x, y)) {
				if !g.body.Breach {
					cost = terrain.Blocked
				}
				v.solid[i] = cost
			} else if cost == terrain.Blocked {
				cost = m.CellCost(class, image.Pt(x, y)) // polygons are measured exactly, later
			}
			v.cells[i] = cost
		}
	}
	// Node n is the centre of cell n-1, or the corner between cells n-1 and n.
	for y := v.window.Min.Y; y < v.window.Max.Y; y++ {
		for x := v.window.Min.X; x < v.window.Max.X; x++ {
			i := (y-1-area.Min.Y)*width + x - 1 - area.Min.X
			cost := v.cells[i]
			if g.shift == 0 {
				cost = max(cost, v.cells[i+1], v.cells[i+width], v.cells[i+width+1])
			}
			v.cost[v.index(x, y)] = cost
		}
	}
	if g.radius <= 1 {
		return // the body overlaps only the cells under its node
	}
	for y := 1; y < area.Dy()-1; y++ {
		for x := 1; x < width-1; x++ {
			i := y*width + x
			// A cell amid its like is never the nearest of them.
			if v.solid[i] > min(v.solid[i-1], v.solid[i+1], v.solid[i-width], v.solid[i+width]) {
				v.inflate(g, area.Min.Add(image.Pt(x, y)), v.solid[i])
			}
		}
	}
}

// inflate raises the cost of the nodes at which the body would overlap a cell.
func (v *surveyor) inflate(g *Ground, cell image.Point, cost uint8) {
	low := vec(cell).Add(geom.V(g.shift, g.shift))
	square := geom.Rect{Min: low, Max: low.Add(geom.V(1, 1))}
	box := nodesIn(square.Grow(g.radius)).Intersect(v.window)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			at, i := vec(image.Pt(x, y)), v.index(x, y)
			if v.cost[i] < cost && square.Clamp(at).Sub(at).LenSq() < g.radius*g.radius {
				v.cost[i] = cost
			}
		}
	}
}

// avoidPolygons closes the nodes and edges that are in or too near an obstacle, and reports
// whether an obstacle's edge is near.
func (v *surveyor) avoidPolygons(g *Ground) bool {
	m, class := g.terrain, g.body.Class
	area := geom.Rect{Min: vec(v.window.Min), Max: vec(v.window.Max)}.Grow(g.radius + 1)
	v.walls = m.ObstacleWalls(class, geom.Rect{Min: g.toWorld(area.Min), Max: g.toWorld(area.Max)}, v.walls[:0])
	clearance := float32(g.radius * 0.99) // corners are not exact in floating point
	for _, wall := range v.walls {
		a, b := g.toLattice(wall.A), g.toLattice(wall.B)
		box := nodesIn(geom.Rect{Min: a, Max: a}.Include(b).Grow(g.radius + 1)).Intersect(v.window)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				at, i := vec(image.Pt(x, y)), v.index(x, y)
				if gap := distanceToSegment(at, a, b); gap < clearance {
					v.cost[i] = terrain.Blocked
				} else if gap < clearance+1 {
					for axis := range 2 {
						v.cut[i] |= uint8(bit(passesNear(at, at.Add(vec(steps[axis])), a, b, clearance)) << axis)
					}
				}
			}
		}
	}
	if len(v.walls) == 0 && !m.Solid(class, g.toWorld(vec(v.window.Min.Add(image.Pt(1, 1))))) {
		return false // no edge, and one point outside: all of it is outside
	}
	for y := v.window.Min.Y; y < v.window.Max.Y; y++ {
		for x := v.window.Min.X; x < v.window.Max.X; x++ {
			i, cell := v.index(x, y), image.Pt(x-1, y-1)
			if v.cost[i] != terrain.Blocked && m.Cost(class, cell) == terrain.Blocked && m.Solid(class, g.toWorld(vec(image.Pt(x, y)))) {
				v.cost[i] = terrain.Blocked
			}
		}
	}
	return len(v.walls) > 0
}

func distanceToSegment(p, a, b geom.Vec2) float32 { return p.OnSegment(a, b).Sub(p).Len() }

// passesNear reports whether the segment pq crosses ab or comes near either end of it.
func passesNear(p, q, a, b geom.Vec2, clearance float32) bool {
	wall, step := b.Sub(a), q.Sub(p)
	crosses := (wall.Cross(p.Sub(a)) > 0) != (wall.Cross(q.Sub(a)) > 0) && (step.Cross(a.Sub(p)) > 0) != (step.Cross(b.Sub(p)) > 0)
	return crosses || distanceToSegment(a, p, q) < clearance || distanceToSegment(b, p, q) < clearance
}
