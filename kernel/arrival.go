package kernel

import (
	"math"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/steer"
)

const (
	// arrivalSlack is how near, as a share of its radius, an agent must come to count as touching its goal.
	arrivalSlack = 0.1
	// An agent stops short of a goal of its own that is taken or, failing that,
	// after so many beats stalled within so many radii of it.
	giveUpBeats, giveUpRadii = 240, 6
	// Within this many radii, any stall is enough: shoving the neighbours would gain nothing.
	closeRadii = 0.25
	// Its target column then holds how far short it may stay, in these parts of its radius.
	shortfallUnit, mostShortfall = 16, 4000
	// Beyond this many radii and cells from its goal, only another agent can stop an agent.
	enRouteRadii = 8
	// blockedBeats is how long an agent is stalled against those it cannot push before it says so.
	blockedBeats = 12
	// lagging is the share of its progress that an agent must lose to count as held up.
	lagging = 0.25
)

// setState sets an agent's state, and has it no longer settled.
func (w *World) setState(row int, state State) {
	w.countGathered(row, -1)
	w.agents.state.Rows()[row] = state
	w.agents.marks.Rows()[row] &^= markSettled
	w.agents.flags.Rows()[row] &^= steer.Asleep
}

// settle stops an agent at its goal, or as near to it as it can get.
func (w *World) settle(row int, state State) {
	a := &w.agents
	w.setState(row, state)
	a.marks.Rows()[row] |= markSettled
	if o := w.orderAt(row); o != nil {
		a.target.Rows()[row] = uint16(o.nearest(a.pos(row), a.radius.Rows()[row]))
		if t := &o.targets[a.target.Rows()[row]]; state == Arrived && !t.isThing() {
			t.gathered.surge++
			w.motion.surging = true
		}
	} else if state == Arrived {
		w.dropRoute(row)
		if a.target.Rows()[row] = 0; !w.onOwnPoint(row) {
			w.setShortfall(row, a.goal.Rows()[row].Sub(a.pos(row)).Len())
		}
	} else {
		w.setShortfall(row, a.remaining.Rows()[row])
	}
	w.countGathered(row, +1)
}

// setShortfall lets an agent with a goal of its own stay somewhat further than this from where it was going.
func (w *World) setShortfall(row int, distance float32) {
	radii, slack := distance/w.agents.radius.Rows()[row], float32(1)
	if radii <= closeRadii {
		slack = closeRadii / 2
	}
	w.agents.target.Rows()[row] = uint16(min(radii+slack, mostShortfall) * shortfallUnit)
}

// resting reports whether an agent has arrived and has no reason to walk.
func (w *World) resting(row int) bool {
	a := &w.agents
	return a.state.Rows()[row] == Arrived && (a.intent.Rows()[row] == onOrder || w.onOwnPoint(row) || w.nearOwnPoint(row, float32(a.target.Rows()[row])/shortfallUnit))
}

func (w *World) onOwnPoint(row int) bool { return w.onPoint(row, w.agents.goal.Rows()[row]) }

func (w *World) nearOwnPoint(row int, radii float32) bool {
	return within(w.agents.pos(row), w.agents.goal.Rows()[row], radii*w.agents.radius.Rows()[row])
}

// onPoint allows for a goal so near a wall that the body cannot stand on it.
func (w *World) onPoint(row int, goal geom.Vec2) bool {
	a := &w.agents
	pos, radius := a.pos(row), a.radius.Rows()[row]
	slack := float32(arrivalSlack * radius)
	if !within(pos, goal, slack+float32(2*radius)) {
		return false
	}
	if within(pos, goal, slack) {
		return true
	}
	const cornerGain = math.Sqrt2 // in a corner, two walls keep the body off
	depth := w.config.Terrain.Depth(a.class.Rows()[row], goal, radius)
	return depth <= radius && within(pos, goal, slack+float32(cornerGain*depth))
}

func within(p, q geom.Vec2, distance float32) bool { return p.Sub(q).LenSq() <= distance*distance }

// approachSpeed slows an agent over its last radius, and never lets it step past its goal.
func (w *World) approachSpeed(row int, distance float32) float32 {
	a := &w.agents
	speed := a.maxSpeed.Rows()[row]
	braking := max(a.radius.Rows()[row], speed*w.config.Dt)
	if distance < braking && a.state.Rows()[row] != Unreachable { // a route ends at an area's edge, but the agent must go in
		distance = max(distance, w.aimAt(row).Sub(a.pos(row)).Len())
	}
	if distance < braking {
		return speed * (distance / braking)
	}
	return speed
}

// arrive is the stage that finds who has reached a goal or an exit.
func (w *World) arrive() func() {
	locate, detect := w.locateTargets(func(*order) {}), w.overRows(w.detectArrivals)
	center := w.centerGatherings()
	return func() {
		if w.config.Model == Crowd || w.orders.exits > 0 {
			locate()
			detect()
			w.settleEvents()
			center()
		}
	}
}

func (w *World) detectArrivals(s span) {
	a, tracking := &w.agents, w.orders.tracking > 0
	intents := a.intent.Rows()[s.lo:s.hi]
	n := len(intents)
	states, flags, remaining := a.state.Rows()[s.lo:][:n], a.flags.Rows()[s.lo:][:n], a.remaining.Rows()[s.lo:][:n]
	speeds, slots, twoTicks := a.maxSpeed.Rows()[s.lo:][:n], a.order.Rows()[s.lo:][:n], 2*w.config.Dt
	radii, cell := a.radius.Rows()[s.lo:][:n], w.config.Terrain.CellSize()
	plain := ^uint32(0) // the slot of an order that is known to be
	for i, what := range intents {
		// Most agents are far from a point or an area, with nothing in the way to report. Nothing remains in the other models.
		if remaining[i] > float32(enRouteRadii*(radii[i]+cell))+float32(speeds[i]*twoTicks) && flags[i]&(flagBlocked|steer.Hindered|steer.Gathered) == 0 {
			if slots[i] == plain || what != onOrder {
				continue
			}
			if w.orders.bySlot[slots[i]].isPlain() {
				plain = slots[i]
				continue
			}
		}
		row := s.lo + i
		if what < toOwnPoint || !states[i].InSpace() || flags[i]&steer.Asleep != 0 && states[i] == Arrived && !tracking {
			continue
		}
		kind := eventNone
		if o := w.orderAt(row); o != nil {
			if o.breach && w.router != nil && states[i] != Arrived {
				w.reportBreach(s, row)
			}
			kind = w.progressOnOrder(row, o)
		} else if w.config.Model == Crowd {
			kind = w.progressAlone(row)
		}
		if kind == eventNone && w.config.Model == Crowd && w.becomesBlocked(row) {
			kind = EventBlocked
		}
		if kind == EventExited || kind != eventNone && w.config.Model == Crowd {
			w.raise(s, w.eventAt(row, kind))
		}
	}
}

func (o *order) isPlain() bool { return !o.breach && !o.has(placeAgent) && !o.has(placeFootprint) }

// progressAlone returns what, if anything, has happened to an agent with a goal of its own.
func (w *World) progressAlone(row int) EventKind {
	a := &w.agents
	if a.state.Rows()[row] != Arrived && w.onOwnPoint(row) {
		return EventArrived
	}
	if a.state.Rows()[row] == Unreachable {
		return w.progressStrandedAlone(row)
	}
	memory := &w.motion.memory.Rows()[row]
	stuck := memory.Stalled() > giveUpBeats || memory.Stalled() > blockedBeats && memory.TouchesImmovable() ||
		memory.Stalled() > patience && w.nearOwnPoint(row, closeRadii)
	switch state := a.state.Rows()[row]; {
	case !memory.TouchesGathered() && (!stuck || !w.nearOwnPoint(row, giveUpRadii)):
	case state == Moving:
		return EventArrived
	case state == Arrived && !w.resting(row):
		return eventResettled
	}
	return eventNone
}

// progressStrandedAlone stops an agent on the point nearest to its own goal, or against those who have taken it,
// and sends it on when a push or an edit has put that point much further away.
func (w *World) progressStrandedAlone(row int) EventKind {
	a, memory := &w.agents, &w.motion.memory.Rows()[row]
	radii := a.remaining.Rows()[row] / a.radius.Rows()[row]
	switch {
	case a.remaining.Rows()[row] == flow.Far:
	case a.marks.Rows()[row]&markSettled != 0:
		if radii > float32(2*float32(a.target.Rows()[row])/shortfallUnit)+giveUpRadii {
			return eventSetOut
		}
	case radii <= arrivalSlack, memory.Stalled() > blockedBeats && (radii <= giveUpRadii || memory.TouchesArrived() && radii < mostShortfall):
		return eventStranded
	}
	return eventNone
}

// becomesBlocked reports once that an agent is stuck against others that it may not push.
func (w *World) becomesBlocked(row int) bool {
	memory, flags := &w.motion.memory.Rows()[row], &w.agents.flags.Rows()[row]
	if memory.Lag() < lagging {
		*flags &^= flagBlocked
	}
	if *flags&flagBlocked != 0 || memory.Stalled() < blockedBeats || !memory.TouchesImmovable() {
		return false
	}
	*flags |= flagBlocked
	return true
}

// progressOnOrder returns what, if anything, has happened to a member of an order.
func (w *World) progressOnOrder(row int, o *order) EventKind {
	a := &w.agents
	pos, radius, state := a.pos(row), a.radius.Rows()[row], a.state.Rows()[row]
	t := &o.targets[0]
	if state != Arrived || o.has(placeExit) {
		t = &o.targets[o.nearest(pos, radius)]
	}
	switch {
	case t.kind == placeExit && (t.area.Contains(pos) || w.pressesOn(row, t)):
		return EventExited
	case state == Arrived:
		if settledAt := &o.targets[a.target.Rows()[row]]; settledAt.isThing() && !w.inReach(row, settledAt) {
			return eventSetOut
		}
	case t.isThing() && w.inReach(row, t), state == Moving && w.hasJoined(row, o, t):
		return EventArrived
	case state == Unreachable:
		return w.progressStranded(row, o, t)
	}
	return eventNone
}

// inReach has an agent come a stride nearer than it must stay, so that braking does not carry it out again.
// One that a wall or the quarry's own body keeps from that stride makes do with half of it, or with none.
func (w *World) inReach(row int, t *target) bool {
	a := &w.agents
	pos, radius, stride := a.pos(row), a.radius.Rows()[row], float32(a.maxSpeed.Rows()[row]*w.config.Dt)
	gap := max(t.reach-stride, float32(arrivalSlack*radius))
	if a.state.Rows()[row] == Arrived || w.isStalled(row) {
		gap += stride
	} else if t.kind == placeAgent && w.config.Model == Crowd && w.motion.memory.Rows()[row].Lag() > lagging {
		gap += float32(stride / 2)
	}
	return within(pos, t.area.Clamp(pos), t.girth+radius+gap)
}

func (w *World) isStalled(row int) bool {
	return w.config.Model == Crowd && w.motion.memory.Rows()[row].Stalled() > patience
}

// pressesOn reports whether an agent is stalled at the edge of an area that lies too near a wall to be entered there.
func (w *World) pressesOn(row int, t *target) bool {
	if !w.isStalled(row) {
		return false
	}
	a := &w.agents
	edge := t.area.Clamp(a.pos(row))
	return w.onPoint(row, edge) && w.config.Terrain.Depth(a.class.Rows()[row], edge, a.radius.Rows()[row]) > 0
}

// progressStranded gathers agents round the point nearest to a goal that they cannot reach,
// where the wall leaves them half a disc, and sends them on when an edit has moved that point away.
func (w *World) progressStranded(row int, o *order, t *target) EventKind {
	a := &w.agents
	remaining, reach := a.remaining.Rows()[row], t.gathered.spread()+a.radius.Rows()[row]
	switch settled := a.marks.Rows()[row]&markSettled != 0; {
	case !settled && (remaining <= arrivalSlack*a.radius.Rows()[row] || o.members > 1 && remaining <= a.radius.Rows()[row] || w.meetsGathering(row, o, t, remaining/math.Sqrt2)):
		return eventStranded
	case settled && remaining != flow.Far && remaining > 4*reach*flow.JamCost:
		return eventSetOut
	}
	return eventNone
}
