package kernel

import (
	"cmp"
	"fmt"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/steer"
	"github.com/throng/throng/terrain"
)

// Agent describes a body. Only Radius must be set, but without a MaxSpeed it cannot move, whatever its goal.
type Agent struct {
	Pos, Vel geom.Vec2
	Radius   float32
	MaxSpeed float32 // in world units per second
	Team     Team
	Class    terrain.Class
	Order    Order // the order that it follows, such as a rally point's
	Flock    Flock

	// The rest are for the Crowd model.
	Traits   Traits
	Handling Handling
	Heading  geom.Vec2 // only with a turn rate; by default the way that it moves, or along x
}

// Spawn adds an agent, in constant time.
func (w *World) Spawn(agent Agent) (ID, error) {
	if w.observed() {
		return tellFor[ID](w, Call{Op: OpSpawn, Agent: agent})
	}
	if err := cmp.Or(w.allow(inHandler), w.checkAgent(agent)); err != nil {
		return 0, err
	}
	if w.Len() >= MaxAgents {
		return 0, fmt.Errorf("%w: a world holds at most %d agents", ErrLimit, MaxAgents)
	}
	a := &w.agents
	id, row := a.table.Add()
	w.motion.census.stale = true
	a.setPos(row, agent.Pos)
	a.setVel(row, agent.Vel)
	a.radius.Rows()[row], a.maxSpeed.Rows()[row] = agent.Radius, agent.MaxSpeed
	a.slot.Rows()[row], a.team.Rows()[row], a.class.Rows()[row] = id.Slot(), agent.Team, agent.Class
	w.setTraits(row, agent.Traits)
	w.setFlock(row, agent.Flock)
	w.setHandling(row, agent.Handling, agent.Heading)
	w.survey(row)
	w.checkFooting(row)
	if agent.Order != 0 {
		w.enlist(row, agent.Order.slot())
	}
	w.agentIndex().Changed(row)
	return id, nil
}

// Remove deletes an agent, in constant time. The last row moves into its place.
func (w *World) Remove(id ID) error {
	if w.observed() {
		return w.tell(Call{Op: OpRemove, ID: id})
	}
	row, err := w.find(id)
	if err := cmp.Or(w.allow(inHandler), err); err != nil {
		return err
	}
	w.remove(row)
	return nil
}

func (w *World) remove(row int) {
	w.leaveOrder(row)
	w.agents.table.Remove(w.agents.table.IDs()[row])
	w.agentIndex().Removed(row)
}

// Agent describes an agent as it is now.
func (w *World) Agent(id ID) (Agent, error) {
	row, err := w.find(id)
	if err != nil {
		return Agent{}, err
	}
	a := &w.agents
	handling, heading := w.handlingAt(row)
	return Agent{
		Pos: a.pos(row), Vel: a.vel(row), Radius: a.radius.Rows()[row], MaxSpeed: a.maxSpeed.Rows()[row],
		Team: a.team.Rows()[row], Class: a.class.Rows()[row], Order: w.handleAt(row),
		Flock: w.flockAt(row), Traits: w.traitsAt(row), Handling: handling, Heading: heading,
	}, nil
}

// State returns what an agent is doing.
func (w *World) State(id ID) (State, error) {
	row, err := w.find(id)
	if err != nil {
		return Idle, err
	}
	return w.agents.state.Rows()[row], nil
}

// Teleport puts an agent somewhere else, at rest. It keeps its order, and sets out again from there.
func (w *World) Teleport(id ID, pos geom.Vec2) error {
	if w.observed() {
		return w.tell(Call{Op: OpTeleport, ID: id, Vec: pos})
	}
	return w.change(id, w.checkPosition(pos), func(row int) {
		w.abandonLink(row)
		w.teleport(row, pos)
	})
}

func (w *World) teleport(row int, pos geom.Vec2) {
	w.agents.setPos(row, pos)
	w.agentIndex().Changed(row)
	if w.setMotion(row, geom.Vec2{}); w.agents.intent.Rows()[row] == guided {
		w.agents.goal.Rows()[row] = pos
	}
	w.restart(row)
	w.checkFooting(row)
	for _, p := range w.publishers {
		p.trails.Rows()[row].known = false
	}
}

// Suspend takes an agent out of space, as into a transport or a mine: it does not move, and nothing
// meets it. It keeps its id, its columns and its order, and can be given a new order.
func (w *World) Suspend(id ID) error {
	if w.observed() {
		return w.tell(Call{Op: OpSuspend, ID: id})
	}
	return w.change(id, nil, func(row int) {
		w.abandonLink(row)
		w.agents.flags.Rows()[row] |= flagSuspended
		w.restart(row)
	})
}

// Resume puts a suspended agent back into space at pos. For any other agent it is Teleport.
func (w *World) Resume(id ID, pos geom.Vec2) error {
	if w.observed() {
		return w.tell(Call{Op: OpResume, ID: id, Vec: pos})
	}
	return w.change(id, w.checkPosition(pos), func(row int) {
		w.abandonLink(row)
		w.agents.flags.Rows()[row] &^= flagSuspended
		w.teleport(row, pos)
	})
}

// SetVelocity changes the velocity that an agent starts the next tick with.
// A held or suspended agent stays at rest.
func (w *World) SetVelocity(id ID, velocity geom.Vec2) error {
	if w.observed() {
		return w.tell(Call{Op: OpSetVelocity, ID: id, Vec: velocity})
	}
	return w.change(id, checkVelocity(velocity), func(row int) {
		if w.agents.flags.Rows()[row]&(flagHeld|flagSuspended) == 0 {
			w.setMotion(row, velocity)
		}
	})
}

// SetRadius changes an agent's size.
func (w *World) SetRadius(id ID, radius float32) error {
	if w.observed() {
		return w.tell(Call{Op: OpSetRadius, ID: id, Value: radius})
	}
	return w.change(id, w.checkRadius(radius), func(row int) {
		w.countGathered(row, -1)
		w.agents.radius.Rows()[row], w.motion.census.stale = radius, true
		w.countGathered(row, +1)
		w.survey(row)
		w.dropRoute(row)
		w.checkFooting(row)
	})
}

// SetMaxSpeed changes how fast an agent can go.
func (w *World) SetMaxSpeed(id ID, speed float32) error {
	if w.observed() {
		return w.tell(Call{Op: OpSetMaxSpeed, ID: id, Value: speed})
	}
	return w.change(id, checkSpeed(speed), func(row int) { w.agents.maxSpeed.Rows()[row] = speed })
}

// SetTeam moves an agent to another team.
func (w *World) SetTeam(id ID, team Team) error {
	if w.observed() {
		return w.tell(Call{Op: OpSetTeam, ID: id, Team: team})
	}
	return w.change(id, checkTeam(team), func(row int) {
		w.agents.team.Rows()[row] = team
		w.dropRoute(row)
	})
}

// change applies an edit to an agent's row, unless the moment, the id or the value is refused.
func (w *World) change(id ID, valueErr error, edit func(row int)) error {
	row, err := w.find(id)
	if err := cmp.Or(w.allow(inSerial), err, valueErr); err != nil {
		return err
	}
	edit(row)
	w.agentIndex().Changed(row)
	w.agents.flags.Rows()[row] &^= steer.Asleep
	return nil
}

func (w *World) find(id ID) (row int, err error) {
	row, ok := w.Row(id)
	if !ok {
		return 0, fmt.Errorf("stale agent id %v: %w", id, ErrStale)
	}
	return row, nil
}

func (w *World) checkIDs(ids ...ID) error {
	for _, id := range ids {
		if _, err := w.find(id); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) checkAgent(a Agent) error {
	var orderErr error
	if a.Order != 0 {
		orderErr = w.checkOrder(a.Order)
	}
	return cmp.Or(
		w.checkPosition(a.Pos), checkVelocity(a.Vel), w.checkRadius(a.Radius), checkSpeed(a.MaxSpeed),
		checkTeam(a.Team), checkClass(a.Class), orderErr,
		w.checkFlock(a.Flock), w.checkTraits(a.Traits), w.checkHandling(a.Handling), checkHeading(a.Heading, a.Handling),
	)
}

func (w *World) checkPosition(p geom.Vec2) error {
	if err := checkVec("position", p, MaxCoord); err != nil {
		return err
	}
	if ground := w.config.Terrain; !ground.Endless() && !ground.Bounds().Contains(p) {
		size := ground.Bounds().Size()
		return invalid("position (%v, %v) is outside the map, which measures %v by %v", p.X, p.Y, size.X, size.Y)
	}
	return nil
}

func (w *World) checkRadius(radius float32) error {
	limit := float32(MaxRadius)
	if w.router != nil {
		limit = min(limit, flow.MaxRadius*w.config.Terrain.CellSize())
	}
	return checkRange("radius", radius, MinRadius, limit)
}

func checkVelocity(v geom.Vec2) error { return checkVec("velocity", v, MaxSpeed) }
func checkSpeed(s float32) error      { return checkRange("max speed", s, 0, MaxSpeed) }

func checkClass(c terrain.Class) error {
	return checkRange("movement class", int(c), 0, int(terrain.NumClasses)-1)
}
