package flow

import (
	"image"
	"slices"

	"github.com/throng/throng/geom"
)

// search is Dijkstra's algorithm over the portals, outwards from the goals. It stops when it has
// covered the sectors that are wanted and goes on when more are, so what it finds depends only on
// the map and the goals.
//
// A plain graph search would bend every route towards a few directions. So each portal also
// remembers its source, the goal or the last corner that its path heads for. Where the line to its
// parent's source is open, a portal takes that source and the shorter distance, as in Theta*.
type search struct {
	drift   int64  // of the route, when the search began; 0 if there is no search
	began   uint64 // the Router's count of updates then
	round   uint32 // counts restarts
	broken  bool   // a sector that it has touched has changed
	targets []target
	pages   []int32 // by sector: where its labels start, plus 1
	labels  []label
	queue   *queue
	settled int
	peak    int // the most labels that it has held
}

// label is what a search knows of a portal. Each sector has labels of its own.
type label struct {
	dist  float32
	from  int32 // the parent portal, until sourced; then a source, or the code of a hop
	state uint8
}

const (
	labelStranded = markStranded
	labelSettled  = 1 << iota
	labelSourced
	labelLinked // the path goes on through a link
	labelInward // the path goes on through this sector
)

const (
	gateBits   = 11
	settleWork = 10 // settling a portal takes about as long as solving this many nodes
)

// A source is a node, packed, or the complement of a target's index.
func nodeSource(at image.Point) int32 { return int32(at.Y<<16 | at.X) }

// aim returns the point that a path from q heads for, if it follows a sourced label of the node at.
func (x *search) aim(l label, at image.Point, q geom.Vec2) geom.Vec2 {
	switch {
	case l.state&labelLinked != 0:
		return vec(at)
	case l.from < 0:
		return x.targets[^l.from].Nearest(q)
	}
	return geom.V(float32(l.from&0xffff), float32(l.from>>16))
}

// page returns a sector's labels, or nil if the search has not touched it.
func (x *search) page(s *sector) []label {
	if first := x.pages[s.id]; first != 0 {
		return x.labels[first-1:][:len(s.gates)]
	}
	return nil
}

// touch returns a sector's labels. They move when another sector is first touched.
func (x *search) touch(s *sector) []label {
	if x.pages[s.id] == 0 {
		x.pages[s.id] = int32(len(x.labels) + 1)
		for range s.gates {
			x.labels = append(x.labels, label{dist: Far})
		}
	}
	return x.page(s)
}

func (x *search) offer(s *sector, gate int, l label) {
	if old := &x.touch(s)[gate]; l.dist < old.dist && old.state&labelSettled == 0 {
		*old = l
		x.queue.push(int64(l.dist), s.id<<gateBits|int32(gate))
	}
}

// restart begins a route's search anew, by solving the sectors that hold its targets.
func (w *workshop) restart(rt *route, now uint64) (work int) {
	g, x := rt.ground, &rt.search
	if x.queue == nil {
		x.queue = new(queue)
	}
	x.queue.reset()
	x.drift, x.began, x.round, x.broken, x.settled = rt.drift, now, x.round+1, false, 0
	x.pages, x.labels = resize(x.pages, len(g.sectors)), x.labels[:0]
	x.targets = append(x.targets[:0], rt.targets...)
	for _, witness := range rt.witnesses {
		stand, cost := g.standIn(witness, rt.targets)
		x.targets, work = append(x.targets, stand), work+cost
	}
	for k := range x.targets {
		for s := range g.sectorsIn(x.targets[k].nodes()) {
			if x.pages[s.id] == 0 {
				x.touch(s)
				work += w.leaveTargets(rt, s)
			}
		}
	}
	return work + len(g.sectors)/16
}

// leaveTargets labels the portals of a sector with the way to the targets inside it.
func (w *workshop) leaveTargets(rt *route, s *sector) (work int) {
	x := &rt.search
	if w.seeds = rt.ground.seedTargets(s, x.targets, w.seeds[:0]); len(w.seeds) == 0 {
		return 0
	}
	w.nodes.loadWeighted(rt, s)
	work = w.spread(w.nodes[:], stride, s.polygons)
	for gate, i := range s.gates {
		n := w.nodes[i]
		if n.dist >= Far {
			continue
		}
		var room [16]uint16
		bends := w.pull(s, int(i), room[:0])
		end, at := int(bends[len(bends)-1]), vec(s.point(int(i)))
		l := label{quantize(n.dist), nodeSource(s.point(int(bends[0]))), labelSourced | labelInward | w.nodes[end].mark&labelStranded}
		k := x.nearestTarget(vec(s.point(end)), l.state&labelStranded != 0)
		if len(bends) == 1 {
			l.from = ^int32(k)
			// The wave's error would show as a kink far away, where the line is known to be right.
			if exact := float32(x.targets[k].Distance(at) * float32(s.cost[i])); !rt.tolled(s) && geom.Abs(exact-n.dist) < 1 {
				l.dist = quantize(exact)
			}
		}
		x.offer(s, gate, l)
	}
	return work
}

func (x *search) nearestTarget(q geom.Vec2, standIn bool) int {
	best, least := 0, float32(Far)
	for k, t := range x.targets {
		if d := t.Distance(q); t.standIn == standIn && d < least {
			best, least = k, d
		}
	}
	return best
}

// covers reports whether a sector's portals are settled, as far as they ever will be.
func (rt *route) covers(s *sector) bool {
	page := rt.search.page(s)
	for gate, i := range s.gates {
		if (page == nil || page[gate].state&labelSettled == 0) && rt.serves(rt.ground.region(s, int(i))) {
			return false
		}
	}
	return true
}

// advance searches on until a sector is covered or the allowance is spent.
func (w *workshop) advance(rt *route, s *sector, allowance int) (work int, covered bool) {
	const between = 16 // portals settled between looks
	x := &rt.search
	for !rt.covers(s) {
		if work >= allowance {
			return work, false
		}
		for stop := x.settled + between; x.settled < stop; {
			if !x.queue.ready() {
				return work, true
			}
			item := x.queue.pop()
			w.settle(rt, rt.ground.sectors[item>>gateBits], int(item&(1<<gateBits-1)))
		}
		work += between * settleWork
	}
	return work, true
}

// settle fixes a portal's label in all the sectors that share it, and offers paths through it.
func (w *workshop) settle(rt *route, s *sector, gate int) {
	g, x := rt.ground, &rt.search
	l := x.labels[int(x.pages[s.id])-1+gate]
	if l.state&labelSettled != 0 {
		return
	}
	x.settled++
	at, onward := s.point(int(s.gates[gate])), s
	if l.state&labelSourced == 0 {
		l, onward = x.straighten(g, s, gate, l)
	}
	if l.state&labelLinked != 0 {
		onward = nil
	}
	l.state = l.state&^labelInward | labelSettled | labelSourced
	for y := (at.Y - 1) >> sectorShift; y <= at.Y>>sectorShift; y++ {
		for column := (at.X - 1) >> sectorShift; column <= at.X>>sectorShift; column++ {
			side := g.sectors[y*g.size.X+column]
			twin, page := side.gateAt(at), x.touch(side)
			page[twin] = l
			if side == onward {
				page[twin].state |= labelInward
			}
			// The parent has made better offers in its own sector, unless tolls lie on its paths.
			if side != s || side != onward || rt.tolled(s) {
				x.relax(side, twin, page, w.costsTo(rt, side, twin))
			}
		}
	}
	if len(s.pins) > 0 && l.state&labelStranded == 0 {
		first, _ := slices.BinarySearchFunc(g.hops, nodeSource(at), func(h hop, to int32) int { return int(nodeSource(h.to) - to) })
		for k := first; k < len(g.hops) && g.hops[k].to == at; k++ {
			if h := &g.hops[k]; h.admits(rt.Team) {
				entry := g.sectorAt(h.from)
				x.offer(entry, entry.gateAt(h.from), label{l.dist + h.cost, h.code, labelSourced | labelLinked})
			}
		}
	}
}

func (x *search) relax(s *sector, gate int, page []label, costs []float32) {
	dist, state := page[gate].dist, page[gate].state&labelStranded
	for v, cost := range costs[:len(page)] {
		if l := &page[v]; dist+cost < l.dist && l.state&labelSettled == 0 {
			*l = label{dist + cost, int32(gate), state}
			x.queue.push(int64(l.dist), s.id<<gateBits|int32(v))
		}
	}
}

// straighten finds the source of a portal's label, and the sector through which its path goes on.
func (x *search) straighten(g *Ground, s *sector, gate int, l label) (label, *sector) {
	parent := int(l.from)
	if bends := s.path(parent, gate); len(bends) > 0 {
		l.from = nodeSource(s.point(int(bends[bit(gate < parent)*(len(bends)-1)])))
		return l, s
	}
	i, j := int(s.gates[gate]), int(s.gates[parent])
	at, via, above := s.point(i), s.point(j), x.page(s)[parent]
	l.from = nodeSource(via)
	if s.cost[i] != s.cost[j] || above.state&labelLinked != 0 {
		return l, s
	}
	ray := x.aim(above, via, vec(at)).Sub(vec(at))
	if s.ways[i]&wayOf(ray.X, ray.Y) == 0 {
		return l, s
	}
	crossed := g.sectorAt(at.Sub(image.Pt(bit(ray.X < 0), bit(ray.Y < 0))))
	t, leaves := exitOf(at.Sub(crossed.origin), ray)
	if !leaves {
		return l, s
	}
	// The line is taken for open if the portals on both sides of where it leaves are in view.
	own, page := crossed.gateAt(at), x.page(crossed)
	ends := [2]uint8{crossed.before[t], crossed.after[t]}
	if ends[0] == noPortal || ends[1] == noPortal || !crossed.straight(own, int(ends[0])) || !crossed.straight(own, int(ends[1])) {
		return l, s
	}
	cost := float32(s.cost[i])
	reach := x.aim(above, via, vec(via)).Sub(vec(via)).Len()
	gain := float32(cost * (reach + vec(at.Sub(via)).Len() - ray.Len()))
	// One of them that is further from the goal than this source says lies in a shadow.
	for k, end := range ends {
		if page == nil || page[end].state&labelSettled == 0 || page[end].from == above.from {
			continue
		}
		here, other := vec(crossed.point(int(crossed.gates[end]))), vec(crossed.point(int(crossed.gates[ends[1-k]])))
		excess := page[end].dist - above.dist - float32(cost*(x.aim(above, via, here).Sub(here).Len()-reach))
		share := float32(1)
		if here != other {
			share = vec(crossed.origin.Add(rimPoint(t))).Sub(other).Len() / here.Sub(other).Len()
		}
		gain -= float32(max(excess, 0) * share)
	}
	if gain < -0.05 {
		return l, s
	}
	l.dist, l.from = max(l.dist-quantize(gain), 0), above.from
	return l, crossed
}

// exitOf returns the position on the perimeter nearest to where a ray from a node of a sector
// leaves it, if the ray is long enough.
func exitOf(from image.Point, ray geom.Vec2) (t int, leaves bool) {
	share := float32(1)
	if ray.X != 0 {
		share = min(share, float32(bit(ray.X > 0)*sectorSide-from.X)/ray.X)
	}
	if ray.Y != 0 {
		share = min(share, float32(bit(ray.Y > 0)*sectorSide-from.Y)/ray.Y)
	}
	exit := vec(from).Add(ray.Scale(share))
	return rimPosition(image.Pt(int(exit.X+0.5), int(exit.Y+0.5))), share < 1
}
