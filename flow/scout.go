package flow

import (
	"image"
	"slices"

	"github.com/throng/throng/geom"
)

// scout is a quick look for a way, for when more orders come at once than an update can search for.
// It is weighted A* from the goals towards the agents that enters each part of a sector only once.
// That takes a quarter of the time of a search, and is good enough for signposts.
type scout struct {
	queue   queue
	visits  []visit // by part, as numbered for regions
	round   uint32
	lure    Goal
	targets []target
}

type visit struct {
	round  uint32 // the rest is meaningful if this is the scout's
	sector int32
	dist   float32
	post   signpost // its node is where the way leaves the part
	next   *visit   // the part that it leaves for, unless by a link
	done   bool
}

const (
	eagerness  = 1.6
	visitWork  = 18
	scoutLimit = 2 * searchSlice // a scout cannot pause, so it gives up here
	scoutWork  = 500 * visitWork // what a scout is expected to take
)

func (r *Router) scoutRoutes(budget int) (spent int) {
	const perSector = 3 * settleWork // of a usual search, over the whole map
	if size := sectorsOf(r.terrain); len(r.busy)*size.X*size.Y*perSector <= r.config.Budget {
		return 0
	}
	spent = r.sendScouts(budget, false)
	// Agents keep straying from their signposts, which must not keep the searches from their work.
	return spent + r.sendScouts(min(budget-spent, budget/3), true)
}

func (r *Router) sendScouts(budget int, again bool) (spent int) {
	lost := r.jobs.routes[:0]
	for _, rt := range r.busy {
		if rt.lost && !rt.tooWide && rt.scouted == again && len(rt.wants) > 0 && (rt.stale() || rt.cutShort) {
			lost = append(lost, rt)
		}
	}
	for rest := lost; len(rest) > 0 && spent < budget; {
		n := min(max((budget-spent)/scoutWork, 1), len(rest))
		r.jobs.routes, rest = rest[:n], rest[n:]
		spent += r.run(n, r.jobs.scout)
	}
	r.jobs.routes = lost
	return spent
}

// signpost gives signposts to the sectors that a route wants.
func (c *scout) signpost(rt *route) (work int) {
	g := rt.ground
	work = c.start(rt)
	if size := c.lure.Area.Size().Scale(1.0 / sectorSide); size.X*size.Y*visitWork > scoutLimit {
		rt.tooWide = true
		return work
	}
	for _, k := range rt.wants {
		s := g.sectors[rt.slots[k].sector]
		for part, region := range g.regionsOf(s) {
			if rt.slots[k].lost&partBit(uint16(part+1)) == 0 || !rt.serves(region) {
				continue
			}
			v := &c.visits[g.firstPart[s.id]+int32(part)+1]
			for v.round != c.round && work < scoutLimit && c.queue.ready() {
				work += c.expand(rt, &c.visits[c.queue.pop()])
			}
		}
	}
	// The next parts get signposts too, in case the agents are there before the search.
	for ahead := range 3 {
		for _, k := range rt.wants {
			s := g.sectors[rt.slots[k].sector]
			for part := range s.parts {
				if rt.slots[k].lost&partBit(uint16(part+1)) != 0 {
					work += c.post(rt, &c.visits[g.firstPart[s.id]+part+1], ahead)
				}
			}
		}
	}
	rt.lost, rt.scouted, rt.tooWide = false, true, work >= scoutLimit
	return work + visitWork
}

// post gives a signpost to the part that lies some way ahead of a visit, if it has none.
func (c *scout) post(rt *route, v *visit, ahead int) (work int) {
	for ; ahead > 0 && v != nil; ahead-- {
		if v.round != c.round {
			return 0
		}
		v = v.next
	}
	if v == nil || v.round != c.round {
		return 0
	}
	s := rt.ground.sectors[v.sector]
	last, found := rt.sign(rt.makeSlot(s.id), s.part[v.post.node])
	if found {
		return 0
	}
	rt.raise(last, c.lookAhead(rt, v))
	return visitWork
}

// lookAhead returns a signpost to the furthest of the next few exits that is in view. Without
// that, the way would run in steps from sector to sector.
func (c *scout) lookAhead(rt *route, v *visit) signpost {
	const exits = 5
	g, post := rt.ground, v.post
	s := g.sectors[v.sector]
	from := s.origin.Add(image.Pt(sectorSide/2, sectorSide/2))
	if s.part[s.index(from)] != s.part[post.node] || rt.tolled(s) {
		return post
	}
	for k := 0; k < exits && v.next != nil; k++ {
		v = v.next
		exit := g.sectors[v.sector].point(int(v.post.node))
		if exit.In(s.nodes()) {
			continue
		}
		if !g.clear(from, exit) {
			break
		}
		post.aim, post.dist = vec(exit), v.dist
	}
	return post
}

func (c *scout) start(rt *route) (work int) {
	g := rt.ground
	if c.round++; len(c.visits) < len(g.regions) || c.round == 0 {
		c.visits, c.round = make([]visit, len(g.regions)+len(g.regions)/8), 1
	}
	c.queue.reset()
	var box image.Rectangle
	for _, k := range rt.wants {
		if sl := &rt.slots[k]; sl.lost != 0 {
			box = box.Union(g.sectors[sl.sector].nodes())
		}
	}
	c.lure = Area(geom.Rect{Min: vec(box.Min), Max: vec(box.Max)})
	c.targets, work = rt.allTargets(c.targets)
	for k := range c.targets {
		t := &c.targets[k]
		for s := range g.sectorsIn(t.nodes()) {
			for i, d := range g.doorstep(s, t) {
				c.offer(g, s, nil, d, signpost{aim: t.Nearest(vec(s.point(i))), node: uint16(i)})
			}
		}
	}
	return work
}

func (c *scout) offer(g *Ground, s *sector, next *visit, dist float32, post signpost) {
	part := g.firstPart[s.id] + int32(s.part[post.node])
	if v := &c.visits[part]; v.round != c.round || !v.done && dist < v.dist {
		*v = visit{round: c.round, sector: s.id, dist: dist, post: post, next: next}
		c.queue.push(int64(dist+float32(c.lure.Distance(vec(s.point(int(post.node))))*eagerness))>>2, part)
	}
}

// expand offers the way through a part to its neighbours.
func (c *scout) expand(rt *route, v *visit) (work int) {
	if v.done {
		return 1
	}
	v.done = true
	g := rt.ground
	s := g.sectors[v.sector]
	exit, exitGate := s.point(int(v.post.node)), slices.Index(s.gates, v.post.node)
	for gate, i := range s.gates {
		if s.part[i] != s.part[v.post.node] {
			continue
		}
		at := s.briefs[gate].point()
		// Those who come in head a little way towards the exit, so that they do cross the border.
		onward := vec(exit.Sub(at))
		dist := v.dist + onward.Len()
		if exitGate >= 0 {
			k := exitGate*len(s.gates) + gate
			dist = v.dist + s.between[k] + rt.toll(s, exitGate, gate)
			if bend := s.firstBend[k]; bend != 0 {
				onward = vec(s.point(int(bend)).Sub(at))
			}
		}
		post := signpost{aim: vec(at).Add(onward), dist: max(dist-onward.Len(), 0)}
		if at == exit {
			post = v.post
		}
		for _, side := range g.sectorsAt(at, new([4]*sector)) {
			if side != s {
				post.node = uint16(side.index(at))
				c.offer(g, side, v, dist, post)
			}
		}
		for _, h := range g.hopsTo(s, at) {
			if entry := g.sectorAt(h.from); h.admits(rt.Team) && rt.reaching.has(g.region(s, int(i))) {
				c.offer(g, entry, nil, dist+h.cost, signpost{aim: vec(h.from), dist: dist + h.cost, node: uint16(entry.index(h.from))})
			}
		}
	}
	return visitWork
}
