// Package orca is optimal reciprocal collision avoidance (van den Berg, Guy, Lin and Manocha,
// "Reciprocal n-body collision avoidance", 2011), with one agent in each vector lane.
package orca

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/internal/walls"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/orca/internal/kernels"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// Config holds what all agents have in common. A zero field takes its default.
type Config struct {
	ISA          isa.Set
	Dt           float32 // the time step in seconds; it has no default
	MaxNeighbors int     // 10 by default, and at most grid.MaxNeighbors
	// NeighborDist is the distance between centres within which agents heed each other.
	// By default it is nine of the agent's radii plus the largest radius, or more for a fast agent.
	NeighborDist float32
	// TimeHorizon and ObstacleHorizon are how many seconds ahead an agent avoids agents and walls.
	// By default each is the time that it takes to go six of its radii, and at least two steps.
	TimeHorizon, ObstacleHorizon float32
}

// Agents is the input of Solve: columns of equal length, one row per agent, all finite.
type Agents struct {
	X, Y, VX, VY     []float32
	Radius, MaxSpeed []float32
	PrefX, PrefY     []float32       // the preferred velocity, which may exceed MaxSpeed
	Class            []terrain.Class // nil: all are terrain.Ground
	LargestRadius    float32         // for the default NeighborDist
}

// Solver chooses every agent's next velocity.
type Solver struct {
	config  Config
	bodies  []kernels.Body // by rank
	sight   []float32      // by row: how far its last neighbour was in the last Solve, which only saves time
	workers []*worker

	index               *grid.Index
	agents              Agents
	ground              *terrain.Map
	gatherJob, solveJob func(chunk, worker int)
}

type worker struct {
	kernels.Block
	searcher *grid.Searcher
	finder   *walls.Finder
	clear    [stride]float32
	class    [stride]terrain.Class
}

const (
	blockSize = halfplane.Columns
	stride    = halfplane.Stride
)

// NewSolver returns a Solver for a Runner with the given number of workers.
func NewSolver(config Config, workers int) (*Solver, error) {
	err := config.Check()
	if err == nil {
		config.ISA, err = config.ISA.Resolve()
	}
	if err != nil {
		return nil, err
	}
	s := &Solver{config: config}
	s.gatherJob, s.solveJob = s.gather, s.solve
	for range workers {
		searcher, err := grid.NewSearcher(config.ISA)
		if err != nil {
			return nil, err
		}
		s.workers = append(s.workers, &worker{Block: config.newBlock(), searcher: searcher, finder: walls.NewFinder(config.ISA, 0)})
	}
	return s, nil
}

func (c Config) newBlock() kernels.Block {
	k, row := c.Neighbors(), func() []float32 { return make([]float32, stride) }
	b := kernels.Block{
		Dt: c.Dt, PerStep: 1 / c.Dt, NeighborDist: c.NeighborDist, K: k, Neighbors: make([]int32, k*stride),
		Radius: row(), Range: row(), Guess: row(), Urgency: row(), WallReach: row(), WallUrgency: row(), VX: row(), VY: row(),
		JamAgent: make([]int32, stride), JamSpeed: row(), JamVX: row(), JamVY: row(), JamPlanes: halfplane.NewTable(walls.MaxPlanes + k),
	}
	b.AgentUrgency, b.ObstacleUrgency = c.Urgencies()
	return b
}

// Urgencies returns 1 / TimeHorizon and 1 / ObstacleHorizon, or zero for one that is not set.
func (c Config) Urgencies() (agents, obstacles float32) {
	if c.TimeHorizon != 0 {
		agents = 1 / c.TimeHorizon
	}
	if c.ObstacleHorizon != 0 {
		obstacles = 1 / c.ObstacleHorizon
	}
	return agents, obstacles
}

// Neighbors returns MaxNeighbors or its default.
func (c Config) Neighbors() int { return cmp.Or(c.MaxNeighbors, 10) }

// Check names the field that is out of range, if there is one.
func (c Config) Check() error {
	const largest = 1e12
	if c.MaxNeighbors < 0 || c.MaxNeighbors > grid.MaxNeighbors {
		return fmt.Errorf("orca: MaxNeighbors is %d; it must be from 1 to %d", c.MaxNeighbors, grid.MaxNeighbors)
	}
	names := [...]string{"Dt", "NeighborDist", "TimeHorizon", "ObstacleHorizon"}
	for i, v := range [...]float32{c.Dt, c.NeighborDist, c.TimeHorizon, c.ObstacleHorizon} {
		if defaulted := v == 0 && i > 0; !defaulted && (!geom.Finite(v) || v < 1e-6 || v > largest) {
			return fmt.Errorf("orca: %s is %v; it must be from 1e-6 to %g", names[i], v, largest)
		}
	}
	return nil
}

// Solve overwrites VX and VY of the agents in index, which must have been built from their
// positions. ground may be nil. The result does not depend on run or on the back end.
func (s *Solver) Solve(run soa.Runner, index *grid.Index, agents Agents, ground *terrain.Map) {
	s.index, s.agents, s.ground = index, agents, ground
	n := index.Len()
	s.bodies = slices.Grow(s.bodies[:0], n+grid.Padding)[:n+grid.Padding]
	for len(s.sight) < len(agents.X) {
		s.sight = append(s.sight, math.MaxFloat32)
	}
	run.For(soa.Chunks(n, gatherChunk), s.gatherJob)
	run.For(soa.Chunks(n, blockSize), s.solveJob)
}

const gatherChunk = 512

func (s *Solver) gather(chunk, _ int) {
	lo, hi := soa.Span(chunk, gatherChunk, s.index.Len())
	a, bodies, rows := &s.agents, s.bodies[lo:hi], s.index.Rows()[lo:hi]
	// Two loops, as the registers do not hold eight columns.
	x, y, vx, vy := a.X, a.Y[:len(a.X)], a.VX[:len(a.X)], a.VY[:len(a.X)]
	for i, row := range rows {
		bodies[i].Pos, bodies[i].Vel = geom.V(x[row], y[row]), geom.V(vx[row], vy[row])
	}
	radius, speed, prefX, prefY := a.Radius, a.MaxSpeed[:len(a.Radius)], a.PrefX[:len(a.Radius)], a.PrefY[:len(a.Radius)]
	for i, row := range rows {
		bodies[i].Radius, bodies[i].MaxSpeed, bodies[i].Preferred = radius[row], speed[row], geom.V(prefX[row], prefY[row])
	}
}

func (s *Solver) solve(chunk, worker int) {
	lo, hi := soa.Span(chunk, blockSize, s.index.Len())
	w, rows, set := s.workers[worker], s.index.Rows()[lo:hi], s.config.ISA
	w.Bodies, w.First, w.Size, w.LargestRadius = s.bodies, lo, hi-lo, s.agents.LargestRadius
	w.Ahead = blockSize + s.index.Span()
	sight, guess := s.sight, w.Guess[:len(rows)]
	for i, row := range rows {
		guess[i] = sight[row]
	}
	w.Limit(set)
	if s.ground != nil && s.agents.Class != nil {
		for i, row := range rows {
			w.class[i] = s.agents.Class[row]
		}
	} else {
		clear(w.class[:])
	}
	w.searcher.Nearest(s.index, grid.Query{Lo: lo, Hi: hi, K: w.K, Range: w.Range, Guess: w.Guess, Found: w.Neighbors, Stride: stride, Clear: w.clear[:]})
	x, y := s.index.Positions()
	w.Walls = w.finder.Fence(s.ground, &walls.Bodies{
		Size: w.Size, X: x[lo:], Y: y[lo:], Radius: w.Radius, Reach: w.WallReach, VX: w.VX, VY: w.VY, Urgency: w.WallUrgency,
	}, w.class[:])
	w.Avoid(set)
	w.Compromise(set)
	newX, newY := w.VX[:len(rows)], w.VY[:len(rows)]
	for i, agent := range w.JamAgent[:w.Jammed] {
		newX[agent], newY[agent] = w.JamVX[i], w.JamVY[i]
	}
	vx, vy, sight, cleared := s.agents.VX, s.agents.VY[:len(s.agents.VX)], sight[:len(s.agents.VX)], w.clear[:len(rows)]
	for i, row := range rows {
		vx[row], vy[row], sight[row] = newX[i], newY[i], cleared[i]
	}
}
