package flow

import (
	"image"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// MaxRadius is the largest radius that can be routed, in cells.
const MaxRadius = 64

// Body says what a route must be passable for.
type Body struct {
	Radius float32 // in world units. It is rounded up to a quarter of a cell
	Class  terrain.Class
	Breach bool // routes may lead through breachable footprints, at their cost
}

// Ground is a map as one Body finds it: a lattice of the places where it can stand, one for each
// cell. They are the cells' centres if the body is an odd number of cells wide, and otherwise
// their corners, so that the middle of any straight gap that it fits is on the lattice.
type Ground struct {
	terrain *terrain.Map
	edits   terrain.Follower // those that have not been surveyed
	body    Body
	radius  float32 // in cells
	perUnit float32 // cells in a world unit
	shift   float32 // lattice coordinate of the world's origin
	size    image.Point
	sectors []*sector

	// The rest is kept up only by a Router.
	regions   []int32 // by part, of all sectors in turn
	firstPart []int32 // by sector: add a part to get its index in regions
	lent      []bool  // by sector: it is shared with another Ground, and is copied before a change
	hops      []hop   // by the node that they lead to
	spareHops []hop
	tolls     []*tolls
}

// sector is a square of the lattice.
type sector struct {
	id       int32
	polygons bool // an obstacle's edge is near
	origin   image.Point
	portals
	surveyed
	digest uint64 // of cost and ways
}

type surveyed struct {
	cost [tileSize]uint8 // 0 where the body cannot stand
	ways [tileSize]uint8
}

// NewGround surveys a map for a body. A Field that is built on it sees later edits.
func NewGround(m *terrain.Map, body Body) (*Ground, error) {
	if err := checkMap(m); err != nil {
		return nil, err
	}
	if err := checkBody(m, body); err != nil {
		return nil, err
	}
	g := layOut(m, body)
	var scratch surveyor
	for _, s := range g.sectors {
		scratch.survey(g, s)
	}
	return g, nil
}

func checkMap(m *terrain.Map) error {
	if m == nil || m.Endless() {
		return invalid("routing needs a map with cells")
	}
	return nil
}

// fit returns a radius rounded as by quarters.
func fit(m *terrain.Map, radius float32) float32 {
	return float32(quarters(m, radius)) / 4 * m.CellSize()
}

// quarters returns a radius in quarter cells, rounded up. A hair is forgiven, so that a body
// as wide as a gap passes whatever the rounding of its radius.
func quarters(m *terrain.Map, radius float32) int {
	return max(-floor(-radius/m.CellSize()*(4*0.998)), 1)
}

func checkBody(m *terrain.Map, body Body) error {
	if !(body.Radius > 0 && body.Radius <= MaxRadius*m.CellSize()) {
		return invalid("radius %v is not above 0 and at most %d cells", body.Radius, MaxRadius)
	}
	if body.Class >= terrain.NumClasses {
		return invalid("unknown movement class %d", body.Class)
	}
	return nil
}

// layOut returns a Ground whose sectors are yet to be surveyed.
func layOut(m *terrain.Map, body Body) *Ground {
	n := quarters(m, body.Radius)
	body.Radius = fit(m, body.Radius)
	g := &Ground{terrain: m, edits: m.Follow(), body: body, radius: float32(n) / 4, perUnit: 1 / m.CellSize(), size: sectorsOf(m)}
	if cellsWide := (n + 1) / 2; cellsWide%2 == 1 {
		g.shift = 0.5
	}
	g.sectors = make([]*sector, g.size.X*g.size.Y)
	for i := range g.sectors {
		g.sectors[i] = &sector{id: int32(i), origin: image.Pt(i%g.size.X, i/g.size.X).Mul(sectorSide)}
	}
	return g
}

// sectorsOf returns the sectors across and down a map. The outermost nodes are always closed.
func sectorsOf(m *terrain.Map) image.Point {
	return image.Pt(m.Width()/sectorSide+1, m.Height()/sectorSide+1)
}

func (g *Ground) toLattice(p geom.Vec2) geom.Vec2 {
	return p.Scale(g.perUnit).Add(geom.V(g.shift, g.shift))
}

func (g *Ground) toWorld(q geom.Vec2) geom.Vec2 {
	return q.Sub(geom.V(g.shift, g.shift)).Scale(g.terrain.CellSize())
}

func (s *sector) nodes() image.Rectangle {
	return image.Rectangle{s.origin, s.origin.Add(image.Pt(sectorSide+1, sectorSide+1))}
}

func (s *sector) index(at image.Point) int { return tileIndex(at.X-s.origin.X, at.Y-s.origin.Y) }

func (s *sector) point(i int) image.Point { return tilePoint(i).Add(s.origin) }

// sectorAt returns the sector that holds the quad south-east of a node.
func (g *Ground) sectorAt(at image.Point) *sector {
	return g.sectors[at.Y>>sectorShift*g.size.X+at.X>>sectorShift]
}

// sectorsAt returns the one, two or four sectors that hold an open node.
func (g *Ground) sectorsAt(at image.Point, room *[4]*sector) []*sector {
	id := at.Y>>sectorShift*g.size.X + at.X>>sectorShift
	left, up := bit(at.X%sectorSide == 0), bit(at.Y%sectorSide == 0)
	room[0], room[1] = g.sectors[id], g.sectors[id-left-(up&^left)*g.size.X]
	if left&up != 0 {
		room[2], room[3] = g.sectors[id-g.size.X], g.sectors[id-g.size.X-1]
	}
	return room[:1<<(left+up)]
}

// quads returns the nodes for which sectorAt is defined.
func (g *Ground) quads() image.Rectangle { return image.Rectangle{Max: g.size.Mul(sectorSide)} }

// sectorSpan returns the sectors that hold any of the nodes, out of size.
func sectorSpan(nodes image.Rectangle, size image.Point) image.Rectangle {
	span := image.Rectangle{
		image.Pt((nodes.Min.X-1)>>sectorShift, (nodes.Min.Y-1)>>sectorShift),
		image.Pt((nodes.Max.X-1)>>sectorShift+1, (nodes.Max.Y-1)>>sectorShift+1),
	}
	return span.Intersect(image.Rectangle{Max: size})
}

// sectorsIn yields the sectors that hold any of the nodes.
func (g *Ground) sectorsIn(nodes image.Rectangle) func(yield func(*sector) bool) {
	return func(yield func(*sector) bool) {
		span := sectorSpan(nodes, g.size)
		for y := span.Min.Y; y < span.Max.Y; y++ {
			for x := span.Min.X; x < span.Max.X; x++ {
				if !yield(g.sectors[y*g.size.X+x]) {
					return
				}
			}
		}
	}
}

// margin is how many cells away an edit can change a node's ways.
func (g *Ground) margin() int { return floor(g.radius) + 3 }

// edited appends the sectors that the map's edits since the last call may have changed.
func (g *Ground) edited(changes *[]terrain.Change, ids []int32) []int32 {
	*changes = g.edits.Take(g.terrain, (*changes)[:0])
	return g.touchedBy(*changes, ids)
}

func (g *Ground) touchedBy(changes []terrain.Change, ids []int32) []int32 {
	for _, change := range changes {
		if change.Classes.Has(g.body.Class) {
			for s := range g.sectorsIn(change.Cells.Inset(-g.margin())) {
				ids = append(ids, s.id)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
