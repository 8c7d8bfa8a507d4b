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
	queue  queue
	visits []visit // by part, as numbered for regions
	round  uint32
	lure   Goal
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
	eagerness = 1.4
	visitWork = 16
	scoutWork = 600 * visitWork // what a scout is expected to take
)

func (r *Router) scoutRoutes(budget int) (spent int) {
	if len(r.busy)*searchSlice <= r.config.Budget {
		return 0
	}
	fresh := r.jobs.routes[:0]
	for _, rt := range r.busy {
		if rt.search.drift == 0 && !rt.scouted && len(rt.wants) > 0 {
			fresh = append(fresh, rt)
		}
	}
	for rest := fresh; len(rest) > 0 && spent < budget; {
		n := min(max((budget-spent)/scoutWork, 1), len(rest))
		r.jobs.routes, rest = rest[:n], rest[n:]
		spent += r.run(n, r.jobs.scout)
	}
	r.jobs.routes = fresh
	return spent
}

// signpost gives signposts to the sectors that a route wants.
func (c *scout) signpost(rt *route) (work int) {
	g := rt.ground
	c.start(rt)
	for _, k := range rt.wants {
		// Slivers behind walls can be far away by route, and seldom hold anyone.
		part := rt.mainPart(g.sectors[rt.slots[k].sector])
		for part >= 0 && c.visits[part].round != c.round && work < searchSlice && c.queue.ready() {
			work += c.expand(rt, &c.visits[c.queue.pop()])
		}
	}
	for _, k := range rt.wants {
		s := g.sectors[rt.slots[k].sector]
		for part := range s.parts {
			// The next parts get theirs too, in case the agents are there before the search.
			v := &c.visits[g.firstPart[s.id]+part+1]
			for ahead := 0; ahead < 3 && v != nil && v.round == c.round; ahead, v = ahead+1, v.next {
				there := g.sectors[v.sector]
				if post := rt.makeSlot(v.sector).sign(there, there.part[v.post.node]); post != nil && post.node == 0 {
					*post, work = c.lookAhead(rt, v), work+visitWork
				}
			}
		}
	}
	rt.scouted = true
	return work + visitWork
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

// mainPart returns the part of a sector that has the most portals and reaches a goal, or -1.
func (rt *route) mainPart(s *sector) int32 {
	var gates [64]int
	main, most := int32(-1), 0
	for _, i := range s.gates {
		count := &gates[s.part[i]%64]
		if *count++; *count > most && rt.reaching.has(rt.ground.region(s, int(i))) {
			main, most = rt.ground.firstPart[s.id]+int32(s.part[i]), *count
		}
	}
	return main
}

func (c *scout) start(rt *route) {
	g := rt.ground
	if c.round++; len(c.visits) < len(g.regions) || c.round == 0 {
		c.visits, c.round = make([]visit, len(g.regions)+len(g.regions)/8), 1
	}
	c.queue.reset()
	var box image.Rectangle
	for _, k := range rt.wants {
		box = box.Union(g.sectors[rt.slots[k].sector].nodes())
	}
	c.lure = Area(geom.Rect{Min: vec(box.Min), Max: vec(box.Max)})
	for k := range rt.targets {
		t := &rt.targets[k]
		for s := range g.sectorsIn(t.nodes()) {
			for i, d := range g.doorstep(s, t) {
				c.offer(g, s, nil, d, signpost{t.Nearest(vec(s.point(i))), 0, uint16(i)})
			}
		}
	}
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
			if entry := g.sectorAt(h.from); h.admits(rt.Team) {
				c.offer(g, entry, nil, dist+h.cost, signpost{vec(h.from), dist + h.cost, uint16(entry.index(h.from))})
			}
		}
	}
	return visitWork
}
