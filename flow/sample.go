package flow

import (
	"github.com/throng/throng/geom"
)

// Onlooker in place of a worker makes Sample answer without asking for what is missing. That
// changes no state, so one player's interface can do it without falling out of step with the others.
const Onlooker = -1

// Sample returns the way on from p, and notes what is missing for the next Update. Calls with
// different workers, numbered as by the Router's Runner, may run concurrently.
func (r *Router) Sample(worker int, route Route, p geom.Vec2) Heading {
	rt := r.route(route)
	if rt == nil || !p.Finite() {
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
	if f == nil && !stranded {
		if h, ok := r.borrow(rt, &at); ok {
			return h
		}
	}
	if f == nil || f.nodes[home].dist >= Far || (f.nodes[home].mark()&markStranded != 0) != stranded {
		if stranded && f != nil && f.nodes[home].dist < Far {
			return Heading{Distance: Far, Status: Stranded} // the signposts lead to the goal
		}
		return r.guess(worker, rt, sl, &at, stranded)
	}
	h := g.follow(f.nodes[:], stride, home, sl.base, &at)
	if s.baked > sl.began && !at.astray && s.ways[home] != f.nodes[home].ways() {
		h.Dir = slide(h.Dir, s.ways[home]) // a wall has risen since
	}
	switch mark := f.nodes[home].mark(); {
	case mark&markDirect != 0 && stranded:
		return g.finish(h, p, g.toWorld(vec(at.home)), &at)
	case mark&markDirect != 0:
		return g.finish(h, p, rt.Goals[nearestGoal(rt.Goals, p)].Nearest(p), &at)
	case mark&markLink != 0 && r.hopAt(rt, f, home) != nil:
		h.Status = AtLink
	}
	return h
}

// borrow carries on the heading of the sector that a point has just left, until its own has a field.
func (r *Router) borrow(rt *route, at *place) (Heading, bool) {
	g := rt.ground
	if at.astray || rimOf[at.sector.index(at.home)] == offRim {
		return Heading{}, false
	}
	for _, s := range g.sectorsAt(at.home, new([4]*sector)) {
		sl := rt.slot(s.id)
		if f := r.cache.held(sl); f != nil {
			if n := &f.nodes[s.index(at.home)]; n.mark() == markExit {
				return Heading{slide(n.dir(), n.ways()), (n.dist + sl.base) * g.terrain.CellSize(), Coarse}, true
			}
		}
	}
	return Heading{}, false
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
