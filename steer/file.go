package steer

import (
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/steer/internal/kernels"
)

// In single file nobody can step aside, so one side must back out whole. These rules go by the
// walls and the neighbours alone, because a passage may wind, and each agent may have its own route.

const diagonal = math.Sqrt2 / 2

// compass has opposite ways four places apart.
var compass = [...]geom.Vec2{
	{X: 1}, {X: diagonal, Y: diagonal}, {Y: 1}, {X: -diagonal, Y: diagonal},
	{X: -1}, {X: -diagonal, Y: -diagonal}, {Y: -1}, {X: diagonal, Y: -diagonal},
}

// inFile reports whether an agent has walls close by on two opposite sides, whichever way it faces.
func (c *Crowd) inFile(row uint32) bool {
	for _, way := range compass[:len(compass)/2] {
		if step := way.Scale(narrowRadii * c.agents.Radius[row]); c.wallWithin(row, step) && c.wallWithin(row, step.Neg()) {
			return true
		}
	}
	return false
}

// backOut returns the open way that is nearest to one, and so leads round a bend.
func (c *Crowd) backOut(row uint32, away geom.Vec2) geom.Vec2 {
	best, most := away, float32(-0.5)
	for _, way := range compass {
		if alike := way.Dot(away); alike > most && !c.wallWithin(row, way.Scale(narrowRadii*c.agents.Radius[row])) {
			best, most = way, alike
		}
	}
	return best
}

// contestFile is for an agent of loose rank, which may not know an opposer when it meets one. At the head of
// a file that is held up it claims the way, and it keeps that claim, and so its age, for as long as that helps.
func contestFile(m *kernels.Memory, standing uint32) {
	switch {
	case m.Claim == 0 && m.Notes&kernels.SeenLeader == 0:
		lay(m, standing, 0, claimBeats)
		m.InPassage = 1
	case m.Claim != 0 && m.InPassage != 0 && (m.Notes&kernels.SeenYielder != 0 || m.Stalled < deadlockBeats):
		m.ClaimBeats = claimBeats
	}
}

// clearFile has an idle agent in single file give way too, as it cannot be pushed round a bend.
func (c *Crowd) clearFile(w *worker, i int, row uint32) {
	s, m := &w.survey, &c.agents.Memory[row].of
	if c.agents.Flags[row]&Held != 0 || s.Speed[i] == 0 || isLucky(s.Claim[i]) || !c.inFile(row) ||
		c.agents.Purpose[row]&Grouped != 0 && c.agents.Flags[row]&Gathered != 0 {
		return
	}
	c.giveWay(w, i, row, true)
	s.WantX[i], s.WantY[i] = m.Retreat.X*s.Speed[i], m.Retreat.Y*s.Speed[i]
}

// keepHeadway stops an agent from pressing on the next in a file that claims the way or yields it.
// Under pressure a file buckles, and wedges the one who is in the outer corner of a bend.
func (c *Crowd) keepHeadway(s *kernels.Survey, i int, m *kernels.Memory, way geom.Vec2) {
	const stop, ramp, idlersRoom = 1.05, 0.15, 0.22 // as shares of the two radii
	self, pace := &c.scratch.discs[s.First+i], float32(1)
	for at := i; c.touches(s, i, at); at += stride {
		other, mind := &c.scratch.discs[s.Neighbors[at]], &c.scratch.minds[s.Neighbors[at]]
		offset := other.Pos.Sub(self.Pos)
		if mind.Claim == 0 || way.Dot(mind.Way) <= -0.5 || way.Add(mind.Way).Dot(offset) <= 0 || way.Dot(offset) < 0.3*offset.Len() {
			continue
		}
		apart := offset.Len() / (self.Radius + other.Radius)
		if other.Bits&kernels.Moving == 0 { // it pushes nobody, so it needs room to get round a corner
			apart -= idlersRoom
		}
		pace = min(pace, (apart-stop)/ramp)
		if pace < 1 && other.Bits&kernels.Moving != 0 && mind.Claim>>kernels.HopBits == m.Claim>>kernels.HopBits {
			m.Frozen = 0 // only the head of the file can tell a dead end
		}
	}
	pace = max(pace, -1)
	s.WantX[i], s.WantY[i] = s.WantX[i]*pace, s.WantY[i]*pace
}
