package flow

import (
	"image"
	"math"
	"math/bits"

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
	searchState
	targets []target
	pages   []int32 // by sector: where its labels start, plus 1
	labels  []label
	homes   []home
	queue   *queue
}

type searchState struct {
	drift   int64  // of the route, when the search began; 0 if there is no search
	began   uint64 // the Router's count of updates then
	round   uint32 // counts restarts
	broken  bool   // a sector that it has touched has changed
	settled int
	peak    int // the most bytes of labels and homes that it has held
}

// home is the border of a sector that holds a target, solved from inside. So near a goal, where
// an error would show most, the next sector knows more than the portals can tell it.
type home struct {
	sector int32
	rim    [perimeter]node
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
	gateBits    = 11
	stepPortals = 16 // settled between looks at whether a sector is covered
	stepWork    = stepPortals * settleWork
	settleWork  = 16 // settling a portal takes about as long as solving this many nodes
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
		x.labels = roomFor(x.labels, len(s.gates))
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
	x.pages, x.labels, x.homes = resize(x.pages, len(g.sectors)), x.labels[:0], x.homes[:0]
	x.targets, work = rt.allTargets(x.targets)
	for k := range x.targets {
		for s := range g.sectorsIn(x.targets[k].nodes()) {
			if x.pages[s.id] == 0 {
				x.touch(s)
				if !x.targets[k].holds(s) {
					work += w.leaveTargets(rt, s)
					continue
				}
				for gate := range s.gates {
					x.offer(s, gate, label{0, ^int32(k), labelSourced | labelInward})
				}
				work += len(s.gates)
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
	x.homes = append(x.homes, home{sector: s.id})
	for t := range rim {
		x.homes[len(x.homes)-1].rim[t] = w.nodes[rim[t].index]
	}
	for gate, i := range s.gates {
		n := w.nodes[i]
		if n.dist >= Far {
			continue
		}
		var room [16]uint16
		bends := w.pull(s, int(i), room[:0])
		end, at := int(bends[len(bends)-1]), vec(s.point(int(i)))
		l := label{quantize(n.dist), nodeSource(s.point(int(bends[0]))), labelSourced | labelInward | w.nodes[end].mark()&labelStranded}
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
	for !rt.covers(s) {
		if work >= allowance {
			return work, false
		}
		if !w.settleSome(rt) {
			break
		}
		work += stepWork
	}
	return work, true
}

// settleSome settles the next few portals, and reports whether there may be more.
func (w *workshop) settleSome(rt *route) bool {
	x := &rt.search
	for stop := x.settled + stepPortals; x.settled < stop; {
		if !x.queue.ready() {
			return false
		}
		item := x.queue.pop()
		if sector, gate := item>>gateBits, item&(1<<gateBits-1); x.labels[x.pages[sector]-1+gate].state&labelSettled == 0 {
			w.settle(rt, rt.ground.sectors[sector], int(gate))
		}
	}
	return true
}

// settle fixes a portal's label in all the sectors that share it, and offers paths through it.
func (w *workshop) settle(rt *route, s *sector, gate int) {
	g, x := rt.ground, &rt.search
	l := x.labels[int(x.pages[s.id])-1+gate]
	x.settled++
	at, onward := s.briefs[gate].point(), s
	if l.state&labelSourced == 0 {
		l, onward = rt.straighten(s, gate, l)
	}
	if l.state&labelLinked != 0 {
		onward = nil
	}
	l.state = l.state&^labelInward | labelSettled | labelSourced
	var room [4]*sector
	for _, side := range g.sectorsAt(at, &room) {
		twin, page := side.gateAt(at), x.touch(side)
		page[twin] = l
		page[twin].state |= labelInward * uint8(bit(side == onward))
		// The parent has made better offers in its own sector, unless tolls lie on its paths.
		if side != s || side != onward || rt.tolled(s) {
			x.relax(side, twin, page, w.costsTo(rt, side, twin))
		}
	}
	for _, h := range g.hopsTo(s, at) {
		if entry := g.sectorAt(h.from); h.admits(rt.Team) && l.state&labelStranded == 0 {
			x.offer(entry, entry.gateAt(h.from), label{l.dist + h.cost, h.code, labelSourced | labelLinked})
		}
	}
}

func (x *search) relax(s *sector, gate int, page []label, costs []float32) {
	dist, state := page[gate].dist, page[gate].state&labelStranded
	for first := 0; first < len(page); first += 64 {
		// Few offers are better, and no branch could tell which.
		var better uint64
		labels := page[first:min(first+64, len(page))]
		for v, cost := range costs[first:][:len(labels)] {
			l := &labels[v]
			lower := (math.Float32bits(dist+cost) - math.Float32bits(l.dist)) >> 31
			better |= uint64(lower&^uint32(l.state/labelSettled)) << (v & 63)
		}
		for ; better != 0; better &= better - 1 {
			v := first + bits.TrailingZeros64(better)
			page[v] = label{dist + costs[v], int32(gate), state}
			x.queue.push(int64(page[v].dist), s.id<<gateBits|int32(v))
		}
	}
}
