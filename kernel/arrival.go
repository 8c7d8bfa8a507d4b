package kernel

import (
	"math"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

const (
	// arrivalSlack is how near, as a share of its radius, an agent must come to count as touching its goal.
	arrivalSlack = 0.1
	// packing is the share of the ground that a group covers once it has gathered.
	packing = 0.6
	// detour is how much longer than the straight line the route to a gathering's middle may be.
	// It keeps an agent from arriving on the wrong side of a wall.
	detour = 1.5
)

// gathering is the members of an order that have settled at one of its targets.
type gathering struct {
	count    int
	radiusSq float64 // summed over them
}

// spread returns the radius of the disc that the gathering fills.
func (g *gathering) spread() float32 { return geom.Sqrt(float32(max(g.radiusSq, 0) / packing)) }

// countGathered adds a settled agent to its order's counts, or with a sign of -1 takes it out.
func (w *World) countGathered(row, sign int) {
	a, o := &w.agents, w.orderAt(row)
	if o == nil || o.changed || a.marks.Rows()[row]&markSettled == 0 {
		return
	}
	if a.state.Rows()[row] == Arrived {
		o.arrived += sign
	}
	g, radius := &o.targets[a.target.Rows()[row]].gathered, float64(a.radius.Rows()[row])
	g.radiusSq += float64(float64(sign) * radius * radius)
	if g.count += sign; g.count == 0 {
		*g = gathering{} // forgets rounding errors
	}
}

// setState sets an agent's state, and has it no longer settled.
func (w *World) setState(row int, state State) {
	w.countGathered(row, -1)
	w.agents.state.Rows()[row] = state
	w.agents.marks.Rows()[row] &^= markSettled
}

// settle stops an agent at its goal, or as near to it as it can get.
func (w *World) settle(row int, state State) {
	a := &w.agents
	w.setState(row, state)
	a.marks.Rows()[row] |= markSettled
	if o := w.orderAt(row); o != nil {
		a.target.Rows()[row] = uint16(o.nearest(a.pos(row), a.radius.Rows()[row]))
	} else if state == Arrived {
		w.dropRoute(row)
	}
	w.countGathered(row, +1)
}

// resting reports whether an agent has arrived and has no reason to walk.
func (w *World) resting(row int) bool {
	a := &w.agents
	return a.state.Rows()[row] == Arrived && (a.intent.Rows()[row] == onOrder || w.onOwnPoint(row))
}

// onOwnPoint allows for a goal so near a wall that the body cannot stand on it.
func (w *World) onOwnPoint(row int) bool {
	a := &w.agents
	pos, goal, radius := a.pos(row), a.goal.Rows()[row], a.radius.Rows()[row]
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
	return func() {
		if w.config.Model == Crowd || w.orders.exits > 0 {
			locate()
			detect()
			w.settleEvents()
		}
	}
}

func (w *World) detectArrivals(s span) {
	intents, states := w.agents.intent.Rows(), w.agents.state.Rows()
	for row := s.lo; row < s.hi; row++ {
		if intents[row] < toOwnPoint || !states[row].InSpace() {
			continue
		}
		kind := eventNone
		if o := w.orderAt(row); o != nil {
			if o.breach && w.router != nil && states[row] != Arrived {
				w.reportBreach(s, row)
			}
			kind = w.progressOnOrder(row, o)
		} else if states[row] != Arrived && w.onOwnPoint(row) {
			kind = EventArrived
		}
		if kind == EventExited || kind != eventNone && w.config.Model == Crowd {
			w.raise(s, w.eventAt(row, kind))
		}
	}
}

// progressOnOrder returns what, if anything, has happened to a member of an order.
func (w *World) progressOnOrder(row int, o *order) EventKind {
	a := &w.agents
	pos, radius, state := a.pos(row), a.radius.Rows()[row], a.state.Rows()[row]
	t := &o.targets[o.nearest(pos, radius)]
	switch {
	case t.kind == placeExit && t.area.Contains(pos):
		return EventExited
	case state == Arrived:
		if settledAt := &o.targets[a.target.Rows()[row]]; settledAt.isThing() && !w.inReach(row, settledAt) {
			return eventSetOut
		}
	case t.isThing() && w.inReach(row, t), state == Moving && w.hasJoined(row, o, t):
		return EventArrived
	case state == Unreachable:
		return w.progressStranded(row, t)
	}
	return eventNone
}

// inReach has an agent come a stride nearer than it must stay, so that braking does not carry it out again.
func (w *World) inReach(row int, t *target) bool {
	a := &w.agents
	pos, radius, stride := a.pos(row), a.radius.Rows()[row], float32(a.maxSpeed.Rows()[row]*w.config.Dt)
	gap := max(t.reach-stride, float32(arrivalSlack*radius))
	if a.state.Rows()[row] == Arrived {
		gap += stride
	}
	return within(pos, t.area.Clamp(pos), t.girth+radius+gap)
}

// hasJoined reports whether an agent has met the gathering at a point or in an area.
func (w *World) hasJoined(row int, o *order, t *target) bool {
	a := &w.agents
	pos := a.pos(row)
	var reach float32
	switch t.kind {
	case placePoint:
		reach = t.gathered.spread() + a.radius.Rows()[row]
	case placeArea:
		if t.area.Contains(pos) {
			return true
		}
		size := t.area.Size()
		reach = max(0, t.gathered.spread()-geom.Sqrt(size.X*size.Y/math.Pi))
	default:
		return false
	}
	if !within(pos, t.area.Clamp(pos), reach) || a.marks.Rows()[row]&markUnsure != 0 {
		return false
	}
	if len(w.links.durations) > 0 && w.config.Terrain.Crosses(a.class.Rows()[row], pos, t.area.Clamp(pos)) {
		return false // a link can make the route through a wall short
	}
	if len(o.weights) > 0 { // their costs hide how long the route is
		return true
	}
	cost := terrain.Open
	if ground := w.config.Terrain; w.router != nil {
		cost = ground.Cost(a.class.Rows()[row], ground.CellAt(pos))
	}
	stride := float32(a.maxSpeed.Rows()[row] * w.config.Dt) // the distance was taken before it moved
	return a.remaining.Rows()[row] <= (float32(detour*reach)+stride)*float32(cost)
}

// progressStranded gathers agents round the point nearest to a goal that they cannot reach,
// and sends them on when an edit has moved that point away.
func (w *World) progressStranded(row int, t *target) EventKind {
	a := &w.agents
	remaining, reach := a.remaining.Rows()[row], t.gathered.spread()+a.radius.Rows()[row]
	switch settled := a.marks.Rows()[row]&markSettled != 0; {
	case !settled && remaining <= reach:
		return eventStranded
	case settled && remaining != flow.Far && remaining > 4*reach:
		return eventSetOut
	}
	return eventNone
}
