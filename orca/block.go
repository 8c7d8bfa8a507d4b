package orca

import (
	"github.com/throng/throng/grid"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/orca/internal/kernels"
	"github.com/throng/throng/terrain"
)

const (
	// MaxBlock is the most agents in a Block.
	MaxBlock = halfplane.Columns
	// Stride is the distance between the rows of a Block's slices.
	Stride = halfplane.Stride
)

// Body is what avoidance knows of an agent. Preferred may be faster than MaxSpeed.
type Body = kernels.Body

// Options are the ways in which a Block may depart from plain ORCA.
type Options struct {
	// Soft leaves overlaps to a contact pass. Overlapping agents only keep from closing in,
	// and an agent that cannot avoid all its neighbours avoids as many of the nearest as it can.
	Soft bool
	// PairHorizons gives Urgency a row for each neighbour.
	PairHorizons bool
	// Sink is the share of its radius by which a body may enter a wall.
	Sink float32
}

// Block chooses velocities for a run of agents whose neighbours are known. It is the part of
// Solver that other models, such as package steer's, build on. Each goroutine needs its own.
// Element i of a slice, or of each of its rows, belongs to the i-th agent of the run.
type Block struct {
	Neighbors []int32   // rows of indexes of bodies, as grid.Query writes them
	Shares    []float32 // for each neighbour, this agent's part of the effort: a half at first, negative to ignore it
	Urgency   []float32 // 1 / the time horizon for agents

	WallUrgency []float32       // 1 / the time horizon for walls
	WallReach   []float32       // how far from its centre an agent heeds walls
	Class       []terrain.Class // which walls

	VX, VY []float32 // the result

	set          isa.Set
	kernel       kernels.Block
	surroundings surroundings
}

// NewBlock returns a Block for k neighbours, or an error if the CPU lacks the back end.
func NewBlock(set isa.Set, k int, options Options) (*Block, error) {
	set, err := set.Resolve()
	if err != nil {
		return nil, err
	}
	floats := func(rows int) []float32 { return make([]float32, rows*Stride) }
	b := &Block{
		Neighbors: make([]int32, k*Stride), Shares: floats(k), Urgency: floats(k),
		WallUrgency: floats(1), WallReach: floats(1), Class: make([]terrain.Class, Stride),
		VX: floats(1), VY: floats(1), set: set,
	}
	for i := range b.Shares {
		b.Shares[i] = 0.5
	}
	b.kernel = kernels.Block{
		K: k, Neighbors: b.Neighbors, Shares: b.Shares, Urgency: b.Urgency, VX: b.VX, VY: b.VY,
		Walls:    halfplane.Walls{Planes: halfplane.NewTable(kernels.MaxWallPlanes), Counts: make([]int, Stride)},
		JamAgent: make([]int32, Stride), JamMet: make([]int32, Stride),
		JamSpeed: floats(1), JamVX: floats(1), JamVY: floats(1), JamPlanes: halfplane.NewTable(kernels.MaxWallPlanes + k),
	}
	if options.Soft {
		b.kernel.Soft = 1
	}
	if options.PairHorizons {
		b.kernel.UrgencyStride = Stride
	}
	b.surroundings.init(b.kernel.Walls.Planes, 1-options.Sink)
	return b, nil
}

// Begin turns to bodies[lo:hi], at most MaxBlock of them, and forgets any walls.
// grid.Padding spare bodies must follow the last.
func (b *Block) Begin(bodies []Body, lo, hi int) {
	if lo < 0 || hi-lo > MaxBlock || hi+grid.Padding > len(bodies) {
		panic("orca: a Block's range is too long, or its bodies lack padding")
	}
	k := &b.kernel
	k.Bodies, k.First, k.Size = bodies, lo, hi-lo
	if k.Walls.Most > 0 {
		k.Walls.Planes.Clear(k.Walls.Most)
		clear(k.Walls.Counts)
		k.Walls.Most = 0
	}
}

// Solve sets VX and VY.
func (b *Block) Solve(dt float32) {
	k := &b.kernel
	k.PerStep = 1 / dt
	k.Avoid(b.set)
	k.Compromise(b.set)
	for i, agent := range k.JamAgent[:k.Jammed] {
		b.VX[agent], b.VY[agent] = k.JamVX[i], k.JamVY[i]
	}
}
