package kernel

import (
	"github.com/throng/throng/grid"
	"github.com/throng/throng/orca"
	"github.com/throng/throng/terrain"
)

// resortTicks is how often rows are put in spatial order, so that neighbours stay near in memory.
const resortTicks = 32

// motion turns preferred velocities into new velocities and positions.
type motion struct {
	bin, avoid, move func() // its stages
	census           census
	surging          bool      // some gathering has been joined lately
	order            []uint32  // scratch for resort
	handling         *handling // nil until it is needed
	flocks           flocks
	*crowd           // nil in the other models
}

func newMotion(w *World) (*motion, error) {
	c := &w.config
	config := orca.Config{
		ISA: c.ISA, Dt: c.Dt, MaxNeighbors: c.MaxNeighbors,
		NeighborDist: c.NeighborDist, TimeHorizon: c.TimeHorizon, ObstacleHorizon: c.ObstacleHorizon,
	}
	m := &motion{}
	m.census.init(w)
	plans := [...]func(*World, orca.Config) error{Crowd: m.planCrowd, ORCA: m.planORCA, Boids: m.planBoids}
	return m, plans[c.Model](w, config)
}

func (m *motion) planORCA(w *World, config orca.Config) error {
	solver, err := orca.NewSolver(config, w.pool.Workers())
	a, index := &w.agents, new(grid.Index)
	m.bin = func() {
		m.census.update()
		points := grid.Points{X: a.x.Rows(), Y: a.y.Rows(), Flags: a.flags.Rows(), Hide: flagSuspended}
		index.Build(w.pool, points, m.census.stripHeight)
		m.resort(w, index)
	}
	m.avoid = func() { solver.Solve(w.pool, index, m.bodies(w), w.walls()) }
	m.move = w.overRows(w.advance)
	return err
}

func (m *motion) bodies(w *World) orca.Agents {
	a := &w.agents
	return orca.Agents{
		X: a.x.Rows(), Y: a.y.Rows(), VX: a.vx.Rows(), VY: a.vy.Rows(), Radius: a.radius.Rows(), MaxSpeed: a.maxSpeed.Rows(),
		PrefX: a.prefX.Rows(), PrefY: a.prefY.Rows(), Class: a.class.Rows(), LargestRadius: m.census.largest,
	}
}

// walls returns the terrain, or nil if there is nothing on it to run into.
func (w *World) walls() *terrain.Map {
	if ground := w.config.Terrain; !ground.Endless() || ground.HasObstacles() {
		return ground
	}
	return nil
}

func (w *World) advance(s span) {
	a, dt := &w.agents, w.config.Dt
	flags := a.flags.Rows()[s.lo:s.hi]
	n := len(flags)
	x, y, vx, vy := a.x.Rows()[s.lo:][:n], a.y.Rows()[s.lo:][:n], a.vx.Rows()[s.lo:][:n], a.vy.Rows()[s.lo:][:n]
	for i, f := range flags {
		if f&flagHeld != 0 {
			vx[i], vy[i] = 0, 0
		}
		x[i] += float32(vx[i] * dt)
		y[i] += float32(vy[i] * dt)
	}
}

// resort puts the rows that the index lacks first, as they were, and then the others by rank.
func (m *motion) resort(w *World, index *grid.Index) {
	if w.tick%resortTicks != 0 || index.Len() == 0 {
		return
	}
	m.order = index.AppendHidden(m.order[:0], w.Len())
	hidden := len(m.order)
	m.order = append(m.order, index.Rows()...)
	w.permute(m.order)
	index.Renumber(hidden)
}
