package kernel

import (
	"cmp"
	"fmt"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/soa"
)

// Order is a handle to a place that agents go to together. The zero Order is none.
type Order uint64

// String writes the handle as an ID is written.
func (o Order) String() string { return soa.ID(o).String() }

func (o Order) slot() uint32 { return soa.ID(o).Slot() }

// intent says where an agent's preferred velocity comes from.
type intent uint8

const (
	idling intent = iota
	holding
	driving
	guided
	toOwnPoint
	onOrder
)

type order struct {
	orderState
	targets []target
	weights []flow.Weight
	legs    []leg
}

type orderState struct {
	handle           Order
	members, arrived int
	kinds            uint8 // a bit for each placeKind among its targets
	breach           bool
	kept             bool // the game holds it, so it outlives its members
	changed          bool // its members have yet to hear of new targets
}

type orders struct {
	handles  *soa.Table
	bySlot   []order
	changed  []uint32 // slots
	exits    int      // how many orders can remove their members
	tracking int      // how many have a target that can vanish, or have lost them all
}

// tally adds an order to the counts, or with a sign of -1 takes it out.
func (s *orders) tally(o *order, sign int) {
	if o.has(placeExit) {
		s.exits += sign
	}
	if o.has(placeAgent) || o.has(placeFootprint) || o.kinds == 0 {
		s.tracking += sign
	}
}

func (s *orders) markChanged(o *order) {
	o.changed, o.arrived = true, 0
	s.changed = append(s.changed, o.handle.slot())
}

func (w *World) addOrder(goal *Goal) *order {
	id, _ := w.orders.handles.Add()
	if int(id.Slot()) == len(w.orders.bySlot) {
		w.orders.bySlot = append(w.orders.bySlot, order{})
	}
	o := &w.orders.bySlot[id.Slot()]
	o.handle = Order(id)
	w.orders.tally(o, +1)
	w.setGoal(o, goal)
	return o
}

func (w *World) dropIfUnused(o *order) {
	if o.members == 0 && !o.kept {
		w.setTargets(o, o.targets[:0])
		w.orders.tally(o, -1)
		w.orders.handles.Remove(soa.ID(o.handle))
		o.orderState, o.weights = orderState{}, o.weights[:0]
	}
}

// Move gives agents a new goal in place of the one they had. A goal that is a place makes an order,
// which lasts while any agent follows it: [World.Agent] tells its handle.
//
// One stale id refuses the whole call, so drop those that are not [World.Alive] from a selection that is kept.
func (w *World) Move(ids []ID, goal Goal) error {
	if w.observed() {
		return w.tell(Call{Op: OpMove, IDs: w.journal.copyIDs(ids), Goal: goal.clone()})
	}
	if err := cmp.Or(w.allow(inSerial), w.checkGoal(&goal), w.checkIDs(ids...)); err != nil {
		return err
	}
	if goal.isPlace() {
		created := w.addOrder(&goal)
		w.enlistAll(ids, created.handle)
		w.dropIfUnused(created)
		return nil
	}
	intents := [...]intent{goalStop: idling, goalHold: holding, goalDrive: driving}
	for _, id := range ids {
		row, _ := w.Row(id)
		w.assign(row, intents[goal.kind], goal.velocity)
	}
	return nil
}

// MoveEach sends ids[i] to points[i], a goal of its own. An agent that is pushed off it walks back.
func (w *World) MoveEach(ids []ID, points []geom.Vec2) error {
	if w.observed() {
		return w.tell(Call{Op: OpMoveEach, IDs: w.journal.copyIDs(ids), Points: w.journal.copyPoints(points)})
	}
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
		w.pace(row)
	}
	return nil
}

// NewOrder makes an order that lasts until it is released, even with no members, as a rally point does.
func (w *World) NewOrder(goal Goal) (Order, error) {
	if w.observed() {
		return tellFor[Order](w, Call{Op: OpNewOrder, Goal: goal.clone()})
	}
	if err := cmp.Or(w.allow(inSerial), w.checkPlaces(&goal)); err != nil {
		return 0, err
	}
	created := w.addOrder(&goal)
	created.kept = true
	return created.handle, nil
}

// Join makes agents follow an order. For one that follows it already, nothing changes.
func (w *World) Join(handle Order, ids ...ID) error {
	if w.observed() {
		return w.tell(Call{Op: OpJoin, Order: handle, IDs: w.journal.copyIDs(ids)})
	}
	if err := cmp.Or(w.allow(inSerial), w.checkOrder(handle), w.checkIDs(ids...)); err != nil {
		return err
	}
	w.enlistAll(ids, handle)
	return nil
}

// Retarget gives an order a new goal. All its members set out for it in the next step.
func (w *World) Retarget(handle Order, goal Goal) error {
	if w.observed() {
		return w.tell(Call{Op: OpRetarget, Order: handle, Goal: goal.clone()})
	}
	if err := cmp.Or(w.allow(inSerial), w.checkOrder(handle), w.checkPlaces(&goal)); err != nil {
		return err
	}
	o := &w.orders.bySlot[handle.slot()]
	w.setGoal(o, &goal)
	w.orders.markChanged(o)
	return nil
}

// Release lets an order from NewOrder end when no agent follows it any more. Its members go on.
func (w *World) Release(handle Order) error {
	if w.observed() {
		return w.tell(Call{Op: OpRelease, Order: handle})
	}
	if err := cmp.Or(w.allow(inSerial), w.checkOrder(handle)); err != nil {
		return err
	}
	o := &w.orders.bySlot[handle.slot()]
	o.kept = false
	w.dropIfUnused(o)
	return nil
}

// Progress returns how many agents follow an order, and how many of those have arrived.
func (w *World) Progress(handle Order) (members, arrived int, err error) {
	if err := w.checkOrder(handle); err != nil {
		return 0, 0, err
	}
	o := &w.orders.bySlot[handle.slot()]
	return o.members, o.arrived, nil
}

func (w *World) checkOrder(handle Order) error {
	if _, ok := w.orders.handles.Row(soa.ID(handle)); !ok {
		return fmt.Errorf("stale order %v: %w", handle, ErrStale)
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
	w.dropGuide(row)
	w.leaveOrder(row)
	w.agents.intent.Rows()[row], w.agents.goal.Rows()[row] = what, goal
	w.restart(row)
}

// leaveOrder takes away an agent's goal and route.
func (w *World) leaveOrder(row int) {
	w.setState(row, w.agents.state.Rows()[row])
	w.dropRoute(row)
	if o := w.orderAt(row); o != nil {
		o.members--
		w.dropIfUnused(o)
	}
	w.agents.intent.Rows()[row], w.agents.order.Rows()[row] = idling, 0
}

// restart gives an agent the state in which its intent begins.
func (w *World) restart(row int) {
	flags := &w.agents.flags.Rows()[row]
	*flags &^= flagHeld
	state := Moving
	switch what := w.agents.intent.Rows()[row]; {
	case w.agents.state.Rows()[row] == Crossing:
		state = Crossing
	case *flags&flagSuspended != 0:
		state = Suspended
	case what == idling:
		state = Idle
	case what == holding:
		state = Held
		*flags |= flagHeld
	}
	if !state.InSpace() || state == Held {
		w.setMotion(row, geom.Vec2{})
	}
	w.setState(row, state)
	w.agents.marks.Rows()[row] &= markBuried
	w.agents.remaining.Rows()[row], w.agents.breaching.Rows()[row] = 0, 0
	w.dropRoute(row)
}
