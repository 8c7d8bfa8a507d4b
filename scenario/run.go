package scenario

import (
	"fmt"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// Options say how to run a scenario. They change its speed and never its result.
type Options struct {
	Workers int     // 0: one for each core
	ISA     isa.Set // the zero value picks the fastest
}

// Run is a scenario under way. Agents are numbered from 0 in file order, and an agent's
// number is the Slot of its id.
type Run struct {
	// World may be read freely. Step it through the Run, which also makes the timed edits.
	World *kernel.World

	scenario   *Scenario
	ground     *terrain.Map
	members    [][]kernel.ID               // of each group
	groupOf    []int32                     // by agent
	targets    []geom.Vec2                 // by agent: a goal of its own, or without one its start
	edits      []edit                      // those still to come, in order
	footprints []terrain.FootprintID       // by block; zero while it is not there
	breakable  map[terrain.FootprintID]int // the blocks that will fall once attacked
	attacks    []attack                    // on those that are about to
	flocks     []kernel.Flock              // by group
	upsets     []upset                     // likewise
	layers     map[string]kernel.CostLayer
	influence  *influence.Map
	monitor    *Monitor // nil until Watch
	origin     origin
}

// Start builds the World at tick 0. The caller must Close the Run.
func (s *Scenario) Start(options Options) (*Run, error) {
	r := &Run{scenario: s, ground: terrain.Plane()}
	if s.config.Terrain != nil {
		r.ground = s.config.Terrain.Clone()
	}
	for _, o := range s.obstacles {
		if err := r.ground.AddObstacle(o.points, o.classes); err != nil {
			return nil, s.at(o.line, err)
		}
	}
	if err := r.planBlocks(); err != nil {
		return nil, err
	}
	centres, err := s.place(r.ground)
	if err != nil {
		return nil, err
	}
	config := s.config
	config.Terrain, config.Workers, config.ISA = r.ground, options.Workers, options.ISA
	for _, g := range s.groups {
		config.Capacity += g.count
	}
	if r.World, err = kernel.New(config); err != nil {
		return nil, s.at(0, err)
	}
	if err := r.populate(centres, config.Capacity); err != nil {
		r.Close()
		return nil, err
	}
	r.noteOrigin()
	return r, nil
}

// Close stops the World's workers.
func (r *Run) Close() { r.World.Close() }

// Tick returns how many steps have been made.
func (r *Run) Tick() int { return int(r.World.Tick()) }

// Step makes the edits that are due and advances the World by one tick.
func (r *Run) Step() error {
	if err := r.applyEdits(r.Tick()); err != nil {
		return err
	}
	if err := r.guide(); err != nil {
		return err
	}
	r.World.Step()
	r.planBreaks()
	return nil
}

func (r *Run) populate(centres [][]geom.Vec2, total int) error {
	if err := r.planManners(); err != nil {
		return err
	}
	groups := r.scenario.groups
	r.members = make([][]kernel.ID, len(groups))
	r.groupOf, r.targets = make([]int32, 0, total), make([]geom.Vec2, 0, total)
	for i, g := range groups {
		r.members[i] = make([]kernel.ID, 0, g.count)
		for n := range g.count {
			a := g.template
			if g.listed != nil {
				a = g.listed[n]
			} else {
				a.pos = centres[i][n]
			}
			if err := r.spawn(i, a); err != nil {
				return &Error{File: g.source, Line: int(a.line), Err: err}
			}
		}
	}
	if err := r.planInfluence(); err != nil {
		return err
	}
	if err := r.planRoutes(); err != nil {
		return err
	}
	for i, g := range groups {
		if err := r.command(i); err != nil {
			return r.scenario.at(g.order.line, err)
		}
	}
	return nil
}

func (r *Run) spawn(group int, a agent) error {
	if !r.ground.Endless() && !r.ground.Bounds().Contains(a.pos) {
		return fmt.Errorf("the agent at %v is outside the terrain, which ends at %v", a.pos, r.ground.Bounds().Max)
	}
	g := &r.scenario.groups[group]
	body := g.kind()
	body.Pos, body.Vel, body.Radius, body.MaxSpeed, body.Flock = a.pos, a.vel, a.radius, a.maxSpeed, r.flocks[group]
	id, err := r.World.Spawn(body)
	if err != nil {
		return err
	}
	target := a.pos
	if g.order.kind == "guide" {
		target = a.pos.Add(g.order.vector)
	}
	if g.order.kind == "shift" {
		a.goal, a.ownGoal = a.pos.Add(g.order.vector), true
	}
	if a.ownGoal {
		target = a.goal
		err = r.World.MoveEach([]kernel.ID{id}, []geom.Vec2{a.goal})
	}
	r.members[group] = append(r.members[group], id)
	r.groupOf, r.targets = append(r.groupOf, int32(group)), append(r.targets, target)
	return err
}
