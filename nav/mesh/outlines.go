package mesh

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/mesh/internal/carve"
	"github.com/throng/throng/terrain"
)

// Outline is a walkable polygon, less its holes. Outlines that touch or overlap are joined.
// A polygon may be concave and in either winding, and must not cross itself. A hole of two points is a thin wall.
type Outline struct {
	Boundary []geom.Vec2
	Holes    [][]geom.Vec2
}

// Area is a polygon that costs from 1 to [terrain.MaxCost] to cross. Where areas overlap, the highest cost counts.
type Area struct {
	Boundary []geom.Vec2
	Cost     uint8
}

// FromOutlines returns the mesh of where a disc fits inside some outlines.
func FromOutlines(outlines []Outline, areas []Area, radius float32) (*Mesh, error) {
	if err := checkRadius(radius); err != nil {
		return nil, err
	}
	m := &Mesh{}
	m.plan = &planSource{mesh: m, radius: radius}
	if _, err := m.SetOutlines(outlines, areas); err != nil {
		return nil, err
	}
	return m, nil
}

// SetOutlines replaces what was given to [FromOutlines], rebuilds the tiles that differ, and returns their number.
func (m *Mesh) SetOutlines(outlines []Outline, areas []Area) (int, error) {
	p := m.plan
	if p == nil {
		return 0, errors.New("the mesh was not made from outlines")
	}
	bounds, err := checkPlan(outlines, areas)
	if err != nil {
		return 0, err
	}
	if size := bounds.Size(); p.radius > max(size.X, size.Y) {
		return 0, fmt.Errorf("a radius of %v is more than the outlines measure across", p.radius)
	}
	if f := frameFor(bounds, p.radius); f != m.frame {
		m.reset(f, p.radius)
		p.shapes = make([]shapes, len(m.tiles))
	}
	old := p.shapes
	p.shapes = make([]shapes, len(m.tiles))
	p.unite(outlines)
	for _, area := range areas {
		p.addArea(area)
	}
	for i := range m.tiles {
		was, is := &old[i], &p.shapes[i]
		slices.SortFunc(is.walls, compareWalls)
		sameArea := func(a, b costLoop) bool { return a.cost == b.cost && slices.Equal(a.loop, b.loop) }
		// Without a wall, a tile may have turned from all open to all solid.
		is.buried = len(is.walls) == 0 && p.solids(m.tileOrigin(int32(i)).plus(tileSteps/2)) > 0
		if was.buried != is.buried || !slices.Equal(was.walls, is.walls) || !slices.EqualFunc(was.areas, is.areas, sameArea) {
			m.tiles[i].stale = true
		}
	}
	return m.rebuild(p.cutTile), nil
}

// checkPlan holds the polygons to the rules of a terrain's, and returns the bounds of the outlines.
func checkPlan(outlines []Outline, areas []Area) (bounds geom.Rect, err error) {
	if len(outlines) == 0 {
		return bounds, errors.New("a mesh needs at least one outline")
	}
	judge := terrain.Plane()
	enclosing := func(points []geom.Vec2) error {
		if len(points) < 3 {
			return fmt.Errorf("a boundary needs at least 3 points, and this has %d", len(points))
		}
		return judge.AddObstacle(points, 0)
	}
	for i, o := range outlines {
		if err := enclosing(o.Boundary); err != nil {
			return bounds, fmt.Errorf("outline %d: %w", i+1, err)
		}
		if i == 0 {
			bounds = geom.Rect{Min: o.Boundary[0], Max: o.Boundary[0]}
		}
		for _, p := range o.Boundary {
			bounds = bounds.Include(p)
		}
		for j, hole := range o.Holes {
			if err := judge.AddObstacle(hole, 0); err != nil {
				return bounds, fmt.Errorf("outline %d, hole %d: %w", i+1, j+1, err)
			}
		}
	}
	for i, area := range areas {
		if area.Cost < terrain.Open || area.Cost > terrain.MaxCost {
			return bounds, fmt.Errorf("area %d: the cost must be from %d to %d, not %d", i+1, terrain.Open, terrain.MaxCost, area.Cost)
		}
		if err := enclosing(area.Boundary); err != nil {
			return bounds, fmt.Errorf("area %d: %w", i+1, err)
		}
	}
	return bounds, nil
}

// frameFor picks a step that is a power of two, so that round coordinates stay exact: fine enough for
// the radius, but with no more steps across than can be united in one piece.
func frameFor(bounds geom.Rect, radius float32) frame {
	low, high := widen(bounds.Min), widen(bounds.Max)
	extent := max(high.x-low.x, high.y-low.y)
	wanted := extent / tileSteps / 2
	if radius > 0 {
		wanted = min(wanted, float64(radius)/128)
	}
	_, exponent := math.Frexp(max(wanted, 2*extent/(carve.MaxSide-2*tileSteps)))
	step := math.Ldexp(1, exponent-1)
	// Tiles are anchored to the world's origin, and no outline touches the frame's edge.
	first := func(at float64) float64 { return float64(math.Floor((at/step-1)/tileSteps) * tileSteps * step) }
	f := frame{origin: vec{first(low.x), first(low.y)}, step: step}
	far := f.toLattice(bounds.Max)
	f.size = tilesFor(int(far.x)+2, int(far.y)+2, tileSteps)
	return f
}

// planSource cuts tiles from outlines.
type planSource struct {
	flat
	mesh   *Mesh
	radius float32
	shapes []shapes // by tile
	rows   [][]wall // by row of tiles: the walls of the united outlines
	areas  []costLoop
}

// shapes is all that a tile is made from.
type shapes struct {
	walls  []wall
	areas  []costLoop
	buried bool
}

type costLoop struct {
	loop      []vec
	low, high vec
	cost      uint8
}

func compareWalls(v, w wall) int {
	return slices.Compare([]float64{v.a.x, v.a.y, v.b.x, v.b.y}, []float64{w.a.x, w.a.y, w.b.x, w.b.y})
}

// loop returns a polygon on the lattice, with its inside on the left.
func (p *planSource) loop(points []geom.Vec2) []vec {
	loop, area := make([]vec, len(points)), 0.0
	for i, point := range points {
		loop[i] = p.mesh.toLattice(point).rounded()
		area += turn(loop[0], loop[max(i-1, 0)], loop[i])
	}
	if area < 0 {
		slices.Reverse(loop)
	}
	if loop = slices.Compact(loop); len(loop) > 1 && loop[0] == loop[len(loop)-1] {
		loop = loop[1:]
	}
	return loop
}

// unite finds the walls of the union of the outlines, each less its own holes.
func (p *planSource) unite(outlines []Outline) {
	m := p.mesh
	side := int32(max(m.size.X, m.size.Y) * tileSteps)
	p.rows = make([][]wall, m.size.Y)
	var segments []carve.Segment
	add := func(loop []vec, rise int32) {
		for i, a := range loop {
			segments = appendClamped(segments, a, loop[(i+1)%len(loop)], float64(side), rise)
		}
	}
	for _, o := range outlines {
		first := len(segments)
		add(p.loop(o.Boundary), 1)
		for _, hole := range o.Holes {
			if loop := p.loop(hole); len(loop) == 2 {
				p.addWall(loop[1], loop[0], loop[1], loop[0])
				p.addWall(loop[0], loop[1], loop[0], loop[1])
			} else {
				add(loop, -1)
			}
		}
		// Holes that overlap, or stick out of their boundary, would cancel the ground of other outlines.
		if len(outlines) > 1 && len(o.Holes) > 0 {
			own := slices.Clone(segments[first:])
			segments = segments[:first]
			p.trace(side, own, func(_, a, b, _ carve.Point) { segments = append(segments, carve.Segment{A: a, B: b, Rise: 1}) })
		}
	}
	p.trace(side, segments, func(before, a, b, after carve.Point) {
		p.addWall(offLattice(after), offLattice(b), offLattice(a), offLattice(before))
	})
}

// trace visits the edges of where some loops are at least one deep, as [carve.Carver.Outline] does.
func (p *planSource) trace(side int32, loops []carve.Segment, visit func(before, a, b, after carve.Point)) {
	carver := &p.mesh.cutter.carver
	loops = carver.Untangle(side, loops)
	carver.Triangulate(side, loops)
	carver.Label(func(x, y float64) (depth int) {
		for _, s := range loops {
			depth += int(s.Rise) * crossesRay(vec{x, y}, offLattice(s.A), offLattice(s.B))
		}
		return depth
	}, func(depth int, _, _ float64) uint8 { return uint8(min(max(depth, 0), 1)) })
	carver.Outline(visit)
}

// appendClamped appends a segment, with what sticks out of the square pressed on to its border, so that loops stay closed.
func appendClamped(segments []carve.Segment, a, b vec, side float64, rise int32) []carve.Segment {
	shares := []float64{1}
	for _, axis := range [2][2]float64{{a.x, b.x}, {a.y, b.y}} {
		for _, border := range [2]float64{0, side} {
			if from, to := axis[0], axis[1]; min(from, to) < border && border < max(from, to) {
				shares = append(shares, (border-from)/(to-from))
			}
		}
	}
	slices.Sort(shares)
	clamp := func(p vec) carve.Point { return onLattice(p.rounded().most(vec{}).least(vec{side, side})) }
	from := clamp(a)
	for _, share := range shares {
		if to := clamp(a.towards(b, share)); to != from {
			segments, from = append(segments, carve.Segment{A: from, B: to, Rise: rise}), to
		}
	}
	return segments
}

func (p *planSource) addWall(before, a, b, after vec) {
	m := p.mesh
	w := wall{a, b, a.sub(before).unit(), b.sub(a).unit(), after.sub(b).unit()}
	lastRow := -1
	for index := range m.tilesIn(a.least(b).plus(-m.reach()), a.most(b).plus(m.reach())) {
		p.shapes[index].walls = append(p.shapes[index].walls, w)
		if row := int(index) / m.size.X; row != lastRow && before != b {
			p.rows[row], lastRow = append(p.rows[row], w), row
		}
	}
}

func (p *planSource) addArea(area Area) {
	loop := p.loop(area.Boundary)
	a := costLoop{loop, loop[0], loop[0], area.Cost}
	for _, point := range loop {
		a.low, a.high = a.low.least(point), a.high.most(point)
	}
	for index := range p.mesh.tilesIn(a.low, a.high) {
		p.shapes[index].areas = append(p.shapes[index].areas, a)
	}
}

func (p *planSource) cutTile(index int32, t *tile) {
	c, in := &p.mesh.cutter, &p.shapes[index]
	c.tangled, p.areas = true, in.areas
	for i := range in.walls {
		c.wall(&in.walls[i], p.mesh.radius)
	}
	for _, area := range in.areas {
		for i, a := range area.loop {
			c.line(a, area.loop[(i+1)%len(area.loop)], 0)
		}
	}
	c.cut(t, p, 0)
}

func (p *planSource) solids(at vec) int {
	count := 1 // Far away, all is solid.
	for _, w := range p.rows[int(at.y)/tileSteps] {
		count += crossesRay(at, w.a, w.b)
	}
	return count
}

func (p *planSource) cost(at vec) uint8 {
	cost := terrain.Open
	for i := range p.areas {
		if a := &p.areas[i]; a.cost > cost && at == at.most(a.low).least(a.high) && winding(a.loop, at) != 0 {
			cost = a.cost
		}
	}
	return cost
}
