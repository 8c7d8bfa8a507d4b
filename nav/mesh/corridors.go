package mesh

import (
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/mesh/internal/carve"
)

// Most polygons offer a search no choice. They lie in dead ends, which matter only to a path that starts
// or ends there, or in corridors, which it passes in one go (Demyen and Buro, 2006). Both are found tile by tile.

// exit is a portal that does not lead into a dead end, with the corridor behind it.
type exit struct {
	portal
	end      PolygonID // where the corridor leads
	last     gate
	posts    span  // the corners after the first gate that shape a path through it
	border   bool  // whether the cost changes at the portal
	corridor int32 // or -1 if it is empty
}

// post is a corner on one side of a corridor.
type post struct {
	geom.Vec2
	side side
}

// interior reports whether all of a polygon's neighbours are in its tile, and cost what it does.
func (t *tile) interior(index int32, p *polygon) bool {
	for _, way := range within(t.portals, p.portals) {
		if way.to.tile != index || t.polys[way.to.index].cost != p.cost {
			return false
		}
	}
	return true
}

// findDeadEnds peels off polygons with one portal, until there are none.
func (m *Mesh) findDeadEnds(index int32) {
	t, c := &m.tiles[index], &m.cutter
	c.degrees, c.queue = carve.Resize(c.degrees, len(t.polys)), c.queue[:0]
	for i := range t.polys {
		p := &t.polys[i]
		_, p.linked = slices.BinarySearch(t.pins, int32(i))
		p.outward, p.corridor, c.degrees[i] = -1, -1, p.portals.to-p.portals.from
		if p.linked || !t.interior(index, p) {
			c.degrees[i] = -1
		} else if c.degrees[i] == 1 {
			c.queue = append(c.queue, int32(i))
		}
	}
	for next := 0; next < len(c.queue); next++ {
		p := &t.polys[c.queue[next]]
		for at := p.portals.from; at < p.portals.to && p.outward < 0; at++ {
			if to := t.portals[at].to.index; t.polys[to].outward < 0 {
				p.outward = at
				if c.degrees[to]--; c.degrees[to] == 1 {
					c.queue = append(c.queue, to)
				}
			}
		}
	}
}

func (m *Mesh) findCorridors(index int32) {
	t, c := &m.tiles[index], &m.cutter
	t.exits, t.posts = t.exits[:0], t.posts[:0]
	const plain = 2
	for i := range t.polys {
		p, uniform := &t.polys[i], true
		p.exits.from = int32(len(t.exits))
		for _, way := range within(t.portals, p.portals) {
			if inside := way.to.tile == index; p.outward < 0 && (!inside || t.polys[way.to.index].outward < 0) {
				border := m.polygon(way.to).cost != p.cost
				t.exits = append(t.exits, exit{portal: way, end: way.to, last: way.gate, border: border, corridor: -1})
				uniform = uniform && inside && !border
			}
		}
		p.exits.to = int32(len(t.exits))
		p.junction, c.degrees[i] = p.linked || p.exits.to-p.exits.from != 2, 0
		if uniform && !p.junction {
			c.degrees[i] = plain
		}
	}
	for i := range t.polys {
		if c.degrees[i] == plain {
			continue
		}
		for at := t.polys[i].exits.from; at < t.polys[i].exits.to; at++ {
			e := &t.exits[at]
			c.chain = append(c.chain[:0], e.gate)
			for e.end.tile == index && c.degrees[e.end.index] == plain {
				p := &t.polys[e.end.index]
				if p.corridor < 0 {
					p.corridor = at
				}
				onward := &t.exits[t.onward(p, c.chain[len(c.chain)-1])]
				e.end, e.corridor, c.chain = onward.to, p.corridor, append(c.chain, onward.gate)
			}
			e.last, e.posts.from = c.chain[len(c.chain)-1], int32(len(t.posts))
			c.bends = appendBends(c.bends[:0], c.chain)
			t.posts = appendPosts(t.posts, e.gate, c.bends)
			e.posts.to = int32(len(t.posts))
		}
	}
}

// onward returns which of a polygon's two exits does not lead back through a gate.
func (t *tile) onward(p *polygon, entered gate) int32 {
	if t.exits[p.exits.from].gate == entered.reversed() {
		return p.exits.from + 1
	}
	return p.exits.from
}

// negligibleBend is the share by which a gate must lengthen a wall to be kept. It affects only
// which way a search picks: the path itself is pulled through every gate.
const negligibleBend = 0.02

// appendBends appends the gates after the first whose ends jut into the way, and the last. A funnel that was
// swept backwards would stay twisted, so it adds others where the way turns too far between two.
func appendBends(kept, chain []gate) []gate {
	if len(chain) < 2 {
		return kept
	}
	first, last := chain[0], chain[len(chain)-1]
	worst, most := 0, 0.0
	consider := func(i int, a, b, corner vec, inwards float64) {
		if a == b || turn(a, b, corner)*inwards > 0 {
			straight := a.distance(b)
			if detour := a.distance(corner) + corner.distance(b) - straight; detour > max(most, straight*negligibleBend) {
				worst, most = i, detour
			}
		}
	}
	for i := 1; i < len(chain)-1; i++ {
		consider(i, widen(first.left), widen(last.left), widen(chain[i].left), -1)
		consider(i, widen(first.right), widen(last.right), widen(chain[i].right), 1)
	}
	if worst == 0 && !joinable(first, last) {
		worst = (len(chain) - 1) / 2
	}
	if worst == 0 {
		return append(kept, last)
	}
	return appendBends(appendBends(kept, chain[:worst+1]), chain[worst:])
}

// appendPosts appends the ends of the gates after one, in an order that a funnel can take. It leaves out
// those that lie back in their wall, unless the way turns so far that they are needed to follow it.
func appendPosts(posts []post, at gate, gates []gate) []post {
	for i, g := range gates {
		if i+1 < len(gates) {
			next := gates[i+1]
			if only := (gate{g.left, at.right}); sideOf(at.right, next.right, g.right) <= 0 && joinable(at, only) && joinable(only, next) {
				g = only
			} else if only := (gate{at.left, g.right}); sideOf(at.left, next.left, g.left) >= 0 && joinable(at, only) && joinable(only, next) {
				g = only
			}
		}
		if g.right != at.right && !leftFirst(at, g) && rightFirst(at, g) {
			posts, at.right = append(posts, post{g.right, rightSide}), g.right
		}
		if g.left != at.left {
			posts = append(posts, post{g.left, leftSide})
		}
		if g.right != at.right {
			posts = append(posts, post{g.right, rightSide})
		}
		at = g
	}
	return posts
}

func sideOf(a, b, c geom.Vec2) float64 { return turn(widen(a), widen(b), widen(c)) }

// ahead reports whether moving one end of a gate to a corner leaves it still or takes it forwards.
func (g gate) ahead(end, corner geom.Vec2) bool {
	return corner == end || sideOf(g.left, g.right, corner) > 0
}

// leftFirst reports whether moving the left end and then the right sweeps the way between two gates forwards.
func leftFirst(from, to gate) bool {
	return from.ahead(from.left, to.left) && gate{to.left, from.right}.ahead(from.right, to.right)
}

func rightFirst(from, to gate) bool {
	return from.ahead(from.right, to.right) && gate{from.left, to.right}.ahead(from.left, to.left)
}

func joinable(from, to gate) bool { return leftFirst(from, to) || rightFirst(from, to) }
