package kernel

import (
	"cmp"
	"fmt"

	"github.com/throng/throng/boids"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid"
	"github.com/throng/throng/orca"
	"github.com/throng/throng/soa"
)

// Flock names the rules by which some agents flock together. Zero is none.
type Flock = boids.Flock

// flocks is what a World needs once it has a flock.
type flocks struct {
	rules  []boids.Rules
	solver *boids.Solver
	of     *soa.Column[Flock]

	// Where flocking only gives the preferred velocity, it keeps a velocity of its own.
	// Were that the real one, a flock would lose its will in every queue.
	vx, vy      *soa.Column[float32]
	apart       []uint8 // by row: 1 for those who do not flock in this tick
	call, adopt func()
}

// NewFlock returns a flock for agents to join. Its members steer by the rules: in the Boids model
// outright, and in the others by way of their preferred velocity.
func (w *World) NewFlock(rules boids.Rules) (Flock, error) {
	if w.observed() {
		return tellFor[Flock](w, Call{Op: OpNewFlock, Rules: rules})
	}
	if err := cmp.Or(w.allow(inSerial), checkRules(rules)); err != nil {
		return 0, err
	}
	f := &w.motion.flocks
	if len(f.rules) == boids.MaxFlocks {
		return 0, fmt.Errorf("%w: a world holds at most %d flocks", ErrLimit, boids.MaxFlocks)
	}
	f.start(w)
	f.rules = append(f.rules, rules)
	f.solver.SetRules(f.rules)
	return Flock(len(f.rules)), nil
}

// SetFlockRules changes how a flock behaves.
func (w *World) SetFlockRules(flock Flock, rules boids.Rules) error {
	if w.observed() {
		return w.tell(Call{Op: OpSetFlockRules, Flock: flock, Rules: rules})
	}
	f := &w.motion.flocks
	if err := cmp.Or(w.allow(inSerial), checkRange("flock", int(flock), 1, len(f.rules)), checkRules(rules)); err != nil {
		return err
	}
	f.rules[flock-1] = rules
	f.solver.SetRules(f.rules)
	return nil
}

// SetFlock moves an agent to a flock, or with zero takes it out of its own.
func (w *World) SetFlock(id ID, flock Flock) error {
	if w.observed() {
		return w.tell(Call{Op: OpSetFlock, ID: id, Flock: flock})
	}
	return w.change(id, w.checkFlock(flock), func(row int) { w.setFlock(row, flock) })
}

func (w *World) setFlock(row int, flock Flock) {
	f := &w.motion.flocks
	if f.of != nil {
		f.of.Rows()[row] = flock
	}
	if f.vx != nil {
		f.vx.Rows()[row], f.vy.Rows()[row] = w.agents.vx.Rows()[row], w.agents.vy.Rows()[row]
	}
}

func (w *World) flockAt(row int) Flock {
	if f := &w.motion.flocks; f.of != nil {
		return f.of.Rows()[row]
	}
	return 0
}

func (w *World) checkFlock(flock Flock) error {
	return checkRange("flock", int(flock), 0, len(w.motion.flocks.rules))
}

func checkRules(rules boids.Rules) error {
	if err := rules.Check(); err != nil {
		return invalid("%v", err)
	}
	return nil
}

func (f *flocks) start(w *World) {
	if f.solver != nil {
		return
	}
	var err error
	f.solver, err = boids.NewSolver(w.config.ISA, w.config.Dt, w.pool)
	mustSucceed(err)
	table := w.agents.table
	if f.of = soa.AddColumn[Flock](table, "kernel.flock"); w.config.Model != Boids {
		f.vx, f.vy = soa.AddColumn[float32](table, "kernel.flockVX"), soa.AddColumn[float32](table, "kernel.flockVY")
		f.call, f.adopt = w.overRows(w.callFlocks), w.overRows(w.adoptFlocking)
	}
}

func (f *flocks) agents(w *World) boids.Agents {
	a := &w.agents
	return boids.Agents{
		X: a.x.Rows(), Y: a.y.Rows(), VX: a.vx.Rows(), VY: a.vy.Rows(), MaxSpeed: a.maxSpeed.Rows(),
		PrefX: a.prefX.Rows(), PrefY: a.prefY.Rows(), Flock: f.of.Rows(), Class: a.class.Rows(),
		Flags: a.flags.Rows(), Hide: flagSuspended,
	}
}

// planBoids has flocking set the velocities. Where there are walls, ORCA without neighbours keeps boids out of them.
func (m *motion) planBoids(w *World, config orca.Config) error {
	config.NeighborDist, config.MaxNeighbors = MinRadius, 1
	fence, err := orca.NewSolver(config, w.pool.Workers())
	var index *grid.Index
	m.flocks.start(w)
	m.bin = func() {
		m.census.update()
		agents := m.flocks.agents(w)
		index = m.flocks.solver.Bin(&agents)
		m.resort(w, index)
	}
	m.avoid = func() {
		agents := m.flocks.agents(w)
		if w.walls() == nil {
			m.flocks.solver.Steer(&agents, agents.VX, agents.VY)
			return
		}
		m.flocks.solver.Steer(&agents, agents.PrefX, agents.PrefY)
		fence.Solve(w.pool, index, m.bodies(w), w.walls())
	}
	m.move = w.overRows(w.advance)
	return err
}

// preferFlocking replaces the preferred velocities of those who flock.
func (w *World) preferFlocking() {
	f := &w.motion.flocks
	if f.vx == nil {
		return
	}
	f.apart = resized(f.apart, w.Len())
	f.call()
	agents := f.agents(w)
	agents.VX, agents.VY, agents.Flags, agents.Hide = f.vx.Rows(), f.vy.Rows(), f.apart, 1
	f.solver.Bin(&agents)
	f.solver.Steer(&agents, agents.VX, agents.VY)
	f.adopt()
}

func (w *World) callFlocks(s span) {
	f := &w.motion.flocks
	for i, flock := range f.of.Rows()[s.lo:s.hi] {
		row := s.lo + i
		if f.apart[row] = 0; flock == 0 || !w.flocking(row, &f.rules[flock-1]) {
			f.apart[row], f.vx.Rows()[row], f.vy.Rows()[row] = 1, w.agents.vx.Rows()[row], w.agents.vy.Rows()[row]
		}
	}
}

// flocking reports whether a member heeds its flock in this tick. It does not on its last stretch,
// or while it is held up, as arrival and the right of way need to know where it really wants to go.
func (w *World) flocking(row int, rules *boids.Rules) bool {
	const heldUp = 0.3
	a := &w.agents
	switch state := a.state.Rows()[row]; {
	case state != Moving:
		return state == Idle && rules.Cruise > 0
	case w.config.Model != Crowd:
		return true
	case a.marks.Rows()[row]&markBuried != 0 || w.motion.memory.Rows()[row].Lag() > heldUp:
		return false
	}
	return a.intent.Rows()[row] == driving || a.remaining.Rows()[row] > 2*rules.Range && a.pref(row).LenSq() > 0
}

func (w *World) adoptFlocking(s span) {
	a, f := &w.agents, &w.motion.flocks
	for row := s.lo; row < s.hi; row++ {
		if f.apart[row] == 0 {
			a.setPref(row, geom.V(f.vx.Rows()[row], f.vy.Rows()[row]))
		}
	}
}
