package flow

import (
	"image"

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
	home   image.Point // the nearest open node that is not behind a wall
	sector *sector     // holds home, and the point's quad unless astray
	astray bool        // home is no corner of the point's quad
}

// escapeRange is how deep in solid ground, in cells, a point is still shown the way out.
const escapeRange = 64

// locate finds the node that stands for a finite point.
func (g *Ground) locate(p geom.Vec2) (place, bool) {
	q := g.toLattice(p)
	quad := image.Pt(floor(q.X), floor(q.Y))
	at := place{q: q}
	if quad.In(g.quads()) {
		at.sector = g.sectorAt(quad)
		if g.nearestOpen(&at, quad, 0, at.sector.polygons, Far) < Far {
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

// follow reads a field at a place. home is the index of its home node, which must be reached.
// The distance is in cells.
func (g *Ground) follow(nodes []node, width, home int, at *place) (dir geom.Vec2, dist float32) {
	own := &nodes[home]
	offset := at.q.Sub(vec(at.home))
	if at.astray {
		return offset.Neg().Unit(), own.dist + offset.Len()
	}
	// Mirror the quad so that home is its first corner. A point on a sector's far border is
	// never in that sector, so the other corners are in the field.
	sx, sy := 1-2*bit(offset.X < 0), 1-2*bit(offset.Y < 0)
	fx, fy := geom.Abs(offset.X), geom.Abs(offset.Y)
	alongX, alongY := wayOf(sx, 0), wayOf(0, sy)
	beside, below := own.ways&alongX != 0, own.ways&alongY != 0
	across := beside && nodes[home+sx].ways&alongY != 0 || below && nodes[home+sy*width].ways&alongX != 0

	// Each corner aims one step ahead of itself. Where all four count, that is the plain blend
	// of their directions. Where some are closed, it also draws the point away from them.
	var total float32
	grazes := false
	for corner, joined := range [4]bool{true, beside, below, across} {
		step := image.Pt(corner&1*sx, corner>>1*sy)
		n, toCorner := &nodes[home+step.Y*width+step.X], vec(step).Sub(offset)
		if joined && n.dist < Far && n.dir().Dot(own.dir()) >= 0 {
			weight := float32([2]float32{1 - fx, fx}[corner&1] * [2]float32{1 - fy, fy}[corner>>1])
			dir = dir.Add(n.dir().Add(toCorner).Scale(weight))
			dist += float32(weight * (n.dist + n.dir().Dot(toCorner)))
			total += weight
		}
	}
	for corner, joined := range [4]bool{true, beside, below, across} {
		grazes = grazes || !joined && hitsCell(vec(image.Pt(corner&1*sx, corner>>1*sy)).Sub(offset), dir)
	}
	if grazes || dir.LenSq() < 1e-4 {
		dir = own.dir().Sub(offset)
	}
	dir = dir.Unit()
	// Beside a polygon, a point can be outside its home's cell, where the ways say nothing.
	if at.sector.polygons && own.ways != 0xff && g.terrain.Crosses(g.body.Class, g.toWorld(at.q), g.toWorld(at.q.Add(dir.Scale(0.5)))) {
		dir = [2]geom.Vec2{offset.Neg(), own.dir()}[bit(max(fx, fy) < 0.125)].Unit()
	}
	if total < 1e-3 {
		return dir, own.dist + offset.Len()
	}
	return dir, max(dist/total, 0)
}

// hitsCell reports whether a ray from the origin enters the unit square round center.
func hitsCell(center, dir geom.Vec2) bool {
	const half = 0.5
	behind := center.X*dir.X < 0 && geom.Abs(center.X) >= half || center.Y*dir.Y < 0 && geom.Abs(center.Y) >= half
	return !behind && geom.Abs(dir.Cross(center)) < half*(geom.Abs(dir.X)+geom.Abs(dir.Y))
}

// finish turns a heading near a goal straight at it, if no wall is in the way.
func (g *Ground) finish(h Heading, p, goal geom.Vec2, at *place) Heading {
	i := at.sector.index(at.home)
	clearAround := at.sector.ways[i] == 0xff && !at.astray
	if rest := goal.Sub(p); clearAround || !g.terrain.Crosses(g.body.Class, p, goal) {
		h.Dir, h.Distance = rest.Unit(), rest.Len()*float32(at.sector.cost[i])
	}
	return h
}

// slide removes from a direction what would take it from a node into a wall.
func slide(dir geom.Vec2, ways uint8) geom.Vec2 {
	if ways&wayOf(dir.X, dir.Y) != 0 {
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
