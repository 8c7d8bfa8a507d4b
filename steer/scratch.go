package steer

import (
	"slices"

	"github.com/throng/throng/grid"
	"github.com/throng/throng/internal/walls"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/steer/internal/kernels"
	"github.com/throng/throng/terrain"
)

// scratch is what the stages of one tick hand on, by rank: see kernels.Block and kernels.Intake.
type scratch struct {
	discs, next                            []kernels.Disc
	minds                                  []kernels.Mind
	rows, mask, claimRoutes                []int32
	radius, speed, limit, vx, vy           []float32
	prefX, prefY, remaining, waited, sight []float32
	class                                  []terrain.Class

	neighbors []int32 // by block
	deciders  []int   // likewise
	touching  []int   // by batch
}

func (s *scratch) fit(agents, neighbors, lanes int) {
	blocks := soa.Chunks(agents, blockSize)
	n := blocks*blockSize + grid.Padding
	s.discs, s.next, s.minds, s.class = resized(s.discs, n), resized(s.next, n), resized(s.minds, n), resized(s.class, n)
	for _, column := range [...]*[]int32{&s.rows, &s.mask, &s.claimRoutes} {
		*column = resized(*column, n)
	}
	for _, column := range [...]*[]float32{&s.radius, &s.speed, &s.limit, &s.vx, &s.vy, &s.prefX, &s.prefY, &s.remaining, &s.waited, &s.sight} {
		*column = resized(*column, n)
	}
	s.neighbors, s.deciders, s.touching = resized(s.neighbors, blocks*neighbors*stride), resized(s.deciders, blocks), resized(s.touching, n/lanes)
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func columnsOf(dst []kernels.Column, columns ...[]float32) []kernels.Column {
	dst = dst[:0]
	for _, rows := range columns {
		dst = append(dst, kernels.Column{Rows: rows})
	}
	return dst
}

// describe tells a kernel of a chunk.
func (c *Crowd) describe(b *kernels.Block, chunk int) {
	lo, hi := soa.Span(chunk, blockSize, c.index.Len())
	k, s := c.config.MaxNeighbors, &c.scratch
	b.Discs, b.Next, b.Minds, b.First, b.Size, b.Dt, b.Pushes = s.discs, s.next, s.minds, lo, hi-lo, c.config.Dt, c.pushes
	b.K, b.Heeded, b.Neighbors, b.Touching = k, c.heeded, s.neighbors[chunk*k*stride:][:k*stride], s.touching[lo/c.config.ISA.Lanes():]
	b.Rows, b.Radius, b.Speed, b.VX, b.VY, b.Limit = s.rows[lo:], s.radius[lo:], s.speed[lo:], s.vx[lo:], s.vy[lo:], s.limit[lo:]
	b.PrefX, b.PrefY, b.Remaining, b.Waited = s.prefX[lo:], s.prefY[lo:], s.remaining[lo:], s.waited[lo:]
	// Rows are put in the order of ranks now and then, after those that have none.
	b.Ahead = blockSize + c.index.Span()
	b.Upcoming = len(c.agents.X) - c.index.Len() + lo + b.Ahead
}

// bodies describes a block to a walls.Finder.
func (c *Crowd) bodies(b *kernels.Block, reach, urgency []float32) walls.Bodies {
	x, y := c.index.Positions()
	return walls.Bodies{Size: b.Size, X: x[b.First:], Y: y[b.First:], Radius: b.Radius, VX: b.VX, VY: b.VY, Reach: reach, Urgency: urgency}
}
