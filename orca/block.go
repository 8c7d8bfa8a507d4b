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
	MaxBlock = kernels.MaxBlock
	// Stride is the distance between the rows of Block.Neighbors and Block.Shares.
	Stride = kernels.Stride
)

// Body is what avoidance knows of an agent. Preferred may be faster than MaxSpeed.
type Body = kernels.Body

// Block chooses velocities for a run of agents whose neighbours are known. It is the part of
// Solver that a model with its own horizons and shares builds on. Each goroutine needs its own.
// Element i of a slice, or of each of its rows, belongs to the i-th agent of the run.
type Block struct {
	Neighbors []int32   // rows of ranks, as grid.Query writes them
	Shares    []float32 // for each neighbour, this agent's part of the effort; a half at first
	Urgency   []float32 // 1 / the time horizon for agents
	// WallUrgency is 1 / the horizon for walls, and Class says which walls count.
	// Both matter only if there is terrain.
	WallUrgency []float32
	Class       []terrain.Class
	VX, VY      []float32 // the result

	set    isa.Set
	kernel kernels.Block
	fence  fence
}

// NewBlock returns a Block for k neighbours, or an error if the CPU lacks the back end.
func NewBlock(set isa.Set, k int) (*Block, error) {
	set, err := set.Resolve()
	if err != nil {
		return nil, err
	}
	floats := func(rows int) []float32 { return make([]float32, rows*Stride) }
	b := &Block{
		Neighbors: make([]int32, k*Stride), Shares: floats(k), Urgency: floats(1),
		WallUrgency: floats(1), Class: make([]terrain.Class, Stride), VX: floats(1), VY: floats(1), set: set,
	}
	for i := range b.Shares {
		b.Shares[i] = 0.5
	}
	b.kernel = kernels.Block{
		K: k, Neighbors: b.Neighbors, Shares: b.Shares, Urgency: b.Urgency, VX: b.VX, VY: b.VY,
		WallPlanes: floats(kernels.PlaneRows * kernels.MaxWallPlanes), WallCounts: make([]int, Stride),
		JamAgent: make([]int32, Stride), JamMet: make([]int32, Stride),
		JamSpeed: floats(1), JamVX: floats(1), JamVY: floats(1), JamPlanes: floats(kernels.PlaneRows * halfplane.Max),
	}
	b.fence.init(b.kernel.WallPlanes)
	return b, nil
}

// Solve sets VX and VY for bodies[lo:hi], at most MaxBlock of them. grid.Padding spare bodies
// must follow the last, and Neighbors must hold indexes of bodies. ground may be nil.
func (b *Block) Solve(bodies []Body, lo, hi int, ground *terrain.Map, dt float32) {
	if lo < 0 || hi-lo > MaxBlock || hi+grid.Padding > len(bodies) {
		panic("orca: a Block's range is too long, or its bodies lack padding")
	}
	k := &b.kernel
	k.Bodies, k.First, k.Size, k.PerStep = bodies, lo, hi-lo, 1/dt
	if ground != nil {
		b.addWalls(ground)
	}
	k.Avoid(b.set)
	k.Compromise(b.set)
	for i, agent := range k.JamAgent[:k.Jammed] {
		b.VX[agent], b.VY[agent] = k.JamVX[i], k.JamVY[i]
	}
	if k.MostWalls > 0 {
		clear(k.WallPlanes[:k.MostWalls*kernels.PlaneRows*Stride])
		clear(k.WallCounts)
		k.MostWalls = 0
	}
}
