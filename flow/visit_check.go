package flow

import (
	"cmp"
	"image"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/state"
	"github.com/throng/throng/terrain"
)

// These checks keep a snapshot that holds nonsense from leading out of bounds, or round in circles.

// longest is more than any distance or coordinate on the lattice.
const longest = 1e15

func implausible(x float32) bool { return !(x >= 0 && x <= longest) }

func plausible(points ...geom.Vec2) bool {
	return !slices.ContainsFunc(points, func(p geom.Vec2) bool { return implausible(geom.Abs(p.X)) || implausible(geom.Abs(p.Y)) })
}

func within[T int32 | int64 | int](index T, n int) bool { return index >= 0 && int(index) < n }

func (r *Router) checkLinks(v *state.Visitor) {
	var last LinkID
	for _, l := range r.links.links {
		v.Check("a link", r.checkLink(l.Link))
		v.Require(l.id > last, "the links are out of order")
		last = l.id
	}
	v.Require(len(r.links.links) <= MaxLinks && r.links.last >= last && r.links.last < 1<<30, "there are too many links")
}

func (l *layer) check(v *state.Visitor) {
	var touched []int32
	for sector, s := range l.sheets {
		if s == nil {
			continue
		}
		v.Require(slices.Max(s.costs[:]) <= MaxExtraCost*costScale, "a cost layer is too dear")
		if s.touched {
			touched = append(touched, int32(sector))
		}
	}
	v.Require(slices.Equal(touched, slices.Sorted(slices.Values(l.touched))), "a cost layer has lost track of its changes")
}

// check looks at what was loaded and not worked out: the hops, and the surveys of some sectors.
func (g *Ground) check(v *state.Visitor, loaded []int32) {
	for _, id := range loaded {
		s := g.sectors[id]
		for i, cost := range s.cost {
			at := s.point(i)
			if !at.In(s.nodes()) || !at.In(image.Rectangle{image.Pt(1, 1), g.quads().Max}) {
				v.Require(cost == 0 && s.ways[i] == 0, "a sector is open at the edge")
				continue
			}
			for _, other := range g.sectorsAt(at, new([4]*sector)) {
				v.Require(other.cost[other.index(at)] == cost && other.ways[other.index(at)] == s.ways[i], "sectors disagree on their border")
			}
			v.Require(cost != terrain.Blocked && s.ways[i] == g.waysBack(at) && (cost != 0 || s.ways[i] == 0), "a sector has a way that leads nowhere")
		}
	}
	for _, s := range g.sectors {
		v.Require(s.polygons || !s.hasThinWall(), "a sector has a wall that it does not know of")
	}
	for _, h := range g.hops {
		v.Require(g.open(h.from) && g.open(h.to) && h.cost >= 1 && h.cost <= 2*maxCoord && h.code > 0, "a link ends where no body can stand")
	}
	v.Require(slices.IsSortedFunc(g.hops, func(a, b hop) int { return cmp.Compare(nodeSource(a.to), nodeSource(b.to)) }), "the links are out of order")
}

// hasThinWall reports whether an edge between two open nodes is closed.
func (s *sector) hasThinWall() bool {
	for i, cost := range s.cost[:tileSize-stride] {
		if cost != 0 && (s.cost[i+1] != 0 && s.ways[i]&east == 0 || s.cost[i+stride] != 0 && s.ways[i]&south == 0) {
			return true
		}
	}
	return false
}

// waysBack returns the ways that a node must have, given those of its neighbours.
func (g *Ground) waysBack(at image.Point) (ways uint8) {
	leads := func(from image.Point, axis int) bool {
		return g.open(from) && g.sectorAt(from).ways[g.sectorAt(from).index(from)]>>(axis%4)&1 != 0
	}
	for axis := range 4 {
		next, beside := at.Add(steps[axis]), at.Add(steps[(axis+1)%4])
		quad := leads(next, axis+2) && leads(next, axis+1) && leads(beside, axis+3) && leads(beside, axis)
		ways |= uint8(bit(leads(next, axis+2))|bit(quad)<<4) << axis
	}
	return ways
}

func (r *Router) checkRoutes(v *state.Visitor) {
	var vacant, busy []int32
	for i, rt := range r.routes {
		x := &rt.search
		v.Require(rt.handle.index() == i && rt.users >= 0 && within(rt.patience, 13), "a route is out of place")
		v.Require(rt.users == 0 || len(x.pages) == len(rt.ground.sectors)*bit(x.queue != nil), "a search does not fit the map")
		if rt.listed {
			busy = append(busy, int32(i))
		}
		if rt.users == 0 {
			vacant = append(vacant, int32(i))
			continue
		}
		v.Require(rt.soundSlots(), "a route has lost track of its sectors")
		v.Require(rt.soundTargets(), "a route has lost track of its goals")
		v.Require(x.drift == 0 || x.soundLabels(rt.ground) && (x.broken || x.soundQueue(rt.ground)), "a search has lost track of its portals")
	}
	sorted := func(list []int32) []int32 { return slices.Sorted(slices.Values(list)) }
	v.Require(slices.Equal(vacant, sorted(r.vacant)) && slices.Equal(busy, sorted(r.listing.busy)), "the lists of routes are wrong")
	for _, req := range r.asked {
		if rt := r.route(Route(req >> 32)); rt != nil {
			sector, part := int(uint32(req)>>partBits), int32(req&(1<<partBits-1))
			v.Require(sector < len(rt.ground.sectors) && part <= rt.ground.sectors[sector].parts, "the way is asked from off the map")
		}
	}
}

func (rt *route) soundSlots() bool {
	sound, listed := len(rt.slotOf) == len(rt.ground.sectors), 0
	soundSign := func(post signpost, after int) bool {
		return post.node < tileSize && plausible(post.aim) && (post.next == 0 || int(post.next) > after && int(post.next) <= len(rt.moreSigns))
	}
	for _, k := range rt.slotOf {
		listed += bit(k != 0)
	}
	for k, sl := range rt.slots {
		sound = sound && within(sl.sector, len(rt.slotOf)) && int(rt.slotOf[sl.sector]) == k+1 && sl.field >= 0 && !implausible(sl.base) && soundSign(sl.sign, 0)
	}
	for k, post := range rt.moreSigns {
		sound = sound && soundSign(post, k+1)
	}
	return sound && listed == len(rt.slots) && !slices.ContainsFunc(rt.wants, func(k int32) bool { return !within(k, len(rt.slots)) })
}

func (rt *route) soundTargets() bool {
	unsound := func(t target) bool {
		return !plausible(t.Area.Min, t.Area.Max) || t.Area.Min.X > t.Area.Max.X || t.Area.Min.Y > t.Area.Max.Y ||
			implausible(t.Range) || !(t.reach >= 0 && t.reach <= goalReach+MaxRadius+1)
	}
	return len(rt.targets) == len(rt.Goals) && !slices.ContainsFunc(rt.targets, unsound) && !slices.ContainsFunc(rt.search.targets, unsound) &&
		!slices.ContainsFunc(rt.witnesses, func(at image.Point) bool { return !rt.ground.open(at) })
}

func (x *search) soundLabels(g *Ground) bool {
	taken := make([]bool, len(x.labels))
	for _, s := range g.sectors {
		first := int(x.pages[s.id]) - 1
		if first == -1 || x.broken && s.baked > x.began { // it will not be read
			continue
		}
		if first < 0 || first+len(s.gates) > len(x.labels) {
			return false
		}
		page := x.page(s)
		for gate, l := range page {
			if taken[first+gate] || !x.soundLabel(l, page) {
				return false
			}
			taken[first+gate] = true
		}
	}
	return !slices.ContainsFunc(x.homes, func(h home) bool { return !within(h.sector, len(g.sectors)) })
}

func (x *search) soundLabel(l label, page []label) bool {
	switch {
	case l.dist == Far:
		return l.state == 0
	case implausible(l.dist):
		return false
	case l.state&labelSourced == 0:
		return l.state&labelSettled == 0 && within(l.from, len(page)) && page[l.from].state&labelSettled != 0
	}
	return l.from >= 0 || l.state&labelLinked == 0 && int(^l.from) < len(x.targets)
}

func (x *search) soundQueue(g *Ground) bool {
	q := x.queue
	labelled := func(item int32) bool {
		sector, gate := item>>gateBits, int(item&(1<<gateBits-1))
		return within(sector, len(g.sectors)) && gate < len(x.page(g.sectors[sector])) && x.page(g.sectors[sector])[gate].dist < Far
	}
	seen := make([]bool, len(q.entries))
	soundChain := func(e int32, free bool) bool {
		for ; e != 0; e = q.entries[e].next {
			if !within(e, len(seen)) || seen[e] || !free && !labelled(q.entries[e].item) {
				return false
			}
			seen[e] = true
		}
		return true
	}
	sound := len(q.entries) > 0 && within(q.at, queueWindow) && !implausible(geom.Abs(float32(q.start))) && soundChain(q.free, true)
	for bucket, head := range q.heads {
		sound = sound && soundChain(head, false) && (head != 0 || bucket == int(q.at) || q.filled[bucket>>6]>>(bucket&63)&1 == 0)
	}
	return sound && !slices.ContainsFunc(q.later, func(d deferred) bool { return !labelled(d.item) || implausible(float32(d.key)) })
}
