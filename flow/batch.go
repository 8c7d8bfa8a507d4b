package flow

import (
	"image"
	"slices"

	"github.com/throng/throng/flow/internal/kernels"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// Batch is a run of agents, in columns of equal length.
type Batch struct {
	Routes []Route
	X, Y   []float32

	// The results, as in a Heading.
	DirX, DirY, Distance []float32
	Status               []Status
}

const blockSize = 256

// quadRows runs from a quad's first node to its last.
type quadRows [stride + 2]node

// block is the kernel's arguments for one run of agents.
type block struct {
	kernels.Sampling
	quads            [blockSize + lanes.MaxWidth]kernels.Quad
	where            [blockSize]*quadRows
	nowhere          quadRows
	dirX, dirY, dist [blockSize + lanes.MaxWidth]float32
	outcome          [blockSize + lanes.MaxWidth]int32
}

// answer gives an agent a heading that the kernel is to leave alone.
func (k *block) answer(i int, h Heading) {
	k.quads[i].Home, k.dirX[i], k.dirY[i], k.dist[i], k.outcome[i] = kernels.Skip, h.Dir.X, h.Dir.Y, h.Distance, int32(h.Status)
}

// cursor remembers what the last agent looked up, which the next one usually shares.
type cursor struct {
	handle Route
	route  *route
	sector *sector
	slot   *slot
	field  *cached
	post   *signpost // with no field, the signpost of one part
	part   uint16
	status Status

	perUnit, shift float32
	origin         geom.Vec2 // of the sector
	side           float32   // of the sector, or 0 if there is none or its agents need a closer look
	home           int32
}

// cursors holds one for each of a few routes, since armies mingle.
type cursors [16]cursor

// SampleAll is Sample for many agents, with the same results. It is fastest when neighbours in
// the columns are neighbours on the map and share a route. The worker may not be Onlooker.
func (r *Router) SampleAll(worker int, b *Batch) {
	k := &r.workshops[worker].block
	k.Sampling = kernels.Sampling{
		CellSize: r.terrain.CellSize(), Quads: k.quads[:], DirX: k.dirX[:], DirY: k.dirY[:], Dist: k.dist[:], Outcome: k.outcome[:],
	}
	var cursors cursors
	for lo := 0; lo < len(b.Routes); lo += blockSize {
		hi := min(lo+blockSize, len(b.Routes))
		r.fetch(worker, &cursors, k, b.Routes[lo:hi], b.X[lo:hi], b.Y[lo:hi])
		k.Size = hi - lo
		k.Sample(r.config.ISA)
		statuses := b.Status[lo:hi]
		for i, outcome := range k.outcome[:len(statuses)] {
			if outcome == kernels.NeedsCare {
				k.answer(i, r.Sample(worker, b.Routes[lo+i], geom.V(b.X[lo+i], b.Y[lo+i])))
				outcome = k.outcome[i]
			}
			statuses[i] = Status(outcome)
		}
		copy(b.DirX[lo:hi], k.dirX[:])
		copy(b.DirY[lo:hi], k.dirY[:])
		copy(b.Distance[lo:hi], k.dist[:])
	}
}

// fetch copies each agent's quad into the block.
func (r *Router) fetch(worker int, cursors *cursors, k *block, routes []Route, xs, ys []float32) {
	xs, ys, quads := xs[:len(routes)], ys[:len(routes)], k.quads[:len(routes)]
	for i, handle := range routes {
		c := &cursors[handle%Route(len(cursors))]
		x, y := c.local(xs[i], ys[i])
		if handle != c.handle || !(x >= 0 && x < c.side && y >= 0 && y < c.side) {
			if !r.seek(worker, c, k, i, handle, geom.V(xs[i], ys[i])) {
				k.where[i] = &k.nowhere
				continue
			}
			x, y = c.local(xs[i], ys[i])
		}
		q, column, row := &quads[i], int(x)&(sectorSide-1), int(y)&(sectorSide-1)
		k.where[i] = (*quadRows)(c.field.nodes[tileIndex(column, row):])
		q.X, q.Y, q.Base, q.Home = x-float32(column), y-float32(row), c.slot.base, c.home
	}
	// In a loop of its own, so that many cache misses overlap.
	for i, rows := range k.where[:len(quads)] {
		corners(&quads[i], rows[:], stride, 0)
	}
}

// local returns a point's lattice coordinates within the cursor's sector.
func (c *cursor) local(x, y float32) (float32, float32) {
	return float32(x*c.perUnit) + c.shift - c.origin.X, float32(y*c.perUnit) + c.shift - c.origin.Y
}

// seek moves the cursor to an agent, and reports whether its field can simply be read there.
// If not, it answers for the agent.
func (r *Router) seek(worker int, c *cursor, k *block, i int, handle Route, p geom.Vec2) bool {
	if handle != c.handle {
		c.handle, c.route, c.sector, c.side = handle, r.route(handle), nil, 0
	}
	rt := c.route
	if rt == nil {
		k.answer(i, Heading{})
		return false
	}
	g := rt.ground
	q := g.toLattice(p)
	if !(q.X >= 0 && q.X < float32(g.size.X*sectorSide) && q.Y >= 0 && q.Y < float32(g.size.Y*sectorSide)) {
		k.answer(i, r.Sample(worker, handle, p))
		return false
	}
	quad := image.Pt(int(q.X), int(q.Y))
	s := g.sectorAt(quad)
	if s != c.sector {
		c.sector, c.perUnit, c.shift, c.origin, c.side = s, g.perUnit, g.shift, vec(s.origin), 0
		c.slot, c.field = r.fieldOf(worker, rt, s.id)
		c.home = kernels.Nearest + int32(bit(s.polygons))
		if c.field != nil && (c.slot.until >= rt.drift || c.sound() && c.truthful()) {
			c.side = sectorSide
		}
		if c.post = nil; c.field == nil && c.slot != nil && c.slot.sign.node != 0 {
			if i := int(c.slot.sign.node); s.part[i] != 0 && rt.serves(g.region(s, i)) {
				c.post, c.part, c.status = &c.slot.sign, s.part[i], [2]Status{Stranded, Coarse}[bit(rt.reaching.has(g.region(s, i)))]
			}
		}
	}
	if c.side != 0 {
		return true
	}
	// There is no field, or an old one that may be wrong about who can reach the goal.
	at := place{q: q, quad: quad, home: nearestCorner(q, quad), sector: s}
	home := s.index(at.home)
	if c.post != nil && s.ways[home] == 0xff && (s.parts == 1 || s.part[home] == c.part) && rimOf[home] == offRim {
		k.answer(i, c.post.heading(q, 0xff, k.CellSize, c.status))
		return false
	}
	if at.plain() && rt.serves(g.region(s, home)) {
		stranded := !rt.reaching.has(g.region(s, home))
		if c.field != nil && c.sound() && !stranded {
			return true
		}
		if c.field == nil && rimOf[home] == offRim {
			k.answer(i, r.guess(worker, rt, c.slot, &at, stranded))
			return false
		}
	}
	k.answer(i, r.Sample(worker, handle, p))
	return false
}

// sound reports whether an old field still has the right walls, and leads only to goals.
func (c *cursor) sound() bool { return !c.field.stranded && c.sector.baked <= c.slot.began }

// truthful reports whether a sound field leads on only from parts that can still reach a goal.
func (c *cursor) truthful() bool {
	rt, s := c.route, c.sector
	if !slices.ContainsFunc(rt.ground.regionsOf(s), func(region int32) bool { return !rt.reaching.has(region) }) {
		return true
	}
	// A part is entered through a portal, unless it holds a goal.
	return c.slot.base > 0 && !slices.ContainsFunc(s.gates, func(i uint16) bool {
		return !rt.reaching.has(rt.ground.region(s, int(i))) && c.field.nodes[i].dist < Far
	})
}
