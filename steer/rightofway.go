package steer

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/steer/internal/kernels"
)

// Times are in beats: see Memory.Stalled.
const (
	// Against an opposer, an agent claims the way as soon as it lags in a passage that is too
	// narrow for two. Elsewhere it waits for lanes to form, which claims would break up.
	hemmedLag, hemmedRadii, deadlockBeats = 0.3, 4, 50
	claimBeats, yieldBeats                = 12, 3
	maxHops                               = 12
	// One with a goal of its own that is stalled for one to two times shoveAfter
	// outweighs everyone for shoveBeats.
	shoveAfter, shoveBeats = 12, 6
	shoveRanks             = 256 // the highest ranks
	// One that is stalled for leaveAfter against a group that is nearly at its goal adds leaving to its rank.
	// Else those who have been served at a building would be pinned to it by those who wait.
	leaveAfter, leaving = 4, MaxRank
	nearlyThere         = 10 // radii
	shoving             = MaxRank + leaving
)

// settleRightOfWay lets an agent that is stuck against an opposer claim the way. Those of lower
// rank give way, and pass the claim on to whoever is behind them.
func (c *Crowd) settleRightOfWay(w *worker, i int, row uint32, way geom.Vec2, beats float32) {
	s, m, purpose := &w.survey, &c.agents.Memory[row], &c.agents.Purpose[row]
	if m.claimBeats -= float32(beats); m.claimBeats <= 0 {
		m.claim, m.claimBeats, m.claimRoute, m.retreat = 0, 0, 0, geom.Vec2{}
	}
	luck := c.agents.Key[row] * 0x9e3779b1 >> 24
	switch {
	case purpose.Grouped && c.agents.Flags[row]&Gathered != 0:
	case max(m.claim, s.Claim[i])>>kernels.HopBits <= leaving && m.stalled > leaveAfter && m.seen&kernels.SeenOpposer != 0 && c.isLeaving(s, i, row):
		m.claim, m.claimBeats, m.claimRoute = int32(leaving+purpose.Rank)<<kernels.HopBits|maxHops, claimBeats, purpose.Route
		m.retreat = geom.Vec2{}
	case s.Claim[i] != 0 && (m.yielding() || way.Dot(c.minds[s.Claimer[i]].Way) < 0.3):
		m.claim, m.claimBeats, m.claimRoute = s.Claim[i]-1, yieldBeats, c.claimRoutes[s.Claimer[i]]
		m.retreat = c.retreat(w, row, int(s.Claimer[i]))
	case m.yielding():
		m.claim &^= kernels.HopMask // no one asks it any more, so it asks no one
	case m.claim>>kernels.HopBits > MaxRank:
	case !purpose.Grouped && m.claim == 0 && m.seen&kernels.SeenAhead != 0 && m.stalled > shoveAfter*(1+float32(float32(luck)/shoveRanks)):
		m.claim, m.claimBeats = int32(shoving+1+luck)<<kernels.HopBits, shoveBeats
	case m.claim != 0 && m.seen&kernels.SeenYielder != 0,
		m.seen&kernels.SeenOpposer != 0 && (m.stalled > deadlockBeats || m.lag > hemmedLag && c.hemmedIn(row, way)):
		m.claim, m.claimBeats, m.claimRoute = int32(purpose.Rank)<<kernels.HopBits|maxHops, claimBeats, purpose.Route
	}
}

// isLeaving reports whether an agent with far to go touches one of another group who has little.
func (c *Crowd) isLeaving(s *kernels.Survey, i int, row uint32) bool {
	self, own := &c.discs[s.First+i], &c.agents.Purpose[row]
	for at := i; at < len(s.Neighbors); at += stride {
		other, theirs := &c.discs[s.Neighbors[at]], &c.agents.Purpose[c.index.Rows()[s.Neighbors[at]]]
		if other.Pos.Sub(self.Pos).Len() > 1.3*(self.Radius+other.Radius) {
			break
		}
		if theirs.Grouped && theirs.Rank != own.Rank && other.Bits&(kernels.Moving|kernels.Gathered) == kernels.Moving &&
			theirs.Remaining < min(nearlyThere*other.Radius, own.Remaining/3) {
			return true
		}
	}
	return false
}

func (c *Crowd) hemmedIn(row uint32, way geom.Vec2) bool {
	aside := way.Left().Scale(hemmedRadii * c.agents.Radius[row])
	return c.wallWithin(row, aside) && c.wallWithin(row, aside.Neg())
}

// retreat returns the way in which an agent yields: aside where there is room,
// and else ahead of the claimer along its route, as merely backing away deadlocks at a bend.
func (c *Crowd) retreat(w *worker, row uint32, claimer int) geom.Vec2 {
	pos, way := geom.V(c.agents.X[row], c.agents.Y[row]), c.minds[claimer].Way
	if c.config.Along != nil {
		if along := c.config.Along(w.number, c.claimRoutes[claimer], pos); along != (geom.Vec2{}) {
			way = along
		}
	}
	aside := way.Left()
	if aside.Dot(pos.Sub(c.discs[claimer].Pos)) < 0 {
		aside = aside.Neg()
	}
	if c.wallWithin(row, aside.Scale(2*c.agents.Radius[row])) {
		return way
	}
	return aside.Add(way.Scale(0.6)).Unit()
}
