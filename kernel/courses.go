package kernel

import (
	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/soa"
)

// Course stands for what an agent was last told to do. Compare one with an earlier one to learn
// whether someone else has given it a goal since. It is plain data.
type Course struct {
	order  Order
	goal   geom.Vec2
	intent uint64
}

// Order returns the order that the agent followed, if any.
func (c Course) Order() Order { return c.order }

// Course returns the course of the agent in a row.
func (w *World) Course(row int) Course {
	return Course{w.handleAt(row), w.agents.goal.Rows()[row], uint64(w.agents.intent.Rows()[row])}
}

// HasOrder reports whether an order has not ended.
func (w *World) HasOrder(handle Order) bool {
	_, ok := w.orders.handles.Row(soa.ID(handle))
	return ok
}

// InView reports whether the agent in a row could walk straight to a point, over ground of the least cost,
// as the map was when the last step began. Where there are no routes, it could. It only reads.
func (w *World) InView(row int, point geom.Vec2) bool {
	return w.router == nil || w.router.InView(w.bodyAt(row), w.agents.pos(row), point)
}

// Reach is everywhere that an agent can get to. It is valid until the next Step.
type Reach struct {
	routed bool
	reach  flow.Reach
}

// ReachOf returns the reach of the agent in a row, as the map was when the last step began. It only reads.
// It keeps a number in scratch for each region that links join, and allocates nothing while that has room.
func (w *World) ReachOf(row int, scratch []int32) Reach {
	if w.router == nil {
		return Reach{}
	}
	who := w.travellerAt(row)
	return Reach{true, w.router.ReachFrom(who.body, uint8(who.team), w.agents.pos(row), scratch)}
}

// Has reports whether the agent can get to a point. Where there are no routes, it can.
func (r Reach) Has(point geom.Vec2) bool { return !r.routed || r.reach.Has(point) }

// CheckWritable returns the error that a call which changes agents would give now: ErrClosed, or ErrInStage.
func (w *World) CheckWritable() error { return w.allow(inSerial) }
