package steer

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/steer/internal/kernels"
)

const (
	// stalledLag is the Memory.Lag from which an agent counts as stalled.
	stalledLag = 0.6
	// lookPeriod is how many decisions an agent in a stream makes between looks for walls.
	lookPeriod = 16
)

// reflect updates the memory of an agent that has made its survey, and its preferred velocity.
func (c *Crowd) reflect(w *worker, i int, row uint32) {
	s, m := &w.survey, &c.agents.Memory[row]
	body, mind := &c.bodies[s.First+i], &c.minds[s.First+i]
	pref := body.Preferred
	body.Preferred = geom.V(s.WantX[i], s.WantY[i])
	if mind.Speed == 0 {
		*m = Memory{idleTicks: m.idleTicks, shoved: m.shoved}
		return
	}
	if s.Bias[i] != 0 && (m.bias == 0 || (uint32(c.round)+c.agents.Key[row])%lookPeriod == 0) {
		aside := pref.Left().Scale(kernels.LanePeriod / 2 * body.Radius / mind.Speed)
		m.open = !c.wallWithin(row, aside) && !c.wallWithin(row, aside.Neg())
	}
	m.waited, m.seen, m.idleTicks, m.shoved, m.lag, m.bias = 0, uint8(s.Seen[i]), 0, false, s.Lag[i], s.Bias[i]
	if purpose := &c.agents.Purpose[row]; !purpose.Grouped {
		contested := m.seen&kernels.SeenAhead != 0 && purpose.Remaining < 2*body.Radius
		if m.seen &^= kernels.SeenGathered; (contested || m.seen&kernels.SeenArrived != 0) && c.goalIsTaken(s, i, row) {
			m.seen |= kernels.SeenGathered
		}
	}
	if m.claim|s.Claim[i] == 0 && m.lag <= hemmedLag {
		m.stalled, m.frozen = 0, 0
		return
	}
	if m.stalled = min(m.stalled+s.Beats[i], 1e6); m.lag < stalledLag {
		m.stalled = 0
	}
	if c.settleRightOfWay(w, i, row, pref.Scale(1/mind.Speed), s.Beats[i]); m.yielding() {
		body.Preferred = m.retreat.Scale(body.MaxSpeed)
	}
}

// goalIsTaken reports whether an agent touches one who is on its goal or settled by it,
// who is nearer to it or will not be moved, and whose own goal leaves no room for both.
func (c *Crowd) goalIsTaken(s *kernels.Survey, i int, row uint32) bool {
	self, goal := &c.discs[s.First+i], c.agents.Goal[row]
	for at := i; c.touches(s, i, at); at += stride {
		other, otherRow := &c.discs[s.Neighbors[at]], c.index.Rows()[s.Neighbors[at]]
		radius := self.Radius + other.Radius
		short := other.Pos.Sub(goal).Len()
		first := short < self.Pos.Sub(goal).Len() || c.agents.Memory[row].stalled > 0
		if (other.Bits&kernels.Gathered != 0 || short < radius) && first &&
			!c.agents.Purpose[otherRow].Grouped && c.agents.Goal[otherRow].Sub(goal).Len() < 0.9*radius {
			return true
		}
	}
	return false
}

// touches reports whether element at of the neighbour lists names someone whom agent i touches.
// The lists are nearest first, and end in the agent's own rank.
func (c *Crowd) touches(s *kernels.Survey, i, at int) bool {
	if at >= len(s.Neighbors) || int(s.Neighbors[at]) == s.First+i {
		return false
	}
	self, other := &c.discs[s.First+i], &c.discs[s.Neighbors[at]]
	return other.Pos.Sub(self.Pos).Len() <= 1.3*(self.Radius+other.Radius)
}

// wallWithin reports whether a step would take an agent's centre through a wall.
func (c *Crowd) wallWithin(row uint32, step geom.Vec2) bool {
	pos := geom.V(c.agents.X[row], c.agents.Y[row])
	return c.ground != nil && c.ground.Crosses(c.agents.Class[row], pos, pos.Add(step))
}
