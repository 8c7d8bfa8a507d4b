package formation

import (
	"cmp"
	"slices"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

func (m *Manager) checkRestored() error {
	var vacant []uint32
	for i := range m.groups {
		g := &m.groups[i]
		if g.id.index() != i || g.first < 0 || g.count < 0 || g.count > len(m.members)-g.first || (g.count == 0) != (g.order == 0) {
			return check.Invalid("formation %d has lost track of its members", i)
		}
		if g.order == 0 {
			vacant = append(vacant, uint32(i))
		} else if err := m.checkGroup(g); err != nil {
			return err
		}
	}
	if !slices.Equal(vacant, slices.Sorted(slices.Values(m.vacant))) {
		return check.Invalid("the formations are miscounted")
	}
	return nil
}

func (m *Manager) checkGroup(g *group) error {
	body := g.body
	body.Pos, body.Order = geom.Vec2{}, 0 // neither is kept up to date
	_, _, orderErr := m.world.Progress(g.order)
	err := cmp.Or(orderErr, m.check(g.plan), m.world.CheckAgent(body), check.Range("a formation's phase", g.phase, Gathering, Formed),
		check.Range("a formation's pitch", g.pitch, kernel.MinRadius, 4*kernel.MaxRadius), checkNear(g.goal, g.scout, geom.V(g.extent, g.depth)))
	for _, member := range m.of(g) {
		err = cmp.Or(err, checkNear(member.offset, member.place), check.Range("a member's class", member.class, 0, terrain.NumClasses-1),
			check.Range("a member's radius", member.radius, 0, kernel.MaxRadius), check.Range("a member's room", member.room, kernel.MinRadius, 2*kernel.MaxRadius))
	}
	return err
}

func checkNear(points ...geom.Vec2) (err error) {
	for _, p := range points {
		err = cmp.Or(err, check.Range("a distance in a formation", p.Len(), 0, 1e17))
	}
	return err
}
