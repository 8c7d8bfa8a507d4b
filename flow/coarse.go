package flow

import "github.com/throng/throng/geom"

// signpost is the way on from one part of a sector, while there is no field.
type signpost struct {
	aim  geom.Vec2
	dist float32 // from aim
	node uint16  // in the part that it serves; 0 if unused
	next int32   // the slot's next, in route.moreSigns, plus 1
}

// sign returns a slot's signpost for a part, or else an unused one, or else its last.
func (rt *route) sign(sl *slot, part uint16) (post *signpost, found bool) {
	s := rt.ground.sectors[sl.sector]
	for post = &sl.sign; post.node != 0; post = &rt.moreSigns[post.next-1] {
		if found = s.part[post.node] == part; found || post.next == 0 {
			return post, found
		}
	}
	return post, false
}

// raise puts up a signpost after the one that sign returned, or in its place if that is unused.
func (rt *route) raise(after *signpost, post signpost) {
	if after.node == 0 {
		post.next = after.next
		*after = post
		return
	}
	after.next, post.next = int32(len(rt.moreSigns)+1), 0
	rt.moreSigns = append(roomFor(rt.moreSigns, 1), post)
}

func (post *signpost) heading(q geom.Vec2, ways uint8, cellSize float32, status Status) Heading {
	rest := post.aim.Sub(q)
	return Heading{slide(rest, ways), (post.dist + rest.Len()) * cellSize, status}
}

// signpost notes in a slot the portals that are best from the middle of its sector.
func (rt *route) signpost(sl *slot) {
	x, s := &rt.search, rt.ground.sectors[sl.sector]
	middle := vec(s.origin).Add(geom.V(sectorSide/2, sectorSide/2))
	for post := &sl.sign; ; post = &rt.moreSigns[post.next-1] {
		if post.node = 0; post.next == 0 {
			break
		}
	}
	offer := func(post signpost) {
		if old, found := rt.sign(sl, s.part[post.node]); !found {
			rt.raise(old, post)
		} else if post.dist+post.aim.Sub(middle).Len() < old.dist+old.aim.Sub(middle).Len() {
			old.aim, old.dist = post.aim, post.dist
		}
	}
	for _, t := range x.targets {
		if at := nearestNode(t.Nearest(middle)); at.In(s.nodes()) && s.cost[s.index(at)] != 0 {
			offer(signpost{aim: t.Nearest(middle), node: uint16(s.index(at))})
		}
	}
	for gate, l := range x.page(s) {
		if l.state&(labelSettled|labelInward) == labelSettled {
			// Beyond the portal, so that those who reach it cross it, and in the open do not bunch.
			at := s.point(int(s.gates[gate]))
			onward := x.aim(l, at, vec(at)).Sub(vec(at)).Limit(sectorSide)
			offer(signpost{aim: vec(at).Add(onward), dist: max(l.dist-onward.Len(), 0), node: s.gates[gate]})
		}
	}
}

// guess returns a heading without a field.
func (r *Router) guess(worker int, rt *route, sl *slot, at *place, stranded bool) Heading {
	g, s := rt.ground, at.sector
	home := s.index(at.home)
	var post *signpost
	found := false
	if sl != nil {
		post, found = rt.sign(sl, s.part[home])
	}
	status := [2]Status{Coarse, Stranded}[bit(stranded)]
	if !found {
		if sl == nil || sl.lost&partBit(s.part[home]) == 0 {
			r.ask(worker, rt, s.id, s.part[home])
		}
		if stranded {
			return Heading{Distance: Far, Status: Stranded}
		}
		post, status = &signpost{aim: rt.targets[nearestGoal(rt.Goals, g.toWorld(at.q))].Nearest(at.q)}, Pending
	}
	h := post.heading(at.q, s.ways[home], g.terrain.CellSize(), status)
	if at.astray {
		h.Dir = vec(at.home).Sub(at.q).Unit()
	}
	return h
}
