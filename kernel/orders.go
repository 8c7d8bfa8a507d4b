package kernel

import (
	"cmp"
	"fmt"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/soa"
)

// Order is a handle to a place that agents go to together. The zero Order is none.
type Order uint64

func (o Order) slot() uint32 { return soa.ID(o).Slot() }

// intent says where an agent's preferred velocity comes from.
type intent uint8

const (
	idling intent = iota
	holding
	driving
	toOwnPoint
	onOrder
)

type order struct {
	handle   Order
	goal     Goal
	members  int
	gathered gathering
	kept     bool // the game holds it, so it outlives its members
	changed  bool // its members have yet to hear of a new goal
}

type orders struct {
	handles *soa.Table
	bySlot  []order
	exits   int      // how many orders remove their members
	changed []uint32 // slots
}

func (o *orders) add(goal Goal) *order {
	id, _ := o.handles.Add()
	if int(id.Slot()) == len(o.bySlot) {
		o.bySlot = append(o.bySlot, order{})
	}
	added := &o.bySlot[id.Slot()]
	added.handle = Order(id)
	o.setGoal(added, goal)
	return added
}

func (o *orders) setGoal(of *order, goal Goal) {
	if of.goal.kind == goalExit {
		o.exits--
	}
	if of.goal = goal; goal.kind == goalExit {
		o.exits++
	}
}

func (o *orders) dropIfUnused(unused *order) {
	if unused.members == 0 && !unused.kept {
		o.setGoal(unused, Goal{})
		o.handles.Remove(soa.ID(unused.handle))
		*unused = order{}
	}
}

func (o *orders) hash(h *soa.Hasher) {
	o.handles.Hash(h)
	soa.Hash(h, o.bySlot...)
}

// Move gives agents a new goal in place of the one they had. A goal that is a place makes an order,
// which lasts while any agent follows it: [World.Agent] tells its handle.
func (w *World) Move(ids []ID, goal Goal) error {
	if err := cmp.Or(w.allow(inSerial), goal.check(), w.checkIDs(ids...)); err != nil {
		return err
	}
	if goal.isPlace() {
		created := w.orders.add(goal)
		w.enlistAll(ids, created.handle)
		w.orders.dropIfUnused(created)
		return nil
	}
	intents := [...]intent{goalStop: idling, goalHold: holding, goalDrive: driving}
	for _, id := range ids {
		row, _ := w.Row(id)
		w.assign(row, intents[goal.kind], goal.vec)
	}
	return nil
}

// MoveEach sends ids[i] to points[i], a goal of its own. An agent that is pushed off it walks back.
func (w *World) MoveEach(ids []ID, points []geom.Vec2) error {
	if err := cmp.Or(w.allow(inSerial), w.checkIDs(ids...)); err != nil {
		return err
	}
	if len(ids) != len(points) {
		return invalid("%d agents, but %d goals", len(ids), len(points))
	}
	for i, point := range points {
		if err := checkGoalPoint(point); err != nil {
			return fmt.Errorf("agent %v: %w", ids[i], err)
		}
	}
	for i, id := range ids {
		row, _ := w.Row(id)
		w.assign(row, toOwnPoint, points[i])
	}
	return nil
}

// NewOrder makes an order that lasts until it is released, even with no members, as a rally point does.
func (w *World) NewOrder(goal Goal) (Order, error) {
	if err := cmp.Or(w.allow(inSerial), goal.checkPlace()); err != nil {
		return 0, err
	}
	created := w.orders.add(goal)
	created.kept = true
	return created.handle, nil
}

// Join makes agents follow an order. For one that follows it already, nothing changes.
func (w *World) Join(handle Order, ids ...ID) error {
	if err := cmp.Or(w.allow(inSerial), w.checkOrder(handle), w.checkIDs(ids...)); err != nil {
		return err
	}
	w.enlistAll(ids, handle)
	return nil
}

// Retarget gives an order a new goal. All its members set out for it in the next step.
func (w *World) Retarget(handle Order, goal Goal) error {
	if err := cmp.Or(w.allow(inSerial), w.checkOrder(handle), goal.checkPlace()); err != nil {
		return err
	}
	o := &w.orders.bySlot[handle.slot()]
	w.orders.setGoal(o, goal)
	o.changed = true
	w.orders.changed = append(w.orders.changed, handle.slot())
	return nil
}

// Release lets an order from NewOrder end when no agent follows it any more. Its members go on.
func (w *World) Release(handle Order) error {
	if err := cmp.Or(w.allow(inSerial), w.checkOrder(handle)); err != nil {
		return err
	}
	o := &w.orders.bySlot[handle.slot()]
	o.kept = false
	w.orders.dropIfUnused(o)
	return nil
}

// Progress returns how many agents follow an order, and how many of those have arrived.
func (w *World) Progress(handle Order) (members, arrived int, err error) {
	if err := w.checkOrder(handle); err != nil {
		return 0, 0, err
	}
	o := &w.orders.bySlot[handle.slot()]
	if o.changed {
		return o.members, 0, nil
	}
	return o.members, o.gathered.count, nil
}

func (w *World) checkOrder(handle Order) error {
	if _, ok := w.orders.handles.Row(soa.ID(handle)); !ok {
		return fmt.Errorf("stale order %v: %w", soa.ID(handle), ErrStale)
	}
	return nil
}

// orderAt returns the order that the agent in a row follows, or nil.
func (w *World) orderAt(row int) *order {
	if w.agents.intent.Rows()[row] != onOrder {
		return nil
	}
	return &w.orders.bySlot[w.agents.order.Rows()[row]]
}

func (w *World) handleAt(row int) Order {
	if o := w.orderAt(row); o != nil {
		return o.handle
	}
	return 0
}

func (w *World) enlistAll(ids []ID, handle Order) {
	for _, id := range ids {
		if row, _ := w.Row(id); w.handleAt(row) != handle {
			w.enlist(row, handle.slot())
		}
	}
}

func (w *World) enlist(row int, slot uint32) {
	w.assign(row, onOrder, geom.Vec2{})
	w.agents.order.Rows()[row] = slot
	w.orders.bySlot[slot].members++
}

func (w *World) assign(row int, what intent, goal geom.Vec2) {
	w.leaveOrder(row)
	w.agents.intent.Rows()[row], w.agents.goal.Rows()[row] = what, goal
	w.restart(row)
}

// leaveOrder makes an agent idle.
func (w *World) leaveOrder(row int) {
	w.setState(row, Idle)
	if o := w.orderAt(row); o != nil {
		o.members--
		w.orders.dropIfUnused(o)
	}
	w.agents.intent.Rows()[row], w.agents.order.Rows()[row] = idling, 0
}

// restart gives an agent the state in which its intent begins.
func (w *World) restart(row int) {
	flags := &w.agents.flags.Rows()[row]
	*flags &^= flagHeld
	state := Moving
	switch what := w.agents.intent.Rows()[row]; {
	case *flags&flagSuspended != 0:
		state = Suspended
	case what == idling:
		state = Idle
	case what == holding:
		state = Held
		*flags |= flagHeld
	}
	if state == Suspended || state == Held {
		w.agents.setVel(row, geom.Vec2{})
	}
	w.setState(row, state)
}

func (w *World) setState(row int, state State) {
	w.countGathered(row, -1)
	w.agents.state.Rows()[row] = state
	w.countGathered(row, +1)
}

// applyOrders is the stage that restarts the members of retargeted orders, all in one pass.
func (w *World) applyOrders() func() {
	restartMembers := w.overRows(func(s span) {
		states := w.agents.state.Rows()
		for row := s.lo; row < s.hi; row++ {
			if o := w.orderAt(row); o != nil && o.changed && states[row] != Suspended {
				states[row] = Moving
			}
		}
	})
	return func() {
		if len(w.orders.changed) == 0 {
			return
		}
		restartMembers()
		for _, slot := range w.orders.changed {
			if o := &w.orders.bySlot[slot]; o.changed {
				o.changed, o.gathered = false, gathering{}
			}
		}
		w.orders.changed = w.orders.changed[:0]
	}
}
