// Package kernels is the vector code of ORCA.
package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/internal/lanes"
)

const stride = halfplane.Stride

// Body is what avoidance knows of an agent.
type Body struct {
	Pos, Vel         geom.Vec2
	Radius, MaxSpeed float32
	Preferred        geom.Vec2
}

// Block is the work on up to halfplane.Columns agents of consecutive ranks.
// Its slices are indexed by rank - First unless they say otherwise.
type Block struct {
	Bodies      []Body // by rank, with padding
	First, Size int
	PerStep     float32 // 1 / the time step
	Soft        int     // not 0 if something else keeps agents apart: see orca.Options

	K             int
	Neighbors     []int32   // K rows of ranks; an agent's own stands for none
	Shares        []float32 // K rows: the agent's part of the effort to avoid that neighbour; negative to ignore it
	Urgency       []float32 // K rows: 1 / the time horizon
	UrgencyStride int       // 0 if the first row serves for all

	Walls halfplane.Walls

	VX, VY []float32 // the result

	// The agents for which not every half-plane can be met, side by side.
	Jammed                 int
	JamAgent, JamMet       []int32
	JamSpeed, JamVX, JamVY []float32
	JamPlanes              halfplane.Table
}

// avoid finds each agent's half-planes and its best velocity within them.
//
//lanes:kernel
func (b *Block) avoid() {
	var planes halfplane.Set
	jammed := 0
	for i := 0; i < b.Size; i += lanes.Width() {
		walls, rank := b.Walls.Counts[i], lanes.Index(b.First+i)
		self, exists := &b.Bodies[rank], lanes.Index(i) < int32(b.Size)
		for j := range walls {
			planes[j] = b.Walls.Planes.Load(j, i)
		}
		if lanes.Any(!exists) { // so that spare lanes can fetch like the others
			for j := range b.K {
				if !exists {
					lanes.Store(b.Neighbors, i+j*stride, rank)
				}
			}
		}
		count := walls
		for at := i; count < walls+b.K && lanes.Any(lanes.Load(b.Neighbors, at) != rank); at += stride {
			neighbor := lanes.Load(b.Neighbors, at)
			urgency := lanes.Load(b.Urgency, i+(count-walls)*b.UrgencyStride)
			planes[count] = b.between(self, &b.Bodies[neighbor], neighbor-rank, urgency, lanes.Load(b.Shares, at))
			count++
		}
		want := self.Preferred
		if b.Soft == 0 {
			want = want.Limit(self.MaxSpeed)
		}
		v, met := planes.Closest(count, self.MaxSpeed, want)
		lanes.Store(b.VX, i, v.X)
		lanes.Store(b.VY, i, v.Y)
		failed := exists && met < int32(count) && int32(b.Soft) == 0
		if lanes.Any(failed) {
			lanes.Pack(b.JamAgent, jammed, failed, lanes.Index(i))
			lanes.Pack(b.JamMet, jammed, failed, met+int32(b.Walls.Most-walls))
			lanes.Pack(b.JamSpeed, jammed, failed, self.MaxSpeed)
			lanes.Pack(b.JamVX, jammed, failed, v.X)
			lanes.Pack(b.JamVY, jammed, failed, v.Y)
			for j := range b.Walls.Most {
				b.JamPlanes.Pack(j, jammed, failed, b.Walls.Planes.Load(j, i))
			}
			for j := count; j < walls+b.K; j++ {
				planes[j] = halfplane.Plane{}
			}
			for j := range b.K {
				b.JamPlanes.Pack(b.Walls.Most+j, jammed, failed, planes[walls+j])
			}
			jammed += lanes.Count(failed)
		}
	}
	b.Jammed = jammed
}

// compromise finds the least bad velocity of each jammed agent.
//
//lanes:kernel
func (b *Block) compromise() {
	var planes halfplane.Set
	count := b.Walls.Most + b.K
	for i := 0; i < b.Jammed; i += lanes.Width() {
		for j := range count {
			planes[j] = b.JamPlanes.Load(j, i)
		}
		v, met := geom.V(lanes.Load(b.JamVX, i), lanes.Load(b.JamVY, i)), lanes.Load(b.JamMet, i)
		if lanes.Index(i) >= int32(b.Jammed) {
			met = int32(count)
		}
		v = planes.LeastViolation(b.Walls.Most, count, lanes.Load(b.JamSpeed, i), v, met)
		lanes.Store(b.JamVX, i, v.X)
		lanes.Store(b.JamVY, i, v.Y)
	}
}
