package mesh

import (
	"errors"
	"fmt"
	"image"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/mesh/internal/carve"
	"github.com/throng/throng/terrain"
)

// MaxRadiusCells limits the radius, in cells of a terrain or in voxels.
const MaxRadiusCells = 64

// FromTerrain returns the mesh of where a disc of a movement class fits between a terrain's walls.
// Polygons take their costs from the cells. After editing the terrain, call [Mesh.Update].
func FromTerrain(ground *terrain.Map, class terrain.Class, radius float32) (*Mesh, error) {
	switch err := checkRadius(radius); {
	case err != nil:
		return nil, err
	case ground == nil || ground.Endless():
		return nil, errors.New("a mesh needs a terrain with cells: for polygons alone, use FromOutlines")
	case class >= terrain.NumClasses:
		return nil, fmt.Errorf("there is no movement class %d", class)
	case radius > MaxRadiusCells*ground.CellSize():
		return nil, fmt.Errorf("a radius of %v is more than %d cells", radius, MaxRadiusCells)
	}
	m := &Mesh{}
	m.ground = &groundSource{mesh: m, Map: ground, class: class, edits: ground.Follow()}
	m.reset(frame{step: float64(ground.CellSize()) / cellSteps, size: tilesFor(ground.Width(), ground.Height(), tileCells)}, radius)
	m.rebuild(m.ground.cutTile)
	return m, nil
}

// Update rebuilds the tiles that edits of the terrain have touched, and returns their number.
// It does nothing to a mesh that was not made by [FromTerrain].
func (m *Mesh) Update() int {
	g := m.ground
	if g == nil || !g.edits.Behind(g.Map) {
		return 0
	}
	g.changes = g.edits.Take(g.Map, g.changes[:0])
	for _, change := range g.changes {
		if !change.Classes.Has(g.class) {
			continue
		}
		cells := change.Cells
		if cells.Empty() { // A polygon off the map may still be within a radius of it.
			cells = g.Cells()
		}
		area, reach := g.Area(cells), m.reach()+cellSteps
		for index := range m.tilesIn(m.toLattice(area.Min).plus(-reach), m.toLattice(area.Max).plus(reach)) {
			m.tiles[index].stale = true
		}
	}
	return m.rebuild(g.cutTile)
}

// groundSource cuts tiles from a terrain.
type groundSource struct {
	flat
	*terrain.Map
	mesh    *Mesh
	class   terrain.Class
	edits   terrain.Follower
	changes []terrain.Change
}

func (g *groundSource) cutTile(_ int32, t *tile) {
	m, c := g.mesh, &g.mesh.cutter
	area := geom.Rect{Min: m.toWorld(c.origin.plus(-m.reach())), Max: m.toWorld(c.origin.plus(tileSteps + m.reach()))}
	c.walls = g.ObstacleWalls(g.class, area, c.walls[:0])
	c.onlyCells, c.tangled = len(c.walls) == 0, len(c.walls) > 0
	if g.readCosts() {
		c.tangled = true
		c.cellBorders(c.cells, func(low, high uint8) (int32, bool) { return 0, low != terrain.Blocked && high != terrain.Blocked })
	}
	c.walls = g.Walls(g.class, area, c.walls[:0])
	for i := range c.walls {
		w := &c.walls[i]
		c.wall(&wall{m.toLattice(w.A).rounded(), m.toLattice(w.B).rounded(), widen(w.Before), widen(w.Dir), widen(w.After)}, m.radius)
	}
	c.cut(t, g, 0)
}

// readCosts copies the costs of the tile's cells, Blocked for those with walls, and reports whether any is dear.
func (g *groundSource) readCosts() (varied bool) {
	c, costs := &g.mesh.cutter, g.Costs(g.class)
	first := image.Pt(int(c.origin.x)/cellSteps, int(c.origin.y)/cellSteps)
	c.cells = carve.Resize(c.cells, tileCells*tileCells)
	for y := range tileCells {
		row, onMap := c.cells[y*tileCells:][:tileCells], 0
		if first.Y+y < g.Height() {
			onMap = copy(row, costs[(first.Y+y)*g.Width():][first.X:g.Width()])
		}
		for x, cost := range row[:onMap] {
			if cost == terrain.Blocked && !c.onlyCells { // by a polygon, perhaps, whose exact edges count here
				cost = g.CellCost(g.class, first.Add(image.Pt(x, y)))
				row[x] = cost
			}
			varied = varied || cost-2 < terrain.Blocked-2
		}
		for x := onMap; x < tileCells; x++ {
			row[x] = terrain.Blocked
		}
	}
	return varied
}

func (g *groundSource) solids(p vec) int {
	count := g.ObstaclesAt(g.class, g.mesh.toWorld(p))
	if g.SolidCell(g.class, image.Pt(int(p.x)/cellSteps, int(p.y)/cellSteps)) {
		count++
	}
	return count
}

func (g *groundSource) cost(p vec) uint8 {
	c := &g.mesh.cutter
	return min(c.cells[c.cellIndex(p)], terrain.MaxCost)
}
