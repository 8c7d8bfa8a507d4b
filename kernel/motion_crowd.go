package kernel

import (
	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/orca"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/steer"
)

// crowd is the columns and settings of the crowd model.
type crowd struct {
	traits  *soa.Column[steer.Traits]
	memory  *soa.Column[steer.Memory]
	purpose *soa.Column[steer.Purpose] // a sleeper keeps its last
	bearing *soa.Column[geom.Vec2]     // the direction that its route last gave, or zero if it must ask again
	layered bool                       // some agent has layers or a mask of its own
	// noPushing is set for the relations between which agents may not push each other.
	noPushing [Ally + 1]bool
}

func (m *motion) planCrowd(w *World, config orca.Config) error {
	table := w.agents.table
	m.crowd = &crowd{
		traits:    soa.AddColumn[steer.Traits](table, "kernel.traits"),
		memory:    soa.AddColumn[steer.Memory](table, "kernel.memory"),
		bearing:   soa.AddColumn[geom.Vec2](table, "kernel.bearing"),
		purpose:   soa.AddColumn[steer.Purpose](table, "kernel.purpose"),
		noPushing: [...]bool{Enemy: true, Neutral: false, Ally: false},
	}
	model, err := steer.NewCrowd(steer.Config{Config: config, Route: w.routeAt, Along: w.along}, w.pool)
	var agents steer.Agents
	explain := w.overRows(w.explain)
	m.bin = func() {
		m.census.update()
		if h := m.handling; h != nil {
			h.guiding.Store(false)
			h.prepare()
		}
		agents = m.crowdAgents(w)
		model.Bin(&agents)
		m.resort(w, model.Index())
	}
	m.avoid = func() {
		explain()
		agents = m.crowdAgents(w)
		model.Decide(&agents, w.walls(), w.tick)
	}
	m.move = func() {
		if model.Move(); m.handling != nil && m.handling.guiding.Load() {
			m.handling.place()
		}
	}
	return err
}

func (m *motion) crowdAgents(w *World) steer.Agents {
	a := &w.agents
	agents := steer.Agents{
		Agents: m.bodies(w), Key: a.slot.Rows(), Flags: a.flags.Rows(), Team: a.team.Rows(),
		Traits: m.traits.Rows(), Purpose: m.purpose.Rows(), Memory: m.memory.Rows(), Goal: a.goal.Rows(), Remaining: a.remaining.Rows(),
		Mixed: m.layered || m.census.smallest != m.census.largest, StripHeight: m.census.stripHeight,
	}
	if h := m.handling; h != nil {
		agents.Handling, agents.Course, agents.MaxSpeed, agents.Traits = h.of.Rows(), h.courses.Rows(), h.speeds.Rows(), h.traits.Rows()
		agents.Mixed = agents.Mixed || h.guiding.Load()
	}
	for team := range agents.Unpushable {
		for relation, forbidden := range m.noPushing {
			if forbidden {
				agents.Unpushable[team] |= uint64(w.relations[team][relation])
			}
		}
	}
	return agents
}

func (w *World) routeAt(row int) uint32 { return uint32(w.agents.route.Rows()[row]) }

func (w *World) along(worker int, route uint32, p geom.Vec2) geom.Vec2 {
	if w.router == nil {
		return geom.Vec2{}
	}
	return w.router.Sample(worker, flow.Route(route), p).Dir
}

// explain tells the crowd model who belongs together, and who has the right of way.
func (w *World) explain(s span) {
	a := &w.agents
	flags := a.flags.Rows()[s.lo:s.hi]
	n := len(flags)
	intents, marks, purposes := a.intent.Rows()[s.lo:][:n], a.marks.Rows()[s.lo:][:n], w.motion.purpose.Rows()[s.lo:][:n]
	slots, paths, routes := a.order.Rows()[s.lo:][:n], a.path.Rows()[s.lo:][:n], a.route.Rows()[s.lo:][:n]
	slot, purpose := ^uint32(0), steer.Purpose(0) // of the last order
	for i, f := range flags {
		if f&steer.Asleep != 0 {
			continue
		}
		flags[i] = f&^steer.Gathered | marks[i]&markSettled*(steer.Gathered/markSettled)
		switch row := s.lo + i; intents[i] {
		case onOrder:
			if slots[i] != slot {
				slot, purpose = slots[i], w.purposeOf(slots[i])
			}
			purposes[i] = purpose
		case toOwnPoint:
			purposes[i] = steer.Ranked(1 + headingOf(a.goal.Rows()[row].Sub(a.pos(row))))
		case guided: // It contests no goal.
			purposes[i] = steer.Ranked(1+headingOf(a.pref(row))) | steer.Grouped | steer.Pressing | steer.Passing
		default:
			purposes[i] = steer.Ranked(1+headingOf(a.goal.Rows()[row])) | steer.Pressing | steer.Endless
		}
		if paths[i] != 0 && routes[i] != 0 && marks[i]&markSettled == 0 { // in a jam, those with paths act as streams
			purposes[i] = steer.Ranked(headings+1+headingOf(w.paths.planner.Course(paths[i]))) | steer.Grouped | steer.Passing
		}
	}
}

func (w *World) purposeOf(slot uint32) steer.Purpose {
	o, purpose := &w.orders.bySlot[slot], steer.Ranked(steer.LooseRanks+1+slot)|steer.Grouped
	if o.breach {
		purpose |= steer.Pressing
	}
	if o.has(placeExit) {
		purpose |= steer.Passing
	}
	return purpose
}

const headings = steer.LooseRanks / 2

// headingOf numbers the direction of v. Agents without an order rank by it, so that those
// who go the same way stand together. The borders avoid the axes and the diagonals.
func headingOf(v geom.Vec2) (heading uint32) {
	along, across := v.Dot(geom.V(12, 5)), v.Cross(geom.V(12, 5))
	for bit, set := range [...]bool{geom.Abs(along) < geom.Abs(across), across < 0, along < 0} {
		if set {
			heading |= 1 << bit
		}
	}
	return heading
}
