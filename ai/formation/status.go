package formation

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// Status describes a formation.
type Status struct {
	Plan    Plan // with its Facing filled in, and of length 1
	Phase   Phase
	Members int // when it last counted them, which it does once a second at least
}

// Status describes a formation as it is now.
func (m *Manager) Status(id ID) (Status, error) {
	g, err := m.find(id)
	if err != nil {
		return Status{}, err
	}
	return Status{Plan: g.plan, Phase: g.phase, Members: g.count}, nil
}

// Members appends a formation's members to dst, from front to back by rank and size.
func (m *Manager) Members(id ID, dst []kernel.ID) ([]kernel.ID, error) {
	g, err := m.find(id)
	if err != nil {
		return dst, err
	}
	for _, member := range m.of(g) {
		if slot, _ := m.SlotOf(member.id); slot.Formation == id {
			dst = append(dst, member.id)
		}
	}
	return dst, nil
}

// Slot is an agent's part in a formation. Members may swap slots until they are Formed.
type Slot struct {
	Formation ID
	Place     geom.Vec2 // where it will stand at the end
	Now       geom.Vec2 // where it should be at present: on the march, a point that moves
}

// SlotOf returns an agent's slot, or false if it is in no formation.
func (m *Manager) SlotOf(id kernel.ID) (Slot, bool) {
	if state, err := m.world.State(id); err != nil || state == kernel.Suspended || !m.guides.Of(id).Active {
		return Slot{}, false
	}
	tag := m.tags.Of(id)
	if tag.formation == 0 {
		return Slot{}, false
	}
	g := &m.groups[tag.formation.index()]
	if g.id != tag.formation || int(tag.index) >= g.count || m.of(g)[tag.index].id != id {
		return Slot{}, false
	}
	slot := m.of(g)[tag.index].slot
	return Slot{Formation: g.id, Place: slot.place, Now: g.target(slot)}, true
}

// Preview appends to dst the places that Move would give the agents, in no order, for showing while the
// player drags. It leaves the hash as it was, but may not run at the same time as another call.
func (m *Manager) Preview(ids []kernel.ID, plan Plan, dst []geom.Vec2) ([]geom.Vec2, error) {
	members, err := m.sketch(ids, plan)
	for _, member := range members {
		dst = append(dst, member.place)
	}
	return dst, err
}

// sketch gives agents their places in a plan, unmatched, and changes no state.
func (m *Manager) sketch(ids []kernel.ID, plan Plan) ([]member, error) {
	var g group
	members, err := m.draft(&g, ids, &plan)
	if err != nil {
		return nil, err
	}
	g.plan = plan
	m.findGoal(&g, members)
	m.place(&g, members)
	return members, nil
}

// Events returns the formations that became Formed or Dissolved in the last step. It is valid until the next.
func (m *Manager) Events() []Event { return m.events }
