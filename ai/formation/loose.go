package formation

import (
	"github.com/throng/throng/ai/formation/match"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// Arrange returns the agents that are not suspended, and the place of each in a plan, for
// [kernel.World.MoveEach]. It needs no Manager: they will not march in shape, and have no ranks.
// It leaves the hash as it was, but may not run at the same time as another call.
func Arrange(world *kernel.World, ids []kernel.ID, plan Plan) ([]kernel.ID, []geom.Vec2, error) {
	m := &Manager{world: world}
	m.matcher = match.Matcher{Cost: match.Squared, ISA: world.Config().ISA}
	members, err := m.sketch(ids, plan)
	if err != nil {
		return nil, nil, err
	}
	ids, places := make([]kernel.ID, 0, len(members)), make([]geom.Vec2, 0, len(members))
	for len(members) > 0 {
		alike := firstKind(members)
		members = members[len(alike):]
		m.from, m.to, m.slotOf = m.from[:0], m.to[:0], make([]int32, len(alike))
		for _, member := range alike {
			m.from, m.to = append(m.from, m.pos(member.id)), append(m.to, member.place)
		}
		must(m.matcher.Match(m.from, m.to, m.slotOf))
		for i, slot := range m.slotOf {
			ids, places = append(ids, alike[i].id), append(places, m.to[slot])
		}
	}
	return ids, places, nil
}

// Preview is [Manager.Preview] for Arrange. It saves the work of matching agents to places.
func Preview(world *kernel.World, ids []kernel.ID, plan Plan, dst []geom.Vec2) ([]geom.Vec2, error) {
	return (&Manager{world: world}).Preview(ids, plan, dst)
}
