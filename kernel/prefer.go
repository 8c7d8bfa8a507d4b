package kernel

import "github.com/throng/throng/geom"

// prefer is the stage that works out the velocity each agent would take if it were alone.
func (w *World) prefer() func() {
	if w.config.Model == ORCA {
		return w.overRows(w.preferStraight)
	}
	return w.overRows(w.preferRouted)
}

// preferStraight gives goal - position, which the solver clamps to the agent's speed.
func (w *World) preferStraight(s span) {
	a := &w.agents
	intents := a.intent.Rows()[s.lo:s.hi]
	n := len(intents)
	x, y, goals := a.x.Rows()[s.lo:][:n], a.y.Rows()[s.lo:][:n], a.goal.Rows()[s.lo:][:n]
	prefX, prefY := a.prefX.Rows()[s.lo:][:n], a.prefY.Rows()[s.lo:][:n]
	for i, what := range intents {
		pref := goals[i] // the driven velocity, or zero
		if what == toOwnPoint {
			pref = pref.Sub(geom.V(x[i], y[i]))
		}
		prefX[i], prefY[i] = pref.X, pref.Y
	}
	if w.orders.handles.Len() == 0 {
		return
	}
	slots, radii := a.order.Rows()[s.lo:][:n], a.radius.Rows()[s.lo:][:n]
	for i, what := range intents {
		if what == onOrder {
			pos := geom.V(x[i], y[i])
			pref := w.orders.bySlot[slots[i]].goal.aim(pos, radii[i]).Sub(pos)
			prefX[i], prefY[i] = pref.X, pref.Y
		}
	}
}

// preferRouted gives the direction of the route, at the speed that arrival allows.
func (w *World) preferRouted(s span) {
	a := &w.agents
	intents, states, goals := a.intent.Rows(), a.state.Rows(), a.goal.Rows()
	prefX, prefY := a.prefX.Rows(), a.prefY.Rows()
	for row := s.lo; row < s.hi; row++ {
		var pref geom.Vec2
		switch {
		case states[row] == Suspended:
		case intents[row] == driving:
			pref = goals[row].Limit(a.maxSpeed.Rows()[row])
		case intents[row] >= toOwnPoint && !w.resting(row):
			direction, distance := w.way(row)
			pref = direction.Scale(w.approachSpeed(row, distance))
		}
		prefX[row], prefY[row] = pref.X, pref.Y
	}
}

// way returns the direction in which an agent should walk, and how far it has to go.
func (w *World) way(row int) (direction geom.Vec2, distance float32) {
	a := &w.agents
	pos, target := a.pos(row), a.goal.Rows()[row]
	if o := w.orderAt(row); o != nil {
		target = o.goal.aim(pos, a.radius.Rows()[row])
	}
	return target.Sub(pos).Unit(), target.Sub(pos).Len()
}
