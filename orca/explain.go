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

// Explain solves at most 256 agents, and returns the Decision of the first. It overwrites their velocities.
func Explain(config Config, agents Agents, stripHeight float32, ground *terrain.Map) (Decision, error) {
	config.ISA = isa.Portable
	solver, err := NewSolver(config, 1)
	if err != nil {
		return Decision{}, err
	}
	var index grid.Index
	index.Build(soa.Serial{}, grid.Points{X: agents.X, Y: agents.Y}, stripHeight)
	solver.Solve(soa.Serial{}, &index, agents, ground)
	b, i := &solver.workers[0].Block, slices.Index(index.Rows(), 0)
	d := Decision{Wanted: b.Bodies[i].Preferred, Chosen: geom.V(b.VX[i], b.VY[i]), Walls: b.Walls.Of(i)}
	for at := i; at < len(b.Neighbors) && int(b.Neighbors[at]) != i; at += stride {
		d.Neighbors, d.Planes = append(d.Neighbors, int(index.Rows()[b.Neighbors[at]])), append(d.Planes, b.Plane(i, b.Neighbors[at]))
	}
	return d, nil
}
