package command

import (
	"cmp"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// sharedOrder lets the members of a group join one order, though each comes to the command in its own time.
type sharedOrder struct {
	destination
	order kernel.Order
}

// destination is a point or, if it has one, a target.
type destination struct {
	target kernel.Target
	point  geom.Vec2
	reach  float32
	_      uint32
}

func (s sharedOrder) compare(d destination) int {
	return cmp.Or(cmp.Compare(s.point.X, d.point.X), cmp.Compare(s.point.Y, d.point.Y), cmp.Compare(s.reach, d.reach),
		cmp.Compare(s.target.Agent, d.target.Agent), cmp.Compare(s.target.Footprint, d.target.Footprint))
}

// The World's errors are dropped here: commands were checked when they were given, and targets just now.

func (t *Task) set(goal kernel.Goal) { _ = t.manager.world.Move([]kernel.ID{t.Agent}, goal) }

func (t *Task) walk(point geom.Vec2) {
	_ = t.manager.world.MoveEach([]kernel.ID{t.Agent}, []geom.Vec2{point})
}

// share puts the agent on the order to a destination, which it makes if nobody else is on one.
func (t *Task) share(d destination) {
	m := t.manager
	i, known := slices.BinarySearchFunc(m.shared, d, sharedOrder.compare)
	if known && m.world.HasOrder(m.shared[i].order) {
		_ = m.world.Join(m.shared[i].order, t.Agent)
		return
	}
	if d.target == (kernel.Target{}) {
		t.set(kernel.To(d.point))
	} else {
		t.set(d.target.Within(d.reach))
	}
	if !known {
		m.shared = slices.Insert(m.shared, i, sharedOrder{destination: d})
	}
	m.shared[i].order = m.world.Course(t.Row).Order()
}

func (m *Manager) forgetOrders() {
	const period = 64
	if m.world.Tick()%period == 0 {
		m.shared = slices.DeleteFunc(m.shared, func(s sharedOrder) bool { return !m.world.HasOrder(s.order) })
	}
}
