package formation

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

const (
	// sameSize is how much larger than the smallest a body may be, and still swap slots with it.
	sameSize = 1.2
	// worthSwapping is the share of the old cost that a new matching must get below. Near ties would flicker.
	worthSwapping = 0.95
)

var everywhere = geom.Rect{}.Grow(kernel.MaxCoord)

// kind is what members must share to swap slots.
type kind struct {
	room  float32 // the radius of its slots
	rank  int8
	class terrain.Class
}

type slot struct {
	offset geom.Vec2 // from the middle of the front, with X forwards
	place  geom.Vec2 // at the end, on good ground
}

func (m *Manager) pos(id kernel.ID) geom.Vec2 {
	row, _ := m.world.Row(id)
	return m.view.Pos(row)
}

// classify sorts members from front to back, and gives them their kinds.
func (m *Manager) classify(members []member) {
	for i := range members {
		agent, _ := m.world.Agent(members[i].id)
		members[i].radius, members[i].kind = agent.Radius, kind{class: agent.Class}
		if m.tags != nil { // Arrange has none
			members[i].rank = m.tags.Of(members[i].id).rank
		}
	}
	slices.SortFunc(members, func(a, b member) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.class, b.class), cmp.Compare(a.radius, b.radius), cmp.Compare(a.id, b.id))
	})
	for len(members) > 0 {
		count := 1
		for count < len(members) && members[count].kind == members[0].kind && members[count].radius <= members[0].radius*sameSize {
			count++
		}
		for i := range count {
			members[i].room = members[count-1].radius
		}
		members = members[count:]
	}
}

// firstKind returns the members at the start that are of one kind.
func firstKind(members []member) []member {
	if end := slices.IndexFunc(members, func(m member) bool { return m.kind != members[0].kind }); end >= 0 {
		return members[:end]
	}
	return members
}

// center returns the mean position of members, and the one who is nearest to it.
func (m *Manager) center(members []member) (center geom.Vec2, leader kernel.ID) {
	var x, y float64
	m.from = m.from[:0]
	for i := range members {
		p := m.pos(members[i].id)
		m.from, x, y = append(m.from, p), x+float64(p.X), y+float64(p.Y)
	}
	center = geom.V(float32(x/float64(len(members))), float32(y/float64(len(members))))
	nearest := 0
	for i, p := range m.from {
		if p.Sub(center).LenSq() < m.from[nearest].Sub(center).LenSq() {
			nearest = i
		}
	}
	return center, members[nearest].id
}

func smallest(members []member) float32 {
	return slices.MinFunc(members, func(a, b member) int { return cmp.Compare(a.room, b.room) }).room
}

func (p *Plan) gapFor(members []member) float32 {
	if p.Gap > 0 {
		return p.Gap
	}
	return smallest(members)
}

// lay leaves in each member's offset a slot of the shape, relative to the plan's point.
// One that a game's layout puts out of range is reported, and left on the point.
func (m *Manager) lay(members []member, plan Plan) (err error) {
	m.radii, m.to = m.radii[:0], m.to[:0]
	for i := range members {
		m.radii, m.to = append(m.radii, members[i].room), append(m.to, geom.Vec2{})
	}
	if plan.Shape.kind >= firstCustom {
		m.layouts[plan.Shape.kind-firstCustom](m.radii, plan.gapFor(members), m.to)
	} else {
		plan.Shape.lay(m.radii, plan.gapFor(members), m.to)
	}
	for i, offset := range m.to {
		if !everywhere.Contains(offset) {
			offset, err = geom.Vec2{}, fmt.Errorf("%w: the shape puts slot %d of %d at %v", kernel.ErrInvalid, i, len(members), offset)
		}
		members[i].offset = offset
	}
	return err
}

func (m *Manager) canReach(id kernel.ID, point geom.Vec2) bool {
	row, _ := m.world.Row(id)
	return m.world.ReachOf(row, m.regions[:]).Has(point)
}

// findGoal sets a group's goal to the plan's point, or to the nearest that its leader can reach.
func (m *Manager) findGoal(g *group, members []member) {
	_, leader := m.center(members)
	g.goal, g.cutOff = g.plan.At, !m.canReach(leader, g.plan.At)
	if g.cutOff {
		like, _ := m.world.Agent(leader)
		if route, err := m.world.Preview(kernel.To(g.plan.At), like); err == nil && len(route.Path) > 0 {
			g.goal = route.Path[len(route.Path)-1]
		}
	}
}

// place turns slots that were just laid into places on the ground, and measures them.
func (m *Manager) place(g *group, members []member) {
	bounds, reachSq := geom.Rect{Min: members[0].offset, Max: members[0].offset}, float32(0)
	for i := range members {
		bounds, reachSq = bounds.Include(members[i].offset), max(reachSq, members[i].offset.LenSq())
	}
	ground, gap, origin := m.world.Config().Terrain, g.plan.gapFor(members), g.plan.At
	if g.goal.Sub(origin).LenSq() > reachSq {
		origin = g.goal // the whole shape is out of reach
	}
	m.placer.place(ground, members, frame{origin, g.plan.Facing}, g.goal, gap)
	if m.edits != nil { // Arrange follows none
		m.noteEdits()
	}
	g.edited = false
	g.size = size{pitch: float32(2*smallest(members)) + gap, halfWidth: bounds.Size().Y / 2, depth: bounds.Size().X}
	front := geom.V(bounds.Max.X, bounds.Center().Y)
	for i := range members {
		member := &members[i]
		member.offset, member.place = member.offset.Sub(front), everywhere.Clamp(member.place)
		g.extent = max(g.extent, member.place.Sub(g.goal).Len())
	}
}

// setOut puts members whose slots were just laid on the group's order.
func (m *Manager) setOut(g *group) {
	members, before := m.of(g), g.goal
	if m.findGoal(g, members); g.goal != before {
		must(m.world.Retarget(g.order, kernel.To(g.goal)))
	}
	m.place(g, members)
	g.march = march{pace: kernel.MaxSpeed, musterAt: farAway}
	for i := range members {
		member := &members[i]
		must(m.world.Join(g.order, member.id))
		row, _ := m.world.Row(member.id)
		m.guides.Rows()[row], member.own, member.sent = kernel.Guide{Active: true}, false, nowhere
	}
	_, leader := m.center(members)
	g.phase, g.body = Gathering, kernel.Agent{}
	if g.plan.Hurry || g.isNear(m.pos(leader).Sub(g.goal).Len()) && !m.world.Config().Terrain.Crosses(members[0].class, m.pos(leader), g.goal) {
		g.phase = Forming
	}
	m.seat(g)
	m.spans = m.appendSpans(m.spans[:0], g, true)
	m.steerAll(false)
}

// closeRanks drops those who have left, and lays the slots out again for the rest.
func (m *Manager) closeRanks(g *group) {
	members := slices.DeleteFunc(m.of(g), func(member member) bool {
		row, ok := m.rowOf(g, member.id)
		if !ok && m.world.Alive(member.id) && m.tags.Rows()[row].formation == g.id {
			if m.tags.Rows()[row].formation = 0; m.view.State[row] == kernel.Suspended {
				m.guides.Rows()[row] = kernel.Guide{}
			}
		}
		return !ok
	})
	if g.count = len(members); g.count == 0 {
		must(m.world.Release(g.order))
		m.events = append(m.events, Event{g.id, Dissolved})
		m.vacate(g)
		return
	}
	m.classify(members)
	_ = m.lay(members, g.plan) // there is no caller to tell, and the slots can be used
	if _, leader := m.center(members); g.cutOff || !m.canReach(leader, g.plan.At) {
		cutOff, goal := g.cutOff, g.goal
		m.findGoal(g, members)
		if moved := g.goal.Sub(goal).Len() > g.pitch || g.cutOff != cutOff; moved {
			g.goal = goal
			m.setOut(g)
			return
		}
		g.goal = goal
	}
	m.place(g, members)
	m.seat(g)
}

// seat matches members to slots that are new.
func (m *Manager) seat(g *group) {
	members := m.of(g)
	for i := range members {
		tag := m.tags.Of(members[i].id)
		tag.formation, tag.index = g.id, int32(i)
		members[i].inSight = false
		g.body.Radius, g.body.Class = max(g.body.Radius, members[i].radius), members[i].class
	}
	g.depleted = false
	m.rematch(g, 1)
}

// rematch lets members swap slots, if that brings the cost below a share of what it is.
func (m *Manager) rematch(g *group, share float32) {
	for rest := m.of(g); len(rest) > 0; {
		members := firstKind(rest)
		rest = rest[len(members):]
		m.from, m.to, m.slots, m.slotOf = m.from[:0], m.to[:0], m.slots[:0], m.slotOf[:0]
		for i := range members {
			slot := members[i].slot
			m.from, m.to = append(m.from, m.pos(members[i].id)), append(m.to, g.target(slot))
			m.slots, m.slotOf = append(m.slots, slot), append(m.slotOf, 0)
		}
		must(m.matcher.Match(m.from, m.to, m.slotOf))
		if !isBetter(m.from, m.to, m.slotOf, share) {
			continue
		}
		for i, j := range m.slotOf {
			if member := &members[i]; i != int(j) {
				member.slot, member.inSight = m.slots[j], false
			}
		}
	}
	m.handOver(g, m.of(g))
}

// isBetter compares sums of squares without the way that all must go, which would drown the difference.
func isBetter(from, to []geom.Vec2, slotOf []int32, share float32) bool {
	var old, fresh, x, y float64
	common := to[0].Sub(from[0])
	for i, j := range slotOf {
		walk := to[i].Sub(from[i]).Sub(common)
		old, fresh = old+float64(walk.LenSq()), fresh+float64(to[j].Sub(from[i]).Sub(common).LenSq())
		x, y = x+float64(walk.X), y+float64(walk.Y)
	}
	shared := (float64(x*x) + float64(y*y)) / float64(len(from))
	return fresh-shared < float64(share)*(old-shared)
}

// handOver sends those who are ready to their places, as goals of their own.
func (m *Manager) handOver(g *group, members []member) {
	for i := range members {
		if member := &members[i]; member.isUnsent() {
			guide := *m.guides.Of(member.id)
			m.send(member.id, member.place)
			*m.guides.Of(member.id), member.sent, g.phase = guide, member.place, min(g.phase, Forming)
		}
	}
}

func (m *Manager) send(id kernel.ID, place geom.Vec2) {
	must(m.world.MoveEach([]kernel.ID{id}, []geom.Vec2{place}))
}
