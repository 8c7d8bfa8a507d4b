package flow

import (
	"math/bits"
	"slices"

	"github.com/throng/throng/geom"
)

// crossing is what the search implies for one node of a sector's border.
type crossing struct {
	dist    float32 // above the border's base; Far if unknown
	heading geom.Vec2
	state   uint8
	bend    bool // a path along the border leaves it here
}

// border holds the crossings of a sector, by position along the perimeter.
type border [perimeter]crossing

// recipe is all that a sector's field depends on, besides the costs in the sector.
type recipe struct {
	key     uint64
	base    float32 // what to add to the field's distances, unless stranded
	seeds   []seed
	entries [perimeter]float32 // where paths come in: the distance that the next sector counts on, else Far
	links   []linkEntry
}

// linkEntry is a node from which a field goes on through a link.
type linkEntry struct {
	index uint16
	code  int32
}

// plan works out the recipe for a sector that the route's search covers.
func (w *workshop) plan(rt *route, s *sector, out *recipe) {
	x := &rt.search
	page := x.page(s)
	out.seeds, out.links, out.base = rt.ground.seedTargets(s, x.targets, out.seeds[:0]), out.links[:0], Far
	for _, seed := range out.seeds {
		if seed.mark&markStranded == 0 {
			out.base = 0
		}
	}
	for _, l := range page {
		if l.state&(labelSettled|labelStranded) == labelSettled {
			// No crossing is lower than its portal by more than this.
			out.base = min(out.base, max(l.dist-sectorSide, 0))
		}
	}
	if out.base == Far {
		out.base = 0
	}

	for t := range w.border {
		w.border[t], w.costs[t] = crossing{dist: Far}, rt.costAt(s, rim[t].index)
	}
	agreed := -1
	for gate, l := range page {
		if l.state&labelSettled == 0 {
			continue
		}
		dist := l.dist - baseFor(l.state, out.base)
		if l.state&labelLinked != 0 {
			out.seeds = append(out.seeds, seed{index: int32(s.gates[gate]), dist: dist, mark: markLink})
			out.links = append(out.links, linkEntry{s.gates[gate], l.from})
		}
		if gate < int(s.onRim) {
			if agreed != gate {
				w.extend(x, s, gate, dist, perimeter-1)
			}
			if w.extend(x, s, gate, dist, 1) {
				agreed = gate + 1
			}
		}
	}
	w.borrowHomes(rt, s, out.base)
	for t := range w.border {
		c := &w.border[t]
		out.entries[t] = Far
		if open := s.ways[rim[t].index] & rim[t].outward; c.dist < Far && open != 0 {
			if heading, leaves := c.exit(s.ways[rim[t].index], open); leaves {
				out.seeds = append(out.seeds, newSeed(rim[t].index, c.dist, heading, markExit|c.state&markStranded))
			} else if c.enters(open) {
				out.entries[t] = c.dist
			}
		}
	}
	out.key = out.digest(rt.costDigest(s))
}

// borrowHomes improves the crossings that a sector shares with sectors that hold a target.
func (w *workshop) borrowHomes(rt *route, s *sector, base float32) {
	for k := range rt.search.homes {
		h := &rt.search.homes[k]
		next := rt.ground.sectors[h.sector]
		if !next.nodes().Overlaps(s.nodes()) {
			continue
		}
		for t := range w.border {
			c, at := &w.border[t], s.point(rim[t].index)
			if c.dist >= Far || !at.In(next.nodes()) {
				continue
			}
			n := &h.rim[rimOf[next.index(at)]]
			// Within the wave's error, the portals' straight lines are the better guess.
			if dist := quantize(n.dist) - baseFor(c.state, base); dist < c.dist-1 {
				*c = crossing{dist: max(dist, 0), heading: n.dir(), state: c.state}
			}
		}
	}
}

func baseFor(state uint8, base float32) float32 {
	if state&labelStranded != 0 {
		return 0
	}
	return base
}

func (r *recipe) digest(key uint64) uint64 {
	for _, s := range r.seeds {
		key = mixFloats(mix(key, uint64(s.index)<<24|uint64(s.bearing)<<8|uint64(s.mark)), s.dist, 0)
	}
	for t := 0; t < perimeter; t += 2 {
		key = mixFloats(key, r.entries[t], r.entries[t+1])
	}
	for _, l := range r.links {
		key = mix(key, uint64(l.code))
	}
	return key | 1
}

// extend carries a portal's distance along the border as far as the next portal, as a wave from
// its source. turn is 1 or, for the other way round, perimeter-1. It reports whether the next
// portal lies on the same wave, and so has nothing to add.
func (w *workshop) extend(x *search, s *sector, gate int, dist float32, turn uint) (agrees bool) {
	page, i := x.page(s), int(s.gates[gate])
	l, at, start := page[gate], s.point(i), uint(rimOf[i])%perimeter
	q := vec(at)
	source := x.aim(l, at, q)
	w.border[start] = crossing{dist: dist, heading: source.Sub(q), state: l.state}
	// Only a goal that is more than a point looks different from each node.
	broad := l.from < 0 && l.state&labelLinked == 0 && x.targets[^l.from].Goal != Point(source)
	// Open corners have portals, so a stretch runs along one axis.
	edge := start / sectorSide
	if turn != 1 {
		edge = (start+turn)%perimeter/sectorSide ^ 2
	}
	step := vec(steps[edge])

	var rise, shadow float32
	stretch, own := w.stretch[:0], w.costs[start]
	reach, cheapest, bends := source.Sub(q).Len(), own, false
	for t := start; s.ways[rim[t].index]>>edge&1 != 0; {
		if t, q = (t+turn)%perimeter, q.Add(step); broad {
			source = x.aim(l, at, q)
		}
		// Where costs vary, err on the dear side: a sector must be able to keep the promise.
		cost, further := w.costs[t], source.Sub(q).Len()
		cheapest = min(cheapest, cost)
		rise += float32((further - reach) * float32([2]uint16{cheapest, cost}[bit(further > reach)]))
		reach = further
		above := float32((rise + float32(max(cost, own)-own)) * (1.0 / costScale))
		if end := s.before[t]; end != noPortal && end == s.after[t] {
			if next := page[end]; next.state&labelSettled != 0 {
				shadow = next.dist - l.dist - above
				agrees = next.from == l.from && geom.Abs(shadow) < 1.0/32 && !bends && (next.state|l.state)&labelLinked == 0
			}
			break
		}
		bends = bends || reach == 0
		stretch = append(stretch, crossing{above, source.Sub(q), l.state, reach == 0 && l.state&labelLinked == 0})
	}
	shadow = max(shadow, 0) / float32(len(stretch)+1)
	for k := range stretch {
		c, old := &stretch[k], &w.border[(start+uint(k+1)*turn)%perimeter]
		c.dist = dist + quantize(c.dist+float32(shadow*float32(k+1)))
		if c.dist < 0 {
			c.dist = 0
		}
		if c.bend || !old.bend && c.dist < old.dist {
			*old = *c
		}
	}
	return agrees
}

// exit reports whether a path leaves the sector at a crossing, and which way.
func (c *crossing) exit(ways, outward uint8) (heading geom.Vec2, leaves bool) {
	for ; outward != 0; outward &= outward - 1 {
		normal := vec(steps[bits.TrailingZeros8(outward)])
		out := c.heading.Dot(normal)
		switch {
		case c.bend:
			return normal, c.state&labelInward == 0
		case out <= 0:
		case ways&wayOf(c.heading.X, c.heading.Y) != 0:
			return c.heading, true
		case out >= geom.Abs(c.heading.Cross(normal)):
			return normal, true
		}
	}
	return geom.Vec2{}, false
}

// enters reports whether the next sector may send paths in at a crossing that is no exit.
func (c *crossing) enters(outward uint8) bool {
	for ; outward != 0; outward &= outward - 1 {
		if c.heading.Dot(vec(steps[bits.TrailingZeros8(outward)])) <= 0 {
			return true
		}
	}
	return false
}

// solve builds a sector's field from its recipe.
//
// The search only estimates distances, so a field could lead from where paths come in to an exit
// that is no nearer to the goal, and the next sector back again. Such exits are made dearer.
func (w *workshop) solve(rt *route, s *sector, r *recipe, nodes *tile) (work int) {
	const rounds = 8
	w.seeds = append(w.seeds[:0], r.seeds...)
	for round := range rounds {
		nodes.loadWeighted(rt, s)
		work += w.spread(nodes[:], stride, s.polygons)
		if !w.discourageReturns(s, r, nodes, float32(int(2)<<(2*round))) {
			break
		}
	}
	var marked uint16
	for _, seed := range r.seeds {
		if part := s.part[seed.index]; seed.mark&markStranded != 0 && part != marked {
			marked = part
			for i := range nodes {
				nodes[i].word |= uint32(markStranded) << markShift * uint32(bit(s.part[i] == part))
			}
		}
	}
	return work
}

func (w *workshop) discourageReturns(s *sector, r *recipe, nodes *tile, penalty float32) (found bool) {
	for t, promised := range &r.entries {
		entry := rim[t].index
		if nodes[entry].dist < promised+0.5 || nodes[entry].dist >= Far {
			continue
		}
		end := entry
		for next := nodes.descend(end); next != end && nodes[end].dist >= promised; next = nodes.descend(end) {
			end = next
		}
		if nodes[end].mark()&markExit == 0 || nodes[end].dist < promised {
			continue
		}
		if !slices.ContainsFunc(r.seeds, func(e seed) bool { return e.dist < promised && s.part[e.index] == s.part[entry] }) {
			continue // there is nothing better
		}
		for k, seed := range r.seeds {
			gap := vec(tilePoint(int(seed.index)).Sub(tilePoint(entry))).Len()
			tempts := seed.dist >= promised && w.seeds[k].dist+gap <= nodes[entry].dist+penalty
			if seed.mark&markExit != 0 && tempts && w.seeds[k].dist < seed.dist+penalty {
				w.seeds[k].dist, found = seed.dist+penalty, true
			}
		}
	}
	return found
}
