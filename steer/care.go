package steer

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/steer/internal/kernels"
)

// takeCare does for one agent what the survey has asked for.
func (c *Crowd) takeCare(w *worker, care int32) {
	s, i := &w.survey, int(uint8(care))
	row := uint32(s.Rows[i])
	m, way := &s.Memory[row], geom.V(s.PrefX[i], s.PrefY[i]).Unit()
	if care&kernels.CareLook != 0 {
		aside := way.Left().Scale(kernels.LanePeriod / 2 * s.Radius[i])
		if m.Notes &^= kernels.Open; !c.wallWithin(row, aside) && !c.wallWithin(row, aside.Neg()) {
			m.Notes |= kernels.Open
		}
	}
	if purpose := c.agents.Purpose[row]; purpose&Grouped != 0 && purpose.isLoose() {
		m.Notes &^= kernels.SeenGathered // it may share a claim with one who has arrived, but no goal
	}
	if care&kernels.CareGoal != 0 && c.goalIsTaken(s, i, row) {
		m.Notes |= kernels.SeenGathered
	}
	if care&kernels.CareRight != 0 && c.scratch.discs[s.First+i].Bits&kernels.Moving == 0 {
		c.clearFile(w, i, row)
	} else if care&kernels.CareRight != 0 {
		inFile := (m.Claim|s.Claim[i] != 0 || max(m.Stalled, m.Frozen) > shoveAfter) && c.inFile(row)
		if c.settleRightOfWay(w, i, row, way, inFile); m.Yielding() {
			way, s.WantX[i], s.WantY[i] = m.Retreat, m.Retreat.X*s.Speed[i], m.Retreat.Y*s.Speed[i]
		}
		if inFile && m.Claim != 0 && !isLucky(m.Claim) {
			c.keepHeadway(s, i, m, way)
		}
	}
	if c.agents.Flags[row] &^= Hindered; m.Notes&kernels.SeenHindrance != 0 {
		c.agents.Flags[row] |= Hindered
	}
}

// goalIsTaken reports whether an agent touches one who is on its goal or settled by it,
// who is nearer to it or will not be moved, and whose own goal leaves no room for both.
func (c *Crowd) goalIsTaken(s *kernels.Survey, i int, row uint32) bool {
	self, goal := &c.scratch.discs[s.First+i], c.agents.Goal[row]
	for at := i; c.touches(s, i, at); at += stride {
		other, otherRow := &c.scratch.discs[s.Neighbors[at]], c.index.Rows()[s.Neighbors[at]]
		radius := self.Radius + other.Radius
		short := other.Pos.Sub(goal).Len()
		first := short < self.Pos.Sub(goal).Len() || s.Memory[row].Stalled > 0
		if (other.Bits&kernels.Gathered != 0 || short < radius) && first &&
			c.agents.Purpose[otherRow]&Grouped == 0 && c.agents.Goal[otherRow].Sub(goal).Len() < 0.9*radius {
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
	self, other := &c.scratch.discs[s.First+i], &c.scratch.discs[s.Neighbors[at]]
	return other.Pos.Sub(self.Pos).Len() <= 1.3*(self.Radius+other.Radius)
}

// wallWithin reports whether a step would take an agent's centre through a wall.
func (c *Crowd) wallWithin(row uint32, step geom.Vec2) bool {
	pos := geom.V(c.agents.X[row], c.agents.Y[row])
	return c.ground != nil && c.ground.Crosses(c.agents.Class[row], pos, pos.Add(step))
}
