package kernel

import "github.com/throng/throng/geom"

const (
	// arrivalSlack is how near, as a share of its radius, an agent must come to a goal of its own.
	arrivalSlack = 0.1
	// packing is the share of the ground that a group covers once it has gathered.
	packing = 0.6
)

// gathering is the members of an order that have arrived.
type gathering struct {
	count    int
	radiusSq float64 // summed over them
}

// reach returns how far from the goal a newcomer's centre is when it meets the gathering.
func (g *gathering) reach(radius float32) float32 {
	if g.count == 0 {
		return radius
	}
	return geom.Sqrt(float32(max(g.radiusSq, 0)/packing)) + radius
}

// countGathered adds an arrived agent to its order's gathering, or with a sign of -1 takes it out.
func (w *World) countGathered(row, sign int) {
	if o := w.orderAt(row); o != nil && w.agents.state.Rows()[row] == Arrived {
		radius := float64(w.agents.radius.Rows()[row])
		o.gathered.radiusSq += float64(float64(sign) * radius * radius)
		if o.gathered.count += sign; o.gathered.count == 0 {
			o.gathered = gathering{} // forgets rounding errors
		}
	}
}

// resting reports whether an agent with a goal has no reason to walk.
func (w *World) resting(row int) bool {
	return w.agents.state.Rows()[row] == Arrived && (w.orderAt(row) != nil || w.onOwnPoint(row))
}

func (w *World) onOwnPoint(row int) bool {
	a := &w.agents
	return within(a.pos(row), a.goal.Rows()[row], arrivalSlack*a.radius.Rows()[row])
}

func within(p, q geom.Vec2, distance float32) bool { return p.Sub(q).LenSq() <= distance*distance }

// approachSpeed slows an agent over its last radius, and never lets it step past its goal.
func (w *World) approachSpeed(row int, distance float32) float32 {
	speed := w.agents.maxSpeed.Rows()[row]
	if braking := max(w.agents.radius.Rows()[row], speed*w.config.Dt); distance < braking {
		return speed * (distance / braking)
	}
	return speed
}

// arrive is the stage that finds who has reached a goal or an exit.
func (w *World) arrive() func() {
	detect := w.overRows(w.detectArrivals)
	return func() {
		if w.config.Model == Crowd || w.orders.exits > 0 {
			detect()
			w.settleEvents()
		}
	}
}

func (w *World) detectArrivals(s span) {
	a := &w.agents
	intents, states, stops := a.intent.Rows(), a.state.Rows(), w.config.Model == Crowd
	for row := s.lo; row < s.hi; row++ {
		if states[row] != Moving || intents[row] < toOwnPoint {
			continue
		}
		switch o := w.orderAt(row); {
		case o == nil:
			if stops && w.onOwnPoint(row) {
				w.raise(s, w.eventAt(row, EventArrived))
			}
		case o.goal.kind == goalExit:
			if o.goal.area.Contains(a.pos(row)) {
				w.raise(s, w.eventAt(row, EventExited))
			}
		case stops && within(a.pos(row), o.goal.vec, o.gathered.reach(a.radius.Rows()[row])):
			w.raise(s, w.eventAt(row, EventArrived))
		}
	}
}
