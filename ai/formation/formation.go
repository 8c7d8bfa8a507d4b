// Package formation moves groups of agents in formation. docs/formations.md is its manual.
//
// A call that returns an error has changed nothing, and errors.Is tells the cause as for a World.
// Calls that give orders may be made where World.Move may; the others only read.
package formation

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/throng/throng/ai/formation/match"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/enum"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// Plan says where a formation is to stand, and how it gets there. Only At must be set.
type Plan struct {
	At     geom.Vec2
	Facing geom.Vec2 // of any length. The default is from the members towards At
	Shape  Shape
	Gap    float32 // between surfaces. The default is the smallest member's radius
	// Hurry has each member go at its own speed, and form up only at the end.
	// Otherwise they march in shape, at the pace of the slowest.
	Hurry bool
}

// Dragged is the plan for a line that the player has drawn. Its front rank runs from one end to the other,
// and faces to the [geom.Vec2.Left] of that direction. A drag of no length gives a Box.
func Dragged(from, to geom.Vec2) Plan {
	if from == to {
		return Plan{At: from}
	}
	along := to.Sub(from)
	return Plan{At: from.Add(along.Scale(0.5)), Facing: along.Left(), Shape: Line(along.Len())}
}

// ID names a formation while it has members, and never names another. The zero ID is none.
type ID uint64

func (id ID) index() int { return int(uint32(id)) }

// Phase is what a formation is doing.
type Phase uint8

// The phases, in their usual order.
const (
	Gathering Phase = iota // it follows its route as a crowd: until the field is ready, and through links
	Marching               // it follows its route in shape
	Forming                // its members are making for their slots at the end
	Formed                 // each has reached its slot, or come as near as it can
	Dissolved              // it has no members left. Only an Event has this phase
)

// String returns the phase's name in lower case.
func (p Phase) String() string {
	return enum.Name(p, "gathering", "marching", "forming", "formed", "dissolved")
}

// Event tells that a formation has become Formed or Dissolved.
type Event struct {
	Formation ID
	Phase     Phase
}

// Manager runs all the formations of one World.
type Manager struct {
	world   *kernel.World
	guides  *soa.Column[kernel.Guide]
	tags    *soa.Column[tag]
	layouts []Layout
	dt      float32 // of a beat
	beat    uint64  // in ticks

	groups  []group
	members []member // each group has a run of them
	vacant  []uint32 // indexes of groups

	edits  *terrain.Follower
	events []Event
	scratch
}

// tag leads from an agent to its member. It is out of date unless the agent's guide is active.
type tag struct {
	formation ID
	index     int32
	rank      int8
}

// group is a formation.
type group struct {
	id           ID
	order        kernel.Order // zero once it has dissolved
	first, count int
	plan         Plan
	phase        Phase
	depleted     bool      // a member has left since the slots were laid
	cutOff       bool      // the plan's point could not be reached
	goal         geom.Vec2 // that point, or the nearest to it that could
	edited       bool      // the ground among its places has been, since they were last checked
	body         kernel.Agent
	size
	march
}

// size measures a formation as it is laid out.
type size struct {
	pitch, extent    float32 // between the smallest neighbours, and from the goal to the furthest slot
	halfWidth, depth float32
}

type member struct {
	id     kernel.ID
	radius float32
	kind
	slot
	own     bool      // its goal is its place, and no longer the formation's order
	sent    geom.Vec2 // that goal, as the World has it
	inSight bool      // it can walk straight to its place
}

// nowhere is no place that an agent can be sent to.
var nowhere = geom.V(farAway, farAway)

func (m *member) isUnsent() bool { return m.own && m.sent != m.place }

// scratch is memory that holds nothing from one call to the next.
type scratch struct {
	matcher     match.Matcher
	placer      placer
	radii       []float32
	from, to    []geom.Vec2
	slotOf      []int32
	slots       []slot
	spare       []member
	spans       []span
	changes     []terrain.Change
	regions     [32]int32
	view        kernel.View
	steerChunks func(chunk, worker int)
}

// New adds the stage "formation" to a World, which may have one Manager. Call it between steps.
func New(world *kernel.World) (*Manager, error) {
	config := world.Config()
	m := &Manager{world: world, beat: uint64(max(beatSeconds/config.Dt+0.5, 1))}
	if err := world.AddStage(kernel.Stage{Name: "formation", Serial: true, Run: m.step}); err != nil {
		return nil, err
	}
	m.dt, m.steerChunks = float32(m.beat)*config.Dt, m.steerSpan
	m.matcher = match.Matcher{Cost: match.Squared, ISA: config.ISA}
	m.guides, m.tags = world.Guides(), kernel.AddColumn[tag](world, "formation.tag")
	kernel.AddState(world, "formation.groups", &m.groups)
	kernel.AddState(world, "formation.members", &m.members)
	kernel.AddState(world, "formation.vacant", &m.vacant)
	kernel.AddState(world, "formation.events", &m.events)
	m.edits = world.FollowTerrain("formation.edits")
	world.CheckRestored(m.checkRestored)
	return m, nil
}

// Define returns a Shape for a layout of the game's own. Lockstep peers must define theirs in the same order.
func (m *Manager) Define(layout Layout) Shape {
	m.layouts = append(m.layouts, layout)
	return Shape{kind: firstCustom + shapeKind(len(m.layouts)-1)}
}

// SetRank says how far back an agent stands: lower ranks go in front, and in a ring outside.
// All start at 0, and within a rank the smaller go in front.
func (m *Manager) SetRank(id kernel.ID, rank int8) error {
	_, err := m.world.State(id)
	if err = cmp.Or(m.world.CheckWritable(), err); err == nil {
		m.tags.Of(id).rank = rank
	}
	return err
}

// Move makes a formation of agents and sends it off. An agent leaves its formation when it is
// removed, suspended or given any other goal. Those that are suspended now are left out.
func (m *Manager) Move(ids []kernel.ID, plan Plan) (ID, error) {
	g := group{id: 1<<32 | ID(len(m.groups))}
	if len(m.vacant) > 0 {
		g.id = m.groups[m.vacant[len(m.vacant)-1]].id + 1<<32
	}
	if err := m.launch(&g, ids, plan); err != nil {
		return 0, err
	}
	if len(m.vacant) > 0 {
		m.vacant, m.groups[g.id.index()] = m.vacant[:len(m.vacant)-1], g
	} else {
		m.groups = append(m.groups, g)
	}
	return g.id, nil
}

// Redirect gives a formation a new plan.
func (m *Manager) Redirect(id ID, plan Plan) error {
	g, err := m.find(id)
	if err != nil {
		return err
	}
	return m.launch(g, nil, plan)
}

// Join adds agents to a formation, which keeps its place, its facing and its front.
func (m *Manager) Join(id ID, ids ...kernel.ID) error {
	g, err := m.find(id)
	if err != nil {
		return err
	}
	return m.launch(g, ids, g.plan)
}

// launch sends a group's members and some newcomers off on a plan.
func (m *Manager) launch(g *group, newcomers []kernel.ID, plan Plan) error {
	if err := m.world.CheckWritable(); err != nil {
		return err
	}
	members, err := m.draft(g, newcomers, &plan)
	if err != nil {
		return err
	}
	order, err := m.world.NewOrder(kernel.To(plan.At))
	if err != nil {
		return err
	}
	if g.order != 0 {
		must(m.world.Release(g.order))
	}
	g.count = 0
	m.compact()
	g.order, g.plan, g.goal, g.first, g.count = order, plan, plan.At, len(m.members), len(members)
	m.members = append(m.members, members...)
	m.setOut(g)
	return nil
}

// draft checks a plan, fills in its defaults, and lays it out for a group and some newcomers. It changes no state.
func (m *Manager) draft(g *group, newcomers []kernel.ID, plan *Plan) ([]member, error) {
	m.view = m.world.View()
	members, err := m.enrol(g, newcomers)
	if err := cmp.Or(m.check(*plan), err); err != nil {
		return nil, err
	}
	center, _ := m.center(members)
	plan.Facing = cmp.Or(plan.Facing.Unit(), plan.At.Sub(center).Unit(), geom.V(1, 0))
	plan.Shape = plan.Shape.fixed(len(members))
	return members, m.lay(members, *plan)
}

// enrol lists a group's present members and the newcomers, by kind.
func (m *Manager) enrol(g *group, newcomers []kernel.ID) ([]member, error) {
	m.spare = m.spare[:0]
	for _, old := range m.of(g) {
		if _, ok := m.rowOf(g, old.id); ok {
			m.spare = append(m.spare, member{id: old.id})
		}
	}
	for _, id := range newcomers {
		state, err := m.world.State(id)
		if err != nil {
			return nil, err
		}
		if state != kernel.Suspended {
			m.spare = append(m.spare, member{id: id})
		}
	}
	if len(m.spare) == 0 {
		return nil, fmt.Errorf("%w: a formation needs a member that is not suspended", kernel.ErrInvalid)
	}
	m.classify(m.spare)
	return slices.CompactFunc(m.spare, func(a, b member) bool { return a.id == b.id }), nil
}

func (m *Manager) check(p Plan) error {
	custom := int(p.Shape.kind) - int(firstCustom)
	switch {
	case !everywhere.Contains(p.At):
		return fmt.Errorf("%w: the point %v is not within %g of zero", kernel.ErrInvalid, p.At, kernel.MaxCoord)
	case !geom.Finite(p.Facing.LenSq()):
		return fmt.Errorf("%w: the facing %v has no finite length", kernel.ErrInvalid, p.Facing)
	case !(p.Gap >= 0 && p.Gap <= kernel.MaxRadius):
		return fmt.Errorf("%w: the gap must be from 0 to %g, not %v", kernel.ErrInvalid, kernel.MaxRadius, p.Gap)
	case !(p.Shape.size >= 0 && p.Shape.size <= kernel.MaxCoord):
		return fmt.Errorf("%w: a shape's size must be from 0 to %g, not %v", kernel.ErrInvalid, kernel.MaxCoord, p.Shape.size)
	case custom >= len(m.layouts) || custom >= 0 && m.layouts[custom] == nil:
		return fmt.Errorf("%w: the shape has no layout: Define one on this Manager", kernel.ErrInvalid)
	}
	return nil
}

// Disband ends a formation. Its members go on to their slots, each by itself.
func (m *Manager) Disband(id ID) error {
	g, err := m.find(id)
	if err == nil {
		err = m.world.Release(g.order)
	}
	if err != nil {
		return err
	}
	m.view = m.world.View()
	for _, member := range m.of(g) {
		if row, ok := m.rowOf(g, member.id); ok {
			if m.guides.Rows()[row] = (kernel.Guide{}); !member.own {
				m.send(member.id, member.place)
			}
		}
	}
	m.vacate(g)
	return nil
}

func (m *Manager) vacate(g *group) {
	*g = group{id: g.id}
	m.vacant = append(m.vacant, uint32(g.id.index()))
}

// compact closes the holes between the groups' runs of members once they are most of the slice.
func (m *Manager) compact() {
	if len(m.members) < 2*m.world.Len() {
		return
	}
	packed := make([]member, 0, cap(m.members))
	for i := range m.groups {
		g, first := &m.groups[i], len(packed)
		packed = append(packed, m.of(g)...)
		g.first = first
	}
	m.members = packed
}

func (m *Manager) of(g *group) []member { return m.members[g.first:][:g.count] }

func (m *Manager) find(id ID) (*group, error) {
	if i := id.index(); i < len(m.groups) && m.groups[i].id == id && m.groups[i].order != 0 {
		return &m.groups[i], nil
	}
	return nil, fmt.Errorf("stale formation %v: %w", soa.ID(id), kernel.ErrStale)
}

// rowOf returns an agent's row if it is still a member.
func (m *Manager) rowOf(g *group, id kernel.ID) (int, bool) {
	row, ok := m.world.Row(id)
	return row, ok && m.tags.Rows()[row].formation == g.id && m.guides.Rows()[row].Active && m.view.State[row] != kernel.Suspended
}

// must is for calls whose arguments were checked when the game gave them.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
