package flow

import (
	"cmp"
	"image"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// spotRange is how far from an area, in cells and beyond the body's width, spots are looked for.
const spotRange = 64

// SpotsBeside appends to spots, up to its capacity, places round an area where a body can stand
// clear of walls, of the area and of the other spots. They are the nearest on foot, first on the
// side of toward. All are in one region: toward's, if that touches the area. free, if not nil,
// says whether a place is clear of agents. The map is seen as of the last Update.
// It changes nothing, and is slow for a body that is not prepared.
func (r *Router) SpotsBeside(body Body, area geom.Rect, toward geom.Vec2, free func(geom.Vec2) bool, spots []geom.Vec2) ([]geom.Vec2, error) {
	if err := checkGoals(Area(area), Point(toward)); err != nil {
		return spots, err
	}
	if r.prepared(body) == nil { // a survey that is kept would change the hash
		r = newRouter(r.terrain, r.runner, r.config)
	}
	g, err := r.groundFor(body)
	if err != nil {
		return spots, err
	}
	core := g.target(Area(area)).Goal
	if r.flood.seen == nil {
		r.flood.seen = map[image.Point]bool{}
	}
	frontier, seen := g.ringRound(core, toward, r.flood.frontier[:0]), r.flood.seen
	for _, at := range frontier {
		seen[at] = true
	}
	for k := 0; k < len(frontier) && len(spots) < cap(spots); k++ {
		at := frontier[k]
		p, gap := g.toWorld(vec(at)), core.Distance(vec(at))
		overlaps := func(other geom.Vec2) bool { return other.Sub(p).Len() < 2*0.999*body.Radius }
		if gap >= g.radius && !slices.ContainsFunc(spots, overlaps) && (free == nil || free(p)) {
			spots = append(spots, p)
		}
		s := g.sectorAt(at)
		for axis, step := range steps[:4] {
			if next := at.Add(step); s.ways[s.index(at)]>>axis&1 != 0 && gap < spotRange+g.radius && !seen[next] {
				seen[next], frontier = true, append(frontier, next)
			}
		}
	}
	for _, at := range frontier {
		delete(seen, at)
	}
	r.flood.frontier = frontier
	return spots, nil
}

// spotFlood is the scratch memory of SpotsBeside.
type spotFlood struct {
	frontier []image.Point
	seen     map[image.Point]bool
}

// ringRound returns the open nodes that touch an area and lie in one region, nearest to toward first.
// It puts them in ring, which is empty.
func (g *Ground) ringRound(core Goal, toward geom.Vec2, ring []image.Point) []image.Point {
	box := nodesIn(core.Area.Grow(g.radius + 1)).Intersect(g.quads())
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			at := image.Pt(x, y)
			gap := core.Distance(vec(at))
			if gap < g.radius || gap >= g.radius+1 || !g.open(at) {
				continue
			}
			// Not from behind a thin wall. The area itself may be solid, so stop short of it.
			edge := Goal{core.Area, 0.125}.Nearest(vec(at))
			if !g.terrain.Crosses(g.body.Class, g.toWorld(vec(at)), g.toWorld(edge)) {
				ring = append(ring, at)
			}
		}
	}
	if len(ring) == 0 {
		return ring
	}
	q := g.toLattice(toward)
	slices.SortStableFunc(ring, func(a, b image.Point) int { return cmp.Compare(vec(a).Sub(q).LenSq(), vec(b).Sub(q).LenSq()) })
	region := g.regionAt(ring[0])
	if rally, ok := g.locate(toward); ok {
		if wanted := g.regionAt(rally.home); slices.ContainsFunc(ring, func(at image.Point) bool { return g.regionAt(at) == wanted }) {
			region = wanted
		}
	}
	return slices.DeleteFunc(ring, func(at image.Point) bool { return g.regionAt(at) != region })
}

// InView reports whether a body can walk straight between two points over open ground, as of the
// last Update. It is false for a body that is not prepared. It may run concurrently with sampling.
func (r *Router) InView(body Body, from, to geom.Vec2) bool {
	g := r.prepared(body)
	if g == nil || !from.Finite() || !to.Finite() {
		return false
	}
	start, startOK := g.locate(from)
	end, endOK := g.locate(to)
	return startOK && endOK && !start.astray && !end.astray && g.clear(start.home, end.home) && !g.terrain.Solid(body.Class, to)
}

// clear reports whether the line between two open nodes stays on ground of the least cost.
func (g *Ground) clear(from, to image.Point) bool {
	span := to.Sub(from)
	way, dx, dy := wayOf(span.X, span.Y), max(span.X, -span.X), max(span.Y, -span.Y)
	for at, lead := from, dy-dx; at != to; {
		s := g.sectorAt(at)
		if i := s.index(at); s.ways[i]&way == 0 || s.cost[i] != terrain.Open {
			return false
		}
		goX, goY := bit(lead <= 0), bit(lead >= 0)
		at, lead = at.Add(image.Pt(goX*sign(span.X), goY*sign(span.Y))), lead+goX*dy-goY*dx
	}
	return true
}
