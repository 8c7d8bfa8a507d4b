package kernel

import (
	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
)

// prefer is the stage that works out the velocity each agent would take if it were alone.
func (w *World) prefer() func() {
	steer := w.overRows(w.preferStraight)
	if w.config.Model == Crowd {
		samples := make([]sampling, w.config.Workers)
		steer = w.overRows(func(s span) { w.preferRouted(s, &samples[s.worker]) })
	}
	return func() {
		steer()
		w.settleEvents()
		w.preferFlocking()
	}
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
			pref := w.orders.bySlot[slots[i]].aim(pos, radii[i]).Sub(pos)
			prefX[i], prefY[i] = pref.X, pref.Y
		}
	}
}

// sampling is one worker's scratch for asking the router.
type sampling struct {
	batch  flow.Batch
	routes [rowsPerChunk]flow.Route
	status [rowsPerChunk]flow.Status // stays NoRoute where there is no router
}

// sample leaves the direction of each route in prefX and prefY, and its length in remaining.
func (w *World) sample(s span, scratch *sampling) {
	a, n := &w.agents, s.hi-s.lo
	marks, states := a.marks.Rows()[s.lo:][:n], a.state.Rows()[s.lo:][:n]
	for i, route := range a.route.Rows()[s.lo:][:n] {
		if marks[i]&(markStraight|markBuried) != 0 || marks[i]&markLooking == 0 && states[i] == Arrived {
			route = 0
		}
		scratch.routes[i] = route
	}
	scratch.batch = flow.Batch{
		Routes: scratch.routes[:n], X: a.x.Rows()[s.lo:s.hi], Y: a.y.Rows()[s.lo:s.hi], Status: scratch.status[:n],
		DirX: a.prefX.Rows()[s.lo:s.hi], DirY: a.prefY.Rows()[s.lo:s.hi], Distance: a.remaining.Rows()[s.lo:s.hi],
	}
	w.router.SampleAll(s.worker, &scratch.batch)
}

// preferRouted gives the direction of the route, at the speed that arrival allows.
func (w *World) preferRouted(s span, scratch *sampling) {
	if w.router != nil {
		w.sample(s, scratch)
	}
	a, n := &w.agents, s.hi-s.lo
	intents, states, marks := a.intent.Rows()[s.lo:][:n], a.state.Rows()[s.lo:][:n], a.marks.Rows()[s.lo:][:n]
	prefX, prefY, remaining := a.prefX.Rows()[s.lo:][:n], a.prefY.Rows()[s.lo:][:n], a.remaining.Rows()[s.lo:][:n]
	speeds, radii := a.maxSpeed.Rows()[s.lo:][:n], a.radius.Rows()[s.lo:][:n]
	for i, status := range scratch.status[:n] {
		pref := geom.V(prefX[i], prefY[i])
		// Most agents are far along a route, with nothing to report.
		known := (status == flow.Ready || status == flow.Coarse) && states[i] == Moving || status == flow.Stranded && states[i] == Unreachable
		if known && marks[i]&^markLooking == 0 &&
			remaining[i] > radii[i]+float32(speeds[i]*w.config.Dt) {
			prefX[i], prefY[i] = pref.X*speeds[i], pref.Y*speeds[i]
			continue
		}
		switch row := s.lo + i; {
		case !states[i].InSpace() || states[i] == Held:
			pref = geom.Vec2{}
		case marks[i]&markBuried != 0:
			pref = w.stepOut(s, row)
		case intents[i] < toOwnPoint:
			pref = a.goal.Rows()[row].Limit(speeds[i]) // the driven velocity, or zero
		case states[i] == Arrived && w.resting(row):
			pref, remaining[i] = w.drift(row), 0
		default:
			pref, remaining[i] = w.pursue(s, row, flow.Heading{Dir: pref, Distance: remaining[i], Status: status})
		}
		prefX[i], prefY[i] = pref.X, pref.Y
	}
}

// pursue turns what the router says into a velocity, and reports whether the goal can be reached.
func (w *World) pursue(s span, row int, h flow.Heading) (velocity geom.Vec2, remaining float32) {
	a := &w.agents
	marks, state := &a.marks.Rows()[row], a.state.Rows()[row]
	if *marks&markAnchored != 0 && (h.Status == flow.Stranded || h.Status == flow.Ready && h.Distance <= w.config.Terrain.CellSize()) {
		*marks |= markExact | markReview // the shared route can take it no further
		h.Status = flow.Pending
	}
	if *marks &^= markUnsure; h.Status == flow.Pending {
		*marks |= markUnsure
	} else if stranded := h.Status == flow.Stranded; stranded != (state == Unreachable) {
		kind := EventReachable
		if stranded {
			kind = EventUnreachable
		}
		w.raise(s, w.eventAt(row, kind))
	}
	switch {
	case h.Status == flow.AtLink, h.Status == flow.Stranded && *marks&markSettled != 0:
		return geom.Vec2{}, h.Distance
	case h.Status == flow.NoRoute, h.Status == flow.Ready && h.Dir == geom.Vec2{}:
		way := w.aimAt(row).Sub(a.pos(row))
		h.Dir, h.Distance = way.Unit(), way.Len()
	}
	return h.Dir.Scale(w.approachSpeed(row, h.Distance)), h.Distance
}

// aimAt returns the point that an agent with a goal heads for when nothing is in its way.
func (w *World) aimAt(row int) geom.Vec2 {
	if o := w.orderAt(row); o != nil {
		return o.aim(w.agents.pos(row), w.agents.radius.Rows()[row])
	}
	return w.agents.goal.Rows()[row]
}
