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

// An agent that is well on its way reads its route once in bearingTime seconds, if it goes at most bearingCells in that time.
const bearingTime, bearingCells = 0.14, 0.75

// sampling is one worker's scratch for asking the router. Rows count from the chunk's first.
type sampling struct {
	batch                      flow.Batch
	open, asking               [rowsPerChunk + 1]uint16 // the rows that do not keep their bearing, and those of them that follow a route
	routes                     [rowsPerChunk]flow.Route
	x, y, dirX, dirY, distance [rowsPerChunk]float32
	status                     [rowsPerChunk]flow.Status
}

// keepBearings serves the agents that need not read their routes in this tick, and returns the others.
func (w *World) keepBearings(s span, scratch *sampling) []uint16 {
	a, n, dt, period := &w.agents, s.hi-s.lo, w.config.Dt, w.ticksIn(bearingTime)
	if w.router == nil || (w.tick+uint64(s.chunk))%period == 0 {
		return everyRow[:n]
	}
	bearings, marks, remaining := w.motion.bearing.Rows()[s.lo:][:n], a.marks.Rows()[s.lo:][:n], a.remaining.Rows()[s.lo:][:n]
	prefX, prefY, speeds := a.prefX.Rows()[s.lo:][:n], a.prefY.Rows()[s.lo:][:n], a.maxSpeed.Rows()[s.lo:][:n]
	vx, vy, open := a.vx.Rows()[s.lo:][:n], a.vy.Rows()[s.lo:][:n], scratch.open[:0]
	fastest, near := bearingCells*w.config.Terrain.CellSize()/(dt*float32(period)), w.motion.census.largest+w.config.Terrain.CellSize()
	for i, bearing := range bearings {
		if marks[i]&^markLooking != 0 || remaining[i] <= near || speeds[i] > fastest || bearing == (geom.Vec2{}) {
			open = append(open, uint16(i))
			continue
		}
		prefX[i], prefY[i] = bearing.X*speeds[i], bearing.Y*speeds[i]
		remaining[i] -= float32(bearing.Dot(geom.V(vx[i], vy[i])) * dt)
	}
	return open
}

var everyRow = func() (rows [rowsPerChunk]uint16) {
	for i := range rows {
		rows[i] = uint16(i)
	}
	return rows
}()

// sample reads the routes of those of some rows that follow one.
func (w *World) sample(s span, open []uint16, scratch *sampling) {
	a, n, asking := &w.agents, s.hi-s.lo, 0
	marks, states, routes := a.marks.Rows()[s.lo:][:n], a.state.Rows()[s.lo:][:n], a.route.Rows()[s.lo:][:n]
	x, y := a.x.Rows()[s.lo:][:n], a.y.Rows()[s.lo:][:n]
	for _, i := range open {
		if routes[i] != 0 && marks[i]&(markStraight|markBuried) == 0 && (marks[i]&markLooking != 0 || states[i] != Arrived) {
			scratch.asking[asking], scratch.routes[asking], scratch.x[asking], scratch.y[asking] = i, routes[i], x[i], y[i]
			asking++
		}
	}
	if scratch.asking[asking] = rowsPerChunk; asking > 0 {
		scratch.batch = flow.Batch{
			Routes: scratch.routes[:asking], X: scratch.x[:asking], Y: scratch.y[:asking], Status: scratch.status[:asking],
			DirX: scratch.dirX[:asking], DirY: scratch.dirY[:asking], Distance: scratch.distance[:asking],
		}
		w.router.SampleAll(s.worker, &scratch.batch)
	}
}

// preferRouted gives the direction of the route, at the speed that arrival allows.
func (w *World) preferRouted(s span, scratch *sampling) {
	open := w.keepBearings(s, scratch)
	w.sample(s, open, scratch)
	a, n, answer := &w.agents, s.hi-s.lo, 0
	intents, states, marks := a.intent.Rows()[s.lo:][:n], a.state.Rows()[s.lo:][:n], a.marks.Rows()[s.lo:][:n]
	prefX, prefY, remaining := a.prefX.Rows()[s.lo:][:n], a.prefY.Rows()[s.lo:][:n], a.remaining.Rows()[s.lo:][:n]
	speeds, radii, bearings := a.maxSpeed.Rows()[s.lo:][:n], a.radius.Rows()[s.lo:][:n], w.motion.bearing.Rows()[s.lo:][:n]
	paths := a.path.Rows()[s.lo:][:n]
	for _, i := range open {
		if states[i] == Idle && marks[i] == 0 { // it has no route
			prefX[i], prefY[i] = 0, 0
			continue
		}
		var h flow.Heading
		if scratch.asking[answer] == i {
			h = flow.Heading{Dir: geom.V(scratch.dirX[answer], scratch.dirY[answer]), Distance: scratch.distance[answer], Status: scratch.status[answer]}
			answer++
		}
		if paths[i] != 0 {
			h = w.followPath(s.lo+int(i), h)
		}
		// Most agents are far along a route, with nothing to report.
		known := (h.Status == flow.Ready || h.Status == flow.Coarse) && states[i] == Moving || h.Status == flow.Stranded && states[i] == Unreachable
		if remaining[i] = h.Distance; known && marks[i]&^(markLooking|markCorner) == 0 && h.Distance > radii[i]+float32(speeds[i]*w.config.Dt) {
			bearings[i], prefX[i], prefY[i] = h.Dir, h.Dir.X*speeds[i], h.Dir.Y*speeds[i]
			continue
		}
		var pref geom.Vec2
		switch row := s.lo + int(i); {
		case !states[i].InSpace() || states[i] == Held:
		case marks[i]&markBuried != 0:
			pref = w.stepOut(s, row)
		case intents[i] < toOwnPoint:
			pref = a.goal.Rows()[row].Limit(speeds[i]) // the driven velocity, or zero
		case states[i] == Arrived && w.resting(row):
			pref, remaining[i] = w.drift(row), 0
		default:
			pref, remaining[i] = w.pursue(s, row, h)
		}
		bearings[i], prefX[i], prefY[i] = geom.Vec2{}, pref.X, pref.Y
	}
}

// pursue turns what the router says into a velocity, and reports whether the goal can be reached.
func (w *World) pursue(s span, row int, h flow.Heading) (velocity geom.Vec2, remaining float32) {
	a := &w.agents
	marks, state := &a.marks.Rows()[row], a.state.Rows()[row]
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
