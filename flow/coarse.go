package flow

import "github.com/throng/throng/geom"

// signpost is the way on from one part of a sector, while there is no field.
type signpost struct {
	aim  geom.Vec2
	dist float32 // from aim
	node uint16  // in the part that it serves; 0 if unused
}

// sign returns the signpost for a part, or else an unused one, or else nil.
func (sl *slot) sign(s *sector, part uint16) *signpost {
	for k := range sl.signs {
		if post := &sl.signs[k]; post.node == 0 || s.part[post.node] == part {
			return post
		}
	}
	return nil
}

// signpost notes in a slot the portals that are best from the middle of its sector.
func (rt *route) signpost(sl *slot) {
	x, s := &rt.search, rt.ground.sectors[sl.sector]
	middle := vec(s.origin).Add(geom.V(sectorSide/2, sectorSide/2))
	clear(sl.signs[:])
	offer := func(post signpost) {
		old := sl.sign(s, s.part[post.node])
		if old != nil && (old.node == 0 || post.dist+post.aim.Sub(middle).Len() < old.dist+old.aim.Sub(middle).Len()) {
			*old = post
		}
	}
	for _, t := range rt.targets {
		if at := nearestNode(t.Nearest(middle)); at.In(s.nodes()) && s.cost[s.index(at)] != 0 {
			offer(signpost{t.Nearest(middle), 0, uint16(s.index(at))})
		}
	}
	for gate, l := range x.page(s) {
		if l.state&(labelSettled|labelInward|labelStranded) == labelSettled {
			// Beyond the portal, so that those who reach it cross it, and in the open do not bunch.
			at := s.point(int(s.gates[gate]))
			onward := x.aim(l, at, vec(at)).Sub(vec(at)).Limit(sectorSide)
			offer(signpost{vec(at).Add(onward), max(l.dist-onward.Len(), 0), s.gates[gate]})
		}
	}
}

// guess returns a heading without a field.
func (rt *route) guess(sl *slot, at *place) Heading {
	g, s := rt.ground, at.sector
	home := s.index(at.home)
	var post *signpost
	if sl != nil {
		post = sl.sign(s, s.part[home])
	}
	status := Coarse
	if post == nil || post.node == 0 {
		post, status = &signpost{aim: rt.targets[nearestGoal(rt.Goals, g.toWorld(at.q))].Nearest(at.q)}, Pending
	}
	rest := post.aim.Sub(at.q)
	dir := slide(rest, s.ways[home])
	if at.astray {
		dir = vec(at.home).Sub(at.q).Unit()
	}
	return Heading{dir, (post.dist + rest.Len()) * g.terrain.CellSize(), status}
}
