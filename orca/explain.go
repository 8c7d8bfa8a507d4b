package orca

import (
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// HalfPlane permits the velocities v with Normal·v >= Offset. The zero HalfPlane permits all.
type HalfPlane = halfplane.Plane

// Decision is the terms on which one agent chooses a velocity.
type Decision struct {
	Wanted, Chosen geom.Vec2
	Walls          []HalfPlane
	Neighbors      []int       // their rows, nearest first
	Planes         []HalfPlane // by neighbour; zero for one that it does not avoid
}

// Decision describes the last Solve for the agent in row 0 of an index. The Block must be
// of the portable back end, and have solved the whole index.
func (b *Block) Decision(index *grid.Index) Decision {
	k, rows := &b.kernel, index.Rows()
	i := slices.Index(rows, 0)
	d := Decision{Wanted: k.Bodies[i].Preferred, Chosen: geom.V(b.VX[i], b.VY[i])}
	for j := range k.Walls.Counts[i] {
		d.Walls = append(d.Walls, k.Walls.Planes.Load(j, i))
	}
	for j := 0; j < k.K && int(b.Neighbors[i+j*Stride]) != i; j++ {
		d.Neighbors, d.Planes = append(d.Neighbors, int(rows[b.Neighbors[i+j*Stride]])), append(d.Planes, k.Plane(i, j))
	}
	return d
}

// Explain solves at most MaxBlock agents, and returns the Decision of the first.
// It overwrites their velocities. keys break ties, as in grid.Points.
func Explain(config Config, agents Agents, keys []uint32, stripHeight float32, ground *terrain.Map) (Decision, error) {
	config.ISA = isa.Portable
	solver, err := NewSolver(config, 1)
	if err != nil {
		return Decision{}, err
	}
	var index grid.Index
	index.Build(soa.Serial{}, grid.Points{X: agents.X, Y: agents.Y, Key: keys}, stripHeight)
	solver.Solve(soa.Serial{}, &index, agents, ground)
	return solver.workers[0].Decision(&index), nil
}
