package flow

import (
	"image"
	"unsafe"

	"github.com/throng/throng/flow/internal/kernels"
	"github.com/throng/throng/geom"
)

// Status says how far a Heading can be trusted.
type Status uint8

const (
	// NoRoute is the answer for a route that is not open, or a position that is not finite.
	NoRoute Status = iota
	// Pending means that the search has not come this far. The heading is straight at the goal.
	Pending
	// Coarse means that the field is not ready. The heading follows the route between sectors.
	Coarse
	// Ready means that the heading comes from a field.
	Ready
	// Stranded means that no goal can be reached. The heading leads to the nearest point that
	// can. It is zero, and the distance Far, while that point is not known.
	Stranded
	// AtLink means that the route goes on through a link: see Router.LinkAt.
	AtLink
)

func (s Status) String() string {
	if s > AtLink {
		return "unknown"
	}
	return [...]string{"no route", "pending", "coarse", "ready", "stranded", "at link"}[s]
}

// Heading is the way on from a point.
type Heading struct {
	Dir      geom.Vec2 // of length 1, or zero where the route ends
	Distance float32   // the cost of the rest of the route: its length in world units, on open ground
	Status   Status
}

// place is where a point lies on the lattice.
type place struct {
	q      geom.Vec2
	quad   image.Point // the north-west corner of the point's quad
	home   image.Point // the nearest open node that is not behind a wall
	sector *sector     // holds home, and the point's quad unless astray
	astray bool        // home is no corner of the point's quad
}

func nearestCorner(q geom.Vec2, quad image.Point) image.Point {
	return image.Pt(quad.X+bit(q.X-float32(quad.X) > 0.5), quad.Y+bit(q.Y-float32(quad.Y) > 0.5))
}

// plain reports whether the nearest corner, in home, is open and sure to be in view.
func (at *place) plain() bool {
	s := at.sector
	return s.cost[s.index(at.home)] != 0 && (!s.polygons || s.ways[s.index(at.quad)]&southEast != 0)
}

// escapeRange is how deep in solid ground, in cells, a point is still shown the way out.
const escapeRange = 64

// locate finds the node that stands for a finite point.
func (g *Ground) locate(p geom.Vec2) (place, bool) {
	q := g.toLattice(p)
	quad := image.Pt(floor(q.X), floor(q.Y))
	at := place{q: q, quad: quad, home: nearestCorner(q, quad)}
	if quad.In(g.quads()) {
		at.sector = g.sectorAt(quad)
		if at.plain() || g.nearestOpen(&at, quad, 0, at.sector.polygons, Far) < Far {
			return at, true
		}
	}
	at.astray = true
	rings, solid := 2*g.margin(), g.terrain.Solid(g.body.Class, p)
	if solid {
		rings += escapeRange
	}
	best := float32(Far)
	for ring := 0; ring <= rings && float32(ring*ring) < best; ring++ {
		best = g.nearestOpen(&at, quad, ring, !solid, best)
	}
	if best < Far {
		at.sector = g.sectorAt(at.home)
	}
	return at, best < Far
}

// nearestOpen moves at.home to any open node in a ring round a quad whose squared distance is
// less than best, and returns the least.
func (g *Ground) nearestOpen(at *place, quad image.Point, ring int, lookForWalls bool, best float32) float32 {
	for y := -ring; y <= ring+1; y++ {
		step := 2*ring + 1
		if y == -ring || y == ring+1 {
			step = 1
		}
		for x := -ring; x <= ring+1; x += step {
			n := quad.Add(image.Pt(x, y))
			d := vec(n).Sub(at.q).LenSq()
			if d < best && g.open(n) && (!lookForWalls || !g.terrain.Crosses(g.body.Class, g.toWorld(at.q), g.toWorld(vec(n)))) {
				best, at.home = d, n
			}
		}
	}
	return best
}

// costAt returns the cost of any node, which is 0 if it is closed.
func (g *Ground) costAt(at image.Point) uint8 {
	if !at.In(g.quads()) {
		return 0
	}
	s := g.sectorAt(at)
	return s.cost[s.index(at)]
}

func (g *Ground) open(at image.Point) bool { return g.costAt(at) != 0 }

// corners copies the nodes of the quad south-east of node i.
func corners(q *kernels.Quad, nodes []node, width, i int) {
	rows := (*[2][2]node)(unsafe.Pointer(q))
	rows[0] = *(*[2]node)(nodes[i : i+2])
	rows[1] = *(*[2]node)(nodes[i+width : i+width+2])
}

// follow reads a field at a place. home is the index of its home node, which must be reached.
func (g *Ground) follow(nodes []node, width, home int, base float32, at *place) Heading {
	own, offset := &nodes[home], at.q.Sub(vec(at.home))
	stranded := own.mark()&markStranded != 0
	h := Heading{Status: Ready + Status(bit(stranded))}
	if at.astray {
		h.Dir, h.Distance = offset.Neg().Unit(), (own.dist+offset.Len()+[2]float32{base, 0}[bit(stranded)])*g.terrain.CellSize()
		return h
	}
	corner := at.home.Sub(at.quad)
	q := kernels.Quad{X: at.q.X - float32(at.quad.X), Y: at.q.Y - float32(at.quad.Y), Base: base, Home: int32(corner.X + 2*corner.Y)}
	corners(&q, nodes, width, home-corner.Y*width-corner.X)
	reading := kernels.Blend(q)
	h.Dir, h.Distance = reading.Dir, reading.Dist*g.terrain.CellSize()
	// Beside a polygon, a point can be outside its home's cell, where the ways say nothing.
	if at.sector.polygons && own.ways()&wayOf(1-2*corner.X, 1-2*corner.Y) == 0 &&
		g.terrain.Crosses(g.body.Class, g.toWorld(at.q), g.toWorld(at.q.Add(h.Dir.Scale(0.5)))) {
		h.Dir = [2]geom.Vec2{offset.Neg(), own.dir()}[bit(offset.Len() < 0.125)].Unit()
	}
	return h
}

// finish turns a heading near a goal straight at it, if no wall is in the way.
// That last stretch is not weighted by cost, because walkers brake by it.
func (g *Ground) finish(h Heading, p, goal geom.Vec2, at *place) Heading {
	i := at.sector.index(at.home)
	clearAround := at.sector.ways[i] == 0xff && !at.astray
	if rest := goal.Sub(p); clearAround || !g.terrain.Crosses(g.body.Class, p, goal) {
		h.Dir, h.Distance = rest.Unit(), rest.Len()
	}
	return h
}

// slide removes from a direction what would take it from a node into a wall.
func slide(dir geom.Vec2, ways uint8) geom.Vec2 {
	if ways == 0xff || ways&wayOf(dir.X, dir.Y) != 0 {
		return dir.Unit()
	}
	openX, openY := ways&wayOf(dir.X, 0) != 0, ways&wayOf(0, dir.Y) != 0
	switch {
	case openX && (!openY || geom.Abs(dir.X) > geom.Abs(dir.Y)):
		return geom.V(float32(sign(dir.X)), 0)
	case openY:
		return geom.V(0, float32(sign(dir.Y)))
	}
	return geom.Vec2{}
}
