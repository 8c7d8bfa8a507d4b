// Package kernels is the vector code of ORCA.
package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/internal/lanes"
)

const (
	stride = halfplane.Stride
	share  = 0.5 // of the effort to avoid each other
)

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
	Ahead       int // how many ranks further on to prefetch: a large crowd's are in main memory

	Dt, PerStep, LargestRadius float32
	// These three are zero for their defaults. An urgency is 1 / a time horizon.
	NeighborDist, AgentUrgency, ObstacleUrgency float32

	Radius, Range, Urgency []float32
	Guess                  []float32 // how far the last neighbour was before the last step, and then about how far it can be now
	WallReach, WallUrgency []float32

	K         int
	Neighbors []int32 // K rows of ranks; an agent's own stands for none
	Walls     halfplane.Walls
	VX, VY    []float32 // the velocity, and then the result

	// The agents for which not every half-plane can be met, side by side.
	Jammed                 int
	JamAgent               []int32
	JamSpeed, JamVX, JamVY []float32
	JamPlanes              halfplane.Table
}

// limit gives each agent its range and horizons.
//
//lanes:kernel
func (b *Block) limit() {
	for i := 0; i < b.Size; i += lanes.Width() {
		self := &b.Bodies[lanes.Index(b.First+i)]
		urgency := lanes.Min(lanes.Max(self.MaxSpeed/(6*self.Radius), 1e-6), 0.5*b.PerStep)
		reach := lanes.Max(float32(9*self.Radius), self.Radius+float32(4*self.MaxSpeed*b.Dt)) + lanes.Max(self.Radius, b.LargestRadius)
		wallUrgency := unless(b.ObstacleUrgency, urgency)
		lanes.Store(b.Range, i, unless(b.NeighborDist, reach))
		lanes.Store(b.Guess, i, lanes.Load(b.Guess, i)+float32(1.2*self.MaxSpeed*b.Dt))
		lanes.Store(b.Urgency, i, unless(b.AgentUrgency, urgency))
		lanes.Store(b.WallUrgency, i, wallUrgency)
		lanes.Store(b.WallReach, i, self.MaxSpeed/wallUrgency+self.Radius)
		lanes.Store(b.Radius, i, self.Radius)
		lanes.Store(b.VX, i, self.Vel.X)
		lanes.Store(b.VY, i, self.Vel.Y)
	}
}

func unless(setting, usual float32) float32 {
	if setting == 0 {
		return usual
	}
	return setting
}

// avoid finds each agent's half-planes and its best velocity within them.
//
//lanes:kernel
func (b *Block) avoid() {
	var planes halfplane.Set
	var encounters [halfplane.Max / 2]halfplane.Encounter
	jammed := 0
	for i := 0; i < b.Size; i += lanes.Width() {
		walls, rank := b.Walls.Counts[i], lanes.Index(b.First+i)
		self, exists := &b.Bodies[rank], lanes.Index(i) < int32(b.Size)
		lanes.Prefetch(b.Bodies, b.First+b.Ahead+i)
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
		want := self.Preferred.Limit(self.MaxSpeed) // early, so that it is ready when needed
		// Two short loops keep more in flight than one long one.
		met := 0
		for at := i; met < b.K && lanes.Any(lanes.Load(b.Neighbors, at) != rank); at += stride {
			neighbor := lanes.Load(b.Neighbors, at)
			encounters[met] = self.meets(&b.Bodies[neighbor], neighbor-rank)
			met++
		}
		urgency := lanes.Load(b.Urgency, i)
		for j := range met {
			planes[walls+j] = encounters[j].Avoid(self.Vel, share, urgency, b.PerStep, false)
		}
		v, feasible := planes.Closest(walls+met, self.MaxSpeed, want)
		lanes.Store(b.VX, i, v.X)
		lanes.Store(b.VY, i, v.Y)
		if failed := exists && !feasible; lanes.Any(failed) {
			lanes.Pack(b.JamAgent, jammed, failed, lanes.Index(i))
			lanes.Pack(b.JamSpeed, jammed, failed, self.MaxSpeed)
			lanes.Pack(b.JamVX, jammed, failed, v.X)
			lanes.Pack(b.JamVY, jammed, failed, v.Y)
			b.pack(0, b.Walls.Most, jammed, failed, &planes, 0, walls)
			b.pack(b.Walls.Most, b.K, jammed, failed, &planes, walls, met)
			jammed += lanes.Count(failed)
		}
	}
	b.Jammed = jammed
}

func (b *Body) meets(other *Body, apart int32) halfplane.Encounter {
	return halfplane.Encounter{Offset: other.Pos.Sub(b.Pos), Closing: b.Vel.Sub(other.Vel), Radius: b.Radius + other.Radius, Apart: apart}
}

// Plane returns the half-plane that avoid finds for agent i and the neighbour of a rank.
func (b *Block) Plane(i int, neighbor int32) halfplane.Plane {
	self := &b.Bodies[b.First+i]
	return self.meets(&b.Bodies[neighbor], neighbor-int32(b.First+i)).Avoid(self.Vel, share, b.Urgency[i], b.PerStep, false)
}

// pack fills some rows of JamPlanes with count planes, and then with zero ones.
func (b *Block) pack(row, rows, column int, keep bool, planes *halfplane.Set, first, count int) {
	for j := range count {
		b.JamPlanes.Pack(row+j, column, keep, planes[first+j])
	}
	for j := count; j < rows; j++ {
		b.JamPlanes.Store(row+j, column, halfplane.Plane{})
	}
}

// compromise finds the least bad velocity of each jammed agent.
//
//lanes:kernel
func (b *Block) compromise() {
	var planes halfplane.Set
	count := b.Walls.Most + b.K
	for i := 0; i < b.Jammed; i += lanes.Width() {
		for j := range count {
			plane := b.JamPlanes.Load(j, i)
			if lanes.Index(i) >= int32(b.Jammed) {
				plane = halfplane.Plane{}
			}
			planes[j] = plane
		}
		v := planes.LeastViolation(b.Walls.Most, count, lanes.Load(b.JamSpeed, i), geom.V(lanes.Load(b.JamVX, i), lanes.Load(b.JamVY, i)))
		lanes.Store(b.JamVX, i, v.X)
		lanes.Store(b.JamVY, i, v.Y)
	}
}
