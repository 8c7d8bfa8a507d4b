// Package kernels is the vector code of ORCA.
package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/internal/lanes"
)

const (
	// MaxBlock is the most agents in one call.
	MaxBlock = 256
	// Stride is the distance between the rows of a table with one column per agent of a block.
	Stride = MaxBlock + lanes.MaxWidth
	// MaxWallPlanes is how many walls an agent heeds: the nearest that no nearer one hides.
	MaxWallPlanes = halfplane.Max / 2
	// PlaneRows is how many rows of a table one half-plane takes.
	PlaneRows = 3
)

// Body is what avoidance knows of an agent.
type Body struct {
	Pos, Vel         geom.Vec2
	Radius, MaxSpeed float32
	Preferred        geom.Vec2
}

// Block is the work on up to MaxBlock agents of consecutive ranks.
// Its slices are indexed by rank - First unless they say otherwise.
type Block struct {
	Bodies      []Body // by rank, with padding
	First, Size int
	PerStep     float32   // 1 / the time step
	Urgency     []float32 // 1 / the time horizon

	K         int
	Neighbors []int32   // K rows of ranks; an agent's own stands for none
	Shares    []float32 // K rows: the agent's part of the effort to avoid that neighbour

	WallPlanes []float32 // a table of half-planes
	WallCounts []int     // how many of them each batch of lanes uses, at its first agent
	MostWalls  int

	VX, VY []float32 // the result

	// The agents for which not every half-plane can be met, side by side.
	Jammed                 int
	JamAgent, JamMet       []int32
	JamSpeed, JamVX, JamVY []float32
	JamPlanes              []float32
}

// avoid finds each agent's half-planes and its best velocity within them.
//
//lanes:kernel
func (b *Block) avoid() {
	var planes halfplane.Set
	jammed := 0
	for i := 0; i < b.Size; i += lanes.Width() {
		walls, rank := b.WallCounts[i], lanes.Index(b.First+i)
		self, urgency, exists := &b.Bodies[rank], lanes.Load(b.Urgency, i), lanes.Index(i) < int32(b.Size)
		for j := range walls {
			planes[j] = loadPlane(b.WallPlanes, j, i)
		}
		count := walls
		for at := i; count < walls+b.K && lanes.Any(exists && lanes.Load(b.Neighbors, at) != rank); at += Stride {
			neighbor := lanes.Load(b.Neighbors, at)
			if !exists {
				neighbor = rank
			}
			planes[count] = between(self, &b.Bodies[neighbor], neighbor-rank, urgency, b.PerStep, lanes.Load(b.Shares, at))
			count++
		}
		v, met := planes.Closest(count, self.MaxSpeed, self.Preferred)
		lanes.Store(b.VX, i, v.X)
		lanes.Store(b.VY, i, v.Y)
		failed := exists && met < int32(count)
		if lanes.Any(failed) {
			lanes.Pack(b.JamAgent, jammed, failed, lanes.Index(i))
			lanes.Pack(b.JamMet, jammed, failed, met+int32(b.MostWalls-walls))
			lanes.Pack(b.JamSpeed, jammed, failed, self.MaxSpeed)
			lanes.Pack(b.JamVX, jammed, failed, v.X)
			lanes.Pack(b.JamVY, jammed, failed, v.Y)
			for j := range b.MostWalls {
				packPlane(b.JamPlanes, j, jammed, failed, loadPlane(b.WallPlanes, j, i))
			}
			for j := count; j < walls+b.K; j++ {
				planes[j] = halfplane.Plane{}
			}
			for j := range b.K {
				packPlane(b.JamPlanes, b.MostWalls+j, jammed, failed, planes[walls+j])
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
	count := b.MostWalls + b.K
	for i := 0; i < b.Jammed; i += lanes.Width() {
		for j := range count {
			planes[j] = loadPlane(b.JamPlanes, j, i)
		}
		v, met := geom.V(lanes.Load(b.JamVX, i), lanes.Load(b.JamVY, i)), lanes.Load(b.JamMet, i)
		if lanes.Index(i) >= int32(b.Jammed) {
			met = int32(count)
		}
		v = planes.LeastViolation(b.MostWalls, count, lanes.Load(b.JamSpeed, i), v, met)
		lanes.Store(b.JamVX, i, v.X)
		lanes.Store(b.JamVY, i, v.Y)
	}
}

func loadPlane(table []float32, plane, column int) halfplane.Plane {
	at := plane*(PlaneRows*Stride) + column
	return halfplane.Plane{
		Normal: geom.V(lanes.Load(table, at), lanes.Load(table, at+Stride)),
		Offset: lanes.Load(table, at+2*Stride),
	}
}

func storePlane(table []float32, plane, column int, p halfplane.Plane) {
	at := plane*(PlaneRows*Stride) + column
	lanes.Store(table, at, p.Normal.X)
	lanes.Store(table, at+Stride, p.Normal.Y)
	lanes.Store(table, at+2*Stride, p.Offset)
}

func packPlane(table []float32, plane, column int, keep bool, p halfplane.Plane) {
	at := plane*(PlaneRows*Stride) + column
	lanes.Pack(table, at, keep, p.Normal.X)
	lanes.Pack(table, at+Stride, keep, p.Normal.Y)
	lanes.Pack(table, at+2*Stride, keep, p.Offset)
}
