package flow

import (
	"image"

	"github.com/throng/throng/geom"
)

// Onlooker, in place of a worker, samples without asking for what is missing. That changes no
// state, so one player's interface can do it without falling out of step with the others.
const Onlooker = -1

// Batch is a run of agents, in columns of equal length.
type Batch struct {
	Routes []Route
	X, Y   []float32

	// The results, as in a Heading.
	DirX, DirY, Distance []float32
	Status               []Status
}

// Positions within a quad are weighed in 256ths.
const fractionBits = 8

// cursor remembers what the last sample looked up, which the next one usually shares.
type cursor struct {
	handle        Route
	route         *route
	sector        int
	nodes         *tile // nil if the sector's samples need care
	base          [2]float32
	scale, shift  float32 // from world units to fractions of a quad
	width, height float32 // of the lattice, in those
	across        int
	cellSize      float32
}

func (c *cursor) follow(r *Router, handle Route) {
	c.handle, c.route, c.sector, c.width = handle, r.route(handle), -1, 0
	if c.route != nil {
		const fine = 1 << fractionBits
		g := c.route.ground
		c.scale, c.shift, c.across, c.cellSize = g.perUnit*fine, float32(g.shift*fine), g.size.X, g.terrain.CellSize()
		c.width, c.height = float32(g.size.X*sectorSide*fine), float32(g.size.Y*sectorSide*fine)
	}
}

func (c *cursor) enter(r *Router, worker, sector int) {
	rt := c.route
	sl, f := r.fieldOf(worker, rt, int32(sector))
	c.sector, c.nodes = sector, nil
	if f == nil {
		return
	}
	if sl.until < rt.drift {
		// An old field is good enough, unless it may be wrong about who can reach the goal.
		if f.stranded {
			return
		}
		for _, region := range rt.ground.regionsOf(rt.ground.sectors[sector]) {
			if !rt.reaching.has(region) {
				return
			}
		}
	}
	c.nodes, c.base[0] = f.nodes, sl.base
}

// glide blends the directions at the corners of an open quad, which is all that most samples
// need. It fails near walls, goals and links, and where the corners disagree.
func (c *cursor) glide(x, y int) (dirX, dirY, dist float32, mark uint8, ok bool) {
	const one = 1 << fractionBits
	i := tileIndex(x>>fractionBits&(sectorSide-1), y>>fractionBits&(sectorSide-1))
	nw, ne, sw, se := &c.nodes[i], &c.nodes[i+1], &c.nodes[i+stride], &c.nodes[i+stride+1]
	if nw.ways&southEast == 0 || nw.mark&(markDirect|markCareful) != 0 || nw.dist >= Far {
		return 0, 0, 0, 0, false
	}
	// Both components ride in one integer.
	both := func(n *node) int64 { return int64(int8(n.bearing)) + int64(int8(n.bearing>>8))<<32 }
	fx, fy := int64(x&(one-1)), int64(y&(one-1))
	top, bottom := both(nw)*(one-fx)+both(ne)*fx, both(sw)*(one-fx)+both(se)*fx
	sum := top*(one-fy) + bottom*fy
	dirX, dirY = float32(int32(sum)), float32(int32((sum+1<<31)>>32))
	lenSq := float32(dirX*dirX) + float32(dirY*dirY)
	if lenSq < 0.75*dirScale*dirScale*one*one*one*one {
		return 0, 0, 0, 0, false
	}
	inverse := 1 / geom.Sqrt(lenSq)
	u, v := float32(fx)*(1.0/one), float32(fy)*(1.0/one)
	upper, lower := nw.dist+float32(u*(ne.dist-nw.dist)), sw.dist+float32(u*(se.dist-sw.dist))
	mark = nw.mark & markStranded
	return dirX * inverse, dirY * inverse, (upper + float32(v*(lower-upper)) + c.base[mark]) * c.cellSize, mark, true
}

// SampleAll is Sample for many agents. It is fastest when neighbours in the columns are
// neighbours on the map and share a route.
func (r *Router) SampleAll(worker int, b *Batch) {
	n := len(b.Routes)
	xs, ys, dirXs, dirYs, dists, statuses := b.X[:n], b.Y[:n], b.DirX[:n], b.DirY[:n], b.Distance[:n], b.Status[:n]
	var c cursor
	for i, handle := range b.Routes {
		if handle != c.handle {
			c.follow(r, handle)
		}
		qx, qy := float32(xs[i]*c.scale)+c.shift, float32(ys[i]*c.scale)+c.shift
		if qx >= 0 && qx < c.width && qy >= 0 && qy < c.height {
			const toSector = fractionBits + sectorShift
			x, y := int(qx), int(qy)
			if sector := y>>toSector*c.across + x>>toSector; sector != c.sector {
				c.enter(r, worker, sector)
			}
			if c.nodes != nil {
				if dirX, dirY, dist, mark, ok := c.glide(x, y); ok {
					dirXs[i], dirYs[i], dists[i], statuses[i] = dirX, dirY, dist, Ready+Status(mark)
					continue
				}
			}
		}
		var h Heading
		if c.route != nil {
			h = r.sampleWithCare(worker, c.route, geom.V(xs[i], ys[i]))
		}
		dirXs[i], dirYs[i], dists[i], statuses[i] = h.Dir.X, h.Dir.Y, h.Distance, h.Status
	}
}

// Sample returns the way on from p, and notes what is missing for the next Update. Calls with
// different workers, numbered as by the Router's Runner, may run concurrently.
func (r *Router) Sample(worker int, route Route, p geom.Vec2) Heading {
	var dirX, dirY, dist [1]float32
	var status [1]Status
	r.SampleAll(worker, &Batch{[]Route{route}, []float32{p.X}, []float32{p.Y}, dirX[:], dirY[:], dist[:], status[:]})
	return Heading{geom.V(dirX[0], dirY[0]), dist[0], status[0]}
}

func (r *Router) sampleWithCare(worker int, rt *route, p geom.Vec2) Heading {
	if !p.Finite() {
		return Heading{}
	}
	g := rt.ground
	at, ok := g.locate(p)
	if !ok {
		return Heading{Distance: Far, Status: Stranded}
	}
	s := at.sector
	home := s.index(at.home)
	region := g.region(s, home)
	stranded := !rt.reaching.has(region)
	if stranded && !rt.stranded.has(region) {
		r.ask(worker, rt, s.id, s.part[home])
	}
	sl, f := r.fieldOf(worker, rt, s.id)
	if f == nil {
		if h, ok := r.borrow(rt, &at, stranded); ok {
			return h
		}
	}
	if f == nil || f.nodes[home].dist >= Far || (f.nodes[home].mark&markStranded != 0) != stranded {
		if stranded {
			return Heading{Distance: Far, Status: Stranded}
		}
		return rt.guess(sl, &at)
	}
	dir, dist := g.follow(f.nodes[:], stride, home, &at)
	h := Heading{dir, g.inWorld(sl, dist, stranded), Ready + Status(bit(stranded))}
	switch mark := f.nodes[home].mark; {
	case mark&markDirect != 0 && stranded:
		return g.finish(h, p, g.toWorld(vec(at.home)), &at)
	case mark&markDirect != 0:
		return g.finish(h, p, rt.Goals[nearestGoal(rt.Goals, p)].Nearest(p), &at)
	case mark&markLink != 0 && r.hopAt(rt, f, home) != nil:
		h.Status = AtLink
	}
	return h
}

// inWorld turns a distance in a slot's field into the cost of the whole way, in world units.
func (g *Ground) inWorld(sl *slot, dist float32, stranded bool) float32 {
	if !stranded {
		dist += sl.base
	}
	return dist * g.terrain.CellSize()
}

// borrow carries on the heading of the sector that a point has just left, until its own has a field.
func (r *Router) borrow(rt *route, at *place, stranded bool) (Heading, bool) {
	g := rt.ground
	if at.astray || rimPosition(at.home.Sub(at.sector.origin)) < 0 {
		return Heading{}, false
	}
	for s := range g.sectorsIn(image.Rectangle{at.home, at.home.Add(image.Pt(1, 1))}) {
		sl := rt.slot(s.id)
		if f := r.cache.held(sl); f != nil {
			if n := &f.nodes[s.index(at.home)]; n.mark == markExit|uint8(bit(stranded)) {
				return Heading{slide(n.dir(), n.ways), g.inWorld(sl, n.dist, stranded), [2]Status{Coarse, Stranded}[bit(stranded)]}, true
			}
		}
	}
	return Heading{}, false
}

// guess returns a heading without a field.
func (rt *route) guess(sl *slot, at *place) Heading {
	g, s := rt.ground, at.sector
	home := s.index(at.home)
	var aim geom.Vec2
	var beyond float32
	status := Pending
	if sl != nil && sl.aimNode != 0 && s.part[sl.aimNode] == s.part[home] {
		aim, beyond, status = sl.aim, sl.aimDist, Coarse
	} else {
		aim = rt.targets[nearestGoal(rt.Goals, g.toWorld(at.q))].Nearest(at.q)
	}
	rest := aim.Sub(at.q)
	dir := slide(rest, s.ways[home])
	if at.astray {
		dir = vec(at.home).Sub(at.q).Unit()
	}
	return Heading{dir, (beyond + rest.Len()) * g.terrain.CellSize(), status}
}

// find returns an open route, and where p is on its Ground.
func (r *Router) find(handle Route, p geom.Vec2) (*route, place, bool) {
	rt := r.route(handle)
	if rt == nil || !p.Finite() {
		return nil, place{}, false
	}
	at, ok := rt.ground.locate(p)
	return rt, at, ok
}

// Reachable reports whether a goal can be reached from p, as of the last Update. It needs no
// search. It may run concurrently with sampling.
func (r *Router) Reachable(route Route, p geom.Vec2) bool {
	rt, at, ok := r.find(route, p)
	return ok && rt.reaching.has(rt.ground.regionAt(at.home))
}

// Target returns the index of the goal that is nearest to p in a straight line, which on arrival
// is the one that won, and its nearest point. If p is stranded, the point is the nearest that it
// can reach, or p while that is not known. It may run concurrently with sampling.
func (r *Router) Target(route Route, p geom.Vec2) (point geom.Vec2, goal int) {
	rt, at, ok := r.find(route, p)
	if rt == nil {
		return p, 0
	}
	goal = nearestGoal(rt.Goals, p)
	if !ok {
		return p, goal
	}
	g := rt.ground
	region := g.regionAt(at.home)
	if rt.reaching.has(region) {
		return rt.Goals[goal].Nearest(p), goal
	}
	for _, t := range rt.search.targets {
		if stand := nearestNode(t.Area.Min); t.standIn && g.open(stand) && g.regionAt(stand) == region {
			return g.toWorld(t.Area.Min), goal
		}
	}
	return p, goal
}
