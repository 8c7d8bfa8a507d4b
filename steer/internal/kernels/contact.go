package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/internal/lanes"
)

// Overlaps, as shares of a pair's two radii.
const (
	// Contacts stop pushing here. Idle pairs tolerate more, so that a packed group soon comes to exact rest.
	movingOverlap, restingOverlap = 0.01, 0.025
	// MaxOverlap is what no pressure can exceed.
	MaxOverlap = 0.06
	// stacked is a depth that only a spawn or a teleport causes. Such pairs may pass through each other.
	stacked = 0.2

	// creep is the share of its radius that a giant may always step, though more touch it than it knows of.
	// Those whom it steps into are then its nearest, and stop it.
	creep = 0.025

	relaxation = 0.7
	// An idle agent ignores a push that is less than these shares of its longest step and its radius.
	frictionOfStep, frictionOfRadius = 0.08, 0.02
	// Most of that friction ends at this overlap, or a few idlers in a row would bar the way.
	pressedOverlap = 0.05
)

// Contacts turns proposed steps into steps that keep bodies apart.
type Contacts struct {
	Block
	Reach []float32 // within which a step can meet a wall
	Walls halfplane.Walls

	StepX, StepY []float32 // the result of restrain
	Idlers       int
	Idle         []int32 // those who do not want to move, unless they sleep on
}

// push is one round of Jacobi relaxation: each agent takes its share, by weight,
// of undoing the overlap that the proposed steps would leave.
//
//lanes:kernel
func (c *Contacts) push() {
	for i := 0; i < c.Size; i += lanes.Width() {
		rank, limit := lanes.Index(c.First+i), lanes.Load(c.Limit, i)
		self := c.Discs[rank]
		c.prefetchContacts(i)
		lanes.Prefetch(c.Next, c.First+nextBlock+i)
		var shove geom.Vec2
		near := limit > 0
		for j := range c.Touching[batch(i)] {
			neighbor := lanes.Load(c.Neighbors, i+j*stride)
			other := &c.Discs[neighbor]
			c.prefetchNeighbor(i, j)
			p := pairOf(&self, other, neighbor-rank)
			near = near && neighbor != rank && p.gap < 1.25*limit // restrain sees to the rest
			tolerated := float32(movingOverlap)
			if (p.bits|self.Bits)&Moving == 0 {
				tolerated = restingOverlap
			}
			overlap := -p.gap - float32(tolerated*p.radius)
			excess := overlap + p.toward.Dot(self.Step.Sub(other.Step))
			share := relaxation * other.Weight / (self.Weight + other.Weight)
			if p.aloof {
				share = 1
			}
			if len(c.Pushes) > 0 {
				if !c.mayPush(p.bits, self.Bits) { // it gives up its own advance, and no more
					excess = lanes.Min(excess, lanes.Max(p.toward.Dot(self.Step), overlap-float32(MaxOverlap*p.radius)))
				}
			}
			// Sleepers are in balance, perhaps with others who have been left out of this tick.
			if near && excess > 0 && p.bits&self.Bits&Asleep == 0 {
				shove = shove.Add(p.toward.Scale(excess * share))
			}
		}
		self.Step = self.Step.Sub(shove).Limit(limit)
		c.Next[rank] = self
	}
}

//lanes:kernel
func (c *Contacts) extend() {
	for i := 0; i < c.Size; i += lanes.Width() {
		lanes.Store(c.Reach, i, lanes.Load(c.Radius, i)+lanes.Load(c.Limit, i))
	}
}

// restrain finds the step nearest to the proposed one that enters no wall and closes no gap by
// more than this agent's share of it. Standing still meets all of that, so there always is one.
//
//lanes:kernel
func (c *Contacts) restrain() {
	var planes halfplane.Set
	idlers := 0
	for i := 0; i < c.Size; i += lanes.Width() {
		rank, limit := lanes.Index(c.First+i), lanes.Load(c.Limit, i)
		self := &c.Discs[rank]
		c.prefetchContacts(i)
		c.prefetchBodies(i)
		c.prefetchColumns(i)
		want, count := self.Step, c.Walls.Counts[i]
		for j := range count {
			wall := c.Walls.Planes.Load(j, i)
			if wall.Offset > 0 { // it is in the wall, and eases out
				want = want.Add(wall.Normal.Scale(lanes.Max(wall.Violation(want), 0)))
				wall.Offset = 0
			}
			planes[j] = wall
		}
		pressed := false
		// Those that it is unaware of do the same, so half of the gap to them is its own.
		longest := lanes.Min(limit, lanes.Max((self.Blind+float32(MaxOverlap*self.Radius))*0.5, creep*self.Radius))
		near := limit > 0
		for j := range c.Touching[batch(i)] {
			neighbor := lanes.Load(c.Neighbors, i+j*stride)
			other := &c.Discs[neighbor]
			c.prefetchNeighbor(i, j)
			p := pairOf(self, other, neighbor-rank)
			near = near && neighbor != rank && p.gap < 2*limit
			plane := p.allowance(self, other)
			pressed = pressed || near && p.gap < -pressedOverlap*p.radius
			if near && p.gap < -stacked*p.radius {
				longest, plane = limit, halfplane.Plane{}
			}
			if !near {
				plane = halfplane.Plane{}
			}
			planes[count] = plane
			count++
		}
		step, feasible := planes.Closest(count, longest, want)
		if !feasible { // by rounding alone
			step = geom.Vec2{}
		}
		least := 1e-6 * self.Radius
		if self.Bits&Moving == 0 {
			least = lanes.Min(frictionOfStep*limit, frictionOfRadius*self.Radius)
			if pressed {
				least *= 0.125
			}
		}
		// It stops before it turns back, so that it cannot shake.
		if step.LenSq() <= least*least || step.Dot(loadVec(c.VX, c.VY, i)) < 0 {
			step = geom.Vec2{}
		}
		storeVec(c.StepX, c.StepY, i, step)
		idle := self.Bits&Moving == 0 && (self.Bits&Asleep == 0 || !isZero(step)) && lanes.Index(i) < int32(c.Size)
		lanes.Pack(c.Idle, idlers, idle, lanes.Index(i))
		idlers += lanes.Count(idle)
	}
	c.Idlers = idlers
}

// allowance divides a gap between two agents in proportion to how far each means to advance.
func (p *pair) allowance(own, other *Disc) halfplane.Plane {
	room := lanes.Max(p.gap+float32(MaxOverlap*p.radius), 0)
	least := float32(0.01 * p.radius)
	mine, theirs := lanes.Max(p.toward.Dot(own.Step), 0)+least, lanes.Max(-p.toward.Dot(other.Step), 0)+least
	share := mine / (mine + theirs)
	if p.gap+least >= lanes.Min(own.Blind, other.Blind) { // one of them may not know of the other
		share = 0.5
	}
	if p.aloof {
		share = 1
	}
	return halfplane.Plane{Normal: p.toward.Neg(), Offset: float32(-room * share)}
}
