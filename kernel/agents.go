package kernel

import (
	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/enum"
	"github.com/throng/throng/nav/follow"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/steer"
	"github.com/throng/throng/terrain"
)

// ID names an agent for as long as it lives, and never names another. The zero ID is none.
type ID = soa.ID

// State is what an agent is doing.
type State uint8

// The states of an agent.
const (
	Idle        State = iota // it has no order, and makes way when pushed
	Moving                   // it is on its way to a goal, or driven
	Arrived                  // it has reached its goal
	Unreachable              // no route leads to its goal: it goes as near as it can, and on if a way opens
	Held                     // it never moves
	Suspended                // it is out of space, as in a transport
	Crossing                 // it is out of space, inside a link
)

var stateNames = []string{
	Idle: "idle", Moving: "moving", Arrived: "arrived", Unreachable: "unreachable", Held: "held",
	Suspended: "suspended", Crossing: "crossing",
}

// String returns the state's name in lower case.
func (s State) String() string { return enum.Name(s, stateNames...) }

// InSpace reports whether an agent in this state is where its position says, to be met and drawn.
func (s State) InSpace() bool { return s < Suspended }

// The flags column holds the bits of [steer.Agents].
const (
	flagSuspended = steer.Absent
	flagHeld      = steer.Held
	flagBlocked   = 1 << 6 // it has reported that it is blocked
)

// The bits of the marks column, which follow an agent's progress towards its goal.
const (
	markSettled  uint8 = 1 << iota // it has stopped at its goal, or as near as it can get
	markReview                     // it needs a route, or a look at whether it does
	markLooking                    // it looks now and then whether its goal is in view
	markStraight                   // its goal was in view
	markUnsure                     // its route has not been searched yet
	markBuried                     // it is walking out of something solid
	markCorner                     // it looks along its path in the next tick, without waiting for its turn
)

// agents is the table of agents and the kernel's own columns of it.
type agents struct {
	table *soa.Table

	x, y, vx, vy     *soa.Column[float32]
	radius, maxSpeed *soa.Column[float32]
	prefX, prefY     *soa.Column[float32] // until the stage that works them out, those of the last tick
	slot             *soa.Column[uint32]  // the id's slot, which breaks ties
	class            *soa.Column[terrain.Class]
	flags            *soa.Column[uint8]

	state  *soa.Column[State]
	team   *soa.Column[Team]
	intent *soa.Column[intent]
	goal   *soa.Column[geom.Vec2] // the point for toOwnPoint and guided, the velocity for driving
	order  *soa.Column[uint32]    // the order's slot, for onOrder

	marks     *soa.Column[uint8]
	route     *soa.Column[flow.Route]  // its order's
	path      *soa.Column[follow.Path] // in place of a route
	remaining *soa.Column[float32]     // along the route, when the tick began
	target    *soa.Column[uint16]      // which of its order's targets it has settled at
	breaching *soa.Column[uint32]      // the low bits of the footprint that was last in its way
}

func newAgents(capacity int) agents {
	t := soa.NewTable()
	t.Reserve(capacity)
	return agents{
		table:    t,
		x:        soa.AddColumn[float32](t, "kernel.x"),
		y:        soa.AddColumn[float32](t, "kernel.y"),
		vx:       soa.AddColumn[float32](t, "kernel.vx"),
		vy:       soa.AddColumn[float32](t, "kernel.vy"),
		radius:   soa.AddColumn[float32](t, "kernel.radius"),
		maxSpeed: soa.AddColumn[float32](t, "kernel.maxSpeed"),
		prefX:    soa.AddColumn[float32](t, "kernel.prefX"),
		prefY:    soa.AddColumn[float32](t, "kernel.prefY"),
		slot:     soa.AddLocalColumn[uint32](t, "kernel.slot"),
		class:    soa.AddColumn[terrain.Class](t, "kernel.class"),
		flags:    soa.AddColumn[uint8](t, "kernel.flags"),
		state:    soa.AddColumn[State](t, "kernel.state"),
		team:     soa.AddColumn[Team](t, "kernel.team"),
		intent:   soa.AddColumn[intent](t, "kernel.intent"),
		goal:     soa.AddColumn[geom.Vec2](t, "kernel.goal"),
		order:    soa.AddColumn[uint32](t, "kernel.order"),

		marks:     soa.AddColumn[uint8](t, "kernel.marks"),
		route:     soa.AddColumn[flow.Route](t, "kernel.route"),
		path:      soa.AddColumn[follow.Path](t, "kernel.path"),
		remaining: soa.AddColumn[float32](t, "kernel.remaining"),
		target:    soa.AddColumn[uint16](t, "kernel.target"),
		breaching: soa.AddColumn[uint32](t, "kernel.breaching"),
	}
}

func (a *agents) pos(row int) geom.Vec2 { return geom.V(a.x.Rows()[row], a.y.Rows()[row]) }
func (a *agents) vel(row int) geom.Vec2 { return geom.V(a.vx.Rows()[row], a.vy.Rows()[row]) }

func (a *agents) pref(row int) geom.Vec2 { return geom.V(a.prefX.Rows()[row], a.prefY.Rows()[row]) }

func (a *agents) setPos(row int, p geom.Vec2) { a.x.Rows()[row], a.y.Rows()[row] = p.X, p.Y }
func (a *agents) setVel(row int, v geom.Vec2) { a.vx.Rows()[row], a.vy.Rows()[row] = v.X, v.Y }

func (a *agents) setPref(row int, v geom.Vec2) { a.prefX.Rows()[row], a.prefY.Rows()[row] = v.X, v.Y }

// permute makes the old row order[i] the new row i, in every column. order holds each row once.
func (w *World) permute(order []uint32) {
	w.agents.table.Permute(w.pool, order)
	w.agentIndex().Reset()
}

// View is the agents' columns themselves, by row. It is for reading only, and valid until the next
// Step, Spawn or Remove. Those move rows, so only an ID names an agent for longer.
type View struct {
	IDs              []ID
	X, Y, VX, VY     []float32
	Radius, MaxSpeed []float32
	State            []State // agents that are out of space keep their rows
	Team             []Team
	// Remaining is how far each had to go when the last step began, along its route and weighted by cost.
	// It is zero for one that is at rest or has no goal, and in the ORCA model.
	Remaining []float32
}

// Pos returns the position of the agent in a row.
func (v *View) Pos(row int) geom.Vec2 { return geom.V(v.X[row], v.Y[row]) }

// View returns the columns without copying them.
func (w *World) View() View {
	a := &w.agents
	return View{
		IDs: a.table.IDs(), X: a.x.Rows(), Y: a.y.Rows(), VX: a.vx.Rows(), VY: a.vy.Rows(),
		Radius: a.radius.Rows(), MaxSpeed: a.maxSpeed.Rows(), State: a.state.Rows(), Team: a.team.Rows(),
		Remaining: a.remaining.Rows(),
	}
}

// Len returns the number of agents, suspended ones included.
func (w *World) Len() int { return w.agents.table.Len() }

// Row returns an agent's row in the View and in every column, or false if the id is stale.
func (w *World) Row(id ID) (row int, ok bool) { return w.agents.table.Row(id) }

// Alive reports whether an id names an agent that has not been removed.
func (w *World) Alive(id ID) bool {
	_, ok := w.Row(id)
	return ok
}

// AddColumn gives every agent, present and future, a value of the game's own, which starts at zero
// and counts towards the hash. It panics if the name is taken or T holds a pointer.
func AddColumn[T any](w *World, name string) *soa.Column[T] {
	w.mustBeBetweenSteps("AddColumn")
	column := soa.AddColumn[T](w.agents.table, name)
	w.gameDigest += digestOf[T](columnScope, name)
	w.gameData = append(w.gameData, columnData(column))
	return column
}

// AddLocalColumn is AddColumn for what is no part of the simulation, such as a pointer to a sprite.
// T may be any type, and the hash leaves it out.
func AddLocalColumn[T any](w *World, name string) *soa.Column[T] {
	w.mustBeBetweenSteps("AddLocalColumn")
	return soa.AddLocalColumn[T](w.agents.table, name)
}
