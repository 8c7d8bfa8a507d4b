package scenario

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/throng/throng/geom"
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
	members    [][]kernel.ID // of each group
	groupOf    []int32       // by agent
	targets    []geom.Vec2   // by agent: its goal, or without one its start
	edits      []edit        // those still to come, in order
	footprints []terrain.FootprintID
}

// edit places or lifts a block before the step that leaves a tick.
type edit struct {
	tick, block int
	lift        bool
}

// Start builds the World at tick 0. The caller must Close the Run.
func (s *Scenario) Start(options Options) (*Run, error) {
	r := &Run{scenario: s, ground: terrain.Plane(), footprints: make([]terrain.FootprintID, len(s.blocks))}
	if s.config.Terrain != nil {
		r.ground = s.config.Terrain.Clone()
	}
	for _, o := range s.obstacles {
		if err := r.ground.AddObstacle(o.points, 0); err != nil {
			return nil, s.at(o.line, err)
		}
	}
	r.schedule()
	if err := r.edit(r.ground, 0); err != nil {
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
	return r, nil
}

// Close stops the World's workers.
func (r *Run) Close() { r.World.Close() }

// Tick returns how many steps have been made.
func (r *Run) Tick() int { return int(r.World.Tick()) }

// Step makes the edits that are due and advances the World by one tick.
func (r *Run) Step() error {
	if err := r.edit(r.World, r.Tick()); err != nil {
		return err
	}
	r.World.Step()
	return nil
}

func (r *Run) schedule() {
	s := r.scenario
	for i, b := range s.blocks {
		if !r.ground.CellsIn(b.rect).Empty() {
			r.edits = append(r.edits, edit{s.tickFrom(b.from), i, false}, edit{s.tickFrom(b.until), i, true})
		}
	}
	slices.SortStableFunc(r.edits, func(a, b edit) int { return cmp.Compare(a.tick, b.tick) })
}

// builder is the map before there is a World, and the World afterwards.
type builder interface {
	Place(terrain.Footprint) (terrain.FootprintID, error)
	Lift(terrain.FootprintID) error
}

func (r *Run) edit(on builder, tick int) error {
	for ; len(r.edits) > 0 && r.edits[0].tick <= tick; r.edits = r.edits[1:] {
		e := r.edits[0]
		b := r.scenario.blocks[e.block]
		var err error
		if e.lift {
			err = on.Lift(r.footprints[e.block])
		} else {
			b.footprint.Cells = r.ground.CellsIn(b.rect)
			r.footprints[e.block], err = on.Place(b.footprint)
		}
		if err != nil {
			return r.scenario.at(b.line, err)
		}
	}
	return nil
}

func (r *Run) populate(centres [][]geom.Vec2, total int) error {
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
				return &Error{g.source, int(a.line), err}
			}
		}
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
	id, err := r.World.Spawn(kernel.Agent{Pos: a.pos, Vel: a.vel, Radius: a.radius, MaxSpeed: a.maxSpeed})
	if err != nil {
		return err
	}
	target := a.pos
	switch order := r.scenario.groups[group].order; order.kind {
	case "goal":
		target = order.point
	case "shift":
		a.goal, a.ownGoal = a.pos.Add(order.point), true
	}
	if a.ownGoal {
		target = a.goal
		err = r.World.MoveEach([]kernel.ID{id}, []geom.Vec2{a.goal})
	}
	r.members[group] = append(r.members[group], id)
	r.groupOf, r.targets = append(r.groupOf, int32(group)), append(r.targets, target)
	return err
}

// command gives a group the order that its agents share, if there is one.
func (r *Run) command(group int) error {
	var goal kernel.Goal
	switch o := r.scenario.groups[group].order; o.kind {
	case "goal":
		goal = kernel.To(o.point)
	case "exit":
		goal = kernel.Exit(o.rect)
	case "drive":
		goal = kernel.Drive(o.point)
	case "hold":
		goal = kernel.Hold()
	default:
		return nil
	}
	return r.World.Move(r.members[group], goal)
}

// distanceLeft returns how far an agent at p is from where it should end.
func (r *Run) distanceLeft(number uint32, p geom.Vec2) float32 {
	target := r.targets[number]
	if o := &r.scenario.groups[r.groupOf[number]].order; o.kind == "exit" {
		target = o.rect.Clamp(p)
	}
	return p.Sub(target).Len()
}
