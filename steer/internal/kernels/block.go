// Package kernels is the vector code of the crowd model.
package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/internal/lanes"
)

const stride = halfplane.Stride

// The parts of Disc.Bits.
const (
	LayerBits = 0xff // the layers that it is on
	MaskShift = 8    // and, this far up, those that it heeds
	TeamShift = 16
	Teams     = 64
	// Package steer's flags are copied this far up.
	FlagShift = 21
	Held      = 1 << 22
	Gathered  = 1 << 23 // it has arrived
	Asleep    = 1 << 24
	Hindered  = 1 << 25
	Moving    = 1 << 26 // it wants to go somewhere
	Open      = 1 << 27 // no wall is within a lane's width
	Grouped   = 1 << 28
	Contrary  = 1 << 29 // it is stalled, and tries the other side of whoever is in its way
	settled   = Gathered | Grouped
)

// Disc is the body of an agent, and the step that it proposes for this tick.
type Disc struct {
	Pos    geom.Vec2
	Radius float32
	Bits   int32
	Step   geom.Vec2
	Weight float32
	Blind  float32 // the gap from which on it may be unaware of a neighbour
}

// Block is what every kernel knows of the agents that it works on, which have consecutive ranks.
// Slices here and in the kernels are indexed by rank - First unless they say otherwise.
type Block struct {
	Discs       []Disc // by rank, with padding
	Next        []Disc // likewise, for a kernel that changes the steps
	Minds       []Mind // likewise
	First, Size int
	Ahead       int // how many ranks further on to prefetch the rows of neighbours
	Dt          float32

	K         int
	Heeded    int     // how many of the K a decision looks at
	Neighbors []int32 // K rows of ranks, nearest first; an agent's own stands for none
	Touching  []int   // for each batch: how many of those rows can matter to its contacts

	Rows          []int32   // beyond Size, the last one again
	Radius, Speed []float32 // its top speed
	VX, VY        []float32
	PrefX, PrefY  []float32
	Remaining     []float32 // how far it has to go
	Waited        []float32 // ticks since its last decision if it decides now, and otherwise zero
	Limit         []float32 // the longest step that it may take; zero beyond Size

	// Columns are those that the caller will go through next, by row. It is coming to the row Upcoming.
	Columns  []Column
	Upcoming int

	// Pushes[a*Teams+b] is 0 if team a may not push team b. It is empty if all may push all.
	Pushes []int32
}

// Column is a column of the agents' own.
type Column struct{ Rows []float32 }

// The arrays of a large crowd are in main memory, and too many for the CPU to foresee. So each
// kernel asks for what it will need in the next block, whose slices follow this one's.
const nextBlock = halfplane.Columns

// prefetchContacts asks for what every kernel after the search reads.
func (b *Block) prefetchContacts(i int) {
	lanes.Prefetch(b.Discs, b.First+b.Ahead+i)
	lanes.Prefetch(b.Limit, nextBlock+i)
}

func (b *Block) prefetchNeighbor(i, j int) { lanes.Prefetch(b.Neighbors, i+(b.K+j)*stride) }

func (b *Block) prefetchColumns(i int) {
	for j := range len(b.Columns) {
		lanes.Prefetch(b.Columns[j].Rows, b.Upcoming+i)
	}
}

func (b *Block) prefetchWishes(i int) {
	lanes.Prefetch(b.PrefX, nextBlock+i)
	lanes.Prefetch(b.PrefY, nextBlock+i)
	lanes.Prefetch(b.Remaining, nextBlock+i)
	lanes.Prefetch(b.Speed, nextBlock+i)
	lanes.Prefetch(b.Waited, nextBlock+i)
}

func (b *Block) prefetchBodies(i int) {
	lanes.Prefetch(b.Rows, nextBlock+i)
	lanes.Prefetch(b.Radius, nextBlock+i)
	lanes.Prefetch(b.VX, nextBlock+i)
	lanes.Prefetch(b.VY, nextBlock+i)
}

// pair is a neighbour as an agent sees it.
type pair struct {
	toward geom.Vec2 // the unit vector to it
	gap    float32   // between the surfaces; the same bits for both of them
	radius float32   // of the two together
	bits   int32
	// aloof is set if it does not heed the agent, or cannot move, so that all is up to the agent.
	aloof bool
}

func pairOf(self, other *Disc, apart int32) pair {
	offset, radius := other.Pos.Sub(self.Pos), self.Radius+other.Radius
	distSq := offset.LenSq()
	distance := geom.Sqrt(distSq)
	toward := offset.Scale(1 / lanes.Max(distSq, 1e-30)).Scale(distance) // the division need not wait for the root
	if coincide := distSq < 1e-24 && apart != 0; lanes.Any(coincide) {
		if coincide {
			toward = halfplane.Parting(-apart)
		}
	}
	aloof := other.Bits&Held != 0 || other.Bits>>MaskShift&self.Bits&LayerBits == 0
	return pair{toward, distance - radius, radius, other.Bits, aloof}
}

// mayPush reports whether an agent with the first bits may push one with the second.
func (b *Block) mayPush(pusher, pushed int32) bool {
	allowed := true
	if len(b.Pushes) > 0 {
		allowed = b.Pushes[pusher>>TeamShift&(Teams-1)*Teams+pushed>>TeamShift&(Teams-1)] != 0
	}
	return allowed
}

// batch returns the number of the batch that starts at i.
func batch(i int) int {
	switch {
	case lanes.Width() == 16:
		i >>= 4
	case lanes.Width() == 8:
		i >>= 3
	case lanes.Width() == 4:
		i >>= 2
	}
	return i
}

func clamp(v, low, high float32) float32 { return lanes.Min(lanes.Max(v, low), high) }

func loadVec(x, y []float32, i int) geom.Vec2 { return geom.V(lanes.Load(x, i), lanes.Load(y, i)) }

func storeVec(x, y []float32, i int, v geom.Vec2) {
	lanes.Store(x, i, v.X)
	lanes.Store(y, i, v.Y)
}
